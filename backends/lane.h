/* lane.h - what every target does with one particle, generated from a kernel set's lists.
 *
 * Include it after the kernel set. A target adds only its loops, and defines CV_TARGET_PASS(pass):
 * the pass in which it runs the events that a family lists under `pass`.
 */
#ifndef CV_BACKENDS_LANE_H
#define CV_BACKENDS_LANE_H

#define CV_COLUMN_INDEX(type, name) COLUMN_##name,
enum {
    CV_ALL_FIELDS(CV_COLUMN_INDEX) FIELD_COUNT
};

#define CV_CHECK_WIDTH(type, name)                                                                 \
    static_assert(sizeof(type) == 4 || sizeof(type) == 8, #name " must be 4 or 8 bytes wide");
CV_ALL_FIELDS(CV_CHECK_WIDTH)
static_assert((int)FIELD_COUNT <= (int)CV_MAX_FIELDS, "too many particle fields");
static_assert((int)CV_KIND_LIMIT <= (int)CV_MAX_KINDS, "too many event kinds");

/* Columns travel as separate restrict parameters. That is the one form in which every compiler
 * sees that they do not overlap, and drops the stores of fields that an event left alone. */
#define CV_COLUMN_PARAMETER(type, name) , type *__restrict__ name##_column
#define CV_COLUMN_ARGUMENT(type, name) , name##_column
#define CV_COLUMN_OF_BANK(type, name) , (type *)bank->column[COLUMN_##name]
#define COLUMN_PARAMETERS CV_ALL_FIELDS(CV_COLUMN_PARAMETER)
#define COLUMN_ARGUMENTS CV_ALL_FIELDS(CV_COLUMN_ARGUMENT)
#define COLUMNS_OF_BANK CV_ALL_FIELDS(CV_COLUMN_OF_BANK)

#define CV_LOAD_FIELD(type, name) p.name = name##_column[slot];
#define CV_STORE_FIELD(type, name) name##_column[slot] = p.name;

/* Sets of event kinds, as bit masks. The functions below take them as constants, and fold down to
 * the events in the set. */
#define KIND_BIT(kind) ((uint32_t)1 << (kind))
#define ALL_KINDS (KIND_BIT(CV_KIND_LIMIT) - 2)

#define CV_KIND_IF_IN_PASS(kind, function, pass, traits) | (CV_TARGET_PASS(pass) == wanted ? KIND_BIT(kind) : 0)
CV_KERNEL uint32_t kinds_in_pass(int wanted)
{
    return 0 CV_EVENTS(CV_KIND_IF_IN_PASS);
}

#define CV_KIND_IF_TRAIT(kind, function, pass, traits) | ((traits)&trait ? KIND_BIT(kind) : 0)
CV_KERNEL bool has_trait(int kind, int trait)
{
    return (0 CV_EVENTS(CV_KIND_IF_TRAIT)) & KIND_BIT(kind);
}

CV_KERNEL cv_step empty_step(uint64_t seed)
{
    const cv_step step = {seed, {0, 0}, {0, 0, 0, 0, 0}};
    return step;
}

#define CV_CALL_IF_KIND(listed, function, pass, traits)                                            \
    if (kind == (listed))                                                                          \
        function(model, p, step);
CV_KERNEL void run_event(int kind, const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    CV_EVENTS(CV_CALL_IF_KIND)
}

/* Run one event and add its scores at once. Returns the tally layers that it used. */
CV_KERNEL uint32_t run_and_score(int kind, const CV_MODEL *model, uint64_t seed,
                                 const cv_tally_view *tally, cv_particle *p)
{
    cv_step step = empty_step(seed);
    uint32_t marks = 0;
    run_event(kind, model, p, &step);
    if (has_trait(kind, CV_SCORES_POINT)) {
        const cv_deposit deposit = cv_deposit_point(tally, p->sheet, step.point);
        cv_tally_add(tally, deposit.first, deposit.head);
        marks |= deposit.mark;
    }
    if (has_trait(kind, CV_SCORES_TRACK)) {
        const cv_deposit deposit = cv_deposit_track(tally, p->sheet, step.track);
        cv_tally_add_span(tally, deposit);
        marks |= deposit.mark;
    }
    return marks;
}

#define CV_RUN_IF_WAITING(kind, function, pass, traits)                                            \
    if ((kinds & KIND_BIT(kind)) && p->event == (kind)) {                                          \
        marks |= run_and_score(kind, model, seed, tally, p);                                       \
        counts[kind]++;                                                                            \
    }
/* Run, in their listed order, each of the events in `kinds` that the particle comes to. */
CV_KERNEL uint32_t run_and_score_all(uint32_t kinds, const CV_MODEL *model, uint64_t seed,
                                     const cv_tally_view *tally, cv_particle *p, uint32_t *counts)
{
    uint32_t marks = 0;
    CV_EVENTS(CV_RUN_IF_WAITING)
    return marks;
}

/* How many of the selected free slots get a particle. */
CV_KERNEL uint32_t birth_count(const cv_births *births, cv_selection selection)
{
    const uint32_t waiting = births->end - *births->next;
    return *selection.count < waiting ? (uint32_t)*selection.count : waiting;
}

#define CV_CLEAR_FIELD(type, name) p.name = 0;
/* The source particle of the history at `offset` in its wave. */
CV_KERNEL cv_particle newborn(const CV_MODEL *model, uint64_t seed, const cv_births *births,
                              uint32_t offset)
{
    cv_particle p;
    CV_ALL_FIELDS(CV_CLEAR_FIELD)
    /* Dividing as doubles is exact enough below 2^31, and vectorises. */
    const double batch = (double)(int32_t)offset / (double)births->batch_size;
    p.sheet = (uint32_t)(int32_t)batch * births->sheet_bins +
              (offset & births->replica_mask) * births->replica_bins;
    p.identity = births->first_history + offset;
    cv_step step = empty_step(seed);
    birth(model, &p, &step);
    return p;
}

/* The table of a target that has defined birth_kernel, follow_kernel, pass_kernel_1 to 4, and
 * FUNCTION_kernel for each event. CV_TABLE, its name, comes from the build. */
#define CV_FIELD_WIDTH(type, name) sizeof(type),
#define CV_EVENT_ENTRY(kind, function, pass, traits) {#function, CV_TARGET_PASS(pass), function##_kernel},
#define CV_KERNEL_TABLE                                                                            \
    {                                                                                              \
        FIELD_COUNT, CV_KIND_LIMIT, {CV_ALL_FIELDS(CV_FIELD_WIDTH)}, birth_kernel, follow_kernel,  \
            {pass_kernel_1, pass_kernel_2, pass_kernel_3, pass_kernel_4},                          \
            {{"birth", CV_BY_MAP, birth_kernel}, CV_EVENTS(CV_EVENT_ENTRY)},                       \
    }

#endif

/* scalar_loops.c - the CPU's loops over one particle at a time: index maps and histories. */
#include "backends/cpu/instance.h"

static inline void count_events(const cv_launch *launch, int kind, uint64_t events)
{
    launch->counts->events[kind] += events;
    launch->counts->lanes[kind] += events * DOUBLES_PER_VECTOR;
}

/* Run a cheap event over its map. Only the fields that it uses are loaded or stored. */
CV_KERNEL void walk_map(int kind, bool shared, const cv_launch *launch,
                        cv_selection selection COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const uint64_t seed = launch->seed;
    const size_t end = selection_end(selection);
    cv_tally_view tally = launch->tally;
    tally.shared = shared;
    uint32_t marks = 0;
    for (size_t i = selection.begin; i < end; i++) {
        const size_t slot = selection.map[i];
        cv_particle p;
        CV_ALL_FIELDS(CV_LOAD_FIELD)
        cv_step step = empty_step(seed);
        marks |= run_and_score(kind, &model, &tally, &p, &step);
        CV_ALL_FIELDS(CV_STORE_FIELD)
    }
    cv_tally_mark(&tally.marks->scored, marks, shared);
    count_events(launch, kind, end > selection.begin ? end - selection.begin : 0);
}

#define DEFINE_WALK(kind, function, pass, traits)                                       \
    __attribute__((noinline)) static void walk_##function(                              \
        const cv_launch *launch, cv_selection selection COLUMN_PARAMETERS)              \
    {                                                                                   \
        if (has_trait(kind, CV_SCORES_POINT | CV_SCORES_TRACK) && launch->tally.shared) \
            walk_map(kind, true, launch, selection COLUMN_ARGUMENTS);                   \
        else                                                                            \
            walk_map(kind, false, launch, selection COLUMN_ARGUMENTS);                  \
    }                                                                                   \
    void INSTANCE(walk_##function)(const cv_launch *launch, cv_selection selection)     \
    {                                                                                   \
        const cv_columns *bank = &launch->bank;                                         \
        if (!has_trait(kind, CV_COSTLY))                                                \
            walk_##function(launch, selection COLUMNS_OF_BANK);                         \
    }
CV_EVENTS(DEFINE_WALK)

#define LOAD_FROM_BANK(type, name) p.name = ((type *)launch->bank.column[COLUMN_##name])[slot];
#define STORE_IN_BANK(type, name) ((type *)launch->bank.column[COLUMN_##name])[slot] = p.name;

CV_KERNEL void follow_slots(const cv_launch *launch, bool shared, cv_selection selection)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const uint64_t seed = launch->seed;
    cv_tally_view tally = launch->tally;
    tally.shared = shared;
    uint32_t marks = 0;
    for (size_t slot = selection.begin; slot < selection.end; slot++) {
        uint32_t counts[CV_KIND_LIMIT] = {0};
        cv_particle p;
        CV_ALL_FIELDS(LOAD_FROM_BANK)
        cv_step step = empty_step(seed);
        for (int i = 0; i < CV_FOLLOW_BUDGET && p.event != CV_FREE; i++)
            marks |= run_and_score_all(ALL_KINDS, true, &model, &tally, &p, &step, counts);
        CV_ALL_FIELDS(STORE_IN_BANK)
        for (int kind = 1; kind < CV_KIND_LIMIT; kind++)
            count_events(launch, kind, counts[kind]);
    }
    cv_tally_mark(&tally.marks->scored, marks, shared);
}

void INSTANCE(follow)(const cv_launch *launch, cv_selection selection)
{
    if (launch->tally.shared)
        follow_slots(launch, true, selection);
    else
        follow_slots(launch, false, selection);
}

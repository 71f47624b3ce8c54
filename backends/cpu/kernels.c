/* kernels.c - the CPU's loops over a kernel set.
 *
 * The build compiles this file once for each kernel set (CV_KERNELS) and instruction set. Vector
 * loops run over a tile of neighbouring slots and are masked by the particles' events. A costly
 * event reaches them from an index map by gathering a tile; a cheap one runs as a scalar loop,
 * which touches only the fields that it needs.
 *
 * tools/check_vectorised.py fails the tests if a loop marked "must vectorise" does not.
 */
#include <assert.h>

#include CV_KERNELS

/* Passes stay apart: the processor overlaps the iterations of a short loop, but not of a long one. */
#define CV_TARGET_PASS(pass) (pass)

#include "backends/cpu/score_queue.h"
#include "backends/lane.h"

#if defined(__AVX512F__)
#define DOUBLES_PER_VECTOR 8
#elif defined(__AVX2__)
#define DOUBLES_PER_VECTOR 4
#else
#define DOUBLES_PER_VECTOR 2
#endif

#define DECLARE_TILE_COLUMN(type, name) type name[TILE];
typedef struct {
    _Alignas(64) char start[0];
    CV_ALL_FIELDS(DECLARE_TILE_COLUMN)
} particle_tile;

static inline size_t padded(size_t n)
{
    return (n + CV_LANES - 1) / CV_LANES * CV_LANES;
}

static inline size_t tile_length(size_t begin, size_t end)
{
    return end - begin < TILE ? end - begin : TILE;
}

static inline size_t selection_end(cv_selection selection)
{
    return selection.map && *selection.count < selection.end ? *selection.count : selection.end;
}

/* ---- Vector loops ------------------------------------------------------------------------- */

/* The event runs on a copy, which is kept only if the particle was waiting for it. Written as
 * selects, this leaves a compiler no branch to trip over. */
#define KEEP_IF_WAITING(type, name) p->name = waiting ? after.name : p->name;
CV_KERNEL uint32_t run_masked(int kind, const CV_MODEL *model, uint64_t seed, cv_particle *p,
                              score_queue *scores, size_t lane)
{
    const bool waiting = p->event == (uint32_t)kind;
    cv_particle after = *p;
    cv_step step = empty_step(seed);
    run_event(kind, model, &after, &step);
    CV_ALL_FIELDS(KEEP_IF_WAITING)
    if (has_trait(kind, CV_SCORES_POINT)) {
        scores->bin[lane] = waiting ? step.point.bin : 0;
        scores->value[lane] = waiting ? step.point.value : 0;
    }
    if (has_trait(kind, CV_SCORES_TRACK)) {
        scores->row[lane] = waiting ? step.track.row : 0;
        scores->from[lane] = waiting ? step.track.from : 0;
        scores->to[lane] = waiting ? step.track.to : 0;
        scores->total[lane] = waiting ? step.track.total : 0;
        scores->per_bin[lane] = step.track.per_bin;
    }
    return waiting;
}

#define DECLARE_COUNT(kind, function, pass, traits) uint32_t function##_count = 0;
#define RUN_MASKED(kind, function, pass, traits)                                                   \
    if (kinds & KIND_BIT(kind))                                                                    \
        function##_count += run_masked(kind, &model, seed, &p, &scores[kind], slot);
#define FINISH_TILE(kind, function, pass, traits)                                                  \
    if (kinds & KIND_BIT(kind)) {                                                                  \
        launch->counts->events[kind] += function##_count;                                          \
        launch->counts->lanes[kind] += n;                                                          \
        if (has_trait(kind, CV_SCORES_POINT))                                                      \
            add_points(launch->tally, sheet_column, &scores[kind], n);                             \
        if (has_trait(kind, CV_SCORES_TRACK))                                                      \
            add_tracks(launch->tally, sheet_column, &scores[kind], n);                             \
    }

/* Run the events in `kinds`, masked, on the first `length` slots of some columns. */
CV_KERNEL void sweep_tile(uint32_t kinds, const cv_launch *launch, size_t length COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const uint64_t seed = launch->seed;
    const size_t n = padded(length);
    score_queue scores[CV_KIND_LIMIT];
    CV_EVENTS(DECLARE_COUNT)
    for (size_t slot = 0; slot < n; slot++) { /* must vectorise */
        cv_particle p;
        CV_ALL_FIELDS(CV_LOAD_FIELD)
        CV_EVENTS(RUN_MASKED)
        CV_ALL_FIELDS(CV_STORE_FIELD)
    }
    CV_EVENTS(FINISH_TILE)
}

typedef void tile_function(const cv_launch *launch, size_t length COLUMN_PARAMETERS);

#define COLUMN_FROM_SLOT(type, name) , (type *)launch->bank.column[COLUMN_##name] + slot
#define COLUMN_OF_TILE(type, name) , tile.name
#define GATHER_FIELD(type, name) tile.name[i] = name##_column[map[i]];
#define SCATTER_FIELD(type, name) name##_column[map[i]] = tile->name[i];

static void scatter_tile(const particle_tile *restrict tile, const uint32_t *restrict map,
                         size_t n COLUMN_PARAMETERS)
{
    for (size_t i = 0; i < n; i++) {
        CV_ALL_FIELDS(SCATTER_FIELD)
    }
}

static void sweep_gathered(tile_function *sweep, const cv_launch *launch,
                           const uint32_t *restrict map, size_t n COLUMN_PARAMETERS)
{
    particle_tile tile;
    for (size_t i = 0; i < n; i++) {
        CV_ALL_FIELDS(GATHER_FIELD)
    }
    for (size_t i = n; i < padded(n); i++) { /* a masked lane still computes, so give it numbers */
#define PAD_FIELD(type, name) tile.name[i] = 0;
        CV_ALL_FIELDS(PAD_FIELD)
    }
    sweep(launch, n CV_ALL_FIELDS(COLUMN_OF_TILE));
    scatter_tile(&tile, map, n COLUMN_ARGUMENTS);
}

static void sweep_selection(tile_function *sweep, const cv_launch *launch, cv_selection selection)
{
    const cv_columns *bank = &launch->bank;
    const size_t end = selection_end(selection);
    for (size_t i = selection.begin; i < end; i += TILE) {
        const size_t n = tile_length(i, end);
        const uint32_t *map = selection.map;
        const size_t slot = map ? map[i] : i;
        /* Neighbours need no gathering, provided that the padding touches no one else's slots. */
        if (!map || (map[i + n - 1] - slot == n - 1 && n % CV_LANES == 0))
            sweep(launch, n CV_ALL_FIELDS(COLUMN_FROM_SLOT));
        else
            sweep_gathered(sweep, launch, map + i, n COLUMNS_OF_BANK);
    }
}

#define DEFINE_SWEEP(name, kinds)                                                                  \
    __attribute__((noinline, unused)) static void name(const cv_launch *launch,                    \
                                                       size_t length COLUMN_PARAMETERS)            \
    {                                                                                              \
        sweep_tile(kinds, launch, length COLUMN_ARGUMENTS);                                        \
    }

#define DEFINE_PASS(number)                                                                        \
    DEFINE_SWEEP(sweep_pass_##number, kinds_in_pass(number))                                       \
    static void pass_kernel_##number(const cv_launch *launch, cv_selection selection)              \
    {                                                                                              \
        if (kinds_in_pass(number))                                                                 \
            sweep_selection(sweep_pass_##number, launch, selection);                               \
    }
DEFINE_PASS(1)
DEFINE_PASS(2)
DEFINE_PASS(3)
DEFINE_PASS(4)

__attribute__((noinline)) static void sweep_births(const cv_launch *launch, uint32_t first,
                                                   size_t length COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const cv_births births = launch->births;
    const uint64_t seed = launch->seed;
    const uint32_t n = (uint32_t)padded(length);
    for (uint32_t slot = 0; slot < n; slot++) { /* must vectorise */
        const cv_particle p = newborn(&model, seed, &births, first + slot);
        CV_ALL_FIELDS(CV_STORE_FIELD)
    }
}

static void birth_kernel(const cv_launch *launch, cv_selection selection)
{
    const cv_columns *bank = &launch->bank;
    const uint32_t next = *launch->births.next, count = birth_count(&launch->births, selection);
    const size_t end = count < selection.end ? count : selection.end;
    for (size_t i = selection.begin; i < end; i += TILE) {
        const size_t n = tile_length(i, end);
        particle_tile tile;
        sweep_births(launch, next + (uint32_t)i, n CV_ALL_FIELDS(COLUMN_OF_TILE));
        scatter_tile(&tile, selection.map + i, n COLUMNS_OF_BANK);
        launch->counts->events[CV_FREE] += n;
        launch->counts->lanes[CV_FREE] += padded(n);
    }
    if (selection.begin == 0)
        *launch->births.next_after = next + count;
}

/* ---- Scalar loops ------------------------------------------------------------------------- */

static inline void count_scalar(const cv_launch *launch, int kind, uint64_t events)
{
    launch->counts->events[kind] += events;
    launch->counts->lanes[kind] += events * DOUBLES_PER_VECTOR;
}

CV_KERNEL void walk_map(int kind, const cv_launch *launch, cv_selection selection COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const cv_tally_view tally = launch->tally;
    const uint64_t seed = launch->seed;
    const size_t end = selection_end(selection);
    uint32_t marks = 0;
    for (size_t i = selection.begin; i < end; i++) {
        const size_t slot = selection.map[i];
        cv_particle p;
        CV_ALL_FIELDS(CV_LOAD_FIELD)
        marks |= run_and_score(kind, &model, seed, &tally, &p);
        CV_ALL_FIELDS(CV_STORE_FIELD)
    }
    cv_tally_mark(&tally.marks->scored, marks, tally.shared);
    count_scalar(launch, kind, end > selection.begin ? end - selection.begin : 0);
}

#define DEFINE_EVENT(kind, function, pass, traits)                                                 \
    DEFINE_SWEEP(sweep_##function, KIND_BIT(kind))                                                 \
    __attribute__((noinline, unused)) static void walk_##function(                                 \
        const cv_launch *launch, cv_selection selection COLUMN_PARAMETERS)                         \
    {                                                                                              \
        walk_map(kind, launch, selection COLUMN_ARGUMENTS);                                        \
    }                                                                                              \
    static void function##_kernel(const cv_launch *launch, cv_selection selection)                 \
    {                                                                                              \
        const cv_columns *bank = &launch->bank;                                                    \
        if ((traits)&CV_COSTLY)                                                                    \
            sweep_selection(sweep_##function, launch, selection);                                  \
        else                                                                                       \
            walk_##function(launch, selection COLUMNS_OF_BANK);                                    \
    }
CV_EVENTS(DEFINE_EVENT)

CV_KERNEL void follow_slots(const cv_launch *launch, bool shared,
                            cv_selection selection COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const uint64_t seed = launch->seed;
    cv_tally_view tally = launch->tally;
    tally.shared = shared;
    uint32_t marks = 0;
    for (size_t slot = selection.begin; slot < selection.end; slot++) {
        uint32_t counts[CV_KIND_LIMIT] = {0};
        cv_particle p;
        CV_ALL_FIELDS(CV_LOAD_FIELD)
        for (int step = 0; step < CV_FOLLOW_BUDGET && p.event != CV_FREE; step++)
            marks |= run_and_score_all(ALL_KINDS, &model, seed, &tally, &p, counts);
        CV_ALL_FIELDS(CV_STORE_FIELD)
        for (int kind = 1; kind < CV_KIND_LIMIT; kind++)
            count_scalar(launch, kind, counts[kind]);
    }
    cv_tally_mark(&tally.marks->scored, marks, shared);
}

static void follow_kernel(const cv_launch *launch, cv_selection selection)
{
    const cv_columns *bank = &launch->bank;
    if (launch->tally.shared)
        follow_slots(launch, true, selection COLUMNS_OF_BANK);
    else
        follow_slots(launch, false, selection COLUMNS_OF_BANK);
}

const cv_kernels CV_TABLE = CV_KERNEL_TABLE;

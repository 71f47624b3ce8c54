#include "backends/scheduler.h"

#include <omp.h>

enum {
    STACKED_BY_CHANCE = 1 << 17,  /* fission chains at k = 0.9999 get here with a chance of 1e-8 */
    WORK_BETWEEN_POLLS = 1 << 16, /* slots stepped: a fraction of a millisecond */
    FEWEST_SORTED = 64
};

cv_loop cv_loop_open(convoy_executor *executor, const cv_kernels *kernels, cv_schedule schedule)
{
    cv_loop loop = {.schedule = schedule, .launch.executor = executor};
    const size_t index_bytes = schedule.bank_size * sizeof(uint32_t);
    loop.bank = cv_bank_open(executor, kernels, schedule.bank_size, schedule.store_bytes);
    loop.map = convoy_allocate(executor, index_bytes + CV_LANES * sizeof(uint32_t));
    if (schedule.scheduler == CONVOY_SCHEDULER_EVENT_CLASSIC) {
        loop.flags = convoy_allocate(executor, index_bytes);
        loop.offsets = convoy_allocate(executor, index_bytes);
    }
    if (schedule.key_bits)
        loop.launch.keys = convoy_allocate(executor, index_bytes);
    loop.count = convoy_allocate(executor, sizeof *loop.count);
    return loop;
}

void cv_loop_close(cv_loop *loop)
{
    void *arrays[] = {loop->map, loop->flags, loop->offsets, loop->count, loop->launch.keys};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        convoy_release(loop->launch.executor, arrays[i]);
    cv_bank_close(&loop->bank);
}

static double stage_clock(const cv_loop *loop)
{
    if (!loop->profile)
        return 0;
    convoy_executor_wait(loop->launch.executor);
    return omp_get_wtime();
}

static void end_stage(const cv_loop *loop, int stage, double start)
{
    if (loop->profile) {
        loop->profile->seconds[stage] += stage_clock(loop) - start;
        loop->profile->calls[stage]++;
    }
}

#define TIMED(stage, call)                      \
    do {                                        \
        const double start = stage_clock(loop); \
        call;                                   \
        end_stage(loop, stage, start);          \
    } while (0)

static void launch(const cv_loop *loop, int stage, cv_kernel *kernel, cv_selection selection)
{
    if (loop->hooks.launch)
        TIMED(stage, loop->hooks.launch(loop->hooks.context, kernel, &loop->launch, selection));
    else
        TIMED(stage, kernel(&loop->launch, selection));
}

static cv_selection all_slots(const cv_loop *loop)
{
    return (cv_selection){NULL, NULL, 0, loop->bank.extent};
}

/* Build the index map of the slots that wait for an event of kinds `low` to `high`. */
static cv_selection select_kinds(const cv_loop *loop, uint32_t low, uint32_t high)
{
    convoy_executor *executor = loop->launch.executor;
    const uint32_t *events = cv_bank_events(&loop->bank);
    const uint32_t n = loop->bank.extent;
    if (loop->schedule.scheduler == CONVOY_SCHEDULER_EVENT_CLASSIC) {
        TIMED(CV_STAGE_STENCIL, convoy_stencil(executor, events, n, low, high, loop->flags));
        TIMED(CV_STAGE_REDUCE, convoy_reduce(executor, loop->flags, n, loop->count));
        TIMED(CV_STAGE_SCAN, convoy_exclusive_scan(executor, loop->flags, n, loop->offsets));
        TIMED(CV_STAGE_SCATTER,
              convoy_scatter_indices(executor, loop->flags, loop->offsets, n, loop->map));
    } else {
        TIMED(CV_STAGE_SELECT,
              convoy_select(executor, events, n, low, high, loop->map, loop->count));
    }
    return (cv_selection){loop->map, loop->count, 0, n};
}

static uint32_t read_count(const cv_loop *loop)
{
    uint64_t count = 0;
    convoy_download(loop->launch.executor, &count, loop->count, sizeof count);
    return (uint32_t)count;
}

/* A sort needs its length on the host, so here the loop waits for a count. */
static void sort_map(const cv_loop *loop, cv_selection *selection)
{
    selection->end = read_count(loop);
    if (selection->end < FEWEST_SORTED)
        return;
    launch(loop, CV_STAGE_KEYS, loop->bank.kernels->keys, *selection);
    TIMED(CV_STAGE_SORT, convoy_sort_by_key(loop->launch.executor, loop->launch.keys, loop->map,
                                            selection->end, loop->schedule.key_bits));
}

static void run_by_map(cv_loop *loop, int kind)
{
    const cv_event_kernel *event = &loop->bank.kernels->event[kind];
    cv_selection selection = select_kinds(loop, (uint32_t)kind, (uint32_t)kind);
    if ((event->traits & CV_SORTED) && loop->schedule.key_bits)
        sort_map(loop, &selection);
    launch(loop, kind, event->kernel, selection);
    if (kind == CV_FREE || (event->traits & CV_FORKS))
        cv_bank_turn_cursor(&loop->bank);
}

/* Advance every particle. Returns a rough measure of the work, in slots stepped. */
static uint64_t step(cv_loop *loop, bool draining)
{
    const cv_kernels *kernels = loop->bank.kernels;
    const uint64_t extent = loop->bank.extent;
    const bool hybrid = loop->schedule.scheduler == CONVOY_SCHEDULER_HYBRID;
    const bool follows = loop->schedule.scheduler == CONVOY_SCHEDULER_HISTORY ||
                         (hybrid && draining && extent <= loop->schedule.tail);
    if (follows)
        launch(loop, CV_STAGE_FOLLOW, kernels->follow, all_slots(loop));
    for (int kind = 1, fused = 0; kind < kernels->kind_limit; kind++) {
        const cv_event_kernel *event = &kernels->event[kind];
        if (follows ? event->traits & CV_FORKS : !(hybrid && event->is_fused))
            run_by_map(loop, kind);
        else if (!follows && fused++ == 0)
            launch(loop, CV_STAGE_FUSED, kernels->fused, all_slots(loop));
    }
    return follows ? extent * CV_FOLLOW_BUDGET : extent + CV_LANES;
}

/* Fit the extent to the live particles and those that are waiting to come in. Masked passes lose
 * little to a few free slots, so the hybrid scheduler compacts only when a quarter are spare. */
static void fit_extent(cv_loop *loop, uint64_t waiting)
{
    cv_bank *bank = &loop->bank;
    uint32_t live = bank->extent;
    if (waiting < bank->extent) {
        select_kinds(loop, CV_FREE + 1, CV_MAX_KINDS);
        live = read_count(loop);
    }
    const uint32_t spare =
        loop->schedule.scheduler == CONVOY_SCHEDULER_HYBRID ? bank->extent / 4 : 0;
    if (live + waiting + spare < bank->extent)
        TIMED(CV_STAGE_COMPACT, cv_bank_keep(bank, loop->map, live, loop->count));
    if (live + waiting > bank->extent)
        bank->extent =
            live + waiting < bank->capacity ? (uint32_t)(live + waiting) : bank->capacity;
}

static void record_population(const cv_loop *loop)
{
    convoy_select(loop->launch.executor, cv_bank_events(&loop->bank), loop->bank.extent,
                  CV_FREE + 1, CV_MAX_KINDS, loop->map, loop->count);
    cv_profile_step(loop->profile, read_count(loop));
}

/* Each fork event may add a secondary for every slot, at each step until the next read. */
static void reserve_stack(cv_loop *loop, uint32_t stacked)
{
    const cv_kernels *kernels = loop->bank.kernels;
    size_t forks = 0;
    for (int kind = 1; kind < kernels->kind_limit; kind++)
        forks += (kernels->event[kind].traits & CV_FORKS) != 0;
    const uint64_t most = (uint64_t)loop->schedule.most_stacked * loop->bank.capacity;
    const cv_fault full = {CV_FULL_STACK, 0, {0}};
    if (most && stacked > most + STACKED_BY_CHANCE)
        convoy_upload(loop->launch.executor, loop->launch.fault, &full, sizeof full);
    cv_bank_reserve_stack(&loop->bank, stacked,
                          forks * loop->schedule.steps_per_read * loop->bank.capacity);
}

/* The steps between two reads of the counts. */
static uint64_t run_steps(cv_loop *loop, bool filling)
{
    uint64_t work = 0;
    for (uint32_t i = 0; i < loop->schedule.steps_per_read; i++) {
        if (filling)
            run_by_map(loop, CV_FREE);
        if (loop->profile)
            record_population(loop);
        work += step(loop, !filling);
    }
    return work;
}

/* Move on to the next range of histories, if there is one. Those in flight carry on. */
static bool take_range(cv_loop *loop, cv_cursor *cursor)
{
    uint32_t begin, end;
    if (!loop->hooks.next_range(loop->hooks.context, &begin, &end))
        return false;
    cursor->next = begin;
    loop->launch.births.end = end;
    convoy_upload(loop->launch.executor, loop->bank.reserves.cursor_after, cursor, sizeof *cursor);
    cv_bank_turn_cursor(&loop->bank);
    return true;
}

bool cv_loop_run(cv_loop *loop)
{
    convoy_executor *executor = loop->launch.executor;
    cv_bank *bank = &loop->bank;
    const bool classic = loop->schedule.scheduler == CONVOY_SCHEDULER_EVENT_CLASSIC;
    const bool forks = cv_kernels_have(bank->kernels, CV_FORKS);
    loop->launch.bank = &bank->columns;
    loop->launch.reserves = &bank->reserves;
    cv_cursor cursor = {loop->launch.births.end, 0}; /* as last read */
    bool has_ranges = true;
    for (uint64_t work = 0, started = 0, reported = 0;;) {
        if (has_ranges && cursor.next == loop->launch.births.end)
            has_ranges = take_range(loop, &cursor);
        uint64_t waiting = (uint64_t)(loop->launch.births.end - cursor.next) + cursor.stacked;
        if (classic)
            fit_extent(loop, 0);
        waiting = classic && bank->extent > 0 ? 0 : waiting;
        if (!classic || waiting > 0)
            fit_extent(loop, waiting);
        if (forks)
            reserve_stack(loop, cursor.stacked);
        if (convoy_executor_error(executor))
            return false;
        if (work >= WORK_BETWEEN_POLLS || bank->extent == 0) {
            const uint64_t ended =
                started > reported + bank->extent ? started - bank->extent : reported;
            if (!loop->hooks.keep_going(loop->hooks.context, (uint32_t)(ended - reported)))
                return false;
            reported = ended;
            work = 0;
        }
        if (bank->extent == 0)
            return true;
        work += run_steps(loop, waiting > 0);
        started -= cursor.next;
        if (waiting > 0 || forks)
            convoy_download(executor, &cursor, bank->reserves.cursor, sizeof cursor);
        started += cursor.next;
    }
}

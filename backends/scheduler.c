#include "backends/scheduler.h"

#include <omp.h>

enum {
    WORK_BETWEEN_POLLS = 1 << 16 /* slots stepped: a fraction of a millisecond */
};

cv_loop cv_loop_open(convoy_executor *executor, const cv_kernels *kernels, cv_schedule schedule)
{
    cv_loop loop = {.schedule = schedule, .launch.executor = executor};
    const size_t index_bytes = schedule.bank_size * sizeof(uint32_t);
    loop.bank = cv_bank_open(executor, kernels, schedule.bank_size);
    loop.map = convoy_allocate(executor, index_bytes);
    if (schedule.scheduler == CONVOY_SCHEDULER_EVENT_CLASSIC) {
        loop.flags = convoy_allocate(executor, index_bytes);
        loop.offsets = convoy_allocate(executor, index_bytes);
    }
    loop.count = convoy_allocate(executor, sizeof *loop.count);
    loop.cursors = convoy_allocate(executor, 2 * sizeof *loop.cursors);
    return loop;
}

void cv_loop_close(cv_loop *loop)
{
    void *arrays[] = {loop->map, loop->flags, loop->offsets, loop->count, loop->cursors};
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

static void run_by_map(const cv_loop *loop, int kind)
{
    const cv_selection waiting = select_kinds(loop, (uint32_t)kind, (uint32_t)kind);
    launch(loop, kind, loop->bank.kernels->event[kind].kernel, waiting);
}

/* Start new histories in the free slots. */
static void refill(cv_loop *loop)
{
    cv_births *births = &loop->launch.births;
    run_by_map(loop, CV_FREE);
    const bool first_is_current = births->next_after == &loop->cursors[0];
    births->next = &loop->cursors[!first_is_current];
    births->next_after = &loop->cursors[first_is_current];
}

static void step_events(const cv_loop *loop, bool fuse)
{
    const cv_kernels *kernels = loop->bank.kernels;
    if (fuse)
        launch(loop, CV_STAGE_FUSED, kernels->fused, all_slots(loop));
    for (int kind = 1; kind < kernels->kind_limit; kind++)
        if (!(fuse && kernels->event[kind].is_fused))
            run_by_map(loop, kind);
}

/* Advance every particle. Returns a rough measure of the work, in slots stepped. */
static uint64_t step(const cv_loop *loop, bool draining)
{
    const convoy_scheduler scheduler = loop->schedule.scheduler;
    const uint64_t extent = loop->bank.extent;
    if (scheduler == CONVOY_SCHEDULER_HISTORY ||
        (scheduler == CONVOY_SCHEDULER_HYBRID && draining && extent <= loop->schedule.tail)) {
        launch(loop, CV_STAGE_FOLLOW, loop->bank.kernels->follow, all_slots(loop));
        return extent * CV_FOLLOW_BUDGET;
    }
    step_events(loop, scheduler == CONVOY_SCHEDULER_HYBRID);
    return extent + CV_LANES;
}

/* Shrink the bank to its live particles. Masked passes lose little to a few free slots, so the
 * hybrid scheduler waits until a quarter are free. */
static void compact(cv_loop *loop)
{
    select_kinds(loop, CV_FREE + 1, CV_MAX_KINDS);
    const uint32_t live = read_count(loop), extent = loop->bank.extent;
    const uint32_t tolerated = loop->schedule.scheduler == CONVOY_SCHEDULER_HYBRID ? extent / 4 : 0;
    if (extent - live <= tolerated)
        return;
    TIMED(CV_STAGE_COMPACT, cv_bank_keep(&loop->bank, loop->map, live));
    loop->launch.bank = loop->bank.columns;
}

static void record_population(const cv_loop *loop)
{
    convoy_select(loop->launch.executor, cv_bank_events(&loop->bank), loop->bank.extent,
                  CV_FREE + 1, CV_MAX_KINDS, loop->map, loop->count);
    cv_profile_step(loop->profile, read_count(loop));
}

bool cv_loop_run(cv_loop *loop, uint32_t begin, uint32_t end)
{
    convoy_executor *executor = loop->launch.executor;
    cv_bank *bank = &loop->bank;
    cv_births *births = &loop->launch.births;
    const bool classic = loop->schedule.scheduler == CONVOY_SCHEDULER_EVENT_CLASSIC;
    loop->launch.bank = bank->columns;
    births->end = end;
    births->next = &loop->cursors[0];
    births->next_after = &loop->cursors[1];
    convoy_upload(executor, &loop->cursors[0], &begin, sizeof begin);

    uint32_t started = begin, reported = begin; /* `started` is as last read, so it may lag */
    uint64_t work = 0;
    while (started < end || bank->extent > 0) {
        /* With the bank empty, every count is up to date. */
        const bool empty = bank->extent == 0;
        if (empty)
            bank->extent = end - started < bank->capacity ? end - started : bank->capacity;
        const bool filling = started < end && (empty || !classic);
        for (uint32_t i = 0; i < loop->schedule.steps_per_read; i++) {
            if (filling && (i == 0 || !classic))
                refill(loop);
            if (loop->profile)
                record_population(loop);
            work += step(loop, !filling);
        }
        if (filling)
            convoy_download(executor, &started, births->next, sizeof started);
        if (started == end || classic)
            compact(loop);
        if (convoy_executor_error(executor))
            return false;
        if (work >= WORK_BETWEEN_POLLS || (started == end && bank->extent == 0)) {
            if (!loop->hooks.keep_going(loop->hooks.context, started - reported))
                return false;
            reported = started;
            work = 0;
        }
    }
    return true;
}

#include "backends/engine.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "backends/fission_bank.h"
#include "backends/placement.h"
#include "core/ensemble.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/text.h"

enum {
    LEAST_SLOTS_PER_THREAD = 512, /* of one launch over a shared bank */
    REHEARSED_TABLE_BYTES = 1 << 24,
    IDLE_NANOSECONDS = 20000
};

/* What one thread keeps to itself. With one bank, only the first has a loop. */
typedef struct {
    cv_engine *engine;
    convoy_executor *executor;
    cv_loop loop;
    cv_tally own_tally;
    cv_tally_view tally;
    cv_event_counts *counts;
    cv_fault *fault;
    bool *sheet_is_used;
} worker;

struct cv_engine {
    cv_transport transport; /* first, so that a pointer to it is a pointer to the engine */
    const cv_problem *problem;
    cv_plan plan;
    bool profiled;
    convoy_executor *host;
    cv_placement placement;
    cv_fission_bank fission_bank;
    cv_tally tally;
    omp_lock_t tally_lock;
    worker *workers;
    cv_event_counts counts; /* of the waves that have finished */

    /* The wave in progress. */
    cv_wave wave;
    cv_watch watch;
    atomic_uint unclaimed; /* the first history that no thread has taken */
    atomic_uint ended;
    atomic_int busy_threads;
    atomic_bool stopped;
};

static cv_fault fault_of(const worker *self)
{
    cv_fault fault = {CV_NO_FAULT, 0, {0}};
    convoy_download(self->executor, &fault, self->fault, sizeof fault);
    return fault;
}

static bool keep_going(void *context, uint32_t newly_ended)
{
    const worker *self = context;
    cv_engine *engine = self->engine;
    for (int other = 0; other < (engine->plan.one_bank ? engine->plan.threads : 1); other++)
        if (fault_of(self + other).code != CV_NO_FAULT)
            engine->stopped = true;
    const uint32_t ended = atomic_fetch_add(&engine->ended, newly_ended) + newly_ended;
    if (self == engine->workers && !engine->stopped &&
        !engine->watch.keep_going(engine->watch.context, ended))
        engine->stopped = true;
    return !engine->stopped;
}

/* Split one launch over a shared bank among the threads. */
static void launch_on_team(void *context, cv_kernel *kernel, const cv_launch *launch,
                           cv_selection selection)
{
    const cv_engine *engine = ((const worker *)context)->engine;
    const uint64_t n = selection.map ? *selection.count : selection.end;
    if (n < 2 * (uint64_t)LEAST_SLOTS_PER_THREAD) {
        kernel(launch, selection);
        return;
    }
    const int parts = engine->plan.threads;
    const uint64_t share = (n / (uint64_t)parts / CV_LANES + 1) * CV_LANES;
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int part = 0; part < parts; part++) {
        cv_launch own = *launch;
        own.tally = engine->workers[part].tally;
        own.counts = engine->workers[part].counts;
        own.fault = engine->workers[part].fault;
        const uint64_t begin = share * (uint64_t)part, end = begin + share < n ? begin + share : n;
        if (begin < end)
            kernel(&own,
                   (cv_selection){selection.map, selection.count, (uint32_t)begin, (uint32_t)end});
    }
}

static void note_sheets(worker *self, uint32_t begin, uint32_t end)
{
    const uint32_t batch_size = self->engine->wave.batch_size;
    for (uint32_t sheet = begin / batch_size; sheet <= (end - 1) / batch_size; sheet++)
        self->sheet_is_used[sheet] = true;
}

/* Take the next share of the wave. Shares shrink as it runs out, so that threads end together. */
static bool claim(void *context, uint32_t *begin, uint32_t *end)
{
    worker *self = context;
    cv_engine *engine = self->engine;
    const uint32_t banks = engine->plan.one_bank ? 1 : (uint32_t)engine->plan.threads;
    *begin = engine->unclaimed;
    do {
        const uint32_t left = engine->wave.histories - *begin;
        const uint32_t share = banks == 1 ? left : left / (2 * banks) + engine->plan.least_share;
        *end = *begin + (share < left ? share : left);
    } while (!atomic_compare_exchange_weak(&engine->unclaimed, begin, *end));
    if (*begin == *end || engine->stopped)
        return false;
    for (int other = 0; other < (engine->plan.one_bank ? engine->plan.threads : 1); other++)
        note_sheets(self + other, *begin, *end);
    return true;
}

static void open_loop(cv_engine *engine, worker *self)
{
    const cv_plan *plan = &engine->plan;
    cv_loop *loop = &self->loop;
    *loop = cv_loop_open(self->executor, plan->kernels, plan->schedule);
    loop->hooks = (cv_loop_hooks){plan->one_bank && plan->threads > 1 ? launch_on_team : NULL,
                                  claim, keep_going, self};
    loop->launch.seed = engine->problem->settings.seed;
    loop->launch.tally = self->tally;
    loop->launch.counts = self->counts;
    loop->launch.fault = self->fault;
    loop->launch.births = (cv_births){.group_size = (uint32_t)engine->problem->settings.group_size,
                                      .first_group_bin = engine->problem->bins,
                                      .bins_per_half_group = cv_bins_per_group(engine->problem) / 2,
                                      .sheet_bins = plan->tally.bins,
                                      .replica_mask = plan->tally.replicas - 1,
                                      .replica_bins = plan->tally.bins * plan->tally.sheets};
    if (engine->profiled)
        loop->profile = convoy_allocate(engine->host, sizeof *loop->profile);
}

static convoy_status open_worker(cv_engine *engine, worker *self, convoy_error *error)
{
    const cv_plan *plan = &engine->plan;
    self->engine = engine;
    self->executor =
        plan->backend == CONVOY_BACKEND_CUDA
            ? convoy_executor_open_cuda(0)
            : convoy_executor_open_cpu(self == engine->workers ? plan->threads : 1, plan->vector);
    self->counts = convoy_allocate(self->executor, sizeof *self->counts);
    self->fault = convoy_allocate(self->executor, sizeof *self->fault);
    self->sheet_is_used = convoy_allocate(engine->host, plan->tally.sheets * sizeof(bool));
    if (plan->thread_tallies)
        self->own_tally = cv_tally_open(self->executor, plan->tally);
    self->tally = plan->thread_tallies ? self->own_tally.view : engine->tally.view;
    self->tally.shared = !plan->thread_tallies && plan->threads > 1;
    if (!plan->one_bank || self == engine->workers)
        open_loop(engine, self);
    const char *failure = convoy_executor_error(self->executor);
    if (failure)
        return cv_fail(error, CONVOY_FAILED, "cannot set up a bank of %u particles: %s",
                       plan->schedule.bank_size, failure);
    return cv_executor_status(engine->host, error);
}

static void close_worker(worker *self)
{
    if (!self->engine)
        return;
    convoy_release(self->engine->host, self->loop.profile);
    convoy_release(self->engine->host, self->sheet_is_used);
    cv_loop_close(&self->loop);
    cv_tally_close(&self->own_tally);
    convoy_release(self->executor, self->counts);
    convoy_release(self->executor, self->fault);
    convoy_executor_close(self->executor);
}

static void run_loop(worker *self)
{
    cv_engine *engine = self->engine;
    const cv_wave *wave = &engine->wave;
    cv_births *births = &self->loop.launch.births;
    const uint32_t half_group = births->group_size / 2;
    self->loop.launch.model = engine->placement.model;
    births->first_history = wave->first_history;
    births->first_group = wave->first_history / births->group_size;
    births->batch_size = wave->batch_size;
    births->strata = (double)(half_group ? half_group : wave->whole_batch);
    births->first_stratum = (double)(half_group ? 0 : wave->before_in_batch);
    if (!cv_loop_run(&self->loop))
        engine->stopped = true;
}

static void merge_tally(worker *self)
{
    cv_engine *engine = self->engine;
    if (!engine->plan.thread_tallies)
        return;
    omp_set_lock(&engine->tally_lock);
    for (uint32_t first = 0, end = 0; first < engine->plan.tally.sheets; first = ++end) {
        for (; end < engine->plan.tally.sheets && self->sheet_is_used[end]; end++)
            self->sheet_is_used[end] = false;
        if (end > first)
            cv_tally_drain(&self->own_tally, &engine->tally, first, end);
    }
    omp_unset_lock(&engine->tally_lock);
}

static void run_shares(worker *self)
{
    cv_engine *engine = self->engine;
    engine->busy_threads++;
    run_loop(self);
    merge_tally(self);
    engine->busy_threads--;
    /* Only the first thread may call the user, so it stays on watch for the others. */
    for (const double since = omp_get_wtime(); self == engine->workers && engine->busy_threads;) {
        keep_going(self, 0);
        if (omp_get_wtime() - since > 1e-3)
            nanosleep(&(struct timespec){0, IDLE_NANOSECONDS}, NULL);
    }
}

static void total_counts(cv_engine *engine)
{
    engine->counts = (cv_event_counts){{0}, {0}};
    for (int thread = 0; thread < engine->plan.threads; thread++) {
        const worker *self = &engine->workers[thread];
        cv_event_counts counts = {{0}, {0}};
        convoy_download(self->executor, &counts, self->counts, sizeof counts);
        for (int kind = 0; kind < CV_MAX_KINDS; kind++) {
            engine->counts.events[kind] += counts.events[kind];
            engine->counts.lanes[kind] += counts.lanes[kind];
        }
    }
}

static convoy_status wave_status(cv_engine *engine, convoy_error *error)
{
    convoy_status status = cv_executor_status(engine->host, error);
    cv_fault *first = &engine->transport.fault;
    for (int thread = 0; thread < engine->plan.threads && status == CONVOY_OK; thread++) {
        const cv_fault fault = fault_of(&engine->workers[thread]);
        if (fault.code != CV_NO_FAULT &&
            (first->code == CV_NO_FAULT || fault.history < first->history))
            *first = fault;
        status = cv_executor_status(engine->workers[thread].executor, error);
    }
    if (status != CONVOY_OK || first->code == CV_NO_FAULT)
        return status == CONVOY_OK && engine->stopped ? CONVOY_STOPPED : status;
    if (first->code == CV_FULL_STORE)
        return cv_fail(error, CONVOY_FAILED, "one history needs over %u bytes to remember its past",
                       engine->problem->store_bytes);
    cv_site parent;
    const bool has_parent = cv_fission_bank_parent(&engine->fission_bank, first->history, &parent);
    return engine->problem->explain(engine->problem, first, has_parent ? &parent : NULL, error);
}

static convoy_status run_wave(cv_transport *transport, cv_wave wave, cv_watch watch,
                              convoy_error *error)
{
    cv_engine *engine = (cv_engine *)transport;
    const int threads = engine->plan.threads;
    engine->wave = wave;
    engine->watch = watch;
    engine->unclaimed = engine->ended = 0;
    const uint64_t group_size = engine->problem->settings.group_size;
    cv_place_groups(&engine->placement, wave.first_history / group_size,
                    (uint32_t)(wave.histories / group_size), threads);
    if (engine->problem->settings.generation_size)
        cv_place_lineage(
            &engine->placement,
            cv_fission_bank_begin(&engine->fission_bank, wave.first_history, !wave.is_inactive));
    if (engine->plan.one_bank || threads == 1) {
        run_loop(engine->workers);
        for (int thread = 0; thread < threads; thread++)
            merge_tally(&engine->workers[thread]);
    } else if (wave.histories <= engine->plan.least_share) {
        run_shares(engine->workers); /* one share is not worth waking the threads */
    } else {
#pragma omp parallel num_threads(threads)
        run_shares(&engine->workers[omp_get_thread_num()]);
    }
    if (!engine->stopped)
        total_counts(engine);
    return wave_status(engine, error);
}

static convoy_status breed(cv_transport *transport, double *k, convoy_error *error)
{
    cv_engine *engine = (cv_engine *)transport;
    *k = cv_fission_bank_breed(&engine->fission_bank);
    return cv_executor_status(engine->workers->executor, error);
}

static convoy_status export_parents(cv_transport *transport, cv_site *parents, double *k,
                                    convoy_error *error)
{
    const cv_engine *engine = (cv_engine *)transport;
    cv_fission_bank_export(&engine->fission_bank, parents);
    *k = engine->fission_bank.lineage.k;
    return cv_executor_status(engine->workers->executor, error);
}

static convoy_status import_parents(cv_transport *transport, const cv_site *parents, double k,
                                    convoy_error *error)
{
    cv_engine *engine = (cv_engine *)transport;
    cv_fission_bank_import(&engine->fission_bank, parents, k);
    return cv_executor_status(engine->workers->executor, error);
}

/* One large bank copies its tables as a GPU does, so that the CPU's tests cover that too; but not
 * if they are large. */
static convoy_status place_model(cv_engine *engine, const double *windows, convoy_error *error)
{
    convoy_executor *executor = engine->workers->executor;
    const bool copies =
        cv_engine_is_on_gpu(engine) ||
        (engine->plan.one_bank && engine->problem->sorting.bytes < REHEARSED_TABLE_BYTES);
    engine->placement = cv_place_model(engine->problem, windows, engine->host, executor, copies,
                                       engine->plan.groups_per_wave);
    if (engine->problem->settings.generation_size)
        engine->fission_bank = cv_fission_bank_open(executor, &engine->problem->settings);
    return cv_executor_status(convoy_executor_error(executor) ? executor : engine->host, error);
}

convoy_status cv_engine_open(const cv_problem *problem, const convoy_options *options,
                             const double *windows, cv_engine **opened, convoy_error *error)
{
    cv_engine *engine = *opened = calloc(1, sizeof *engine);
    if (!engine)
        return cv_out_of_memory(error);
    omp_init_lock(&engine->tally_lock);
    engine->problem = problem;
    engine->profiled = options->profile;
    const cv_plan *plan = &engine->plan;
    convoy_status status = cv_plan_run(problem, options, &engine->plan, error);
    if (status != CONVOY_OK)
        return status;

    engine->host = convoy_executor_open_cpu(1, CONVOY_VECTOR_AUTO);
    engine->tally =
        cv_tally_open(engine->host, (cv_tally_shape){plan->tally.bins, plan->tally.sheets, 1});
    engine->workers = convoy_allocate(engine->host, (size_t)plan->threads * sizeof(worker));
    status = cv_executor_status(engine->host, error);
    for (int thread = 0; thread < plan->threads && status == CONVOY_OK; thread++)
        status = open_worker(engine, &engine->workers[thread], error);

    if (status == CONVOY_OK)
        status = place_model(engine, windows, error);
    engine->transport =
        (cv_transport){.run = run_wave,
                       .breed = breed,
                       .export_parents = export_parents,
                       .import_parents = import_parents,
                       .counts = &engine->counts,
                       .tally = &engine->tally,
                       .least_wave = plan->least_wave,
                       .most_wave = plan->groups_per_wave * (uint32_t)problem->settings.group_size};
    return status;
}

void cv_engine_close(cv_engine *engine)
{
    if (!engine)
        return;
    cv_placement_close(&engine->placement);
    cv_fission_bank_close(&engine->fission_bank);
    for (int thread = 0; engine->workers && thread < engine->plan.threads; thread++)
        close_worker(&engine->workers[thread]);
    convoy_release(engine->host, engine->workers);
    cv_tally_close(&engine->tally);
    convoy_executor_close(engine->host);
    omp_destroy_lock(&engine->tally_lock);
    free(engine);
}

bool cv_engine_is_on_gpu(const cv_engine *engine)
{
    return engine && engine->plan.backend == CONVOY_BACKEND_CUDA;
}

cv_transport *cv_engine_transport(cv_engine *engine)
{
    return &engine->transport;
}

static void report_events(const cv_engine *engine, convoy_result *result)
{
    cv_profile total = {0};
    for (int thread = 0; thread < engine->plan.threads; thread++)
        if (engine->workers[thread].loop.profile)
            cv_profile_add(&total, engine->workers[thread].loop.profile);
    cv_report_events(result, engine->plan.kernels, &engine->counts,
                     engine->profiled ? &total : NULL);
}

void cv_engine_report(const cv_engine *engine, convoy_result *result)
{
    const cv_plan *plan = &engine->plan;
    const bool gpu = cv_engine_is_on_gpu(engine);
    cv_result_set_text(result, "scheduler",
                       cv_word_at(CV_SCHEDULER_NAMES, (int)plan->schedule.scheduler).text);
    cv_result_set_text(result, "backend", cv_word_at(CV_BACKEND_NAMES, (int)plan->backend).text);
    cv_result_set_text(result, "device",
                       gpu ? convoy_executor_name(engine->workers->executor)
                           : cv_word_at(CV_VECTOR_NAMES, (int)plan->vector).text);
    cv_result_set_integer(result, "threads", plan->threads);
    cv_result_set_integer(result, "bank_size", plan->schedule.bank_size);
    report_events(engine, result);
}

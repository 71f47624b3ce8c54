/* sweep.c - run the points of a sweep, journal them, and publish snapshots on the way. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/deadline.h"
#include "api/run.h"
#include "backends/mpi/ranks.h"
#include "backends/plan.h"
#include "core/error.h"
#include "core/output/print.h"
#include "studies/dealer.h"
#include "studies/journal.h"
#include "studies/sweep_report.h"

/* Snapshots are spaced by a multiple of what the last one took, so their share of the time is
 * bounded however many points there are. */
static const double snapshot_seconds = 1, snapshot_spacing = 20;

/* Steps for each thread. With fewer than the first, a point does not repay the setting up of
 * threads. With more than the second it uses them fully, and may repay a GPU. */
static const double steps_to_share = 5e6, steps_to_fill = 1e8;

/* A point with more than this takes seconds, beside which a file of its own costs nothing. */
static const double steps_to_checkpoint = 1e9;

enum {
    POINTS_PER_THREAD = 8 /* so that threads that take a point each end together */
};

typedef struct {
    cv_points points;
    cv_team team;
    cv_journal journal;
    cv_dealer dealer;
    convoy_ranks *ranks; /* only the first has records and a journal */
    cv_file_name output; /* on every rank; empty if there is none */
    int threads;
    int64_t resumed; /* points that came from the journal */
    double all_steps;
    uint8_t *runners;   /* a cv_runners for each point */
    cv_runners dealing; /* which kind is being run */

    /* For the calling thread alone. */
    double steps_in_hand, next_snapshot, published_steps;

    omp_lock_t lock; /* for what follows, and the journal */
    cv_bytes *records;
    double done_steps;
    convoy_status status; /* of the sweep itself, and not of a point */
    convoy_error error;
} sweep;

typedef struct {
    sweep *owner;
    double steps;
} point_watch;

static bool is_to_run(const sweep *s, size_t point)
{
    return !s->records[point].data && cv_shard_has(s->points.shard, point);
}

static convoy_result *report(const sweep *s, const cv_bytes *records)
{
    convoy_result *result = cv_sweep_report(&s->points, records);
    cv_result_set_integer(result, "threads", s->threads);
    cv_result_set_integer(result, "ranks", cv_rank_count(s->ranks));
    cv_result_set_number(result, "wall_seconds", omp_get_wtime() - s->team.start);
    return result;
}

/* The other threads carry on meanwhile. A failure is left for the last save to report. */
static void publish_snapshot(sweep *s)
{
    const double start = omp_get_wtime();
    cv_bytes *records = malloc(s->points.count * sizeof *records);
    omp_set_lock(&s->lock);
    if (records)
        memcpy(records, s->records, s->points.count * sizeof *records);
    s->published_steps = s->done_steps;
    omp_unset_lock(&s->lock);
    cv_journal_sync(&s->journal);
    convoy_result *result = records ? report(s, records) : NULL;
    if (result)
        convoy_result_save(result, s->journal.output.text, NULL);
    convoy_result_free(result);
    free(records);
    const double now = omp_get_wtime();
    s->next_snapshot = now + fmax(snapshot_seconds, snapshot_spacing * (now - start));
}

static double watch_sweep(void *context)
{
    sweep *s = context;
    cv_dealer_check_in(&s->dealer);
    omp_set_lock(&s->lock);
    const double done = s->done_steps;
    omp_unset_lock(&s->lock);
    if (s->journal.file && done > s->published_steps && omp_get_wtime() >= s->next_snapshot)
        publish_snapshot(s);
    return (done + s->steps_in_hand) / s->all_steps;
}

static bool watch_point(void *context, const convoy_progress *progress)
{
    const point_watch *watch = context;
    if (cv_team_is_caller(&watch->owner->team))
        watch->owner->steps_in_hand = progress->fraction * watch->steps;
    return cv_team_keep_going(&watch->owner->team);
}

/* A failed point is not journalled, so that resuming tries it again. */
static void keep_record(void *context, size_t point, cv_bytes record, bool failed)
{
    sweep *s = context;
    omp_set_lock(&s->lock);
    s->records[point] = record;
    s->done_steps += s->points.steps[point];
    if (s->status == CONVOY_OK && !record.data)
        s->status = cv_out_of_memory(&s->error);
    if (s->status == CONVOY_OK && !failed)
        s->status = cv_journal_append(&s->journal, point, record, &s->error);
    if (s->status != CONVOY_OK)
        s->team.stopped = true;
    omp_unset_lock(&s->lock);
}

/* Where a long point keeps its checkpoints, until the journal has its result. */
static cv_file_name point_file(const sweep *s, size_t point)
{
    cv_file_name name;
    snprintf(name.text, sizeof name.text, "%.*s.point-%zu", PATH_MAX - 32, s->output.text, point);
    return name;
}

static void run_point(sweep *s, size_t point)
{
    const bool is_large = s->runners[point] != CV_FOR_ONE_THREAD;
    point_watch watch = {s, s->points.steps[point]};
    convoy_options options = *s->team.options;
    options.threads = is_large ? s->threads : 1;
    options.backend = is_large ? options.backend : CONVOY_BACKEND_CPU;
    options.progress = watch_point;
    options.context = &watch;
    options.ranks = s->runners[point] == CV_FOR_ALL_RANKS ? s->ranks : NULL;
    options.device += options.ranks ? 0 : cv_rank_on_node(s->ranks);

    const bool is_long =
        s->output.text[0] && !options.skip_state && watch.steps > steps_to_checkpoint;
    const cv_file_name file = point_file(s, point);
    options.output = file.text;
    const cv_origin origin = {.takes_finished = true};
    convoy_error error;
    convoy_result *run = NULL;
    cv_variant variant;
    convoy_status status = cv_point_build(&s->points, point, &variant, &error);
    if (status == CONVOY_OK)
        status = is_long ? cv_run_and_keep(&variant.problem, &options, origin, &run, &error)
                         : cv_run_problem(&variant.problem, &options, &run, &error);
    cv_variant_close(&variant);
    status = cv_end_run(options.ranks, status, &run, &error);
    cv_ranks_reunite(options.ranks);
    if (cv_ranks_greatest(options.ranks, s->team.stopped) > 0)
        s->team.stopped = true;
    if (cv_team_is_caller(&s->team))
        s->steps_in_hand = 0;
    if ((status == CONVOY_STOPPED && s->team.stopped) || cv_rank(options.ranks) > 0) {
        convoy_result_free(run);
        return;
    }
    const bool failed = status != CONVOY_OK && status != CONVOY_STOPPED;
    cv_dealer_hand_in(&s->dealer, point, cv_point_record(run, status, error.message),
                      failed || !run);
    if (is_long && !failed)
        unlink(file.text);
}

static bool run_dealt_point(void *context, size_t turn)
{
    (void)turn;
    sweep *s = context;
    size_t point;
    const bool has_point = cv_dealer_take(&s->dealer, s->dealing, &point);
    if (has_point)
        run_point(s, point);
    return has_point;
}

/* Threads or ranks that take a point each must end together, so a point that is a large part of the
 * sweep is shared by them. Rank 0 chooses for all. */
static void choose_runners(sweep *s)
{
    for (size_t point = 0; point < s->points.count; point++) {
        s->all_steps += is_to_run(s, point) ? s->points.steps[point] : 0;
        s->resumed += s->records[point].data != NULL;
    }
    const double ranks = cv_rank_count(s->ranks), share = steps_to_share * s->threads;
    const double rank_steps = s->all_steps / (POINTS_PER_THREAD * ranks);
    const double for_all = ranks > 1 ? fmax(rank_steps, share * ranks) : INFINITY;
    const double for_rank =
        s->team.options->backend == CONVOY_BACKEND_CUDA
            ? 0
            : fmin(fmax(rank_steps / s->threads, share), steps_to_fill * s->threads);
    for (size_t point = 0; point < s->points.count; point++) {
        const double steps = s->points.steps[point];
        s->runners[point] = !is_to_run(s, point)                            ? CV_FOR_NOBODY
                            : steps > for_all                               ? CV_FOR_ALL_RANKS
                            : steps > for_rank || s->points.is_bulky[point] ? CV_FOR_ONE_RANK
                                                                            : CV_FOR_ONE_THREAD;
    }
    s->output = s->journal.output;
    if (!s->ranks)
        return;
    s->ranks->messenger->broadcast(s->ranks->messenger, s->runners, s->points.count, 0);
    s->ranks->messenger->broadcast(s->ranks->messenger, &s->output, sizeof s->output, 0);
}

static convoy_status run_points(sweep *s, convoy_error *error)
{
    choose_runners(s);
    s->dealer = (cv_dealer){s->ranks,    &s->team, s->runners, s->points.count, .keep = keep_record,
                            .context = s};
    s->next_snapshot = omp_get_wtime() + snapshot_seconds;
    s->published_steps = -1;
    s->team.watch = watch_sweep;
    s->team.context = s;
    omp_init_lock(&s->lock);
    const convoy_status status = cv_dealer_start(&s->dealer, error);
    if (status == CONVOY_OK) {
        cv_team_run(&s->team, s->threads, s->points.count, run_dealt_point, s);
        s->dealing = CV_FOR_ONE_RANK;
        cv_team_run(&s->team, 1, s->points.count, run_dealt_point, s);
        cv_dealer_finish(&s->dealer);
    }
    for (size_t point = 0; status == CONVOY_OK && point < s->points.count; point++)
        if (s->runners[point] == CV_FOR_ALL_RANKS &&
            cv_ranks_greatest(s->ranks, s->team.stopped) == 0)
            run_point(s, point);
    omp_destroy_lock(&s->lock);
    return status;
}

static convoy_status outcome(const sweep *s, const convoy_result *result, convoy_error *error)
{
    const size_t all = s->points.count - cv_count_points(result, "elsewhere", &(size_t){0});
    size_t first = 0, count = cv_count_points(result, "pending", &first);
    if (s->status != CONVOY_OK)
        return cv_fail(error, s->status, "%s", s->error.message);
    if (count)
        return cv_fail(error, CONVOY_STOPPED, "stopped after %zu of %zu points%s", all - count, all,
                       s->journal.file ? "; run the same sweep again to resume" : "");
    const bool failed = cv_count_points(result, "failed", &first);
    count = cv_count_points(result, failed ? "failed" : "partial", &first);
    if (count)
        return cv_fail(error, failed ? CONVOY_FAILED : CONVOY_STOPPED,
                       "%zu of %zu points %s; at %s: %s", count, all,
                       failed ? "failed" : "ended early", cv_point_label(&s->points, first).text,
                       cv_element_text(convoy_result_find(result, "point_message"), first).text);
    return CONVOY_OK;
}

static void free_records(sweep *s)
{
    for (size_t point = 0; s->records && point < s->points.count; point++)
        free(s->records[point].data);
    s->records = NULL;
}

static convoy_status finish(sweep *s, convoy_result **result, convoy_error *error)
{
    if (cv_result_finish(report(s, s->records), result, error) != CONVOY_OK)
        return CONVOY_FAILED;
    free_records(s); /* before saving takes memory of its own */
    const convoy_status status = outcome(s, *result, error);
    if (!s->journal.file)
        return status;
    if (convoy_result_save(*result, s->journal.output.text, error) != CONVOY_OK)
        return CONVOY_FAILED;
    cv_result_set_text(*result, "output", s->journal.output.text);
    cv_result_set_integer(*result, "resumed_points", s->resumed);
    cv_journal_close(&s->journal,
                     status != CONVOY_FAILED && !cv_count_points(*result, "pending", &(size_t){0}));
    return status;
}

static convoy_status prepare(sweep *s, const convoy_input *input, const convoy_sweep_plan *plan,
                             convoy_error *error)
{
    convoy_status status = cv_points_read(input, plan, &s->points, error);
    if (status == CONVOY_OK)
        status = cv_points_validate(&s->points, &s->team, s->threads, error);
    const uint64_t fingerprint = cv_shard_fingerprint(s->points.shard, s->points.fingerprint);
    if (status == CONVOY_OK)
        status = cv_ranks_compare(s->ranks, CV_TO_COMPARE_POINTS, fingerprint, error);
    if (status != CONVOY_OK)
        return status;
    s->records = cv_arena_array(&s->points.arena, s->points.count, sizeof *s->records);
    s->runners = cv_arena_array(&s->points.arena, s->points.count, sizeof *s->runners);
    if (s->points.arena.failed)
        return cv_out_of_memory(error);
    if (cv_rank(s->ranks) == 0)
        status = cv_journal_open(plan, fingerprint, &s->journal, error);
    if (status == CONVOY_OK)
        status = cv_journal_replay(&s->journal, s->records, s->points.count, error);
    return cv_ranks_meet(s->ranks, CV_TO_START_SWEEP, status, error);
}

convoy_status convoy_sweep(const convoy_input *input, const convoy_sweep_plan *plan,
                           const convoy_options *options, convoy_result **result,
                           convoy_error *error)
{
    *result = NULL;
    cv_deadline deadline;
    options = cv_deadline_start(&deadline, options);
    cv_ranks_reunite(options->ranks);
    sweep s = {.team = cv_team_open(options),
               .ranks = options->ranks,
               .threads = options->threads ? options->threads : cv_default_threads(options->ranks)};
    convoy_status status = prepare(&s, input, plan, error);
    if (status == CONVOY_OK)
        status = run_points(&s, error);
    if (status == CONVOY_OK && cv_rank(s.ranks) == 0)
        status = finish(&s, result, error);
    cv_journal_close(&s.journal, false);
    free_records(&s);
    cv_arena_free(&s.points.arena);
    return cv_ranks_meet(s.ranks, CV_TO_END_CALL, status, error);
}

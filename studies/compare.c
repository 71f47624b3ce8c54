#include "studies/compare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/deadline.h"
#include "api/run.h"
#include "backends/mpi/ranks.h"
#include "core/error.h"
#include "core/output/result.h"
#include "studies/record.h"
#include "studies/team.h"

/* A run shorter than this would be slowed by finding the caches as another case left them. */
static const double short_seconds = 0.05;

enum {
    USUAL_REPEATS = 5
};

typedef enum {
    WARM_UP,
    TIMED,
    PROFILED
} purpose;

typedef struct {
    cv_comparison *comparison;
    cv_runner *runner;
    cv_team team;
    double all, done, in_hand, fraction_in_hand; /* in histories */
} timer;

static double watch_comparison(void *context)
{
    const timer *t = context;
    return (t->done + t->in_hand * t->fraction_in_hand) / t->all;
}

static bool watch_run(void *context, const convoy_progress *progress)
{
    timer *t = context;
    t->fraction_in_hand = progress->fraction;
    return cv_team_keep_going(&t->team);
}

static bool shows_why(const convoy_array *array, bool is_attribute)
{
    return !is_attribute && array->rank == 1 &&
           cv_word_index("event stage step", array->dimensions[0]) >= 0;
}

/* Every run is held to the first run of the first case with the same histories. */
static convoy_status check_digest(cv_comparison *comparison, size_t index, const char *digest,
                                  convoy_error *error)
{
    const cv_case *cases = comparison->cases.items;
    size_t first = 0;
    while (cases[first].size != cases[index].size)
        first++;
    const cv_timing *expected = &comparison->timings[first];
    if (strcmp(digest, expected->digest.text) == 0)
        return CONVOY_OK;
    comparison->digests_differ = true;
    return cv_fail(error, CONVOY_FAILED,
                   "the digests differ at %" PRId64
                   " histories: %s gave %s, but %s gave %s. This is a "
                   "fault in Convoy, its build or the hardware, so trust neither result",
                   expected->histories, cv_case_label(&cases[first]).text, expected->digest.text,
                   cv_case_label(&cases[index]).text, digest);
}

static const cv_settings *settings_of(const cv_cases *cases, size_t index)
{
    return &cases->sizes[cases->items[index].size].problem.settings;
}

static void count_histories(cv_comparison *comparison, size_t index, uint64_t active)
{
    const cv_settings *settings = settings_of(&comparison->cases, index);
    cv_timing *timing = &comparison->timings[index];
    timing->histories = (int64_t)(settings->generation_size ? settings->generation_size : active);
    timing->transported = (int64_t)(cv_inactive_histories(settings) + active);
}

static convoy_status note_run(cv_comparison *comparison, size_t index, purpose why,
                              const convoy_result *run, convoy_error *error)
{
    cv_timing *timing = &comparison->timings[index];
    const double seconds = convoy_result_number(run, "transport_seconds");
    const char *digest = convoy_result_text(run, "digest");
    if (!timing->digest.text[0]) {
        snprintf(timing->digest.text, sizeof timing->digest.text, "%s", digest);
        snprintf(timing->device.text, sizeof timing->device.text, "%s",
                 convoy_result_text(run, "device"));
        count_histories(comparison, index, (uint64_t)convoy_result_number(run, "histories"));
        timing->warm_up_seconds = seconds;
        if (index == 0)
            comparison->warnings =
                cv_arena_text(&comparison->cases.arena, convoy_result_text(run, "warnings"));
    }
    if (why == TIMED)
        timing->seconds[timing->timed++] = seconds;
    if (why == PROFILED && !(comparison->profiles[index] = cv_record_pack(run, shows_why)).data)
        return cv_out_of_memory(error);
    return check_digest(comparison, index, digest, error);
}

static convoy_status run_case(timer *t, size_t index, purpose why, convoy_error *error)
{
    const cv_cases *cases = &t->comparison->cases;
    convoy_options options = cases->items[index].options;
    options.profile = why == PROFILED;
    options.progress = watch_run;
    options.context = t;
    convoy_result *run = NULL;
    convoy_error cause = {""};
    convoy_status status = CONVOY_STOPPED;
    if (cv_team_keep_going(&t->team))
        status = t->runner(&cases->sizes[cases->items[index].size].problem, &options, &run, &cause);
    /* A run that ends at max_histories is as good to time as any. */
    if (t->team.stopped)
        status = cv_fail(error, CONVOY_STOPPED, "stopped before every case had been timed");
    else if (run)
        status = note_run(t->comparison, index, why, run, error);
    else
        cv_set_message(error, "%s: %s", cv_case_label(&cases->items[index]).text, cause.message);
    convoy_result_free(run);
    return status;
}

static double expected_histories(const cv_cases *cases, size_t index)
{
    return (double)cv_expected_histories(settings_of(cases, index));
}

static convoy_status run_round(timer *t, purpose why, convoy_error *error)
{
    const cv_comparison *comparison = t->comparison;
    convoy_status status = CONVOY_OK;
    for (size_t i = 0; i < comparison->cases.count && status == CONVOY_OK; i++) {
        t->in_hand = expected_histories(&comparison->cases, i);
        t->fraction_in_hand = 0;
        if (why == TIMED && comparison->timings[i].warm_up_seconds < short_seconds)
            status = run_case(t, i, WARM_UP, error);
        if (status == CONVOY_OK)
            status = run_case(t, i, why, error);
        t->done += t->in_hand;
    }
    return status;
}

static convoy_status run_rounds(timer *t, bool profiled, convoy_error *error)
{
    const cv_comparison *comparison = t->comparison;
    const int rounds = 1 + comparison->repeats + profiled;
    for (size_t i = 0; i < comparison->cases.count; i++)
        t->all += rounds * expected_histories(&comparison->cases, i);
    t->team.watch = watch_comparison;
    t->team.context = t;
    convoy_status status = CONVOY_OK;
    for (int round = 0; round < rounds && status == CONVOY_OK; round++)
        status = run_round(t,
                           round == 0                     ? WARM_UP
                           : round <= comparison->repeats ? TIMED
                                                          : PROFILED,
                           error);
    return status;
}

static convoy_status make_room(cv_comparison *comparison, convoy_error *error)
{
    if (comparison->repeats < 1 || comparison->repeats > CV_MAX_REPEATS)
        return cv_fail(error, CONVOY_BAD_INPUT, "repeats must be from 1 to %d, or 0 for %d",
                       CV_MAX_REPEATS, USUAL_REPEATS);
    cv_arena *arena = &comparison->cases.arena;
    const size_t count = comparison->cases.count;
    comparison->profiles = cv_arena_array(arena, count, sizeof *comparison->profiles);
    comparison->timings = cv_arena_array(arena, count, sizeof *comparison->timings);
    for (size_t i = 0; comparison->timings && i < count; i++) {
        comparison->timings[i].seconds =
            cv_arena_array(arena, (size_t)comparison->repeats, sizeof(double));
        count_histories(comparison, i, cv_expected_histories(settings_of(&comparison->cases, i)));
    }
    return arena->failed ? cv_out_of_memory(error) : CONVOY_OK;
}

convoy_status cv_compare(const convoy_input *input, const convoy_compare_plan *plan,
                         const convoy_options *options, cv_runner *runner, convoy_result **result,
                         convoy_error *error)
{
    *result = NULL;
    cv_comparison comparison = {.repeats = plan->repeats ? plan->repeats : USUAL_REPEATS};
    convoy_status status = cv_cases_read(input, plan, options, &comparison.cases, error);
    if (status == CONVOY_OK)
        status = make_room(&comparison, error);
    if (status == CONVOY_OK) {
        timer t = {.comparison = &comparison, .runner = runner, .team = cv_team_open(options)};
        status = run_rounds(&t, !plan->skip_profile, error);
        if ((comparison.timings[0].timed || comparison.digests_differ) &&
            cv_result_finish(cv_compare_report(&comparison, status), result, error) != CONVOY_OK)
            status = CONVOY_FAILED;
        for (size_t i = 0; i < comparison.cases.count; i++)
            free(comparison.profiles[i].data);
    }
    cv_cases_free(&comparison.cases);
    return status;
}

convoy_status convoy_compare(const convoy_input *input, const convoy_compare_plan *plan,
                             const convoy_options *options, convoy_result **result,
                             convoy_error *error)
{
    const convoy_compare_plan usual_plan = {0};
    cv_deadline deadline;
    convoy_options alone = *cv_deadline_start(&deadline, options);
    convoy_ranks *ranks = alone.ranks;
    alone.ranks = NULL;
    cv_ranks_reunite(ranks);
    *result = NULL;
    const convoy_status status =
        cv_rank(ranks) > 0
            ? CONVOY_OK
            : cv_compare(input, plan ? plan : &usual_plan, &alone, cv_run_problem, result, error);
    if (ranks && *result)
        cv_result_warn(
            *result,
            "a comparison times one process, so it ran on rank 0 while the other ranks slept");
    return cv_ranks_meet(ranks, CV_TO_END_CALL, status, error);
}

#include "api/run.h"

#include <omp.h>
#include <stdlib.h>

#include "backends/mpi/ranks.h"
#include "backends/simulation.h"
#include "backends/windows.h"
#include "core/error.h"
#include "core/generations.h"
#include "core/output/result.h"
#include "core/report.h"
#include "problems/families.h"

void cv_describe_problem(const cv_problem *problem, convoy_result *result)
{
    cv_result_set_text(result, "problem", problem->family);
    cv_result_set_text(result, "title", problem->settings.title);
    char *input = cv_node_json(problem->input);
    cv_result_set_text(result, "input", input);
    result->arena.failed |= !input;
    free(input);
}

/* `pilot_seconds` went on finding the weight windows. */
static void report_run(const cv_simulation *simulation, bool complete, double pilot_seconds,
                       convoy_result *result)
{
    const cv_statistics *statistics = &simulation->runs[CV_MAIN_RUN];
    const cv_problem *problem = statistics->problem;
    const double seconds = simulation->transport_seconds;
    cv_describe_problem(problem, result);
    cv_result_set_text(result, "status", complete ? "complete" : "partial");
    cv_result_set_integer(result, "seed", (int64_t)problem->settings.seed);
    cv_result_set_integer(result, "histories", (int64_t)statistics->histories);
    cv_result_set_integer(result, "batches", (int64_t)statistics->batches);
    cv_report_estimates(&simulation->estimates, pilot_seconds + seconds, result);
    cv_report_generations(statistics, result);
    if (problem->describe)
        problem->describe(problem, result);
    cv_warn_of_weak_errors(&simulation->estimates, result);
    cv_engine_report(simulation->engines[CV_MAIN_RUN], result);
    const convoy_array *events = convoy_result_find(result, "event_count");
    if (events)
        memcpy(events->data, simulation->position.strands->batch_events,
               events->size * sizeof(int64_t));
    cv_result_set_number(result, "setup_seconds", pilot_seconds + simulation->setup_seconds);
    cv_result_set_number(result, "transport_seconds", seconds);
    const uint64_t inactive = cv_inactive_histories(&problem->settings);
    cv_result_set_number(result, "histories_per_second",
                         (double)(inactive + statistics->histories) / seconds);
}

convoy_status cv_run_problem(const cv_problem *problem, const convoy_options *options,
                             convoy_result **result, convoy_error *error)
{
    *result = NULL;
    const double start = omp_get_wtime();
    cv_arena arena = {0};
    cv_windows windows = {0};
    convoy_status status =
        problem->pilot ? cv_find_windows(problem, options, &arena, &windows, error) : CONVOY_OK;
    const double pilot_seconds = omp_get_wtime() - start;
    cv_simulation simulation = {0};
    if (status == CONVOY_OK)
        status = cv_simulate(problem, options, windows.targets, &simulation, error);
    if ((status == CONVOY_OK || status == CONVOY_STOPPED) && simulation.estimates.means) {
        convoy_result *built = cv_result_new("run");
        if (built)
            report_run(&simulation, status == CONVOY_OK, pilot_seconds, built);
        if (windows.targets)
            cv_report_windows(problem, &windows, built);
        if (cv_result_finish(built, result, error) != CONVOY_OK)
            status = CONVOY_FAILED;
    }
    cv_simulation_close(&simulation);
    cv_arena_free(&arena);
    return status;
}

convoy_status cv_end_run(convoy_ranks *ranks, convoy_status status, convoy_result **result,
                         convoy_error *error)
{
    const convoy_status agreed = cv_ranks_meet(ranks, CV_TO_END_CALL, status, error);
    if (agreed != status && agreed != CONVOY_STOPPED) {
        convoy_result_free(*result);
        *result = NULL;
    }
    return agreed;
}

convoy_status convoy_run(const convoy_input *input, const convoy_options *options,
                         convoy_result **result, convoy_error *error)
{
    *result = NULL;
    const convoy_options defaults = {0};
    options = options ? options : &defaults;
    cv_ranks_reunite(options->ranks);
    cv_problem problem;
    convoy_status status = cv_problem_build(input, &problem, error);
    if (status == CONVOY_OK)
        status = cv_run_problem(&problem, options, result, error);
    cv_problem_free(&problem);
    return cv_end_run(options->ranks, status, result, error);
}

convoy_status convoy_check(const convoy_input *input, char **resolved, convoy_error *error)
{
    cv_problem problem;
    convoy_status status = cv_problem_build(input, &problem, error);
    if (status == CONVOY_OK && problem.inspect) {
        cv_reader reader = {&problem.arena, input->name, error, CONVOY_OK};
        problem.inspect(&problem, &reader);
        status = reader.status == CONVOY_OK && problem.arena.failed ? cv_out_of_memory(error)
                                                                    : reader.status;
    }
    if (resolved) {
        *resolved = status == CONVOY_OK ? cv_node_json(problem.input) : NULL;
        if (status == CONVOY_OK && !*resolved)
            status = cv_out_of_memory(error);
    }
    cv_problem_free(&problem);
    return status;
}

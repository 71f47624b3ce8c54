#include "api/run.h"

#include <omp.h>
#include <stdlib.h>

#include "backends/engine.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/run.h"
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

static void report_run(const cv_statistics *statistics, bool complete, convoy_result *result)
{
    const cv_problem *problem = statistics->problem;
    cv_describe_problem(problem, result);
    cv_result_set_text(result, "status", complete ? "complete" : "partial");
    cv_result_set_integer(result, "seed", (int64_t)problem->settings.seed);
    cv_result_set_integer(result, "histories", (int64_t)statistics->histories);
    cv_result_set_integer(result, "batches", (int64_t)statistics->batches);
    cv_statistics_report(statistics, result);
    if (statistics->batches < 2)
        cv_result_warn(result, "one batch gives no standard errors; run at least two");
}

convoy_status cv_run_problem(const cv_problem *problem, const convoy_options *options,
                             convoy_result **result, convoy_error *error)
{
    *result = NULL;
    const double start = omp_get_wtime();
    cv_engine *engine = NULL;
    cv_statistics statistics;
    convoy_status status = cv_statistics_open(problem, &statistics, error);
    if (status == CONVOY_OK)
        status = cv_engine_open(problem, options, &engine, error);
    const double setup_seconds = omp_get_wtime() - start;
    double seconds = 0;
    if (status == CONVOY_OK)
        status = cv_run_batches(cv_engine_transport(engine), options, &statistics, &seconds, error);

    if (status == CONVOY_OK || (status == CONVOY_STOPPED && statistics.batches > 0)) {
        convoy_result *built = cv_result_new("run");
        if (built) {
            report_run(&statistics, status == CONVOY_OK, built);
            cv_engine_report(engine, built);
        }
        cv_result_set_number(built, "setup_seconds", setup_seconds);
        cv_result_set_number(built, "transport_seconds", seconds);
        cv_result_set_number(built, "histories_per_second", (double)statistics.histories / seconds);
        if (cv_result_finish(built, result, error) != CONVOY_OK)
            status = CONVOY_FAILED;
    }
    cv_engine_close(engine);
    cv_statistics_close(&statistics);
    return status;
}

convoy_status convoy_run(const convoy_input *input, const convoy_options *options,
                         convoy_result **result, convoy_error *error)
{
    *result = NULL;
    const convoy_options defaults = {0};
    cv_problem problem;
    convoy_status status = cv_problem_build(input, &problem, error);
    if (status == CONVOY_OK)
        status = cv_run_problem(&problem, options ? options : &defaults, result, error);
    cv_problem_free(&problem);
    return status;
}

convoy_status convoy_check(const convoy_input *input, char **resolved, convoy_error *error)
{
    cv_problem problem;
    convoy_status status = cv_problem_build(input, &problem, error);
    if (resolved) {
        *resolved = status == CONVOY_OK ? cv_node_json(problem.input) : NULL;
        if (status == CONVOY_OK && !*resolved)
            status = cv_out_of_memory(error);
    }
    cv_problem_free(&problem);
    return status;
}

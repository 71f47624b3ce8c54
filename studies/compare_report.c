/* compare_report.c - the result of a comparison: its cases, their rates, and their profiles. */
#include <stdlib.h>

#include "api/run.h"
#include "studies/compare.h"
#include "studies/stack.h"

static const char *const case_coordinates = "scheduler backend threads histories bank_size";

/* An array along "case". */
static void *add(convoy_result *result, size_t cases, const char *name, convoy_type type,
                 const char *units, const char *description)
{
    convoy_array array = cv_vector(name, type, "case", cases, NULL, units, description);
    array.coordinates = cv_word_index(case_coordinates, name) < 0 ? case_coordinates : NULL;
    return cv_result_add(result, array);
}

static double *add_matrix(convoy_result *result, const char *name, const char *rows,
                          const char *columns, const char *units, const char *description)
{
    if (result->arena.failed)
        return NULL;
    return cv_result_add(result,
                         (convoy_array){.name = name,
                                        .rank = 2,
                                        .shape = {convoy_result_find(result, rows)->size,
                                                  convoy_result_find(result, columns)->size},
                                        .dimensions = {rows, columns},
                                        .units = units,
                                        .description = description,
                                        .coordinates = case_coordinates});
}

static void add_cases(const cv_comparison *comparison, convoy_result *result)
{
    const size_t n = comparison->cases.count;
    cv_result_add_index(result, "case", n, "case number");
    const char **schedulers = add(result, n, "scheduler", CONVOY_STRING, NULL, "scheduler");
    const char **backends = add(result, n, "backend", CONVOY_STRING, NULL, "back end");
    int64_t *threads = add(result, n, "threads", CONVOY_INTEGER, NULL, "threads");
    int64_t *histories = add(result, n, "histories", CONVOY_INTEGER, NULL, "histories");
    int64_t *transported =
        add(result, n, "transported", CONVOY_INTEGER, NULL, "histories in all generations");
    int64_t *banks = add(result, n, "bank_size", CONVOY_INTEGER, NULL, "particles in a bank");
    const char **devices = add(result, n, "device", CONVOY_STRING, NULL, "vector width or GPU");
    const char **digests =
        add(result, n, "digest", CONVOY_STRING, NULL, "hash of every result's bits");
    cv_arena *arena = &result->arena;
    for (size_t i = 0; i < n && !arena->failed; i++) {
        const cv_plan *plan = &comparison->cases.items[i].plan;
        const cv_timing *timing = &comparison->timings[i];
        schedulers[i] = cv_arena_text(
            arena, cv_word_at(CV_SCHEDULER_NAMES, (int)plan->schedule.scheduler).text);
        backends[i] = cv_arena_text(arena, cv_word_at(CV_BACKEND_NAMES, (int)plan->backend).text);
        threads[i] = plan->threads;
        histories[i] = timing->histories;
        transported[i] = timing->transported;
        banks[i] = plan->schedule.bank_size;
        devices[i] = cv_arena_text(arena, timing->device.text);
        digests[i] = cv_arena_text(arena, timing->digest.text);
    }
}

static int compare_numbers(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The median, because another process can only ever slow a run. */
static void summarise_rates(const cv_timing *timing, double *median, double *spread)
{
    const int n = timing->timed;
    double rates[CV_MAX_REPEATS], mean = 0, squares = 0;
    for (int i = 0; i < n; i++) {
        rates[i] = (double)timing->transported / timing->seconds[i];
        mean += rates[i] / n;
    }
    for (int i = 0; i < n; i++)
        squares += (rates[i] - mean) * (rates[i] - mean);
    qsort(rates, (size_t)n, sizeof *rates, compare_numbers);
    *median = n > 0 ? (rates[(n - 1) / 2] + rates[n / 2]) / 2 : NAN;
    *spread = n > 1 ? sqrt(squares / (n - 1)) / *median : NAN;
}

static void add_speedups(const cv_cases *cases, const double *rates, const double *spreads,
                         convoy_result *result)
{
    cv_result_add(result, cv_vector("baseline", CONVOY_STRING, "baseline", cases->baseline_count,
                                    cases->baselines, NULL, "what a speed-up is over"));
    double *speedups =
        add_matrix(result, "speedup", "baseline", "case", "1", "rate over the baseline's");
    double *widths = add_matrix(result, "speedup_spread", "baseline", "case", "1",
                                "relative spread of the speed-up");
    for (size_t b = 0; speedups && widths && b < cases->baseline_count; b++)
        for (size_t i = 0; i < cases->count; i++) {
            const size_t base = cases->items[i].baselines[b];
            *speedups++ = rates[i] / rates[base];
            *widths++ =
                i == base ? 0 : sqrt(spreads[i] * spreads[i] + spreads[base] * spreads[base]);
        }
}

static void add_rates(const cv_comparison *comparison, convoy_result *result)
{
    const size_t n = comparison->cases.count;
    cv_result_add_index(result, "repeat", (size_t)comparison->repeats, "repeat number");
    double *seconds = add_matrix(result, "transport_seconds", "case", "repeat", "s",
                                 "wall time of each timed run");
    double *rates = add(result, n, "rate", CONVOY_DOUBLE, "s-1", "histories per second");
    double *spreads = add(result, n, "rate_spread", CONVOY_DOUBLE, "1",
                          "relative standard deviation of the repeats' rates");
    if (!seconds || !rates || !spreads)
        return;
    for (size_t i = 0; i < n; i++) {
        const cv_timing *timing = &comparison->timings[i];
        for (int repeat = 0; repeat < comparison->repeats; repeat++)
            *seconds++ = repeat < timing->timed ? timing->seconds[repeat] : NAN;
        summarise_rates(timing, &rates[i], &spreads[i]);
    }
    add_speedups(&comparison->cases, rates, spreads, result);
}

static void add_profiles(const cv_comparison *comparison, convoy_result *result)
{
    convoy_array frame =
        cv_vector(NULL, CONVOY_DOUBLE, "case", comparison->cases.count, NULL, NULL, NULL);
    frame.size = comparison->cases.count;
    frame.coordinates = case_coordinates;
    cv_survey survey = cv_survey_records(comparison->profiles, frame.size);
    /* Whether the cases' steps agree is chance, which should not decide the layout. */
    cv_survey_part_axis(&survey, "step");
    cv_stack(&survey, &frame, comparison->profiles, result);
    cv_survey_free(&survey);
}

convoy_result *cv_compare_report(const cv_comparison *comparison, convoy_status status)
{
    convoy_result *result = cv_result_new("compare");
    if (!result)
        return NULL;
    const cv_problem *first = &comparison->cases.sizes[0].problem;
    cv_describe_problem(first, result);
    cv_result_set_integer(result, "seed", (int64_t)first->settings.seed);
    cv_result_set_text(result, "status",
                       status == CONVOY_OK        ? "complete"
                       : status == CONVOY_STOPPED ? "partial"
                                                  : "failed");
    cv_result_set_integer(result, "digests_equal", !comparison->digests_differ);
    cv_result_set_text(result, "parameters", case_coordinates);
    cv_result_set_text(result, "dimensions", "case");
    cv_result_set_integer(result, "repeats", comparison->repeats);
    cv_result_set_text(result, "warnings", comparison->warnings);
    add_cases(comparison, result);
    add_rates(comparison, result);
    add_profiles(comparison, result);
    return result;
}

/* What no input can make a sweep or a comparison do, and what only their C interface offers. */
#include "test/testing.h"

#include <pthread.h>
#include <string.h>

#include "api/run.h"
#include "studies/compare.h"
#include "studies/record.h"
#include "studies/stack.h"

static convoy_input *small_input(void)
{
    convoy_input *input = NULL;
    convoy_input_read("examples/case1a.yaml", &input, NULL);
    assert_non_null(input);
    convoy_input_set(input, "histories", "200", NULL);
    return input;
}

static convoy_status run_event_wrongly(const cv_problem *problem, const convoy_options *options,
                                       convoy_result **result, convoy_error *error)
{
    cv_problem other = *problem;
    other.settings.seed += options->scheduler == CONVOY_SCHEDULER_EVENT;
    return cv_run_problem(&other, options, result, error);
}

TEST(unequal_digests_fail_a_comparison)
{
    convoy_input *input = small_input();
    convoy_result *result = NULL;
    convoy_error error;
    assert_int_equal(cv_compare(input, &(convoy_compare_plan){0}, &(convoy_options){0},
                                run_event_wrongly, &result, &error),
                     CONVOY_FAILED);
    assert_non_null(strstr(error.message, "the digests differ at 200 histories: history on cpu"));
    assert_non_null(strstr(error.message, "but event on cpu"));
    assert_true(convoy_result_number(result, "digests_equal") == 0);
    convoy_result_free(result);
    convoy_input_free(input);
}

typedef struct {
    pthread_t caller;
    int calls, calls_from_others;
} witness;

static bool stop_at_third_call(void *context, const convoy_progress *progress)
{
    (void)progress;
    witness *w = context;
    w->calls_from_others += !pthread_equal(pthread_self(), w->caller);
    return ++w->calls < 3;
}

TEST(a_sweep_of_listed_values_reports_on_the_calling_thread_and_stops)
{
    convoy_input *input = small_input();
    convoy_input_set(input, "histories", "1e6", NULL);
    const char *const sources[] = {"incident", "\"interior\""};
    const convoy_parameter parameters[] = {
        {.path = "seed", .text = "1:1000:1000"},
        {.path = "source", .values = sources, .count = 2, .zipped = true}};
    witness w = {pthread_self(), 0, 0};
    const convoy_options options = {.threads = 4, .progress = stop_at_third_call, .context = &w};
    convoy_result *result = NULL;
    assert_int_equal(
        convoy_sweep(input, &(convoy_sweep_plan){.parameters = parameters, .parameter_count = 2},
                     &options, &result, NULL),
        CONVOY_STOPPED);
    assert_true(w.calls == 3 && w.calls_from_others == 0);
    if (result) /* a slow machine may still have been validating */
        assert_string_equal(convoy_result_text(result, "dimensions"), "point seed");
    convoy_result_free(result);
    convoy_input_free(input);
}

TEST(a_comparison_stops_when_asked)
{
    convoy_input *input = small_input();
    witness w = {pthread_self(), 0, 0};
    convoy_result *result = NULL;
    const convoy_options options = {.progress = stop_at_third_call, .context = &w};
    assert_int_equal(
        convoy_compare(input, &(convoy_compare_plan){.histories = "1e13"}, &options, &result, NULL),
        CONVOY_STOPPED);
    assert_null(result);
    convoy_input_free(input);
}

static bool keep_all(const convoy_array *array, bool is_attribute)
{
    (void)array, (void)is_attribute;
    return true;
}

/* A run with the dose of two organs, and a "flux" that is a scalar or lies along them. */
static cv_bytes organ_record(const char *first, const char *second, int flux_rank)
{
    convoy_result *run = cv_result_new(NULL);
    cv_result_add(run, cv_vector("organ", CONVOY_STRING, "organ", 2,
                                 (const char *[]){first, second}, NULL, NULL));
    convoy_array array = cv_vector("dose", CONVOY_DOUBLE, "organ", 2, (double[]){1, 2}, NULL, NULL);
    cv_result_add(run, array);
    array.name = "flux";
    array.rank = flux_rank;
    cv_result_add(run, array);
    const cv_bytes record = cv_record_pack(run, keep_all);
    convoy_result_free(run);
    return record;
}

static void assert_values(const convoy_result *result, const char *name, const double *expected,
                          size_t count)
{
    const convoy_array *array = convoy_result_find(result, name);
    assert_true(array && array->size == count);
    for (size_t i = 0; i < count; i++)
        assert_true(isnan(expected[i]) ? isnan(cv_array_number(array, i))
                                       : cv_array_number(array, i) == expected[i]);
}

TEST(runs_of_different_families_stack_by_name)
{
    const cv_bytes records[] = {organ_record("lung", "skin", 0), organ_record("bone", "lung", 1)};
    const convoy_array frame = {.rank = 1, .shape = {2}, .dimensions = {"point"}, .size = 2};
    cv_survey survey = cv_survey_records(records, 2);
    convoy_result *stack = cv_result_new(NULL);
    cv_stack(&survey, &frame, records, stack);
    assert_values(stack, "dose", (double[]){1, 2, NAN, 2, NAN, 1}, 6);
    assert_values(stack, "flux", (double[]){1, NAN}, 2);
    assert_values(stack, "organ_flux", (double[]){NAN, NAN, NAN, 2, NAN, 1}, 6);
    convoy_result_free(stack);
    cv_survey_free(&survey);
    free(records[0].data);
    free(records[1].data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_digests_fail_a_comparison),
        cmocka_unit_test(a_sweep_of_listed_values_reports_on_the_calling_thread_and_stops),
        cmocka_unit_test(a_comparison_stops_when_asked),
        cmocka_unit_test(runs_of_different_families_stack_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The C interface, and the run loop behind it. */
#include "test/testing.h"

#include "backends/engine.h"
#include "problems/families.h"

static convoy_input *case_1a(const char *histories)
{
    convoy_input *input = NULL;
    assert_int_equal(convoy_input_read("examples/case1a.yaml", &input, NULL), CONVOY_OK);
    assert_int_equal(convoy_input_set(input, "histories", histories, NULL), CONVOY_OK);
    return input;
}

TEST(a_result_is_found_by_name)
{
    convoy_input *input = case_1a("1e5");
    convoy_result *result = NULL;
    assert_int_equal(convoy_run(input, NULL, &result, NULL), CONVOY_OK);
    assert_close(convoy_result_number(result, "reflection"), 0.378117,
                 4 * convoy_result_number(result, "reflection_stderr"));
    const convoy_array *flux = convoy_result_find(result, "material_flux");
    assert_true(flux->rank == 2 && flux->shape[0] == 2 && flux->size == 200);
    assert_string_equal(flux->dimensions[1], "x");
    assert_null(convoy_result_find(result, "nothing"));
    assert_true(isnan(convoy_result_number(result, "digest")));
    convoy_result_free(result);
    convoy_input_free(input);
}

TEST(a_failure_returns_a_status_and_a_message)
{
    convoy_input *input = case_1a("-1");
    convoy_result *result = NULL;
    convoy_error error;
    assert_int_equal(convoy_run(input, NULL, &result, &error), CONVOY_BAD_INPUT);
    assert_null(result);
    assert_non_null(strstr(error.message, "histories is '-1'"));
    assert_int_equal(convoy_input_set(input, "histories", "10", NULL), CONVOY_OK);
    assert_int_equal(convoy_run(input, &(convoy_options){.threads = -2}, &result, NULL),
                     CONVOY_BAD_INPUT);
    convoy_input_free(input);
}

TEST(threads_may_run_one_input_at_once)
{
    convoy_input *input = case_1a("3e4");
    convoy_result *results[4] = {NULL};
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 4; i++)
        convoy_run(input, &(convoy_options){.threads = i}, &results[i], NULL);
    for (int i = 3; i >= 0; i--) {
        assert_string_equal(convoy_result_text(results[i], "digest"),
                            convoy_result_text(results[0], "digest"));
        convoy_result_free(results[i]);
    }
    convoy_input_free(input);
}

static bool stop_at_once(void *context, const convoy_progress *progress)
{
    *(double *)context = progress->fraction;
    return false;
}

TEST(the_callback_stops_a_run_inside_one_endless_history)
{
    convoy_input *input = case_1a("1e5");
    const char *settings[][2] = {{"left", "reflecting"},
                                 {"right", "reflecting"},
                                 {"materials.0.scattering_ratio", "0.99999999"}};
    for (size_t i = 0; i < COUNT(settings); i++)
        convoy_input_set(input, settings[i][0], settings[i][1], NULL);
    for (convoy_scheduler s = CONVOY_SCHEDULER_HISTORY; s <= CONVOY_SCHEDULER_HYBRID; s++) {
        double fraction = -1;
        const convoy_options options = {.scheduler = s,
                                        .threads = 2,
                                        .bank_size = 64,
                                        .progress = stop_at_once,
                                        .context = &fraction};
        convoy_result *result = NULL;
        assert_int_equal(convoy_run(input, &options, &result, NULL), CONVOY_STOPPED);
        assert_null(result);
        assert_true(fraction >= 0 && fraction < 0.1);
    }
    convoy_input_free(input);
}

static bool always(void *context, uint64_t started)
{
    (void)context, (void)started;
    return true;
}

static void run_wave(const cv_problem *problem, uint64_t first, uint32_t histories, double *sums)
{
    cv_engine *engine = NULL;
    assert_int_equal(cv_engine_open(problem, &(convoy_options){0}, NULL, &engine, NULL), CONVOY_OK);
    cv_transport *transport = cv_engine_transport(engine);
    const cv_wave wave = {first, histories, histories, 0, histories, true, false};
    assert_int_equal(transport->run(transport, wave, (cv_watch){always, NULL}, NULL), CONVOY_OK);
    cv_tally_take(transport->tally, 0, problem->bins, sums);
    cv_engine_close(engine);
}

TEST(history_numbers_do_not_wrap_at_32_bits)
{
    convoy_input *input = case_1a("1e12");
    cv_problem problem;
    assert_int_equal(cv_problem_build(input, &problem, NULL), CONVOY_OK);
    const uint64_t edge = (uint64_t)1 << 32;
    assert_int_equal(cv_batch_start(&problem.settings, 99), 990000000000);
    double across[256], before[256], after[256], start[256];
    run_wave(&problem, edge - 500, 1000, across);
    run_wave(&problem, edge - 500, 500, before);
    run_wave(&problem, edge, 500, after);
    run_wave(&problem, 0, 500, start);
    for (uint32_t bin = 0; bin < problem.bins; bin++)
        assert_close(across[bin], before[bin] + after[bin], 1e-12 * across[bin]);
    assert_memory_not_equal(after, start, problem.bins * sizeof *start);
    cv_problem_free(&problem);
    convoy_input_free(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_is_found_by_name),
        cmocka_unit_test(a_failure_returns_a_status_and_a_message),
        cmocka_unit_test(threads_may_run_one_input_at_once),
        cmocka_unit_test(the_callback_stops_a_run_inside_one_endless_history),
        cmocka_unit_test(history_numbers_do_not_wrap_at_32_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

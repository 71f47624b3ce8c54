/* Errors of correlated batches, the combination of k, and the test of convergence, on series whose
 * true answers are known. */
#include "test/testing.h"

#include "core/estimates.h"
#include "core/generations.h"
#include "core/output/result.h"

enum {
    MOST_VALUES = 400,
    MOST_MODES = 5
};

/* An eigenvalue run with batches of one history, whose bins are its values. */
typedef struct {
    cv_problem problem;
    cv_axis axis;
    cv_statistics statistics;
    cv_estimates estimates;
} run;

static void observe(const cv_problem *problem, const double *sums, double *values)
{
    memcpy(values, sums, problem->bins * sizeof *sums);
}

/* With estimators, the values are scalars, of which the first is their combination. */
static void open_run(run *r, uint32_t values, size_t estimators, uint64_t batches)
{
    *r = (run){.axis = {.name = "bin", .size = values}};
    cv_problem *p = &r->problem;
    *p = (cv_problem){.bins = values, .observe = observe, .estimator_count = estimators};
    p->settings =
        (cv_settings){.group_size = 1, .batch_size = 1, .batches = batches, .generation_size = 1};
    p->generations.source_bins = 2;
    const cv_quantity quantity = {
        .name = "x", .axes = {estimators ? NULL : &r->axis}, .role = CV_SPARSE};
    for (size_t q = 0; q <= estimators; q++)
        cv_add_quantities(&p->arena, p, &quantity, 1);
    assert_int_equal(cv_statistics_open(p, &r->statistics, NULL), CONVOY_OK);
}

static void estimate(run *r)
{
    assert_int_equal(cv_estimate(&r->statistics, &r->estimates, NULL), CONVOY_OK);
}

static void close_run(run *r)
{
    cv_arena_free(&r->estimates.arena);
    cv_statistics_close(&r->statistics);
    cv_arena_free(&r->problem.arena);
}

static double next_normal(uint64_t *draws)
{
    const double radius = sqrt(-2 * log(next_uniform(draws)));
    return radius * cos(2 * M_PI * next_uniform(draws));
}

/* Mode k of diffusion has 1 / k^2 of the first one's memory, and of its variance. */
typedef struct {
    double variance, memory;
    int modes;
} slow_part;

static const slow_part none = {0, 0, 0};

/* Each value is white noise of variance 1, and a slow part of its own. */
static void fill_run(run *r, slow_part slow, uint64_t *draws)
{
    double modes[MOST_VALUES][MOST_MODES] = {{0}};
    for (uint64_t b = 0; b < r->problem.settings.batches; b++) {
        for (size_t i = 0; i < r->problem.bins; i++) {
            r->statistics.tally_sums[i] = 100 + next_normal(draws);
            for (int k = 1; k <= slow.modes; k++) {
                const double rho = b ? slow.memory / (slow.memory + k * k) : 0;
                double *mode = &modes[i][k - 1];
                *mode = rho * *mode + sqrt(1 - rho * rho) * next_normal(draws);
                r->statistics.tally_sums[i] += sqrt(slow.variance) / k * *mode;
            }
        }
        cv_statistics_add_batch(&r->statistics);
    }
}

typedef struct {
    double scatter; /* the root mean square of deviation / error */
    double factor, too_short;
} coverage;

static coverage measure(uint32_t values, uint64_t batches, slow_part slow, int runs)
{
    coverage c = {0, 0, 0};
    uint64_t draws = 0;
    for (int i = 0; i < runs; i++) {
        run r;
        open_run(&r, values, 0, batches);
        fill_run(&r, slow, &draws);
        estimate(&r);
        for (size_t v = 0; v < values; v++)
            c.scatter += pow((r.estimates.means[v] - 100) / r.estimates.errors[v], 2) / values;
        c.factor += r.estimates.widenings->factor / runs;
        c.too_short += (double)r.estimates.widenings->too_short / runs;
        close_run(&r);
    }
    c.scatter = sqrt(c.scatter / runs);
    return c;
}

/* A scatter from n values has an error of 1 / sqrt(2 n): 0.025 or 0.035 here. */
TEST(independent_batches_keep_nearly_their_plain_errors)
{
    const coverage alone = measure(1, 100, none, 400), many = measure(400, 100, none, 2);
    assert_close(alone.scatter, 1, 0.15);
    assert_close(alone.factor, 1.04, 0.04);
    assert_close(alone.too_short, 0, 0.01);
    assert_close(many.scatter, 1, 0.1);
    assert_close(many.factor, 1.01, 0.015);
}

TEST(correlated_batches_get_errors_that_match_their_scatter)
{
    const coverage strong = measure(40, 420, (slow_part){0.5, 15, MOST_MODES}, 20);
    const coverage weak = measure(400, 210, (slow_part){0.1, 2, 1}, 2);
    assert_close(strong.scatter, 1, 0.2);
    assert_true(strong.factor > 2.5);
    assert_close(weak.scatter, 1, 0.1);
    assert_close(weak.factor, sqrt((1 + 0.1 * 5) / 1.1), 0.1);
    assert_true(weak.too_short == 0);
}

/* Four-fold bands cannot tell it well from the slowest of several. */
TEST(a_lone_slow_mode_errs_on_the_safe_side)
{
    const double scatter = measure(40, 420, (slow_part){1, 15, 1}, 20).scatter;
    assert_true(scatter > 1 / 1.5 && scatter < 1.1);
}

TEST(a_run_no_longer_than_a_few_memories_is_too_short)
{
    assert_close(measure(40, 60, (slow_part){3, 30, 1}, 10).too_short, 1, 1e-9);
}

TEST(the_bands_of_whole_runs_hold_all_the_scatter)
{
    run r;
    uint64_t draws = 0;
    open_run(&r, 3, 0, 64);
    fill_run(&r, (slow_part){1, 1, 1}, &draws);
    const double *squares = r.statistics.bands.squares;
    for (size_t i = 0; i < 3; i++)
        assert_close(squares[i] + squares[3 + i] + squares[6 + i], r.statistics.squares[i], 1e-9);
    close_run(&r);
}

/* Each estimator is 1.5, plus these multiples of three independent noises. */
static void combine(run *r, const double mix[3][3], uint64_t batches, uint64_t *draws)
{
    open_run(r, 4, 3, batches);
    for (uint64_t b = 0; b < batches; b++) {
        double *estimators = r->statistics.tally_sums + 1;
        estimators[0] = estimators[1] = estimators[2] = 1.5;
        for (int source = 0; source < 3; source++) {
            const double noise = 0.01 * next_normal(draws);
            for (int i = 0; i < 3; i++)
                estimators[i] += mix[i][source] * noise;
        }
        cv_statistics_add_batch(&r->statistics);
    }
    estimate(r);
}

TEST(degenerate_estimators_combine_to_a_finite_answer)
{
    const double exact[][3][3] = {{{0}}, {{1}, {0}, {1}}, {{1}, {0}, {0, 1}}, {{1}, {2}, {3}}};
    const double equal[3][3] = {{1}, {1}, {1}};
    uint64_t draws = 0;
    for (uint64_t batches = 2; batches < 40; batches++) {
        run r;
        for (size_t i = 0; i < COUNT(exact); i++) {
            combine(&r, exact[i], batches, &draws);
            assert_close(r.estimates.means[0], 1.5, batches < 10 ? 0.1 : 1e-12);
            assert_close(r.estimates.errors[0], 0, batches < 10 ? 0.1 : 1e-12);
            assert_true(batches < 10 || !r.estimates.widenings->too_short);
            close_run(&r);
        }
        combine(&r, equal, batches, &draws);
        assert_close(r.estimates.means[0], r.estimates.means[1], 1e-12);
        assert_close(r.estimates.errors[0], r.estimates.errors[1], 1e-9);
        close_run(&r);
    }
}

TEST(the_combination_is_as_good_as_the_best_weights_and_knows_its_error)
{
    const double independent[3][3] = {{1}, {0, 2}, {0, 0, 2}};
    const int runs = 400, batches = 50;
    double squares = 0, scatter = 0;
    uint64_t draws = 0;
    for (int i = 0; i < runs; i++) {
        run r;
        combine(&r, independent, batches, &draws);
        squares += pow(r.estimates.means[0] - 1.5, 2) / runs;
        scatter += pow((r.estimates.means[0] - 1.5) / r.estimates.errors[0], 2) / runs;
        close_run(&r);
    }
    assert_close(sqrt(squares) / (0.01 / sqrt(1.5 * batches)), 1, 0.12);
    assert_close(sqrt(scatter), 1, 0.15);
}

/* The inactive batches that a warning asks for, or 0, when k starts `offset` standard deviations
 * from its level, and both that and its noise fade as 0.9^generation. */
static int inactive_needed(double offset, uint64_t inactive, uint64_t *draws)
{
    run r;
    open_run(&r, 1, 0, 200);
    r.problem.settings.inactive = inactive;
    for (uint64_t g = 0; g < inactive + 200; g++) {
        offset = 0.9 * offset + sqrt(1 - 0.9 * 0.9) * next_normal(draws);
        cv_statistics_add_generation(&r.statistics, 1 + 1e-3 * offset, (double[]){3, 3});
    }
    convoy_result *result = cv_result_new("run");
    cv_report_generations(&r.statistics, result);
    assert_close(convoy_result_number(result, "entropy"), 1, 1e-15);
    const char *warning = convoy_result_text(result, "warnings");
    const long needed = warning ? strtol(strstr(warning, "--inactive ") + 11, NULL, 10) : 0;
    convoy_result_free(result);
    close_run(&r);
    return (int)needed;
}

TEST(only_an_unconverged_source_is_warned_of)
{
    uint64_t draws = 0;
    int alarms = 0;
    for (int i = 0; i < 200; i++) {
        assert_true(inactive_needed(100, 5, &draws) > 30); /* 100 x 0.9^30 is still 4 */
        alarms += inactive_needed(100, 80, &draws) > 0;
    }
    assert_true(alarms <= 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_batches_keep_nearly_their_plain_errors),
        cmocka_unit_test(correlated_batches_get_errors_that_match_their_scatter),
        cmocka_unit_test(a_lone_slow_mode_errs_on_the_safe_side),
        cmocka_unit_test(a_run_no_longer_than_a_few_memories_is_too_short),
        cmocka_unit_test(the_bands_of_whole_runs_hold_all_the_scatter),
        cmocka_unit_test(degenerate_estimators_combine_to_a_finite_answer),
        cmocka_unit_test(the_combination_is_as_good_as_the_best_weights_and_knows_its_error),
        cmocka_unit_test(only_an_unconverged_source_is_warned_of)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

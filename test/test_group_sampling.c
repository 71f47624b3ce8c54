/* The samplers of multigroup data and of source spectra, against their exact distributions. */
#include "core/spectra.h"
#include "problems/neutronics/groups_mixture.h"
#include "test/testing.h"

enum {
    MOST = 40,
    GRID = 1 << 16
};

static void random_weights(uint64_t *draws, size_t count, double *weights)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i] = i > 0 && next_uniform(draws) < 0.3 ? 0 : pow(next_uniform(draws), 3);
    for (size_t i = 0; i < count; i++)
        weights[i] /= sum;
}

TEST(packed_tables_give_each_outcome_its_share)
{
    uint64_t draws = 0, table[MOST];
    cv_alias_entry scratch[MOST];
    for (size_t count = 1; count <= MOST; count++) {
        double weights[MOST], found[MOST] = {0};
        uint32_t outcomes[MOST];
        random_weights(&draws, count, weights);
        for (size_t i = 0; i < count; i++)
            outcomes[i] = (uint32_t)(CV_MAX_GROUPS - i);
        cv_pack_outcomes(weights, outcomes, count, scratch, table);
        for (int i = 0; i < GRID; i++)
            found[CV_MAX_GROUPS - cv_outcome_pick(table, 0, (double)count, (i + 0.5) / GRID)]++;
        for (size_t i = 0; i < count; i++)
            assert_close(found[i], weights[i] * GRID, weights[i] > 0 ? (double)count : 0);
    }
}

/* The chance of a cosine below `mu`, if weight i is that of bin i, or of the hat about point i. */
static double chance_below(const double *weights, size_t count, bool is_linear, double mu)
{
    const size_t bins = count - is_linear;
    double chance = 0;
    for (size_t i = 0; i < bins; i++) {
        const double t = cv_max(0, cv_min((mu + 1) / 2 * (double)bins - (double)i, 1));
        const double left = weights[i] * (is_linear && i == 0 ? 2 : 1);
        const double right = is_linear ? weights[i + 1] * (i + 1 == bins ? 2 : 1) : left;
        chance += t * left + t * t / 2 * (right - left);
    }
    return chance;
}

TEST(cosines_follow_histograms_and_piecewise_linear_densities)
{
    uint64_t draws = 0, table[3 + MOST];
    cv_alias_entry scratch[MOST];
    for (int trial = 0; trial < 16; trial++) {
        const bool is_linear = trial % 2;
        const size_t count = 1 + is_linear + (trial < 2 ? 0 : next_below(&draws, MOST - 1));
        double weights[MOST], below[21] = {0};
        random_weights(&draws, count, weights);
        cv_pack_outcomes(weights, NULL, count, scratch, table + 3);
        const uint64_t law = (uint64_t)is_linear << 63 | (uint64_t)count << CV_LAW_START_BITS | 3;
        const cv_groups groups = {.law_start = &law, .cosines = table};
        for (int i = 0; i < GRID; i++) {
            const double mu = cv_sample_cosine(&groups, 0, (i + 0.5) / GRID, next_uniform(&draws));
            assert_true(fabs(mu) <= 1);
            for (int k = 0; k <= 20; k++)
                below[k] += mu < k / 10.0 - 1;
        }
        /* Kolmogorov's bound for a chance of 1e-5. */
        for (int k = 0; k <= 20; k++)
            assert_close(below[k] / GRID, chance_below(weights, count, is_linear, k / 10.0 - 1),
                         2.5 / sqrt(GRID));
    }
}

TEST(an_energy_on_an_edge_is_in_the_group_below)
{
    double edges[MOST + 1];
    for (uint64_t count = 1; count <= MOST; count++) {
        for (uint64_t g = 0; g <= count; g++)
            edges[g] = (double)(count - g + 1);
        const cv_groups groups = {.count = count, .edges = edges};
        for (uint64_t g = 0; g < count; g++) {
            assert_int_equal(cv_group_of(&groups, edges[g]), g);
            assert_int_equal(cv_group_of(&groups, nextafter(edges[g + 1], INFINITY)), g);
        }
        assert_int_equal(cv_group_of(&groups, edges[count]), count - 1);
    }
}

TEST(fission_spectra_have_their_mean_and_variance)
{
    for (int b = 0; b < 3; b++) {
        const double a = 1.3, mean = 1.5 * a + a * a * b / 4;
        const double variance = 1.5 * a * a + a * a * a * b / 2;
        cv_stream stream = {.seed = 5};
        double sum = 0, squares = 0, fourths = 0;
        for (int i = 0; i < GRID; i++) {
            const double d =
                (b ? cv_sample_watt(&stream, a, b) : cv_sample_maxwell(&stream, a)) - mean;
            sum += d;
            squares += d * d;
            fourths += d * d * d * d;
        }
        assert_close(sum / GRID, 0, 4 * sqrt(variance / GRID));
        assert_close(squares / GRID, variance, 4 * sqrt(fourths) / GRID);
    }
}

TEST(a_heading_is_the_cosine_and_sine_of_any_angle)
{
    for (int i = -2000; i <= 2000; i++) {
        const double angle = i * M_PI / 256 + (i % 3) * 1e-7;
        assert_close(cv_heading_at(angle).x, cos(angle), 2e-13);
        assert_close(cv_heading_at(angle).y, sin(angle), 2e-13);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_tables_give_each_outcome_its_share),
        cmocka_unit_test(cosines_follow_histograms_and_piecewise_linear_densities),
        cmocka_unit_test(an_energy_on_an_edge_is_in_the_group_below),
        cmocka_unit_test(fission_spectra_have_their_mean_and_variance),
        cmocka_unit_test(a_heading_is_the_cosine_and_sine_of_any_angle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

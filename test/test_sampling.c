/* Random numbers and the functions that kernels sample with. */
#include "test/testing.h"

#include "core/alias.h"
#include "core/scattering.h"

TEST(uniforms_stay_inside_the_open_interval)
{
    assert_true(cv_uniform_from_bits(0) == 0x1p-53);
    assert_true(cv_uniform_from_bits(UINT64_MAX) == 1 - 0x1p-53);
}

/* Chi-square on a 32 x 32 grid of pairs, against 1023 degrees of freedom, to 5 sigma. */
static void expect_independent(uint64_t seed_step, uint64_t identity_step, uint64_t draw_step)
{
    enum {
        SIDE = 32,
        CELLS = SIDE * SIDE,
        PER_CELL = 200
    };
    double counts[CELLS] = {0}, chi_square = 0;
    for (uint64_t i = 0; i < (uint64_t)CELLS * PER_CELL; i++) {
        const uint64_t identity = 2 * (i / 64), draw = 2 * (i % 64);
        const cv_uniforms a = cv_uniforms_at(1, identity, draw);
        const cv_uniforms b =
            cv_uniforms_at(1 + seed_step, identity + identity_step, draw + draw_step);
        const double other = seed_step + identity_step + draw_step ? b.first : b.second;
        counts[(int)(a.first * SIDE) * SIDE + (int)(other * SIDE)]++;
    }
    for (int cell = 0; cell < CELLS; cell++)
        chi_square += (counts[cell] - PER_CELL) * (counts[cell] - PER_CELL) / PER_CELL;
    assert_close(chi_square, CELLS - 1, 5 * sqrt(2.0 * (CELLS - 1)));
}

TEST(neighbouring_draws_are_independent)
{
    expect_independent(0, 0, 0);
    expect_independent(1, 0, 0);
    expect_independent(0, 1, 0);
    expect_independent(0, 0, 1);
    expect_independent(0, (uint64_t)1 << 32, 0);
}

TEST(the_exponential_matches_libm_in_both_tails)
{
    uint64_t draws = 0;
    for (int i = 0; i < 300000; i++) {
        const double small = fmax(ldexp(next_uniform(&draws), -(i % 53)), 0x1p-53);
        assert_close(cv_exponential(small), -log(small), -1e-11 * log(small));
        assert_close(cv_exponential(1 - small), -log(1 - small), -1e-11 * log(1 - small));
    }
}

TEST(attenuation_and_headings_match_libm)
{
    uint64_t draws = 0;
    for (int i = 0; i < 100000; i++) {
        const double u = next_uniform(&draws), x = ldexp(u, 9 - i % 50);
        assert_close(cv_attenuation(x), exp(-x), 2e-12 * exp(-x));
        const cv_heading heading = cv_uniform_heading(u);
        assert_close(heading.x, cos(2 * M_PI * u), 1e-12);
        assert_close(heading.y, -sin(2 * M_PI * u), 1e-6);
        assert_close(hypot(heading.x, heading.y), 1, 1e-12);
    }
    assert_true(cv_attenuation(0) == 1 && cv_attenuation(INFINITY) < 1e-300);
}

TEST(a_turn_is_through_the_angle_asked_for)
{
    uint64_t draws = 0;
    cv_direction from = {1, {1, 0}}; /* starting at a pole */
    for (int i = 0; i < 100000; i++) {
        const double cosine = i % 100 ? 2 * next_uniform(&draws) - 1 : 1;
        const cv_direction to = cv_turn(from, cosine, cv_uniform_heading(next_uniform(&draws)));
        const double sideways = from.heading.x * to.heading.x + from.heading.y * to.heading.y;
        assert_close(from.mu * to.mu + cv_sine_of(from.mu) * cv_sine_of(to.mu) * sideways, cosine,
                     1e-7);
        from = to;
    }
}

TEST(an_alias_table_gives_each_outcome_its_weight)
{
    uint64_t draws = 0;
    for (int32_t n = 1; n <= 200; n++) {
        double weights[200], shares[200] = {0}, total = 0;
        cv_alias_entry table[200];
        for (int32_t i = 0; i < n; i++)
            total += weights[i] = i % 5 == 1 ? 0 : pow(next_uniform(&draws), n % 7);
        cv_alias_build(weights, (size_t)n, table);
        for (int32_t i = 0; i < n; i++) {
            const double own = fmin(table[i].threshold, 1);
            shares[i] += own / n;
            shares[table[i].alias] += (1 - own) / n;
            const cv_pick pick = cv_alias_pick(table, 0, n, (i + own / 4) / n + 1e-15);
            assert_true(own < 1e-6 || (pick.index == i && fabs(pick.leftover - 0.25) < 1e-5));
        }
        for (int32_t i = 0; i < n; i++)
            assert_close(shares[i], weights[i] / total, weights[i] > 0 ? 1e-14 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniforms_stay_inside_the_open_interval),
        cmocka_unit_test(neighbouring_draws_are_independent),
        cmocka_unit_test(attenuation_and_headings_match_libm),
        cmocka_unit_test(a_turn_is_through_the_angle_asked_for),
        cmocka_unit_test(an_alias_table_gives_each_outcome_its_weight),
        cmocka_unit_test(the_exponential_matches_libm_in_both_tails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

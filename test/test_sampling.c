/* Random numbers and the functions that kernels sample with. */
#include "test/testing.h"

#include "core/maths.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniforms_stay_inside_the_open_interval),
        cmocka_unit_test(neighbouring_draws_are_independent),
        cmocka_unit_test(the_exponential_matches_libm_in_both_tails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

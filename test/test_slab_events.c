/* The slab's events, in corners that a run reaches too seldom to test. */
#include "test/testing.h"

#include "events/stochastic/slab_cls_kernels.h"

static slab_model void_and_scatterer(void)
{
    return (slab_model){.pair = {{.switching = 1}, {.total = 2, .switching = 1, .cosine_scale = 1}},
                        .zones_per_cell = 2.5 * CV_JUST_BELOW_ONE,
                        .zone_width = 0.4,
                        .cells = 4,
                        .zones = 10};
}

TEST(a_direction_cosine_of_zero_ends_its_flight_even_in_a_void)
{
    const slab_model model = void_and_scatterer();
    for (uint32_t material = 0; material < 2; material++) {
        cv_step step = {0};
        cv_particle p = {.x = 1.5, .cell = 1, .material = 1, .choice = 1}; /* scatters to mu = 0 */
        collision(&model, &p, &step);
        assert_close(p.mu, 0, 1e-17);
        p.material = material;
        p.depth = 0.25;
        p.choice = 0.5;
        flight(&model, &p, &step);
        assert_int_equal(p.event, material ? COLLISION : INTERFACE);
        assert_close(p.x, material ? 1.5 : 1.75, 1e-15);
        assert_true(step.track.total > 0 && step.track.total < 1e24 && step.track.per_bin < 1e24);
    }
}

TEST(a_particle_on_a_face_leaves_or_reflects)
{
    slab_model model = void_and_scatterer();
    model.mirrors = 1U << SLAB_BIN_TRANSMISSION;
    for (int side = 0; side < 2; side++) {
        cv_step step = {0};
        cv_particle p = {.x = 4 * side, .cell = 3 * side, .mu = side ? 0.5 : -0.5, .depth = 1};
        flight(&model, &p, &step);
        assert_int_equal(p.event, BOUNDARY);
        assert_true(step.track.total == 0 && step.track.to < 10 && p.depth == 1);
        boundary(&model, &p, &step);
        assert_int_equal(p.event, LOSS);
        loss(&model, &p, &step);
        assert_int_equal(p.event, side ? (int)FLIGHT : (int)CV_FREE);
        assert_true(side ? step.point.value == 0 && p.mu == -0.5 && p.cell == 3
                         : step.point.value == 1 && step.point.bin == SLAB_BIN_REFLECTION);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_direction_cosine_of_zero_ends_its_flight_even_in_a_void),
        cmocka_unit_test(a_particle_on_a_face_leaves_or_reflects)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

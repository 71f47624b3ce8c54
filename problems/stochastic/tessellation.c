/* tessellation.c - the random planes of one realization of a box, from the counter-based generator.
 *
 * Both kinds give a correlation length l, the mean distance between planes along a random line.
 *
 * Isotropic Poisson: planes have uniform normals, and distances from the centre that are a Poisson
 * process of rate 4 / l. The mean number that meet a box is its mean width, (a + b + c) / 2, over
 * l / 2.
 *
 * Box-Poisson: planes lie across each axis at rate 2 / (3 l), since the mean of |u| + |v| + |w|
 * over directions is 3 / 2.
 */
#include "problems/stochastic/medium.h"

typedef struct {
    uint64_t seed, realization, draws;
    uint32_t *arrays;
    size_t count, capacity;
    double centre; /* of the region, from its left edge, where the kernel measures x from */
} cutter;

/* Ten standard deviations to spare, which a realization exceeds once in 1e20. */
double cv_medium_plane_capacity(const medium *m, const medium_region *region)
{
    const double sides = region->thickness + m->width + m->height;
    const double mean = sides / region->correlation_length * (m->planes_follow_axes ? 2.0 / 3 : 1);
    return ceil((mean + 10 * sqrt(mean) + 24) / SLAB_PLANE_BLOCK) * SLAB_PLANE_BLOCK;
}

static threefry2x64_ctr_t draw(cutter *c)
{
    return cv_random_bits(c->seed, SLAB_STREAM_PLANES, c->realization, c->draws++);
}

/* The plane normal . (point - centre) = distance. */
static void add_plane(cutter *c, const double normal[3], double distance, uint32_t key)
{
    if (c->count == c->capacity)
        return;
    const float numbers[] = {(float)normal[0], (float)normal[1], (float)normal[2],
                             (float)(distance + normal[0] * c->centre)};
    for (size_t array = 0; array < 4; array++)
        memcpy(&c->arrays[array * c->capacity + c->count], &numbers[array], sizeof(float));
    c->arrays[4 * c->capacity + c->count++] = key;
}

static void cut_along_axes(cutter *c, const double half[3], double rate)
{
    for (int axis = 0; axis < 3; axis++) {
        const double normal[3] = {axis == 0, axis == 1, axis == 2};
        for (double at = -half[axis];;) {
            const threefry2x64_ctr_t bits = draw(c);
            at += cv_exponential(cv_uniform_from_bits(bits.v[0])) / (rate * 2 / 3);
            if (at > half[axis])
                break;
            add_plane(c, normal, at, (uint32_t)bits.v[1]);
        }
    }
}

static void cut_isotropically(cutter *c, const double half[3], double rate)
{
    const double radius = sqrt(half[0] * half[0] + half[1] * half[1] + half[2] * half[2]);
    for (double distance = 0;;) {
        const threefry2x64_ctr_t bits = draw(c);
        distance += cv_exponential(cv_uniform_from_bits(bits.v[0])) / (4 * rate);
        if (distance > radius)
            return;
        const threefry2x64_ctr_t angles = draw(c);
        const double mu = 2 * cv_uniform_from_bits(angles.v[0]) - 1, sine = cv_sine_of(mu);
        const cv_heading heading = cv_uniform_heading(cv_uniform_from_bits(angles.v[1]));
        const double normal[3] = {mu, sine * heading.x, sine * heading.y};
        if (distance <
            fabs(normal[0]) * half[0] + fabs(normal[1]) * half[1] + fabs(normal[2]) * half[2])
            add_plane(c, normal, distance, (uint32_t)bits.v[1]);
    }
}

void cv_medium_fill_tessellation(const cv_problem *problem, uint64_t realization, void *table)
{
    const medium *m = problem->context;
    const slab_model *model = problem->model;
    uint32_t *words = table;
    for (size_t r = 0; r < m->region_count; r++) {
        const slab_region *region = &model->regions[r];
        const double half[3] = {m->regions[r].thickness / m->thickness * m->cells / 2,
                                model->half_width, model->half_height};
        cutter c = {problem->settings.seed,
                    realization,
                    (uint64_t)r << 32,
                    words + region->planes,
                    0,
                    (size_t)region->plane_capacity,
                    half[0]};
        (m->planes_follow_axes ? cut_along_axes : cut_isotropically)(&c, half, region->mixing_rate);
        /* The kernel works in whole blocks; a key of zero changes no cell's name. */
        while (c.count % SLAB_PLANE_BLOCK)
            add_plane(&c, (double[3]){0}, 0, 0);
        words[r] = (uint32_t)(c.count / SLAB_PLANE_BLOCK);
    }
}

/* box_realizations_kernels.h - realizations of a box that random planes cut into cells.
 *
 * The cells are never built. A point's cell is known by which side of each plane it is on, so the
 * xor of those planes' random keys names the cell, and a draw with that name gives its material.
 * problems/stochastic/tessellation.c makes the planes.
 *
 * The reflecting sides are unfolded: y and z run on, and are folded back only to look at the
 * medium.
 */
#ifndef CV_EVENTS_STOCHASTIC_BOX_REALIZATIONS_KERNELS_H
#define CV_EVENTS_STOCHASTIC_BOX_REALIZATIONS_KERNELS_H

#define SLAB_GENERAL 1
#define SLAB_IS_BOX 1
#define METHOD_EVENTS(X) X(PROBE, probe, CV_BY_MAP, CV_PLAIN)
#define METHOD_FIELDS(X)                                \
    X(double, y) /* from the box's axis */              \
    X(double, z)                                        \
    X(double, heading_y)                                \
    X(double, heading_z)                                \
    X(uint32_t, tessellation) /* which of the wave's */ \
    X(uint32_t, cell_key)

#include "events/stochastic/points.h"

CV_KERNEL void start_method(const slab_model *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms place = cv_draw(p, step);
    const cv_heading heading = cv_uniform_heading(cv_draw(p, step).first);
    p->y = (2 * place.first - 1) * model->half_width;
    p->z = (2 * place.second - 1) * model->half_height;
    p->heading_y = heading.x;
    p->heading_z = heading.y;
    p->tessellation = step->origin.group_in_wave;
}

CV_KERNEL uint32_t after_flight(cv_particle *p, double length)
{
    const double sideways = length * cv_sine_of(p->mu);
    p->y += sideways * p->heading_y;
    p->z += sideways * p->heading_z;
    return PROBE;
}

/* Reflect a coordinate back into (-half, half): a triangle wave of period 4 half. */
CV_KERNEL float folded(double coordinate, double half)
{
    const double periods = (coordinate - half) / (4 * half);
    const double nearest = (periods + 0x1.8p52) - 0x1.8p52;
    return (float)(half * (1 - 4 * fabs(periods - nearest)));
}

CV_KERNEL float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Planes are in single precision, which moves them by about 1e-7 of the box. */
CV_KERNEL void probe(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    p->region = region_of(model, p->region, p->x);
    const slab_region *region = &model->regions[p->region];
    const uint32_t *table =
        model->tessellations + (size_t)p->tessellation * model->tessellation_words;
    const uint32_t *planes = table + region->planes;
    const size_t stride = (size_t)region->plane_capacity;
    const size_t count = (size_t)table[p->region] * SLAB_PLANE_BLOCK;
    const float x = (float)(p->x - cv_max(region->low, 0));
    const float y = folded(p->y, model->half_width), z = folded(p->z, model->half_height);
    uint32_t key = 0;
    for (size_t i = 0; i < count; i++) {
        const float along_normal = float_from_bits(planes[i]) * x +
                                   float_from_bits(planes[stride + i]) * y +
                                   float_from_bits(planes[2 * stride + i]) * z;
        key ^= planes[4 * stride + i] &
               (0U - (along_normal > float_from_bits(planes[3 * stride + i])));
    }
    p->cell_key = key;
    p->event = POINT;
}

CV_KERNEL cv_pick material_at(const slab_model *model, cv_particle *p, const cv_step *step)
{
    const uint64_t name = (uint64_t)(uint32_t)p->region << 32 | p->cell_key;
    cv_pick pick =
        pick_material(model, p->region,
                      cv_uniforms_in(step->seed, SLAB_STREAM_MEDIUM, p->realization, name).first);
    pick.leftover = p->choice;
    return pick;
}

#endif

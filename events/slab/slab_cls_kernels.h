/* slab_cls_kernels.h - chord length sampling (Algorithm A) in a slab of two materials.
 *
 * Its expectation solves the Levermore-Pomraning equations,
 *
 *   mu dpsi_i/dx + sigma_i psi_i = c_i sigma_i phi_i / 2 + q / 2 + |mu| (psi_j - psi_i) / lambda_i.
 *
 * Collisions and interfaces are both Poisson processes along a flight, with rates sigma_i and
 * |mu| / lambda_i. So one exponential at the summed rate gives the distance to whichever comes
 * first, and one uniform number, `choice`, says which it is. That number is then narrowed down
 * again, to absorption or scattering and to the new direction. Every outcome keeps its probability
 * to 2^-52, and a whole flight costs one draw and one logarithm.
 */
#ifndef CV_EVENTS_SLAB_CLS_KERNELS_H
#define CV_EVENTS_SLAB_CLS_KERNELS_H

#include "core/maths.h"
#include "events/slab/model.h"

#ifndef SLAB_CELLS_IN_ZONES
#define SLAB_CELLS_IN_ZONES 0
#endif

#define CV_MODEL slab_model

#define CV_FIELDS(X)                                                                        \
    X(double, x)      /* cell widths from the left face */                                  \
    X(double, mu)     /* direction cosine along x */                                        \
    X(double, depth)  /* left to fly, in mean free paths of the summed rate */              \
    X(double, choice) /* uniform on (0, 1) in flight; times the summed rate once it ends */ \
    X(int32_t, cell)  /* -1 or `cells` once it is outside */                                \
    X(uint32_t, material)

#define CV_EVENTS(X)                                                                            \
    X(SAMPLE, sample, 1, CV_COSTLY | CV_DRAWS)                                                  \
    X(FLIGHT, flight, 2, CV_COSTLY | (SLAB_CELLS_IN_ZONES ? CV_SCORES_POINT : CV_SCORES_TRACK)) \
    X(COLLISION, collision, 3, CV_PLAIN)                                                        \
    X(INTERFACE, interface, 3, CV_PLAIN)                                                        \
    X(BOUNDARY, boundary, 3, CV_PLAIN)                                                          \
    X(LOSS, loss, CV_BY_MAP, CV_SCORES_POINT)

#include "core/particle.h"

/* A choice between two loaded values is one blend; an indexed load would be a gather. */
CV_KERNEL double of_material(const double values[SLAB_MATERIALS], const cv_particle *p)
{
    const double first = values[0], second = values[1];
    return p->material ? second : first;
}

/* Sampled cosines are multiples of 2^-53, so this moves only a zero off zero. Every flight then
 * ends, even through a void. */
CV_KERNEL double off_zero(double mu)
{
    return mu + 0x1p-60;
}

CV_KERNEL void birth(const slab_model *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms u = cv_draw(p, step);
    /* One number gives both the material and, rescaled, the position. */
    const double fraction = model->first_fraction;
    const bool second = u.second >= fraction;
    const double place = (second ? 1 - u.second : u.second) / (second ? 1 - fraction : fraction);
    p->material = second;
    p->x = place * model->source_depth;
    p->cell = (int32_t)(p->x * CV_JUST_BELOW_ONE);
    /* An isotropic flux crosses a face with density 2 mu. */
    p->mu = model->source_depth > 0 ? 2 * u.first - 1 : sqrt(u.first);
    p->event = SAMPLE;
}

CV_KERNEL void sample(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model;
    const cv_uniforms u = cv_draw(p, step);
    p->depth = cv_exponential(u.first);
    p->choice = u.second;
    p->event = FLIGHT;
}

/* Fly to the next collision or interface, or to the cell's edge if that is nearer. */
CV_KERNEL void flight(const slab_model *model, cv_particle *p, cv_step *step)
{
    const double total = of_material(model->total, p), speed = fabs(p->mu);
    const double rate = total + speed * of_material(model->switching, p);
    const double to_event = p->depth / rate, path_per_x = 1 / p->mu;
    const double unbounded = p->x + p->mu * to_event, left_edge = p->cell;
    const double x = cv_min(cv_max(unbounded, left_edge), left_edge + 1);
    const bool crosses = x != unbounded;
    const double to_edge = (x - p->x) * path_per_x;

    const uint32_t row = SLAB_BIN_TRACKS + (p->material ? model->zones : 0);
    const double length = crosses ? to_edge : to_event;
    if (SLAB_CELLS_IN_ZONES) {
        step->point.bin = row + (uint32_t)(int32_t)((left_edge + 0.5) * model->zones_per_cell);
        step->point.value = length;
    } else {
        step->track.row = row;
        step->track.from = p->x * model->zones_per_cell;
        step->track.to = x * model->zones_per_cell;
        step->track.total = length;
        step->track.per_bin = model->zone_width * path_per_x;
    }

    /* What is left of the depth carries over an edge, since the exponential has no memory. Only
     * rounding could make it negative. */
    const double scaled_choice = p->choice * rate;
    const uint32_t ending = scaled_choice < total ? COLLISION : INTERFACE;
    p->x = x;
    p->depth = fabs(p->depth - to_edge * rate);
    p->choice = crosses ? p->choice : scaled_choice;
    p->event = crosses ? (uint32_t)BOUNDARY : ending;
}

/* Absorb, or scatter isotropically. Here `choice` is uniform on (0, total). */
CV_KERNEL void collision(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const double past_absorption = p->choice - of_material(model->absorption, p);
    p->mu = off_zero(past_absorption * of_material(model->cosine_scale, p) - 1);
    p->event = past_absorption < 0 ? LOSS : SAMPLE;
}

CV_KERNEL void interface(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model, (void)step;
    p->material ^= 1;
    p->event = SAMPLE;
}

/* Pass into the next cell, which may lie outside the slab. */
CV_KERNEL void boundary(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    p->cell += p->mu > 0 ? 1 : -1;
    p->event = (uint32_t)p->cell < (uint32_t)model->cells ? FLIGHT : LOSS;
}

/* Score an absorption or a leak; or, at a mirror, turn round instead. */
CV_KERNEL void loss(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const uint32_t bin = (p->cell >= 0) + (uint32_t)(p->cell >= model->cells);
    step->point.bin = bin;
    step->point.value = 1;
    p->event = CV_FREE;
    if (model->mirrors >> bin & 1) {
        step->point.value = 0;
        p->mu = -p->mu;
        p->cell += p->mu > 0 ? 1 : -1;
        p->event = FLIGHT;
    }
}

#endif

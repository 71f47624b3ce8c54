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

#define CV_MODEL slab_model

#define CV_FIELDS(X)                                                                               \
    X(double, x)      /* cell widths from the left face */                                         \
    X(double, mu)     /* direction cosine along x */                                               \
    X(double, depth)  /* left to fly, in mean free paths of the summed rate */                     \
    X(double, choice) /* uniform on (0, 1) in flight; times the summed rate once it ends */        \
    X(uint32_t, material)

#define CV_EVENTS(X)                                                                               \
    X(SAMPLE, sample, 1, CV_COSTLY)                                                                \
    X(FLIGHT, flight, 2, CV_COSTLY | CV_SCORES_TRACK)                                              \
    X(COLLISION, collision, 3, CV_PLAIN)                                                           \
    X(INTERFACE, interface, 3, CV_PLAIN)                                                           \
    X(BOUNDARY, boundary, 3, CV_PLAIN)                                                             \
    X(LOSS, loss, CV_BY_MAP, CV_SCORES_POINT)

#include "core/particle.h"

/* A choice between two loaded values is one blend; an indexed load would be a gather. */
CV_KERNEL double of_material(const double values[SLAB_MATERIALS], const cv_particle *p)
{
    const double first = values[0], second = values[1];
    return p->material ? second : first;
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
    /* An isotropic flux crosses a face with density 2 mu. */
    p->mu = model->source_depth > 0 ? 2 * u.first - 1 : sqrt(u.first);
    p->event = SAMPLE;
}

CV_KERNEL void sample(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model;
    const cv_uniforms u = cv_draw(p, step);
    p->depth = -cv_log(u.first);
    p->choice = u.second;
    p->event = FLIGHT;
}

/* Fly to the next collision or interface, or to the cell's edge if that is nearer. */
CV_KERNEL void flight(const slab_model *model, cv_particle *p, cv_step *step)
{
    /* A cosine below the resolution of its sampling is taken at that resolution, so that a flight
     * through a void always ends. */
    const double speed = cv_max(fabs(p->mu), 0x1p-53);
    const bool rightward = p->mu >= 0;
    const double total = of_material(model->total, p);
    const double rate = total + speed * of_material(model->switching, p);

    const double edge = rightward ? cv_min(trunc(p->x) + 1, model->cells)
                                  : trunc(p->x * CV_JUST_BELOW_ONE);
    const double per_x = 1 / speed;
    const double to_edge = fabs(edge - p->x) * per_x, to_event = p->depth / rate;
    const bool crosses = to_edge <= to_event;
    const double advance = to_event * speed;
    const double x = crosses     ? edge
                     : rightward ? cv_min(p->x + advance, edge)
                                 : cv_max(p->x - advance, edge);

    step->track.row = SLAB_BIN_TRACKS + (p->material ? model->zones : 0);
    step->track.from = p->x * model->zones_per_cell;
    step->track.to = x * model->zones_per_cell;
    step->track.total = cv_min(to_edge, to_event);
    step->track.per_bin = model->zone_width * per_x;

    /* What is left of the depth carries over an edge, since the exponential has no memory. */
    p->x = x;
    p->depth = cv_max(p->depth - to_edge * rate, 0);
    p->choice = crosses ? p->choice : p->choice * rate;
    p->event = crosses ? BOUNDARY : p->choice < total ? COLLISION : INTERFACE;
}

/* Absorb, or scatter isotropically. Here `choice` is uniform on (0, total). */
CV_KERNEL void collision(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const double past_absorption = p->choice - of_material(model->absorption, p);
    p->mu = past_absorption * of_material(model->cosine_scale, p) - 1;
    p->event = past_absorption < 0 ? LOSS : SAMPLE;
}

CV_KERNEL void interface(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model, (void)step;
    p->material ^= 1;
    p->event = SAMPLE;
}

/* Pass into the next cell, turn round at a mirror, or leave the slab. */
CV_KERNEL void boundary(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const bool mirrored = (p->x == model->left_mirror) | (p->x == model->right_mirror);
    const bool leaves = (!mirrored) & ((p->x == 0) | (p->x == model->cells));
    const double inward = p->x == 0 ? fabs(p->mu) : -cv_max(fabs(p->mu), 0x1p-53);
    p->mu = mirrored ? inward : p->mu;
    p->choice = leaves ? INFINITY : p->choice; /* tells `loss` that this was no absorption */
    p->event = leaves ? LOSS : FLIGHT;
}

CV_KERNEL void loss(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model;
    const uint32_t face = p->x == 0 ? SLAB_BIN_REFLECTION : SLAB_BIN_TRANSMISSION;
    step->point.bin = p->choice == INFINITY ? face : (uint32_t)SLAB_BIN_ABSORPTION;
    step->point.value = 1;
    p->event = CV_FREE;
}

#endif

/* points.h - the methods that need to know the material only at points: Woodcock tracking.
 *
 * Flights are sampled at the majorant, the largest total cross section. At each end point, the
 * method's own events look at the medium, and its `material_at` says which material is there. The
 * collision is real with probability total / majorant, and 1 / majorant at each point estimates
 * the track length.
 *
 * A method defines METHOD_FIELDS and METHOD_EVENTS, includes this, and then writes the three
 * functions that are declared below. One that follows y and z too defines SLAB_IS_BOX as 1.
 */
#ifndef CV_EVENTS_STOCHASTIC_POINTS_H
#define CV_EVENTS_STOCHASTIC_POINTS_H

#include "events/stochastic/slab.h"

#define CV_MODEL slab_model

#define CV_FIELDS(X)                                                                       \
    X(double, x)                                                                           \
    X(double, mu)                                                                          \
    X(double, choice) /* uniform on (0, 1); on (0, majorant) once the material is known */ \
    X(int32_t, cell)                                                                       \
    X(int32_t, region)                                                                     \
    X(uint32_t, material)                                                                  \
    WEIGHTED_FIELDS(X)                                                                     \
    METHOD_FIELDS(X)

#define CV_EVENTS(X)                                         \
    X(POINT, point, 1, CV_COSTLY | CV_SCORES_POINT)          \
    X(COLLISION, collision, SLAB_GENERAL ? CV_BY_MAP : 2,    \
      SLAB_GENERAL ? CV_COSTLY | CV_SCORES_POINT : CV_PLAIN) \
    X(FLIGHT, flight, 3, CV_COSTLY | CV_DRAWS)               \
    METHOD_EVENTS(X)                                         \
    X(LOSS, loss, CV_BY_MAP, CV_SCORES_POINT)                \
    WEIGHTED_EVENTS(X)

#include "core/particle.h"

#define NEXT_FLIGHT FLIGHT
#include "events/stochastic/weighted.h"

CV_KERNEL cv_pick material_at(const slab_model *model, cv_particle *p, const cv_step *step);
CV_KERNEL void start_method(const slab_model *model, cv_particle *p, cv_step *step);
/* Returns the method's event for the new point. That leaves the particle waiting for POINT. */
CV_KERNEL uint32_t after_flight(cv_particle *p, double length);

CV_KERNEL void birth(const slab_model *model, cv_particle *p, cv_step *step)
{
    start_history(model, p, step);
    start_method(model, p, step);
    p->event = FLIGHT;
}

CV_KERNEL void flight(const slab_model *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms u = cv_draw(p, step);
    const slab_flight f =
        fly_between(0, model->cells, p->x, p->mu, cv_exponential(u.first) * model->majorant_path);
    const int32_t outside = p->mu > 0 ? model->cells : -1;
    p->x = f.x;
    const uint32_t next = after_flight(p, f.length);
    p->cell = f.crosses ? outside : cell_of(f.x);
    p->choice = u.second;
    p->event = f.crosses ? (uint32_t)LOSS : next;
}

CV_KERNEL void point(const slab_model *model, cv_particle *p, cv_step *step)
{
    const cv_pick pick = material_at(model, p, step);
    p->material = (uint32_t)pick.index;
    p->choice = pick.leftover * model->majorant;
    step->point.bin =
        row_of(model, p->material) + (uint32_t)(int32_t)(p->x * model->zones_per_cell);
    step->point.value = weight_of(p) * model->majorant_path;
    uint32_t otherwise = FLIGHT;
#if SLAB_GENERAL
    otherwise = unless_outside(model, p, model->rules.at_edge, FLIGHT);
#endif
    p->event = p->choice < MATERIAL(p->material, total) ? (uint32_t)COLLISION : otherwise;
}

CV_KERNEL void collision(const slab_model *model, cv_particle *p, cv_step *step)
{
#if SLAB_GENERAL
    cv_heading heading = {1, 0};
#if SLAB_IS_BOX
    heading.x = p->heading_y;
    heading.y = p->heading_z;
#endif
    collide_generally(model, p, step, p->material, p->choice / MATERIAL(p->material, total),
                      &heading);
#if SLAB_IS_BOX
    p->heading_y = heading.x;
    p->heading_z = heading.y;
#endif
    /* Cell edges are not events here, so a particle may have crossed one since its last point. */
    const uint32_t checked = unless_outside(model, p, model->rules.at_edge, p->event);
    p->event = p->event == FLIGHT ? checked : p->event;
#else
    (void)step;
    p->event = collide_plainly(model, p->material, p->choice, &p->mu) ? LOSS : FLIGHT;
#endif
}

CV_KERNEL void loss(const slab_model *model, cv_particle *p, cv_step *step)
{
    p->event = score_weighted_loss(model, p, step) ? (uint32_t)FLIGHT : (uint32_t)CV_FREE;
}

#endif

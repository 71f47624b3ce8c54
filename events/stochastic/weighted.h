/* weighted.h - what the general kernel sets add: weights, scattering laws and groups.
 *
 * Include it after core/particle.h, in a set with WEIGHTED_FIELDS and WEIGHTED_EVENTS, the fields
 * `x`, `mu`, `cell` and `material`, and a kind NEXT_FLIGHT that samples a new flight. In a plain
 * set it folds away.
 */
#ifndef CV_EVENTS_STOCHASTIC_WEIGHTED_H
#define CV_EVENTS_STOCHASTIC_WEIGHTED_H

#include "core/scattering.h"

CV_KERNEL double weight_of(const cv_particle *p)
{
    return SLAB_GENERAL ? p->weight : 1;
}

/* Place a source particle. Returns the uniform number that gave its position, if it has one. */
CV_KERNEL double start_history(const slab_model *model, cv_particle *p, cv_step *step)
{
    cv_uniforms u = cv_draw(p, step);
    if (SLAB_GENERAL)
        u = cv_source_uniforms(&model->rules, step->seed, p->identity, step->origin.stratum,
                               step->origin.strata, u);
    p->x = u.second * model->source_depth;
    p->cell = cell_of(p->x);
    p->mu = source_cosine(model, u.first);
    p->weight = 1;
    p->realization = step->origin.group;
    p->group_bin = step->origin.group_bin;
    return u.second;
}

/* As score_loss; a leak goes to the particle's group if the spread is measured. */
CV_KERNEL bool score_weighted_loss(const slab_model *model, cv_particle *p, cv_step *step)
{
    const bool mirrored = score_loss(model, &p->cell, &p->mu, weight_of(p), &step->point);
    const uint32_t bin = step->point.bin, in_group = p->group_bin + bin / SLAB_BIN_TRANSMISSION;
    step->point.bin = model->measures_spread && bin != SLAB_BIN_ABSORPTION ? in_group : bin;
    return mirrored;
}

#if SLAB_GENERAL

CV_KERNEL double target_of(const slab_model *model, const cv_particle *p)
{
    const int32_t inside = p->cell < model->cells ? p->cell : model->cells - 1;
    return model->rules.targets[inside > 0 ? inside : 0];
}

CV_KERNEL uint32_t unless_outside(const slab_model *model, const cv_particle *p, cv_window window,
                                  uint32_t next)
{
    return cv_is_outside(window, p->weight, target_of(model, p)) ? (uint32_t)WINDOW : next;
}

/* Absorb some or all of the weight, and scatter what is left. `u` is uniform on (0, 1). Returns the
 * cosine of the scattering angle.
 *
 * Angles are drawn by collision number, so that a control variate and the run that it is paired
 * with turn alike, however many other numbers each has used. */
CV_KERNEL double collide_generally(const slab_model *model, cv_particle *p, cv_step *step,
                                   uint32_t material, double u, cv_heading *heading)
{
    const double captured =
        cv_captured_weight(&model->rules, p->weight, MATERIAL(material, absorbed), u);
    step->point.bin = SLAB_BIN_ABSORPTION;
    step->point.value = captured;
    p->weight -= captured;

    const cv_uniforms angles =
        cv_uniforms_in(step->seed, SLAB_STREAM_ANGLES, p->identity, p->collisions++);
    const double linear = MATERIAL(material, linear_cosine),
                 peaked = MATERIAL(material, peaked_cosine);
    const double uniform = 2 * angles.first - 1;
    const double spread = cv_henyey_greenstein_cosine(cv_linear_cosine(uniform, linear), peaked);
    const double cosine = model->is_rod ? copysign(1.0, uniform + linear + peaked) : spread;
    const cv_direction from = {p->mu, *heading};
    const cv_direction to = cv_turn(from, cosine, cv_uniform_heading(angles.second));
    *heading = to.heading;
    p->mu = off_zero(to.mu);
    const uint32_t next = unless_outside(model, p, model->rules.at_collision, NEXT_FLIGHT);
    p->event = p->weight > 0 ? next : (uint32_t)CV_FREE;
    return cosine;
}

CV_KERNEL uint32_t after_window(const slab_model *model, const cv_particle *p)
{
#if SLAB_SPLITS
    if (cv_must_split(p->weight, target_of(model, p)))
        return SPLIT;
#endif
    (void)model, (void)p;
    return NEXT_FLIGHT;
}

/* Russian roulette, or the first step of splitting. */
CV_KERNEL void window(const slab_model *model, cv_particle *p, cv_step *step)
{
    p->weight = cv_weight_in_targets(p->weight, target_of(model, p), cv_draw(p, step).first);
    p->event = p->weight > 0 ? after_window(model, p) : (uint32_t)CV_FREE;
}

#if SLAB_SPLITS
CV_KERNEL void split(const slab_model *model, cv_particle *p, cv_step *step)
{
    cv_particle *twin = step->twin;
    twin->weight = cv_half_of_weight(p->weight, target_of(model, p));
    p->weight -= twin->weight;
    twin->event = after_window(model, twin);
    p->event = after_window(model, p);
}
#endif

#endif
#endif

/* slab.h - what every method does in a slab, whatever it keeps of the medium.
 *
 * Define SLAB_GENERAL as 0 or 1 first (model.h).
 */
#ifndef CV_EVENTS_STOCHASTIC_SLAB_H
#define CV_EVENTS_STOCHASTIC_SLAB_H

#include "events/stochastic/model.h"

/* For the sets that include weighted.h. */
#define WEIGHTED_FIELDS(X)   \
    X(double, weight)        \
    X(uint64_t, realization) \
    X(uint32_t, collisions)  \
    X(uint32_t, group_bin)

#ifndef SLAB_SPLITS
#define SLAB_SPLITS SLAB_GENERAL
#endif
#if SLAB_SPLITS
#define WEIGHTED_EVENTS(X) \
    X(WINDOW, window, CV_BY_MAP, CV_PLAIN) X(SPLIT, split, CV_BY_MAP, CV_FORKS)
#elif SLAB_GENERAL
#define WEIGHTED_EVENTS(X) X(WINDOW, window, CV_BY_MAP, CV_PLAIN)
#else
#define WEIGHTED_EVENTS(X)
#endif

CV_KERNEL double either(uint32_t second, double a, double b)
{
    return second ? b : a;
}

#define MATERIAL(index, member)                               \
    (SLAB_GENERAL ? model->materials[(int32_t)(index)].member \
                  : either(index, model->pair[0].member, model->pair[1].member))

/* `u` is uniform from 0 to the sum of the two weights. */
CV_KERNEL cv_pick pick_of_two(double first, double second, double u)
{
    const bool is_second = u >= first;
    const double leftover = (is_second ? u - first : u) / (is_second ? second : first);
    const cv_pick pick = {is_second, cv_min(leftover, CV_JUST_BELOW_ONE)};
    return pick;
}

/* A material by volume fraction. */
CV_KERNEL cv_pick pick_material(const slab_model *model, int32_t region, double u)
{
    if (SLAB_GENERAL) {
        const slab_region *r = model->regions;
        cv_pick pick = cv_alias_pick(model->aliases, r[region].fractions, r[region].count, u);
        pick.index += r[region].first;
        return pick;
    }
    return pick_of_two(model->pair[0].fraction, model->pair[1].fraction, u);
}

/* The region of a point, searching from a nearby one. */
CV_KERNEL int32_t region_of(const slab_model *model, int32_t region, double x)
{
    while (SLAB_GENERAL && x > model->regions[region].high)
        region++;
    while (SLAB_GENERAL && x < model->regions[region].low)
        region--;
    return region;
}

CV_KERNEL int32_t cell_of(double x)
{
    return (int32_t)(x * CV_JUST_BELOW_ONE);
}

/* Cosines are sampled no finer than 2^-53, so this moves little but a zero off zero. Every flight
 * then ends, even through a void. */
CV_KERNEL double off_zero(double mu)
{
    return mu + 0x1p-60;
}

/* An isotropic flux crosses a face with density 2 mu. */
CV_KERNEL double source_cosine(const slab_model *model, double u)
{
    const double spread = model->source_depth > 0 ? 2 * u - 1 : sqrt(u);
    const double mu = model->beam_cosine > 0 ? model->beam_cosine : spread;
    return SLAB_GENERAL && model->is_rod ? copysign(1.0, mu) : mu;
}

/* An analog, isotropic collision. `choice` is uniform on (0, total), and is narrowed down to
 * absorption or to the new direction. Returns whether the particle was absorbed. */
CV_KERNEL bool collide_plainly(const slab_model *model, uint32_t material, double choice,
                               double *mu)
{
    const double past_absorption = choice - MATERIAL(material, absorption);
    *mu = off_zero(past_absorption * MATERIAL(material, cosine_scale) - 1);
    return past_absorption < 0;
}

typedef struct {
    double x, path_per_x;
    double to_edge, length; /* `to_edge` means something only if it crosses */
    bool crosses;
} slab_flight;

/* Fly from x for the distance to the next event, or to `low` or `high` if that is nearer. */
CV_KERNEL slab_flight fly_between(double low, double high, double x, double mu, double to_event)
{
    const double unbounded = x + mu * to_event, end = cv_min(cv_max(unbounded, low), high);
    const double path_per_x = 1 / mu, to_edge = (end - x) * path_per_x;
    const bool crosses = end != unbounded;
    const slab_flight flight = {end, path_per_x, to_edge, crosses ? to_edge : to_event, crosses};
    return flight;
}

CV_KERNEL uint32_t row_of(const slab_model *model, uint32_t material)
{
    return SLAB_BIN_TRACKS + (SLAB_GENERAL ? material * model->zones : material ? model->zones : 0);
}

CV_KERNEL cv_track track_of(const slab_model *model, uint32_t material, double from,
                            slab_flight flight, double weight)
{
    const cv_track track = {row_of(model, material), from * model->zones_per_cell,
                            flight.x * model->zones_per_cell, weight * flight.length,
                            weight * model->zone_width * flight.path_per_x};
    return track;
}

/* A particle inside the slab has been absorbed, and one outside has reached a face. Score that, or
 * turn it round at a mirror and return true. */
CV_KERNEL bool score_loss(const slab_model *model, int32_t *cell, double *mu, double weight,
                          cv_point *point)
{
    point->bin = (*cell >= 0) + (uint32_t)(*cell >= model->cells);
    point->value = weight;
    if (!(model->mirrors >> point->bin & 1))
        return false;
    point->value = 0;
    *mu = -*mu;
    *cell += *mu > 0 ? 1 : -1;
    return true;
}

#endif

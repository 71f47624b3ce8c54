/* responses.h - what tallies score, with the meanings that OpenMC gives their names.
 *
 * `k` is the generation's estimate, or 1 for a fixed source. It scales the heat that does not come
 * from fission, which keeps the energy in balance when the fission source is divided by k.
 */
#ifndef CV_EVENTS_CONTINUOUS_RESPONSES_H
#define CV_EVENTS_CONTINUOUS_RESPONSES_H

#include "events/continuous/collide.h"

/* Where a neutron is, as far as its cross sections can tell. */
typedef struct {
    uint32_t medium;
    double energy;
    cv_lookup_key key;
    double k;
} cv_nuclear_state;

enum {
    CV_RECENT_INGREDIENTS = 8
};

/* The ingredients that the scores of one state have looked up, each in the place that the low bits
 * of its index give. */
typedef struct {
    uint32_t ingredients[CV_RECENT_INGREDIENTS];
    cv_micro_xs xs[CV_RECENT_INGREDIENTS];
} cv_recent_xs;

CV_KERNEL void cv_forget_xs(cv_recent_xs *recent)
{
    for (int i = 0; i < CV_RECENT_INGREDIENTS; i++)
        recent->ingredients[i] = CV_ABSENT;
}

CV_KERNEL const cv_micro_xs *cv_recall_xs(const cv_continuous *data, uint32_t ingredient,
                                          const cv_nuclear_state *state, cv_recent_xs *recent)
{
    const uint32_t place = ingredient % CV_RECENT_INGREDIENTS;
    if (recent->ingredients[place] != ingredient)
        recent->xs[place] =
            cv_ingredient_xs(data, &data->ingredients[ingredient], state->energy, &state->key);
    recent->ingredients[place] = ingredient;
    return &recent->xs[place];
}

/* In s/cm, with relativity. */
CV_KERNEL double cv_inverse_velocity(double energy)
{
    const double rest_energy = 939.56542052e6, light_speed = 2.99792458e10; /* CODATA 2018 */
    return (energy + rest_energy) / (light_speed * sqrt(energy * (energy + 2 * rest_energy)));
}

/* For the kinds from CV_NUCLEAR_TOTAL to CV_NUCLEAR_DISAPPEARANCE. */
CV_KERNEL double cv_main_response(cv_nuclear_response_kind kind, const cv_macro_xs *xs)
{
    switch (kind) {
    case CV_NUCLEAR_TOTAL:
        return xs->total;
    case CV_NUCLEAR_ABSORPTION:
        return xs->absorption;
    case CV_NUCLEAR_FISSION:
        return xs->fission;
    case CV_NUCLEAR_NU_FISSION:
        return xs->nu_fission;
    case CV_NUCLEAR_ELASTIC:
        return xs->elastic;
    case CV_NUCLEAR_DISAPPEARANCE:
        return xs->absorption - xs->fission;
    default:
        return xs->total - xs->absorption;
    }
}

/* Per atom. Of the single reactions, only capture follows the probability tables. */
CV_KERNEL double cv_micro_response(const cv_continuous *data, const cv_nuclear_response *response,
                                   const cv_nuclide *nuclide, const cv_micro_xs *xs,
                                   const cv_nuclear_state *state)
{
    if (response->kind < CV_NUCLEAR_PER_FISSION) {
        const cv_macro_xs one = {xs->total,      xs->absorption, xs->fission,
                                 xs->nu_fission, xs->elastic,    0};
        return cv_main_response(response->kind, &one);
    }
    double value = 0;
    if (response->kind != CV_NUCLEAR_PER_FISSION) {
        const cv_reaction_curve curve = data->curves[nuclide->first_curve + response->curve];
        if (response->mt == CV_MT_CAPTURE && xs->is_unresolved && curve.first_row != CV_ABSENT)
            return xs->absorption - xs->fission;
        value = cv_curve_at(data, curve, xs->place);
        if (response->kind == CV_NUCLEAR_REACTION || value == 0)
            return value;
    }
    const cv_function per_fission = nuclide->per_fission[response->per_fission];
    const double fission = xs->fission * cv_function_at(data, per_fission, state->energy);
    return response->kind == CV_NUCLEAR_HEATING ? state->k * (value - fission) + fission : fission;
}

CV_KERNEL double cv_summed_response(const cv_continuous *data, const cv_nuclear_response *response,
                                    const cv_nuclear_state *state, cv_recent_xs *recent)
{
    cv_composition part = data->compositions[state->medium];
    if (response->species != CV_ABSENT) {
        part.first = data->words[response->ingredients + state->medium];
        part.count = part.first != CV_ABSENT;
    }
    double sum = 0;
    for (uint32_t i = 0; i < part.count; i++) {
        const cv_ingredient *ingredient = &data->ingredients[part.first + i];
        const cv_micro_xs *xs = cv_recall_xs(data, part.first + i, state, recent);
        sum += (response->multiplies_density ? ingredient->density : 1) *
               cv_micro_response(data, response, &data->nuclides[ingredient->nuclide], xs, state);
    }
    return sum;
}

/* What multiplies the flux. `xs` is what cv_lookup gave for the state. */
CV_KERNEL double cv_flux_response(const cv_continuous *data, uint32_t index,
                                  const cv_nuclear_state *state, const cv_macro_xs *xs,
                                  cv_recent_xs *recent)
{
    const cv_nuclear_response *response = &data->responses[index];
    if (response->kind == CV_NUCLEAR_FLUX)
        return 1;
    if (response->kind == CV_NUCLEAR_INVERSE_VELOCITY)
        return cv_inverse_velocity(state->energy);
    if (response->species == CV_ABSENT && response->kind < CV_NUCLEAR_PER_FISSION)
        return cv_main_response(response->kind, xs);
    return cv_summed_response(data, response, state, recent);
}

/* Prompt or delayed neutrons that are binned by outgoing energy score as nu-fission does, but only
 * if the neutron that was drawn is of their sort. */
CV_KERNEL bool cv_admits_neutron(const cv_continuous *data, uint32_t index,
                                 cv_fission_neutron freed)
{
    const cv_nuclear_response *response = &data->responses[index];
    const cv_per_fission other =
        freed.is_delayed ? CV_PER_FISSION_PROMPT_NU : CV_PER_FISSION_DELAYED_NU;
    return response->kind != CV_NUCLEAR_NU_FISSION || response->per_fission != other;
}

/* An analog tally's score, for each unit of weight that entered a collision. `total` and
 * `always_scatters` are what cv_collide was given.
 *
 * A kind of scattering scores when it happens, so it may be binned by the outgoing energy.
 * Absorption and its parts score their share of an absorption. The rest, and those too under
 * survival biasing, score their mean for a collision with the nuclide that was hit. */
CV_ROUTINE double cv_analog_response(const cv_continuous *data, uint32_t index,
                                     const cv_nuclear_state *state, double total,
                                     bool always_scatters, const cv_nuclear_collision *collision)
{
    const cv_nuclear_response *response = &data->responses[index];
    const cv_nuclide *nuclide = &data->nuclides[collision->nuclide];
    if (response->species != CV_ABSENT && response->species != nuclide->species)
        return 0;
    if (response->kind <= CV_NUCLEAR_INVERSE_VELOCITY)
        return (response->kind == CV_NUCLEAR_FLUX ? 1 : cv_inverse_velocity(state->energy)) / total;
    if (response->scatterings != CV_ABSENT) {
        if (!(data->words[response->scatterings + collision->mt / 32] >> collision->mt % 32 & 1))
            return 0;
        return (always_scatters ? 1 - collision->absorbed_share : 1) *
               (response->kind == CV_NUCLEAR_NU_SCATTER ? collision->yield : 1);
    }
    const bool needs_absorption = !always_scatters && response->kind != CV_NUCLEAR_TOTAL &&
                                  response->kind < CV_NUCLEAR_REACTION;
    if (needs_absorption && !collision->is_absorbed)
        return 0;
    const cv_micro_xs xs = cv_ingredient_xs(data, &data->ingredients[collision->ingredient],
                                            state->energy, &state->key);
    return cv_micro_response(data, response, nuclide, &xs, state) /
           (needs_absorption ? xs.absorption : xs.total);
}

#endif

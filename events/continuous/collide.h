/* collide.h - one collision of a neutron in a medium, and the birth of a fission neutron. */
#ifndef CV_EVENTS_CONTINUOUS_COLLIDE_H
#define CV_EVENTS_CONTINUOUS_COLLIDE_H

#include "events/continuous/elastic.h"
#include "events/continuous/lookup.h"
#include "events/continuous/thermal.h"

typedef struct {
    uint32_t ingredient, nuclide; /* what was hit */
    bool is_absorbed;             /* by the analog test, made under survival biasing too */
    double absorbed_share;        /* that nuclide's absorption / total */
    double nu_per_absorption;     /* its nu-fission / absorption, or 0 */

    /* If nothing scatters, `mt` is CV_MT_ABSORPTION, the yield 0, and the flight as it was. */
    uint32_t mt;
    double yield; /* multiplies the weight; a lumped reaction's may be fractional, or 0 */
    cv_flight_state out;
} cv_nuclear_collision;

/* What every scattering needs. It is drawn first, so as to be ready when the tables answer. */
typedef struct {
    cv_heading azimuth;
    cv_uniforms u;
} cv_scattering_draws;

CV_KERNEL cv_flight_state cv_turned_flight(cv_flight_state in, cv_emission emission,
                                           cv_heading azimuth)
{
    const cv_flight_state out = {
        emission.energy, cv_deflected(in.direction, cv_clamped_cosine(emission.cosine), azimuth)};
    return out;
}

/* `level` is uniform below xs->thermal. Elastic scattering keeps the energy to the bit. */
CV_KERNEL cv_emission cv_thermal_emission(const cv_continuous *data, const cv_thermal_table *table,
                                          const cv_micro_xs *xs, double level, double energy,
                                          cv_uniforms u)
{
    if (level >= xs->coherent + xs->incoherent)
        return table->form == CV_THERMAL_CONTINUOUS ? cv_continuous_thermal(data, table, energy, u)
                                                    : cv_discrete_thermal(data, table, energy, u);
    const cv_emission elastic = {energy, level < xs->coherent
                                             ? cv_coherent_cosine(data, table, energy, u.first)
                                             : cv_incoherent_cosine(data, table, energy, u.first)};
    return elastic;
}

CV_KERNEL cv_flight_state cv_elastic_scatter(const cv_continuous *data, const cv_nuclide *nuclide,
                                             bool is_unresolved, cv_flight_state in,
                                             cv_scattering_draws draws, cv_stream *stream)
{
    const double cosine = cv_draw_cosine(data, &nuclide->elastic_cosines, in.energy, draws.u);
    const double mass = nuclide->mass;
    if (!is_unresolved && nuclide->kt > 0 &&
        (in.energy < CV_FREE_GAS_LIMIT * nuclide->kt || mass <= 1))
        return cv_free_gas_scatter(nuclide, in, cosine, draws.azimuth, stream);
    const double along = 1 + mass * cosine;
    const double square = along * along + mass * mass * ((1 - cosine) * (1 + cosine));
    const cv_emission seen = {in.energy * square / ((mass + 1) * (mass + 1)), along / sqrt(square)};
    return cv_turned_flight(in, seen, draws.azimuth);
}

/* `level` is uniform below the scattering cross section. */
CV_KERNEL void cv_scatter_from(const cv_continuous *data, const cv_ingredient *ingredient,
                               const cv_micro_xs *xs, double level, cv_scattering_draws draws,
                               cv_stream *stream, cv_nuclear_collision *collision)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    const cv_flight_state in = collision->out;
    uint32_t inelastic = CV_ABSENT;
    if (level >= xs->elastic)
        inelastic = xs->is_unresolved && nuclide->unresolved.inelastic_channel != CV_ABSENT
                        ? nuclide->unresolved.inelastic_channel
                        : cv_pick_channel(data, &nuclide->inelastic, xs->place, draws.u);
    collision->mt = CV_MT_ELASTIC;
    collision->yield = 1;
    if (inelastic != CV_ABSENT) {
        const cv_channel *channel = &data->channels[inelastic];
        cv_emission emission = cv_emit(data, channel, in.energy, stream);
        if (channel->is_in_centre_of_mass)
            emission = cv_in_laboratory(emission, in.energy, nuclide->mass);
        collision->mt = channel->mt;
        collision->yield = cv_max(cv_function_at(data, channel->yield, in.energy), 0);
        collision->out = cv_turned_flight(in, emission, draws.azimuth);
    } else if (level < xs->thermal) {
        const cv_thermal_table *table = &data->thermal_tables[ingredient->thermal_table];
        const cv_emission emission =
            cv_thermal_emission(data, table, xs, level, in.energy, draws.u);
        collision->out = cv_turned_flight(in, emission, draws.azimuth);
    } else {
        collision->out = cv_elastic_scatter(data, nuclide, xs->is_unresolved, in, draws, stream);
    }
    collision->out.energy = cv_covered_energy(data, collision->out.energy);
}

/* `total` is what cv_lookup gave, and is positive. With `always_scatters`, for survival biasing,
 * the neutron scatters whether or not it `is_absorbed`, and independently of that.
 *
 * One random number picks the nuclide, and what is left of it the kind of reaction. */
CV_KERNEL cv_nuclear_collision cv_collide(const cv_continuous *data, uint32_t medium,
                                          cv_flight_state in, const cv_lookup_key *key,
                                          double total, bool always_scatters, cv_stream *stream)
{
    const cv_composition composition = data->compositions[medium];
    const cv_uniforms u = cv_uniform_pair(stream);
    const cv_scattering_draws draws = {cv_uniform_heading(u.second), cv_uniform_pair(stream)};
    const double target = u.first * CV_JUST_BELOW_ONE * total;
    uint32_t hit = composition.first;
    double before = 0;
    cv_micro_xs xs;
    for (;; hit++) {
        xs = cv_ingredient_xs(data, &data->ingredients[hit], in.energy, key);
        const double after = before + data->ingredients[hit].density * xs.total;
        if (target < after || hit + 1 >= composition.first + composition.count)
            break;
        before = after;
    }
    const cv_ingredient *ingredient = &data->ingredients[hit];
    const double scattering = xs.total - xs.absorption;
    double level = (target - before) / ingredient->density;
    cv_nuclear_collision collision = {hit,
                                      ingredient->nuclide,
                                      level >= scattering && xs.absorption > 0,
                                      xs.absorption / xs.total,
                                      xs.nu_fission > 0 ? xs.nu_fission / xs.absorption : 0,
                                      CV_MT_ABSORPTION,
                                      0,
                                      in};
    if (collision.is_absorbed) {
        if (!always_scatters || !(scattering > 0))
            return collision;
        level = cv_uniform(stream) * scattering;
    }
    cv_scatter_from(data, ingredient, &xs, level, draws, stream, &collision);
    return collision;
}

/* A delayed group by its share of all neutrons, and else the prompt neutrons of some fission. */
CV_KERNEL uint32_t cv_pick_fission_channel(const cv_continuous *data, const cv_nuclide *nuclide,
                                           double energy, cv_stream *stream)
{
    double level = cv_function_at(data, nuclide->per_fission[CV_PER_FISSION_NU], energy);
    level *= cv_uniform(stream);
    const uint32_t groups = level < nuclide->most_delayed_nu ? nuclide->delayed_groups : 0;
    for (uint32_t c = nuclide->first_delayed; c < nuclide->first_delayed + groups; c++) {
        level -= cv_function_at(data, data->channels[c].yield, energy);
        if (level < 0)
            return c;
    }
    uint32_t partial = CV_ABSENT;
    if (nuclide->fission.count > 1) {
        const uint32_t interval = cv_nuclide_interval(data, nuclide, energy);
        const cv_grid_place place = cv_interpolated_xs(data, nuclide, interval, energy).place;
        partial = cv_pick_channel(data, &nuclide->fission, place, cv_uniform_pair(stream));
    }
    return partial != CV_ABSENT ? partial : data->words[nuclide->fission.channels];
}

typedef struct {
    double energy;
    bool is_delayed;
} cv_fission_neutron;

/* From a nuclide that has a nu-fission cross section. Its direction is isotropic. An energy that is
 * above the tables is drawn again. */
CV_ROUTINE cv_fission_neutron cv_free_neutron(const cv_continuous *data, uint32_t absorber,
                                              double incident_energy, cv_stream *stream)
{
    const cv_nuclide *nuclide = &data->nuclides[absorber];
    const uint32_t picked = cv_pick_fission_channel(data, nuclide, incident_energy, stream);
    const cv_channel *channel = &data->channels[picked];
    double energy = data->highest_energy;
    for (int tries = 0; tries < CV_MOST_TRIES && energy >= data->highest_energy; tries++) {
        const cv_law *law = cv_pick_law(data, channel, incident_energy, stream);
        energy = cv_energy_by_law(data, law, incident_energy, stream).energy;
    }
    const cv_fission_neutron freed = {cv_covered_energy(data, energy),
                                      picked - nuclide->first_delayed < nuclide->delayed_groups};
    return freed;
}

#endif

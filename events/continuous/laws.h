/* laws.h - the energy and angle of a neutron that leaves a reaction, in the frame of the data.
 *
 * The laws are those of the ENDF-6 manual, files 4 to 6.
 */
#ifndef CV_EVENTS_CONTINUOUS_LAWS_H
#define CV_EVENTS_CONTINUOUS_LAWS_H

#include "core/spectra.h"
#include "events/continuous/distributions.h"

enum {
    /* Ends a rejection loop on senseless data. With real data, a third of all tries succeed. */
    CV_MOST_TRIES = 1000
};

/* sinh(x) / x, over exp(x). */
CV_KERNEL double cv_damped_sinhc(double x)
{
    return x < 1e-6 ? 1 - x : (1 - cv_attenuation(2 * x)) / (2 * x);
}

/* Density exp(-E / a) sinh(sqrt(b E)) up to `limit`, which for b = 0 is Maxwell's. Near a threshold
 * almost all of the spectrum is past the limit, so there the tries come from the density sqrt(E).
 */
CV_ROUTINE double cv_restricted_watt(double a, double b, double limit, cv_stream *stream)
{
    const double top = sqrt(b * limit);
    for (int tries = 0; tries < CV_MOST_TRIES; tries++) {
        if (limit > a) {
            const double energy = cv_sample_watt(stream, a, b);
            if (energy <= limit)
                return energy;
            continue;
        }
        const double energy = limit * cv_attenuation(cv_exponential(cv_uniform(stream)) * 2 / 3);
        const double root = sqrt(b * energy);
        if (cv_uniform(stream) * cv_damped_sinhc(top) <
            cv_attenuation(energy / a + (top - root)) * cv_damped_sinhc(root))
            return energy;
    }
    return limit;
}

/* Density E exp(-E / a) up to `limit`: the sum of two exponentials, each cut off there. */
CV_ROUTINE double cv_evaporation_energy(double a, double limit, cv_stream *stream)
{
    const double reach = 1 - cv_attenuation(limit / a);
    for (int tries = 0; tries < CV_MOST_TRIES; tries++) {
        const double first = 1 - reach * cv_uniform(stream);
        const double energy = a * cv_exponential(first * (1 - reach * cv_uniform(stream)));
        if (energy <= limit)
            return energy;
    }
    return limit;
}

/* One body's share of its most energy has the beta density sqrt(x) (1 - x)^(3 n / 2 - 4). It is a
 * ratio of gamma variates, and each Maxwell energy is one of order 3/2. */
CV_ROUTINE double cv_phase_space_share(uint32_t bodies, cv_stream *stream)
{
    const double own = cv_sample_maxwell(stream, 1);
    double sum = own;
    for (uint32_t other = 2; other < bodies; other++)
        sum += cv_sample_maxwell(stream, 1);
    return own / sum;
}

/* cosh(a mu) + r sinh(a mu) is a mix of a forward exponential and a backward one. */
CV_KERNEL double cv_kalbach_cosine(const double *ends, double fraction, cv_uniforms u)
{
    const double r = cv_blend(ends[0], ends[2], fraction), a = cv_blend(ends[1], ends[3], fraction);
    const double slope = 2 * u.first < 1 + r ? a : -a;
    return cv_exponential_cosine(slope, u.second);
}

/* Draws from the table on one side of the incident energy, and stretches the result to the range
 * that lies between the two tables' (unit-base interpolation). Lines stay where they are. */
CV_ROUTINE cv_emission cv_tabular_emission(const cv_continuous *data, const cv_law *law,
                                           double energy, cv_stream *stream)
{
    const cv_uniforms u = cv_uniform_pair(stream);
    const cv_grid_place place = cv_place_on(data, &law->energies.grid, energy);
    const cv_distribution *sides = data->distributions + law->energies.first + place.index;
    const double f = law->kind == CV_LAW_TABULAR_STEPS ? cv_floor(place.fraction) : place.fraction;
    const cv_distribution *table = sides + (u.first < f);
    const cv_drawn_value drawn = cv_draw_from(data, table, u.second);
    cv_emission out = {drawn.value, 0};
    const bool has_ranges = sides[0].count > sides[0].lines && sides[1].count > sides[1].lines;
    if (has_ranges && drawn.piece >= table->lines && table->span > 0)
        out.energy =
            cv_blend(sides[0].low, sides[1].low, f) +
            (drawn.value - table->low) * (cv_blend(sides[0].span, sides[1].span, f) / table->span);
    if (law->kind == CV_LAW_KALBACH_MANN) {
        const double *ends = data->numbers + table->angles + 4 * (size_t)drawn.piece;
        out.cosine = cv_kalbach_cosine(ends, drawn.fraction, cv_uniform_pair(stream));
    } else if (law->kind == CV_LAW_CORRELATED) {
        const uint32_t half = 2 * drawn.piece + (drawn.quantile >= 0.5);
        const cv_distribution *cosines = &data->distributions[data->words[table->angles + half]];
        out.cosine = cv_clamped_cosine(cv_draw_from(data, cosines, cv_uniform(stream)).value);
    }
    return out;
}

CV_KERNEL double cv_formula_energy(const cv_continuous *data, const cv_law *law, double energy,
                                   cv_stream *stream)
{
    const double limit = cv_max(law->slope * (energy - law->threshold), 0);
    if (law->kind == CV_LAW_LEVEL)
        return limit;
    if (law->kind == CV_LAW_N_BODY)
        return limit * cv_phase_space_share(law->bodies, stream);
    const double a = cv_function_at(data, law->a, energy);
    if (!(a > 0 && limit > 0))
        return 0;
    if (law->kind == CV_LAW_EVAPORATION)
        return cv_evaporation_energy(a, limit, stream);
    return cv_restricted_watt(a, cv_max(cv_function_at(data, law->b, energy), 0), limit, stream);
}

CV_KERNEL const cv_law *cv_pick_law(const cv_continuous *data, const cv_channel *channel,
                                    double energy, cv_stream *stream)
{
    const cv_law *law = data->laws + channel->first_law, *last = law + channel->law_count - 1;
    for (double u = law < last ? cv_uniform(stream) : 0; law < last; law++) {
        u -= cv_function_at(data, law->applicability, energy);
        if (u <= 0)
            break;
    }
    return law;
}

/* The cosine is left at 0, unless the law ties it to the energy. */
CV_KERNEL cv_emission cv_energy_by_law(const cv_continuous *data, const cv_law *law, double energy,
                                       cv_stream *stream)
{
    if (law->kind >= CV_LAW_TABULAR)
        return cv_tabular_emission(data, law, energy, stream);
    const cv_emission out = {cv_formula_energy(data, law, energy, stream), 0};
    return out;
}

CV_ROUTINE cv_emission cv_emit(const cv_continuous *data, const cv_channel *channel, double energy,
                               cv_stream *stream)
{
    const cv_law *law = cv_pick_law(data, channel, energy, stream);
    cv_emission out = cv_energy_by_law(data, law, energy, stream);
    if (law->kind < CV_LAW_KALBACH_MANN)
        out.cosine = cv_draw_cosine(data, &law->cosines, energy, cv_uniform_pair(stream));
    return out;
}

/* A neutron is kept at the edge of the tables if it would leave them. */
CV_KERNEL double cv_covered_energy(const cv_continuous *data, double energy)
{
    return cv_min(cv_max(energy, data->lowest_energy), data->highest_energy);
}

#endif

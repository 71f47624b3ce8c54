/* thermal.h - scattering from bound atoms, in the laboratory frame (ENDF-6 manual, file 7).
 *
 * Processed tables are interpolated and smoothed as OpenMC does it, since that defines them.
 */
#ifndef CV_EVENTS_CONTINUOUS_THERMAL_H
#define CV_EVENTS_CONTINUOUS_THERMAL_H

#include "events/continuous/distributions.h"

/* One of `count` outcomes, all equally likely. */
CV_KERNEL cv_pick cv_even_pick(uint32_t count, double u)
{
    const double scaled = u * CV_JUST_BELOW_ONE * count;
    const cv_pick pick = {(int32_t)scaled, scaled - (int32_t)scaled};
    return pick;
}

/* The same, but the outer two have a tenth of the usual chance, and the next two four tenths. */
CV_KERNEL uint32_t cv_skewed_pick(uint32_t count, double u)
{
    const cv_pick pick = cv_even_pick(count - 3, u);
    if (pick.index > 0)
        return (uint32_t)pick.index + 1;
    const double part = pick.leftover;
    return part < 0.1 ? 0 : part < 0.5 ? 1 : part < 0.9 ? count - 2 : count - 1;
}

/* One of `count` equally likely cosines, between two rows of them. It is spread over a box as wide
 * as the gap to its nearer neighbour, which for the outer two is their image in -1 or 1. */
CV_KERNEL double cv_smeared_cosine(const double *row, uint32_t count, double fraction, double u)
{
    const cv_pick pick = cv_even_pick(count, u);
    const double *low = row + pick.index, *high = low + count;
    const double cosine = cv_blend(low[0], high[0], fraction);
    const double left = pick.index > 0 ? cv_blend(low[-1], high[-1], fraction) : -2 - cosine;
    const double right =
        (uint32_t)pick.index + 1 < count ? cv_blend(low[1], high[1], fraction) : 2 - cosine;
    return cosine + cv_min(cosine - left, right - cosine) * (pick.leftover - 0.5);
}

/* Each Bragg edge below the energy reflects in proportion to its step in the cross section. */
CV_ROUTINE double cv_coherent_cosine(const cv_continuous *data, const cv_thermal_table *table,
                                     double energy, double u)
{
    const cv_term *term = &data->terms[table->coherent.first];
    const double *sums = data->numbers + term->values;
    const uint32_t last = cv_bragg_edge(data, term, energy);
    const double level = u * CV_JUST_BELOW_ONE * sums[last];
    const uint32_t below = cv_last_at_most(sums, 1, 0, last, level);
    const uint32_t edge = below + (below < last && sums[below] <= level);
    return 1 - 2 * data->numbers[term->grid.first + edge] / energy;
}

CV_ROUTINE double cv_incoherent_cosine(const cv_continuous *data, const cv_thermal_table *table,
                                       double energy, double u)
{
    const uint32_t count = table->elastic_cosine_count;
    if (!count)
        return cv_exponential_cosine(2 * energy * table->debye_waller, u);
    const cv_grid_place place =
        cv_place_on(data, &data->terms[table->incoherent.first].grid, energy);
    const double *row = data->numbers + table->elastic_cosines + (size_t)place.index * count;
    return cv_smeared_cosine(row, count, place.fraction, u);
}

CV_KERNEL cv_emission cv_discrete_thermal(const cv_continuous *data, const cv_thermal_table *table,
                                          double energy, cv_uniforms u)
{
    const cv_grid_place place =
        cv_place_on(data, &data->terms[table->inelastic.first].grid, energy);
    const uint32_t energies = table->energy_count, cosines = table->cosine_count;
    const size_t outcome =
        (size_t)place.index * energies + (table->form == CV_THERMAL_SKEWED
                                              ? cv_skewed_pick(energies, u.first)
                                              : (uint32_t)cv_even_pick(energies, u.first).index);
    const double *out = data->numbers + table->energies + outcome;
    const double *cosine =
        data->numbers + table->cosines + outcome * cosines + cv_even_pick(cosines, u.second).index;
    const cv_emission emission = {
        cv_blend(out[0], out[energies], place.fraction),
        cv_blend(cosine[0], cosine[(size_t)energies * cosines], place.fraction)};
    return emission;
}

/* Draws from the nearer table. A small loss or a gain is kept as it is, and a large loss scaled. */
CV_ROUTINE cv_emission cv_continuous_thermal(const cv_continuous *data,
                                             const cv_thermal_table *table, double energy,
                                             cv_uniforms u)
{
    const cv_grid_place place = cv_place_on(data, &table->continuous.grid, energy);
    const uint32_t nearer = place.index + (place.fraction > 0.5);
    const double tabulated = data->numbers[table->continuous.grid.first + nearer];
    const cv_distribution *energies = &data->distributions[table->continuous.first + nearer];
    const cv_drawn_value drawn = cv_draw_from(data, energies, u.first);
    const double *row =
        data->numbers + energies->angles + (size_t)drawn.piece * table->cosine_count;
    const cv_emission emission = {
        drawn.value < 0.5 * tabulated ? drawn.value * (2 * energy / tabulated - 1)
                                      : drawn.value + (energy - tabulated),
        cv_smeared_cosine(row, table->cosine_count, drawn.quantile, u.second)};
    return emission;
}

#endif

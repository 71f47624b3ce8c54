/* search.h - find an energy on a grid, through a logarithmic hash.
 *
 * A double's exponent names its octave, and each octave is cut into about as many equal bins as it
 * has points, so the hash needs no logarithm and is fine only where the resonances are. It starts
 * with a word for each octave: where its bins start, and the base 2 logarithm of their number. Each
 * bin then holds the interval in which its lower edge lies.
 */
#ifndef CV_EVENTS_CONTINUOUS_SEARCH_H
#define CV_EVENTS_CONTINUOUS_SEARCH_H

#include "events/continuous/tables.h"

enum {
    CV_FRACTION_BITS = 52,
    CV_OCTAVE_SIZE_BITS = 5,
    CV_ROW_STRIDE = sizeof(cv_xs_row) / sizeof(double)
};

/* Where an energy lies on a grid. Past either end, it is at that end. */
typedef struct {
    uint32_t index;  /* the last interval that starts at or below it */
    double fraction; /* of the way through that */
} cv_grid_place;

/* The last of values[low * stride] to values[high * stride] that is at most x, or else `low`. */
CV_KERNEL uint32_t cv_last_at_most(const double *values, size_t stride, uint32_t low, uint32_t high,
                                   double x)
{
    for (uint32_t span = high - low; span > 1; span = high - low) {
        const uint32_t middle = low + span / 2;
        const bool is_above = values[middle * stride] > x;
        high = is_above ? middle : high;
        low = is_above ? low : middle;
    }
    return high - ((values[high * stride] > x) & (high - low)); /* a branch here is mispredicted */
}

/* The interval of a positive energy, on a grid whose points are `stride` doubles apart. */
CV_KERNEL uint32_t cv_hashed_interval(const uint32_t *words, const cv_energy_grid *grid,
                                      const double *energies, size_t stride, double energy)
{
    const uint64_t fraction_mask = ((uint64_t)1 << CV_FRACTION_BITS) - 1, bits = cv_bits(energy);
    const uint64_t least = (uint64_t)grid->first_octave << CV_FRACTION_BITS;
    const uint64_t most = (uint64_t)grid->last_octave << CV_FRACTION_BITS | fraction_mask;
    const uint64_t key = (bits < least ? least : bits > most ? most : bits) - least;
    const uint32_t *hash = words + grid->hash, octave = hash[key >> CV_FRACTION_BITS];
    const uint32_t size_bits = octave & ((1 << CV_OCTAVE_SIZE_BITS) - 1);
    const uint32_t *bin = hash + (octave >> CV_OCTAVE_SIZE_BITS) +
                          ((key & fraction_mask) >> (CV_FRACTION_BITS - size_bits));
    return cv_last_at_most(energies, stride, bin[0], bin[1], energy);
}

/* An interval of no width gives 0 or 1. */
CV_KERNEL double cv_fraction_between(double low, double high, double x)
{
    return cv_max(cv_min((x - low) / (high - low), 1), 0);
}

CV_KERNEL double cv_blend(double low, double high, double fraction)
{
    return low + fraction * (high - low);
}

/* For a grid in `numbers`. */
CV_KERNEL cv_grid_place cv_place_on(const cv_continuous *data, const cv_energy_grid *grid,
                                    double energy)
{
    const double *energies = data->numbers + grid->first;
    const uint32_t i = cv_hashed_interval(data->words, grid, energies, 1, energy);
    const cv_grid_place place = {i, cv_fraction_between(energies[i], energies[i + 1], energy)};
    return place;
}

/* The interval of a nuclide's own grid. */
CV_KERNEL uint32_t cv_nuclide_interval(const cv_continuous *data, const cv_nuclide *nuclide,
                                       double energy)
{
    const double *energies = (const double *)(data->rows + nuclide->grid.first);
    return cv_hashed_interval(data->words, &nuclide->grid, energies, CV_ROW_STRIDE, energy);
}

#endif

/* search.h - find an energy on a grid, or on those of all the nuclides of a medium.
 *
 * Every search finds the same interval: the count of the grid's inner points, which are all but its
 * two ends, that are at or below the energy.
 *
 * The logarithmic hash serves any grid. A double's exponent names its octave, and each octave is
 * cut into about as many equal bins as it has points, so the hash needs no logarithm and is fine
 * only where the resonances are. It starts with a word for each octave: where its bins start, and
 * the base 2 logarithm of their number. Each bin then holds the interval in which its lower edge
 * lies.
 *
 * The unionized grid (Leppanen, 2009) is 0 and then the inner points of all nuclides, in order. For
 * each nuclide, a cell covers CV_UNION_CELL_POINTS of them: a bit for each that is its own, and
 * above those bits the count of its earlier ones.
 *
 * A fractional cascade (Chazelle and Guibas, 1986) has a level for each ingredient of a medium: 0,
 * its inner points merged with every second entry of the next level, and infinity. A place on one
 * level then gives that on the next with one comparison.
 */
#ifndef CV_EVENTS_CONTINUOUS_SEARCH_H
#define CV_EVENTS_CONTINUOUS_SEARCH_H

#include "events/continuous/tables.h"

enum {
    CV_FRACTION_BITS = 52,
    CV_OCTAVE_SIZE_BITS = 5,
    CV_ROW_STRIDE = sizeof(cv_xs_row) / sizeof(double),
    CV_CASCADE_STRIDE = sizeof(cv_cascade_entry) / sizeof(double),
    CV_UNION_CELL_POINTS = 40 /* which leaves 24 bits for an interval */
};

/* Where an energy lies on a grid. Past either end, it is at that end. */
typedef struct {
    uint32_t index;  /* the last interval that starts at or below it */
    double fraction; /* of the way through that */
} cv_grid_place;

/* One step of a bisection, with no branch to mispredict: the answer is at most `span` past `low`,
 * and at most span / 2 past what this returns. */
CV_KERNEL uint32_t cv_halved(const double *values, size_t stride, uint32_t low, uint32_t span,
                             double x)
{
    const uint32_t step = span - span / 2;
    return low + (step & (0 - (uint32_t)(values[(low + step) * stride] <= x)));
}

/* The last of values[low * stride] to values[high * stride] that is at most x, or else `low`. */
CV_KERNEL uint32_t cv_last_at_most(const double *values, size_t stride, uint32_t low, uint32_t high,
                                   double x)
{
    uint32_t span = high - low;
    for (; span > 1; span /= 2)
        low = cv_halved(values, stride, low, span, x);
    return cv_halved(values, stride, low, span, x);
}

/* A positive energy's interval is from bin[0] to bin[1]. */
CV_KERNEL const uint32_t *cv_hash_bin(const uint32_t *words, const cv_energy_grid *grid,
                                      double energy)
{
    const uint64_t fraction_mask = ((uint64_t)1 << CV_FRACTION_BITS) - 1, bits = cv_bits(energy);
    const uint64_t least = (uint64_t)grid->first_octave << CV_FRACTION_BITS;
    const uint64_t most = (uint64_t)grid->last_octave << CV_FRACTION_BITS | fraction_mask;
    const uint64_t key = (bits < least ? least : bits > most ? most : bits) - least;
    const uint32_t *hash = words + grid->hash, octave = hash[key >> CV_FRACTION_BITS];
    const uint32_t size_bits = octave & ((1 << CV_OCTAVE_SIZE_BITS) - 1);
    return hash + (octave >> CV_OCTAVE_SIZE_BITS) +
           ((key & fraction_mask) >> (CV_FRACTION_BITS - size_bits));
}

/* The interval of a positive energy, on a grid whose points are `stride` doubles apart. */
CV_KERNEL uint32_t cv_hashed_interval(const uint32_t *words, const cv_energy_grid *grid,
                                      const double *energies, size_t stride, double energy)
{
    const uint32_t *bin = cv_hash_bin(words, grid, energy);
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

/* The interval of a nuclide's own grid, which is known to be from `low` to `high`. */
CV_KERNEL uint32_t cv_interval_among(const cv_continuous *data, const cv_nuclide *nuclide,
                                     uint32_t low, uint32_t high, double energy)
{
    const double *energies = (const double *)(data->rows + nuclide->grid.first);
    return cv_last_at_most(energies, CV_ROW_STRIDE, low, high, energy);
}

/* For one nuclide alone, as a collision or a tally needs it. */
CV_KERNEL uint32_t cv_nuclide_interval(const cv_continuous *data, const cv_nuclide *nuclide,
                                       double energy)
{
    const uint32_t *bin = cv_hash_bin(data->words, &nuclide->grid, energy);
    return cv_interval_among(data, nuclide, bin[0], bin[1], energy);
}

/* Where a search through the ingredients of a medium, which is no void, starts from. */
CV_KERNEL uint32_t cv_begin_search(const cv_continuous *data, cv_composition composition,
                                   double energy)
{
    if (data->search == CV_SEARCH_UNION)
        return cv_place_on(data, &data->union_grid, energy).index;
    if (data->search != CV_SEARCH_CASCADE)
        return 0;
    return cv_last_at_most((const double *)data->cascade, CV_CASCADE_STRIDE, composition.cascade,
                           composition.cascade + composition.cascade_count - 2, energy);
}

CV_KERNEL uint32_t cv_union_interval(const cv_continuous *data, uint32_t nuclide, uint32_t place)
{
    const uint64_t cell =
        data->union_cells[(size_t)(place / CV_UNION_CELL_POINTS) * data->nuclide_count + nuclide];
    const uint64_t passed = cell << (63 - place % CV_UNION_CELL_POINTS);
#ifdef __CUDACC__
    return (uint32_t)(cell >> CV_UNION_CELL_POINTS) + (uint32_t)__popcll(passed);
#else
    return (uint32_t)(cell >> CV_UNION_CELL_POINTS) + (uint32_t)__builtin_popcountll(passed);
#endif
}

/* The interval of a medium's next ingredient. Call it for each, in their order. */
CV_KERNEL uint32_t cv_next_interval(const cv_continuous *data, const cv_ingredient *ingredient,
                                    double energy, uint32_t *place)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    if (data->search == CV_SEARCH_HASH)
        return cv_nuclide_interval(data, nuclide, energy);
    if (data->search == CV_SEARCH_UNION)
        return cv_union_interval(data, ingredient->nuclide, *place);
    if (data->search == CV_SEARCH_BINARY)
        return cv_interval_among(data, nuclide, 0, nuclide->grid.count - 2, energy);
    const cv_cascade_entry *entry = data->cascade + *place;
    entry += entry[1].energy <= energy;
    *place = entry->next;
    return entry->interval;
}

#endif

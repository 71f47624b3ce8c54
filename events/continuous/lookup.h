/* lookup.h - the cross sections of a nuclide, and of a medium, at one energy.
 *
 * Each is a pure function of its arguments, so a collision or a tally finds again, to the bit, what
 * the flight used, and a particle needs no cache.
 */
#ifndef CV_EVENTS_CONTINUOUS_LOOKUP_H
#define CV_EVENTS_CONTINUOUS_LOOKUP_H

#include "events/continuous/unresolved.h"

/* In barns. */
typedef struct {
    double total, absorption, fission, nu_fission;
    double elastic;                       /* with all that a thermal table gives */
    double thermal, coherent, incoherent; /* that, and its two elastic parts */
    cv_grid_place place;
    bool is_unresolved;
} cv_micro_xs;

/* In 1/cm. */
typedef struct {
    double total, absorption, fission, nu_fission, elastic;
    uint32_t row_hint; /* of the first ingredient that is worth one, or 0 */
} cv_macro_xs;

/* The tabulated values, a part of the way from the row `low` to the next. */
CV_KERNEL cv_micro_xs cv_blended_xs(const cv_xs_row *low, cv_grid_place place)
{
    const cv_xs_row *high = low + 1;
    const double f = place.fraction;
    const cv_micro_xs xs = {cv_blend(low->total, high->total, f),
                            cv_blend(low->absorption, high->absorption, f),
                            cv_blend(low->fission, high->fission, f),
                            cv_blend(low->nu_fission, high->nu_fission, f),
                            cv_blend(low->elastic, high->elastic, f),
                            0,
                            0,
                            0,
                            place,
                            false};
    return xs;
}

/* The same, in an interval of the nuclide's grid that some search has found. */
CV_KERNEL cv_micro_xs cv_interpolated_xs(const cv_continuous *data, const cv_nuclide *nuclide,
                                         uint32_t interval, double energy)
{
    const cv_xs_row *low = data->rows + nuclide->grid.first + interval;
    const cv_grid_place place = {interval,
                                 cv_fraction_between(low[0].energy, low[1].energy, energy)};
    return cv_blended_xs(low, place);
}

/* The bound atoms scatter by their table, in place of elastically. */
CV_KERNEL void cv_apply_thermal(const cv_continuous *data, const cv_ingredient *ingredient,
                                double energy, cv_micro_xs *xs)
{
    const cv_thermal_table *table = &data->thermal_tables[ingredient->thermal_table];
    const double bound = ingredient->bound_fraction;
    xs->coherent = bound * cv_function_at(data, table->coherent, energy);
    xs->incoherent = bound * cv_function_at(data, table->incoherent, energy);
    xs->thermal =
        xs->coherent + xs->incoherent + bound * cv_function_at(data, table->inelastic, energy);
    xs->total = xs->total - bound * xs->elastic + xs->thermal;
    xs->elastic = (1 - bound) * xs->elastic + xs->thermal;
}

CV_KERNEL void cv_apply_unresolved(const cv_continuous *data, const cv_nuclide *nuclide,
                                   double energy, const cv_lookup_key *key, cv_micro_xs *xs)
{
    const cv_band band = cv_unresolved_band(data, nuclide, energy, key);
    const bool multiplies = nuclide->unresolved.multiplies_smooth;
    const double capture = band.capture * (multiplies ? xs->absorption - xs->fission : 1);
    xs->elastic = band.elastic * (multiplies ? xs->elastic : 1);
    xs->fission = band.fission * (multiplies ? xs->fission : 1);
    xs->nu_fission =
        xs->fission * cv_function_at(data, nuclide->per_fission[CV_PER_FISSION_NU], energy);
    xs->absorption = capture + xs->fission;
    xs->total =
        xs->absorption + xs->elastic + cv_curve_at(data, nuclide->unresolved.inelastic, xs->place);
    xs->is_unresolved = true;
}

CV_KERNEL cv_micro_xs cv_xs_in_interval(const cv_continuous *data, const cv_ingredient *ingredient,
                                        uint32_t interval, double energy, const cv_lookup_key *key)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    cv_micro_xs xs = cv_interpolated_xs(data, nuclide, interval, energy);
    if (energy <= ingredient->thermal_limit)
        cv_apply_thermal(data, ingredient, energy, &xs);
    else if ((energy > nuclide->unresolved_low) & (energy < nuclide->unresolved_high))
        cv_apply_unresolved(data, nuclide, energy, key, &xs);
    return xs;
}

CV_KERNEL cv_micro_xs cv_ingredient_xs(const cv_continuous *data, const cv_ingredient *ingredient,
                                       double energy, const cv_lookup_key *key)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    const cv_xs_row *hinted = data->rows + key->row_hint;
    uint32_t interval = key->row_hint - nuclide->grid.first;
    if (interval >= nuclide->grid.count - 1 ||
        !(hinted[0].energy <= energy && energy < hinted[1].energy))
        interval = cv_nuclide_interval(data, nuclide, energy);
    return cv_xs_in_interval(data, ingredient, interval, energy, key);
}

/* A search in a smaller grid stays in the cache. */
CV_KERNEL bool cv_is_worth_a_hint(const cv_continuous *data, const cv_ingredient *ingredient)
{
    return data->nuclides[ingredient->nuclide].grid.count > 8192;
}

#define CV_MACRO_COLUMNS(X) X(total) X(absorption) X(fission) X(nu_fission) X(elastic)

CV_ROUTINE cv_macro_xs cv_lookup(const cv_continuous *data, uint32_t medium, double energy,
                                 const cv_lookup_key *key)
{
    const cv_composition composition = data->compositions[medium];
    cv_macro_xs sum = {0, 0, 0, 0, 0, 0};
    uint32_t place = composition.count ? cv_begin_search(data, composition, energy) : 0;
    for (uint32_t i = 0; i < composition.count; i++) {
        const cv_ingredient *ingredient = &data->ingredients[composition.first + i];
        const uint32_t interval = cv_next_interval(data, ingredient, energy, &place);
        const cv_micro_xs xs = cv_xs_in_interval(data, ingredient, interval, energy, key);
        if (!sum.row_hint && cv_is_worth_a_hint(data, ingredient))
            sum.row_hint = data->nuclides[ingredient->nuclide].grid.first + interval;
#define CV_ADD_COLUMN(name) sum.name += ingredient->density * xs.name;
        CV_MACRO_COLUMNS(CV_ADD_COLUMN)
#undef CV_ADD_COLUMN
    }
    return sum;
}

/* The arguments of one lookup. */
typedef struct {
    uint32_t medium;
    double energy;
    cv_lookup_key key;
} cv_query;

CV_KERNEL cv_macro_xs cv_answer(const cv_continuous *data, cv_query query)
{
    return cv_lookup(data, query.medium, query.energy, &query.key);
}

/* Rises with the medium, and then with the energy. */
CV_KERNEL uint32_t cv_query_key(const cv_continuous *data, uint32_t medium, double energy)
{
    const cv_key_format format = data->key_format;
    const double covered = cv_min(cv_max(energy, data->lowest_energy), data->highest_energy);
    return medium << format.energy_bits |
           (uint32_t)((cv_bits(covered) - cv_bits(data->lowest_energy)) >> format.energy_shift);
}

#endif

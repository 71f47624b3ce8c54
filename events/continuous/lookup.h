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
} cv_macro_xs;

/* The tabulated values, in an interval of the nuclide's grid that some search has found. */
CV_KERNEL cv_micro_xs cv_interpolated_xs(const cv_continuous *data, const cv_nuclide *nuclide,
                                         uint32_t interval, double energy)
{
    const cv_xs_row *low = data->rows + nuclide->grid.first + interval, *high = low + 1;
    const double f = cv_fraction_between(low->energy, high->energy, energy);
    const cv_micro_xs xs = {cv_blend(low->total, high->total, f),
                            cv_blend(low->absorption, high->absorption, f),
                            cv_blend(low->fission, high->fission, f),
                            cv_blend(low->nu_fission, high->nu_fission, f),
                            cv_blend(low->elastic, high->elastic, f),
                            0,
                            0,
                            0,
                            {interval, f},
                            false};
    return xs;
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
                                   double energy, const cv_urr_key *key, cv_micro_xs *xs)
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

CV_KERNEL cv_micro_xs cv_ingredient_xs(const cv_continuous *data, const cv_ingredient *ingredient,
                                       double energy, const cv_urr_key *key)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    const uint32_t interval = cv_nuclide_interval(data, nuclide, energy);
    cv_micro_xs xs = cv_interpolated_xs(data, nuclide, interval, energy);
    if (energy <= ingredient->thermal_limit)
        cv_apply_thermal(data, ingredient, energy, &xs);
    else if ((energy > nuclide->unresolved_low) & (energy < nuclide->unresolved_high))
        cv_apply_unresolved(data, nuclide, energy, key, &xs);
    return xs;
}

CV_ROUTINE cv_macro_xs cv_lookup(const cv_continuous *data, uint32_t medium, double energy,
                                 const cv_urr_key *key)
{
    const cv_composition composition = data->compositions[medium];
    cv_macro_xs sum = {0, 0, 0, 0, 0};
    for (uint32_t i = 0; i < composition.count; i++) {
        const cv_ingredient *ingredient = &data->ingredients[composition.first + i];
        const cv_micro_xs xs = cv_ingredient_xs(data, ingredient, energy, key);
        sum.total += ingredient->density * xs.total;
        sum.absorption += ingredient->density * xs.absorption;
        sum.fission += ingredient->density * xs.fission;
        sum.nu_fission += ingredient->density * xs.nu_fission;
        sum.elastic += ingredient->density * xs.elastic;
    }
    return sum;
}

#endif

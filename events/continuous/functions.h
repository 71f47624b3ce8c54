/* functions.h - evaluate the functions of energy that nuclear data hold. */
#ifndef CV_EVENTS_CONTINUOUS_FUNCTIONS_H
#define CV_EVENTS_CONTINUOUS_FUNCTIONS_H

#include "core/maths.h"
#include "events/continuous/search.h"

/* How far x is from `low` to `high`, all positive, on a logarithmic scale. */
CV_KERNEL double cv_logarithmic_fraction(double low, double high, double x)
{
    return cv_fraction_between(0, cv_exponential(low / high), cv_exponential(low / x));
}

/* low (high / low)^fraction, or 0 unless both are positive. */
CV_ROUTINE double cv_geometric_blend(double low, double high, double fraction)
{
    if (!(low > 0 && high > 0))
        return 0;
    return low > high ? low * cv_attenuation(fraction * cv_exponential(high / low))
                      : high * cv_attenuation((1 - fraction) * cv_exponential(low / high));
}

CV_KERNEL double cv_tabulated_at(const cv_continuous *data, const cv_term *term, double energy)
{
    const cv_grid_place place = cv_place_on(data, &term->grid, energy);
    const double *x = data->numbers + term->grid.first + place.index;
    const double *y = data->numbers + term->values + place.index;
    if (term->codes == CV_ABSENT)
        return cv_blend(y[0], y[1], place.fraction);
    const uint32_t code = data->words[term->codes + place.index];
    if (code == CV_HISTOGRAM)
        return energy > x[1] ? y[1] : y[0];
    const double fraction = code == CV_LINEAR_IN_LOG_X || code == CV_LOG_LOG
                                ? cv_logarithmic_fraction(x[0], x[1], energy)
                                : place.fraction;
    return code >= CV_LOG_LINEAR_IN_X ? cv_geometric_blend(y[0], y[1], fraction)
                                      : cv_blend(y[0], y[1], fraction);
}

/* The last Bragg edge at or below an energy, or else the first. */
CV_KERNEL uint32_t cv_bragg_edge(const cv_continuous *data, const cv_term *term, double energy)
{
    const double *edges = data->numbers + term->grid.first;
    const uint32_t i = cv_hashed_interval(data->words, &term->grid, edges, 1, energy);
    return i + (energy >= edges[i + 1]);
}

/* The thermal forms are equations 7.3 and 7.5 of the ENDF-6 manual. */
CV_ROUTINE double cv_term_at(const cv_continuous *data, const cv_term *term, double energy)
{
    const double *values = data->numbers + term->values;
    if (term->kind == CV_TERM_TABULATED)
        return cv_tabulated_at(data, term, energy);
    if (term->kind == CV_TERM_POLYNOMIAL) {
        double sum = 0;
        for (uint32_t i = term->grid.count; i-- > 0;)
            sum = sum * energy + values[i];
        return sum;
    }
    if (term->kind == CV_TERM_BRAGG)
        return energy < data->numbers[term->grid.first]
                   ? 0
                   : values[cv_bragg_edge(data, term, energy)] / energy;
    const double x = 4 * energy * values[1];
    return values[0] * (x < 1e-5 ? 1 - 0.5 * x : (1 - cv_attenuation(x)) / x);
}

CV_KERNEL double cv_function_at(const cv_continuous *data, cv_function function, double energy)
{
    double sum = 0;
    for (uint32_t i = function.first; i < function.first + function.count; i++)
        sum += data->terms[i].factor * cv_term_at(data, &data->terms[i], energy);
    return sum;
}

CV_KERNEL double cv_curve_at(const cv_continuous *data, cv_reaction_curve curve,
                             cv_grid_place place)
{
    if (place.index < curve.first_row)
        return 0;
    const double *values = data->numbers + curve.values + (place.index - curve.first_row);
    return cv_blend(values[0], values[1], place.fraction);
}

#endif

/* distributions.h - sample tabulated distributions and reactions, each in constant time. */
#ifndef CV_EVENTS_CONTINUOUS_DISTRIBUTIONS_H
#define CV_EVENTS_CONTINUOUS_DISTRIBUTIONS_H

#include "core/random.h"
#include "events/continuous/functions.h"

/* An outgoing energy, and the cosine of the angle turned through. */
typedef struct {
    double energy, cosine;
} cv_emission;

typedef struct {
    double value;
    uint32_t piece;
    double quantile, fraction; /* of the piece's probability, and of its width */
} cv_drawn_value;

/* Two numbers at once. Unlike cv_uniform it has no branch, so draws overlap each other and the work
 * that follows them. */
CV_KERNEL cv_uniforms cv_uniform_pair(cv_stream *stream)
{
    return cv_uniforms_at(stream->seed, stream->identity, stream->draws++);
}

CV_KERNEL double cv_clamped_cosine(double cosine)
{
    return cv_max(cv_min(cosine, 1), -1);
}

/* Within a piece the distribution function is a s + (1 - a) s^2. Its root is written so that a
 * flat density is no special case. */
CV_KERNEL cv_drawn_value cv_draw_from(const cv_continuous *data,
                                      const cv_distribution *distribution, double u)
{
#ifndef __CUDACC__ /* an entry's own piece is the likeliest, and need not wait for the entry */
    __builtin_prefetch(data->pieces + distribution->first + (int32_t)(u * distribution->count));
#endif
    const cv_pick pick = cv_alias_pick(data->piece_picks, (int32_t)distribution->first,
                                       (int32_t)distribution->count, u);
    const cv_density_piece *piece = &data->pieces[distribution->first + (uint32_t)pick.index];
    const double a = piece->first_density, t = pick.leftover;
    const double s = cv_min(2 * t / (a + sqrt(fabs(a * a + 4 * (1 - a) * t))), 1);
    const cv_drawn_value drawn = {piece->low + s * piece->width, (uint32_t)pick.index, t, s};
    return drawn;
}

/* The tables on the two sides of the energy are mixed in proportion. With none, it is isotropic. */
CV_KERNEL double cv_draw_cosine(const cv_continuous *data, const cv_distribution_set *set,
                                double energy, cv_uniforms u)
{
    if (!set->grid.count)
        return 2 * u.first - 1;
    const cv_grid_place place = cv_place_on(data, &set->grid, energy);
    const uint32_t table = set->first + place.index + (u.second < place.fraction);
    return cv_clamped_cosine(cv_draw_from(data, &data->distributions[table], u.first).value);
}

/* Density proportional to exp(slope mu). */
CV_KERNEL double cv_exponential_cosine(double slope, double u)
{
    const double size = fabs(slope);
    if (size < 1e-6)
        return 2 * u - 1;
    const double cosine = 1 - cv_exponential(1 - u * (1 - cv_attenuation(2 * size))) / size;
    return cv_clamped_cosine(slope < 0 ? -cosine : cosine);
}

/* A channel in proportion to its cross section, or CV_ABSENT if none is open. Cross sections are
 * linear between rows, so picking a row by its part in their sum, then from its table, is exact. */
CV_ROUTINE uint32_t cv_pick_channel(const cv_continuous *data, const cv_channel_picker *picker,
                                    cv_grid_place place, cv_uniforms u)
{
    if (place.index < picker->first_row)
        return CV_ABSENT;
    const uint32_t row = place.index - picker->first_row;
    const double *sums = data->numbers + picker->sums + row;
    const double below = (1 - place.fraction) * sums[0], above = place.fraction * sums[1];
    if (!(below + above > 0))
        return CV_ABSENT;
    const bool is_above = u.first * (below + above) < above || !(below > 0);
    const uint32_t *start = data->words + picker->starts + row + is_above;
    const cv_pick pick = cv_alias_pick(data->channel_picks, (int32_t)start[0],
                                       (int32_t)(start[1] - start[0]), u.second);
    return data->words[picker->channels + (uint32_t)pick.index];
}

#endif

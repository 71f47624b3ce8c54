/* elastic.h - elastic scattering from a free nucleus. Speeds are in units of sqrt(eV). */
#ifndef CV_EVENTS_CONTINUOUS_ELASTIC_H
#define CV_EVENTS_CONTINUOUS_ELASTIC_H

#include "core/scattering.h"
#include "events/continuous/laws.h"

enum {
    CV_FREE_GAS_LIMIT = 400 /* in kT; above it, a nucleus heavier than the neutron is at rest */
};

typedef struct {
    double energy;
    cv_xyz direction;
} cv_flight_state;

/* From the centre of mass to the laboratory, for a nucleus at rest. */
CV_KERNEL cv_emission cv_in_laboratory(cv_emission out, double energy, double mass)
{
    const double own = sqrt(cv_max(out.energy, 0)), frame = sqrt(energy) / (mass + 1);
    const double along = own * out.cosine + frame;
    const double square = along * along + own * own * ((1 - out.cosine) * (1 + out.cosine));
    const cv_emission seen = {square, cv_clamped_cosine(along / sqrt(square))};
    return seen;
}

/* The velocity of the nucleus that is hit: Maxwell's distribution, weighted by the relative speed.
 * With x and y the two speeds over sqrt(kT / mass), tries come from (x + y) x^2 exp(-x^2), a mix of
 * two gamma densities in x^2 (Gelbard, 1979). */
CV_KERNEL cv_xyz cv_target_velocity(const cv_nuclide *nuclide, cv_flight_state in,
                                    cv_heading azimuth, cv_stream *stream)
{
    const double half_root_pi = 0x1.c5bf891b4ef6bp-1;
    const double unit = sqrt(nuclide->kt / nuclide->mass), y = sqrt(in.energy) / unit;
    double x = 0, cosine = 0;
    for (int tries = 0; tries < CV_MOST_TRIES; tries++) {
        const cv_uniforms depths = cv_uniform_pair(stream);
        const cv_uniforms shape = cv_uniform_pair(stream);
        const cv_uniforms test = cv_uniform_pair(stream);
        const bool is_cubic = shape.first * (1 + half_root_pi * y) < 1;
        const double part = cv_uniform_heading(shape.second).x;
        const double square = cv_exponential(depths.first) +
                              cv_exponential(depths.second) * cv_max(part * part, is_cubic);
        x = sqrt(square);
        cosine = 2 * test.first - 1;
        const double bound = test.second * (x + y);
        if (bound * bound < square + y * y - 2 * x * y * cosine)
            break;
    }
    return cv_scaled(cv_deflected(in.direction, cosine, azimuth), x * unit);
}

/* `cosine` is in the centre of mass. The nudges keep a neutron at rest from losing its direction.
 */
CV_ROUTINE cv_flight_state cv_free_gas_scatter(const cv_nuclide *nuclide, cv_flight_state in,
                                               double cosine, cv_heading azimuth, cv_stream *stream)
{
    const cv_heading target_azimuth = cv_uniform_heading(cv_uniform(stream));
    const cv_xyz target = cv_target_velocity(nuclide, in, target_azimuth, stream);
    const cv_xyz velocity = cv_scaled(in.direction, sqrt(in.energy));
    cv_xyz own = cv_scaled(cv_minus(velocity, target), nuclide->mass / (nuclide->mass + 1));
    own.x += 0x1p-200;
    const double speed = sqrt(cv_dot(own, own));
    const cv_xyz turned = cv_deflected(cv_scaled(own, 1 / speed), cosine, azimuth);
    cv_xyz after = cv_along(cv_minus(velocity, own), turned, speed);
    after.x += 0x1p-200;
    const cv_flight_state out = {cv_dot(after, after), cv_unit(after)};
    return out;
}

#endif

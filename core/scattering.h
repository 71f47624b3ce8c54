/* scattering.h - sample a scattering angle, and turn a direction through it. */
#ifndef CV_CORE_SCATTERING_H
#define CV_CORE_SCATTERING_H

#include "core/geometry/space.h"

/* Each of these two maps a cosine that is uniform on (-1, 1) to one of its law, whose mean cosine
 * is g. They are inverse distribution functions, arranged so that g = 0 is the identity. */

/* Density (1 + 3 g mu) / 2, for |g| <= 1/3. */
CV_KERNEL double cv_linear_cosine(double uniform, double g)
{
    const double a = 3 * g, b = a + 2 * uniform;
    return b / (1 + sqrt(fabs(1 + a * b)));
}

/* Density (1 - g^2) / (2 (1 + g^2 - 2 g mu)^(3/2)) (Henyey and Greenstein, 1941), for |g| < 1. */
CV_KERNEL double cv_henyey_greenstein_cosine(double uniform, double g)
{
    const double d = 1 + g * uniform;
    const double mu = (uniform + g) / d + g * (1 - g * g) * (1 - uniform * uniform) / (2 * d * d);
    return cv_max(cv_min(mu, 1), -1);
}

/* A direction, as its cosine along x and its heading in the y-z plane. Unlike three cosines, this
 * has no special case at the poles. */
typedef struct {
    double mu;
    cv_heading heading;
} cv_direction;

/* Turn through an angle of the given cosine. Where `heading` is not used, its cost folds away. */
CV_KERNEL cv_direction cv_turn(cv_direction from, double cosine, cv_heading azimuth)
{
    const double sine = cv_sine_of(cosine), from_sine = cv_sine_of(from.mu);
    const double along = cosine * from_sine - sine * azimuth.x * from.mu + 0x1p-200;
    const double across = sine * azimuth.y;
    const double y = along * from.heading.x - across * from.heading.y;
    const double z = along * from.heading.y + across * from.heading.x;
    const double scale = 1 / sqrt(y * y + z * z); /* the nudge to `along` keeps this finite */
    const cv_direction to = {cv_max(cv_min(cosine * from.mu + sine * azimuth.x * from_sine, 1), -1),
                             {y * scale, z * scale}};
    return to;
}

/* The next two are for a direction as three cosines. */

CV_KERNEL cv_xyz cv_isotropic_direction(double u_polar, double u_azimuth)
{
    const double mu = 2 * u_polar - 1, sine = cv_sine_of(mu);
    const cv_heading azimuth = cv_uniform_heading(u_azimuth);
    return cv_xyz_of(mu, sine * azimuth.x, sine * azimuth.y);
}

/* The two axes across the direction are those of Duff et al. (JCGT 6, 2017), which need no branch.
 * The result is brought back to unit length to first order, so that errors do not add up. */
CV_KERNEL cv_xyz cv_deflected(cv_xyz u, double cosine, cv_heading azimuth)
{
    const double sign = copysign(1.0, u.z), a = -1 / (sign + u.z), b = u.x * u.y * a;
    const cv_xyz first = {1 + sign * u.x * u.x * a, sign * b, -sign * u.x};
    const cv_xyz second = {b, sign + u.y * u.y * a, -u.y};
    const double sine = cv_sine_of(cosine);
    const cv_xyz v =
        cv_along(cv_along(cv_scaled(u, cosine), first, sine * azimuth.x), second, sine * azimuth.y);
    return cv_scaled(v, 1.5 - 0.5 * cv_dot(v, v));
}

#endif

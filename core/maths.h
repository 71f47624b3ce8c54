/* maths.h - elementary functions for kernels: branch-free, and the same bits on every target. */
#ifndef CV_CORE_MATHS_H
#define CV_CORE_MATHS_H

#include "core/kernel.h"

/* -log u, which turns a uniform number on (0, 1) into an exponential one of mean 1. The relative
 * error is under 1e-11, which no run of fewer than 1e20 draws can see.
 *
 * With u = 2^k m, m in [1/sqrt 2, sqrt 2), and s = (1 - m) / (1 + m),
 * -log u = -k log 2 + 2 atanh s. The polynomial is a Chebyshev fit to 2 atanh(s) / s in s^2. */
CV_KERNEL double cv_exponential(double u)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcdULL, fraction_mask = ((uint64_t)1 << 52) - 1;
    const uint64_t shifted = cv_bits(u) + (cv_bits(1.0) - root_half);
    const double minus_k = (0x1p52 + 1023) - cv_from_bits(shifted >> 52 | cv_bits(0x1p52));
    const double m = cv_from_bits((shifted & fraction_mask) + root_half);
    const double s = (1 - m) / (1 + m), z = s * s, z2 = z * z;
    /* Estrin's scheme: a short chain of dependent operations. */
    const double low = 0x1.0000000004991p+1 + z * 0x1.555554db60926p-1;
    const double high =
        (0x1.999a9bd409d19p-2 + z * 0x1.2432e793be597p-2) + z2 * 0x1.e3aa7f87ec3e2p-3;
    return minus_k * 0x1.62e42fefa39efp-1 + s * (low + z2 * high);
}

/* exp(-x) for x >= 0, with a relative error under 2e-12; past x = 700 it stays at 1e-304.
 * The polynomial is a Chebyshev fit to 2^f on [-1/2, 1/2]. */
CV_KERNEL double cv_attenuation(double x)
{
    const double power = cv_min(x, 700) * -0x1.71547652b82fep+0;
    const double shifted = power + 0x1.8p52; /* its low bits are the nearest integer */
    const double f = power - (shifted - 0x1.8p52), f2 = f * f, f4 = f2 * f2;
    const double low =
        (1 + f * 0x1.62e42fef84cf0p-1) + f2 * (0x1.ebfbdff823cedp-3 + f * 0x1.c6b08dd6fd234p-5);
    const double high = (0x1.3b2ab7181b755p-7 + f * 0x1.5d8745a728441p-10) +
                        f2 * (0x1.4308ac85aa947p-13 + f * 0x1.00dc4a532fb8ep-16);
    return cv_from_bits(cv_bits(low + f4 * (high + f4 * 0x1.63d136366db24p-20)) +
                        (cv_bits(shifted) << 52));
}

/* The sine of an angle from 0 to pi, from its cosine. */
CV_KERNEL double cv_sine_of(double cosine)
{
    return sqrt(fabs((1 - cosine) * (1 + cosine)));
}

typedef struct {
    double x, y;
} cv_heading; /* a unit vector in a plane */

/* A uniform heading, from a uniform number. The polynomial is a Chebyshev fit to
 * sin(pi v / 2) / v in v^2, good to 1e-13. */
CV_KERNEL cv_heading cv_uniform_heading(double u)
{
    const double half_turns = 2 * u - 1, v = 2 * fabs(half_turns) - 1, z = v * v, z2 = z * z;
    const double low = (0x1.921fb54442bb4p+0 - z * 0x1.4abbce624ad99p-1) +
                       z2 * (0x1.466bc66ed3d1cp-4 - z * 0x1.32d2c9b2d1df5p-8);
    const double high =
        (0x1.50770f6a5a66bp-13 - z * 0x1.e29b82ab98ea9p-19) + z2 * 0x1.d53abdeb199c1p-25;
    const double x = v * (low + (z2 * z2) * high);
    const cv_heading heading = {x, copysign(cv_sine_of(x), half_turns)};
    return heading;
}

/* The next three are for |x| < 2^51. SSE2 has no instruction for them, nor AVX2 for the last. */

CV_KERNEL double cv_nearest(double x)
{
    return (x + 0x1.8p52) - 0x1.8p52;
}

CV_KERNEL double cv_floor(double x)
{
    const double nearest = cv_nearest(x);
    return nearest - (nearest > x ? 1 : 0);
}

/* A whole number as an integer, modulo 2^64. */
CV_KERNEL uint64_t cv_whole(double x)
{
    return cv_bits(x + 0x1.8p52) - cv_bits(0x1.8p52);
}

/* The cosine and the sine of an angle in radians, each good to 1e-13. */
CV_KERNEL cv_heading cv_heading_at(double angle)
{
    const double turns = angle * (0.5 / M_PI), behind = turns - 0.25;
    const cv_heading heading = {-cv_uniform_heading(turns - cv_nearest(turns) + 0.5).x,
                                -cv_uniform_heading(behind - cv_nearest(behind) + 0.5).x};
    return heading;
}

#endif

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

#endif

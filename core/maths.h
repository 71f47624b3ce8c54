/* maths.h - elementary functions for kernels: branch-free, and the same bits on every target. */
#ifndef CV_CORE_MATHS_H
#define CV_CORE_MATHS_H

#include "core/kernel.h"

/* The natural logarithm of a positive normal number, within 3 ulp.
 *
 * With x = 2^k m, m in [1/sqrt 2, sqrt 2), and s = (m - 1) / (m + 1),
 * log x = k log 2 + 2 atanh s. The polynomial is a Chebyshev fit to (2 atanh(s) / s - 2) / s^2 in
 * z = s^2; its error in log m is under 5e-18. */
CV_KERNEL double cv_log(double x)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcdULL, fraction_mask = ((uint64_t)1 << 52) - 1;
    const uint64_t shifted = cv_bits(x) + (cv_bits(1.0) - root_half);
    const double k = cv_from_bits(shifted >> 52 | cv_bits(0x1p52)) - (0x1p52 + 1023);
    const double m = cv_from_bits((shifted & fraction_mask) + root_half);
    const double s = (m - 1) / (m + 1), z = s * s, z2 = z * z;
    /* Estrin's scheme: a short chain of dependent operations. */
    const double low = (0x1.5555555555558p-1 + z * 0x1.99999999952d7p-2) +
                       z2 * (0x1.2492492df281ap-2 + z * 0x1.c71c62e3f11e6p-3);
    const double high =
        (0x1.7462b51cb66b1p-3 + z * 0x1.39fe51a7c18f9p-3) + z2 * 0x1.2b5900de53b32p-3;
    return (k * 0x1.62e42fefa39efp-1 + (s + s)) + (s * z) * (low + (z2 * z2) * high);
}

#endif

/* kernel.h - the dialect that event kernels are written in: the C that nvcc also accepts.
 *
 * A kernel uses + - * /, sqrt, comparisons and the helpers here and in maths.h. Each of those is
 * exactly specified by IEEE 754, so that every target gives the same bits. It never calls libm.
 */
#ifndef CV_CORE_KERNEL_H
#define CV_CORE_KERNEL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define CV_KERNEL static __device__ __forceinline__
#define CV_ROUTINE static __device__ __noinline__ __attribute__((unused))
#else
#define CV_KERNEL static inline __attribute__((always_inline))
/* For long, branching code that no vector loop calls: compiled once, and not into every caller. */
#define CV_ROUTINE static __attribute__((noinline, unused))
#endif

/* Before a loop over one particle's own data whose iterations are independent. */
#ifdef __CUDACC__
#define CV_SIMD
#else
#define CV_SIMD _Pragma("omp simd")
#endif

CV_KERNEL uint64_t cv_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CV_KERNEL double cv_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Unlike fmin and fmax these are one instruction. If either argument is NaN they return b. */
CV_KERNEL double cv_min(double a, double b)
{
    return a < b ? a : b;
}

CV_KERNEL double cv_max(double a, double b)
{
    return a > b ? a : b;
}

CV_KERNEL uint64_t cv_least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Multiplying a positive number by this gives the next double below it. */
#define CV_JUST_BELOW_ONE 0x1.fffffffffffffp-1

#endif

/* lanes.h - eight energy groups, side by side.
 *
 * On a CPU they are one vector, and a call handles them all. On a GPU each is a thread's, and eight
 * neighbouring threads make the same call. Tables pad their groups to whole blocks of eight.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_LANES_H
#define CV_EVENTS_CHARACTERISTICS_LANES_H

#include "core/maths.h"

#ifdef __AVX512F__
#include <immintrin.h>
#endif

#define CV_BLOCK ((size_t)8)

#ifdef __CUDACC__

typedef float cv_lanes;
typedef double cv_wide_lanes;
#define CV_OWN_LANE (threadIdx.x % CV_BLOCK)
#define CV_PREFETCH(address) (void)(address)
#define CV_UNROLL _Pragma("unroll 3")

CV_KERNEL cv_lanes cv_all_lanes(float value)
{
    return value;
}

CV_KERNEL cv_wide_lanes cv_widened(cv_lanes value)
{
    return value;
}

CV_KERNEL void cv_add_lanes(double *sums, cv_lanes value)
{
    atomicAdd(sums + CV_OWN_LANE, (double)value);
}

#else

/* Vectors pass only between inline functions, so their calling convention does not matter. */
#pragma GCC diagnostic ignored "-Wpsabi"

typedef float cv_lanes __attribute__((vector_size(CV_BLOCK * sizeof(float))));
typedef double cv_wide_lanes __attribute__((vector_size(CV_BLOCK * sizeof(double))));
#define CV_OWN_LANE 0
#define CV_PREFETCH(address) __builtin_prefetch(address)
#define CV_UNROLL _Pragma("GCC unroll 3")

CV_KERNEL cv_lanes cv_all_lanes(float value)
{
    return value - (cv_lanes){0};
}

CV_KERNEL cv_wide_lanes cv_widened(cv_lanes v)
{
#ifdef __AVX512F__
    return _mm512_cvtps_pd(v); /* gcc would convert each half apart, and then join them */
#else
    return __builtin_convertvector(v, cv_wide_lanes);
#endif
}

/* Each thread has sums of its own, aligned to a block. */
CV_KERNEL void cv_add_lanes(double *sums, cv_lanes value)
{
    *(cv_wide_lanes *)sums += cv_widened(value);
}

#endif

/* A block is aligned to its size. */
CV_KERNEL cv_lanes cv_load(const float *block)
{
    return *(const cv_lanes *)(block + CV_OWN_LANE);
}

CV_KERNEL void cv_store(float *block, cv_lanes value)
{
    *(cv_lanes *)(block + CV_OWN_LANE) = value;
}

CV_KERNEL void cv_store_wide(double *block, cv_wide_lanes value)
{
    *(cv_wide_lanes *)(block + CV_OWN_LANE) = value;
}

/* Add to sums whose order must not matter. Going by way of `grain` rounds a value to a whole
 * multiple of 2^-25 of it, and doubles add such multiples exactly, up to 2^28 grains. */
CV_KERNEL void cv_add_exactly(double *sums, cv_lanes value, cv_lanes grain)
{
    cv_add_lanes(sums, (value + grain) - grain);
}

#endif

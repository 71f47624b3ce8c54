#include "primitives/select_simd.h"

static size_t select_portable(const uint32_t *keys, size_t begin, size_t end, cv_key_range range,
                              uint32_t *map)
{
    size_t count = 0;
    for (size_t i = begin; i < end; i++) {
        map[count] = (uint32_t)i; /* always written, so that there is no branch to mispredict */
        count += keys[i] - range.low <= range.span;
    }
    return count;
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2,popcnt"))) static size_t
select_avx2(const uint32_t *keys, size_t begin, size_t end, cv_key_range range, uint32_t *map)
{
    /* Row m lists the set bits of m. */
    static const uint32_t set_bits[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const __m128i low = _mm_set1_epi32((int)range.low);
    const __m128i span = _mm_set1_epi32((int)range.span);
    __m128i first = _mm_set1_epi32((int)begin);
    size_t count = 0, i = begin;
    for (; i + 4 <= end; i += 4) {
        __m128i offset = _mm_sub_epi32(_mm_loadu_si128((const __m128i *)(keys + i)), low);
        __m128i match = _mm_cmpeq_epi32(_mm_min_epu32(offset, span), offset);
        unsigned mask = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(match));
        __m128i lanes = _mm_loadu_si128((const __m128i *)set_bits[mask]);
        _mm_storeu_si128((__m128i *)(map + count), _mm_add_epi32(first, lanes));
        count += (size_t)__builtin_popcount(mask);
        first = _mm_add_epi32(first, _mm_set1_epi32(4));
    }
    return count + select_portable(keys, i, end, range, map + count);
}

__attribute__((target("avx512f,popcnt"))) static size_t
select_avx512(const uint32_t *keys, size_t begin, size_t end, cv_key_range range, uint32_t *map)
{
    const __m512i low = _mm512_set1_epi32((int)range.low);
    const __m512i span = _mm512_set1_epi32((int)range.span);
    __m512i index = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    index = _mm512_add_epi32(index, _mm512_set1_epi32((int)begin));
    size_t count = 0, i = begin;
    for (; i + 16 <= end; i += 16) {
        __m512i offset = _mm512_sub_epi32(_mm512_loadu_si512(keys + i), low);
        __mmask16 mask = _mm512_cmple_epu32_mask(offset, span);
        /* Compress in a register: the form that stores to memory is microcoded on Zen 4. */
        _mm512_storeu_si512(map + count, _mm512_mask_compress_epi32(index, mask, index));
        count += (size_t)__builtin_popcount(mask);
        index = _mm512_add_epi32(index, _mm512_set1_epi32(16));
    }
    return count + select_portable(keys, i, end, range, map + count);
}
#endif

convoy_vector convoy_widest_vector(void)
{
#ifdef __x86_64__
    /* These match the instruction sets that the Makefile compiles each target for. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return CONVOY_VECTOR_PORTABLE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return CONVOY_VECTOR_AVX512;
    return CONVOY_VECTOR_AVX2;
#else
    return CONVOY_VECTOR_PORTABLE;
#endif
}

size_t cv_select_serial(convoy_vector vector, const uint32_t *keys, size_t begin, size_t end,
                        cv_key_range range, uint32_t *map)
{
#ifdef __x86_64__
    if (vector == CONVOY_VECTOR_AVX512)
        return select_avx512(keys, begin, end, range, map);
    if (vector == CONVOY_VECTOR_AVX2)
        return select_avx2(keys, begin, end, range, map);
#endif
    (void)vector;
    return select_portable(keys, begin, end, range, map);
}

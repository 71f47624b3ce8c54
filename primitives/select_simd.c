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

/* Entry m of this table lists the set bits of m, one to a byte. */
#define PLACE(m, bit) \
    ((uint64_t)((m) >> (bit)&1) * (bit) << 8 * __builtin_popcount((m) % (1 << (bit))))
#define ENTRY(m)                                                                         \
    (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | \
     PLACE(m, 7))
#define ENTRIES_4(m) ENTRY(m), ENTRY((m) + 1), ENTRY((m) + 2), ENTRY((m) + 3)
#define ENTRIES_16(m) ENTRIES_4(m), ENTRIES_4((m) + 4), ENTRIES_4((m) + 8), ENTRIES_4((m) + 12)
#define ENTRIES_64(m) \
    ENTRIES_16(m), ENTRIES_16((m) + 16), ENTRIES_16((m) + 32), ENTRIES_16((m) + 48)
static const uint64_t set_bits[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                       ENTRIES_64(192)};

__attribute__((target("avx2,popcnt"))) static size_t
select_avx2(const uint32_t *keys, size_t begin, size_t end, cv_key_range range, uint32_t *map)
{
    const __m256i low = _mm256_set1_epi32((int)range.low);
    const __m256i span = _mm256_set1_epi32((int)range.span);
    __m256i first = _mm256_set1_epi32((int)begin);
    size_t count = 0, i = begin;
    for (; i + 8 <= end; i += 8) {
        __m256i offset = _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(keys + i)), low);
        __m256i match = _mm256_cmpeq_epi32(_mm256_min_epu32(offset, span), offset);
        unsigned mask = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(match));
        __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)set_bits[mask]));
        _mm256_storeu_si256((__m256i *)(map + count), _mm256_add_epi32(first, lanes));
        count += (size_t)__builtin_popcount(mask);
        first = _mm256_add_epi32(first, _mm256_set1_epi32(8));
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

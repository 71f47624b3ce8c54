/* hash.h - hashes of 64 bits, which tell data apart but are no defence against forgery. */
#ifndef CV_CORE_HASH_H
#define CV_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CV_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

/* FNV-1a: the hash of what gave `hash`, followed by these bytes. */
static inline uint64_t cv_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

/* One-to-one in each argument, so a change to any one word always shows. */
static inline uint64_t cv_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* For 64-bit words in bulk. Independent lanes let it keep up with memory. */
static inline uint64_t cv_hash_words(uint64_t hash, const void *words, size_t count)
{
    uint64_t lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8}, block[8];
    for (size_t i = 0; i < count; i += 8) {
        const char *next = (const char *)words + i * sizeof *block;
        if (count - i >= 8)
            memcpy(block, next, sizeof block);
        else
            memcpy(memset(block, 0, sizeof block), next, (count - i) * sizeof *block);
        for (int lane = 0; lane < 8; lane++)
            lanes[lane] = cv_hash_word(lanes[lane], block[lane]);
    }
    for (int lane = 0; lane < 8; lane++)
        hash = cv_hash_word(hash, lanes[lane]);
    return cv_hash_word(hash, count);
}

#endif

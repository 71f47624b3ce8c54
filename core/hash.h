/* hash.h - FNV-1a of 64 bits, which tells data apart but is no defence against forgery. */
#ifndef CV_CORE_HASH_H
#define CV_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define CV_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

/* The hash of what gave `hash`, followed by these bytes. */
static inline uint64_t cv_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

#endif

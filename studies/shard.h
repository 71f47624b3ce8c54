/* shard.h - a part of a sweep, for one job of an array. It runs every Nth point.
 *
 * Its result spans the whole sweep, and keeps the records of its own points as its state. Joining
 * stacks the records of all the shards, just as one sweep would have.
 */
#ifndef CV_STUDIES_SHARD_H
#define CV_STUDIES_SHARD_H

#include "core/file.h"

typedef struct {
    uint64_t first, count; /* its first point, and N; a count of 0 stands for a whole sweep */
} cv_shard;

/* From "I/N", or NULL. I counts from 1, and 0 stands for N, so job arrays may count either way. */
convoy_status cv_shard_parse(const char *text, cv_shard *shard, convoy_error *error);

static inline bool cv_shard_has(cv_shard shard, size_t point)
{
    return shard.count == 0 || point % shard.count == shard.first;
}

/* What tells its journal from those of other shards. */
uint64_t cv_shard_fingerprint(cv_shard shard, uint64_t of_sweep);

/* Give a shard's result its attribute and state. `warned` labels its first point with a warning. */
void cv_shard_keep(cv_shard shard, uint64_t fingerprint, const cv_bytes *records, size_t points,
                   const char *warned, convoy_result *result);

#endif

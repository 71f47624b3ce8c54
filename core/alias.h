/* alias.h - pick one of n outcomes in constant time, by Walker's alias method. */
#ifndef CV_CORE_ALIAS_H
#define CV_CORE_ALIAS_H

#include "core/kernel.h"

/* Entry i of a table covers 1/n of the probability: up to `threshold` of it is outcome i's own,
 * and the rest is outcome `alias`'s. */
typedef struct {
    double threshold;
    int64_t alias;
} cv_alias_entry;

typedef struct {
    int32_t index;
    double leftover; /* uniform on [0, 1) again, and independent of the outcome */
} cv_pick;

/* Pick from the table that starts at tables[start]. */
CV_KERNEL cv_pick cv_alias_pick(const cv_alias_entry *tables, int32_t start, int32_t n, double u)
{
    const double scaled = u * CV_JUST_BELOW_ONE * n;
    const int32_t entry = (int32_t)scaled, alias = (int32_t)tables[start + entry].alias;
    const double part = scaled - entry, threshold = tables[start + entry].threshold;
    const bool own = part < threshold;
    const cv_pick pick = {own ? entry : alias,
                          (own ? part : part - threshold) / (own ? threshold : 1 - threshold)};
    return pick;
}

/* Fill a table for n weights, none negative. If all are zero, outcomes are equally likely. */
void cv_alias_build(const double *weights, size_t n, cv_alias_entry *table);

#endif

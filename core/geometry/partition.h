/* partition.h - arrange tests of surfaces to find the first of some claims that holds at a point.
 *
 * It is a binary space partition, with the claims simplified on each side of each cut. Many small
 * bodies are first sorted by planes that are no cell's surface. Where no cut helps, claims are
 * tested in turn. So the size is at most a fixed multiple of the input's.
 */
#ifndef CV_CORE_GEOMETRY_PARTITION_H
#define CV_CORE_GEOMETRY_PARTITION_H

#include "core/geometry/claims.h"

/* With n claims, outcome i < n is claim i, outcome n is none of them, and n + 1 + t is test t. */
typedef struct {
    /* Three for each test: a surface's inside, and the outcomes within and beyond it. A test leads
     * only to earlier ones. */
    cv_indices tests;
    uint32_t start; /* an outcome */
} cv_partition;

/* For points in the box at which all the `givens` hold. */
cv_partition cv_partition_of(cv_claims *claims, const cv_claim *list, size_t count, cv_box box,
                             const cv_indices *givens);

#endif

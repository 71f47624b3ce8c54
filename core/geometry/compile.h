/* compile.h - turn a cv_csg into the flat tables that kernels walk. */
#ifndef CV_CORE_GEOMETRY_COMPILE_H
#define CV_CORE_GEOMETRY_COMPILE_H

#include "core/geometry/csg.h"
#include "core/input/reader.h"

/* What tallies and sources must be able to tell apart. Each array may be NULL, for none. */
typedef struct {
    const bool *cells, *universes; /* whether a point is in it, at any level */
    const bool *instances;         /* by cell: and in which instance of it */
} cv_distinctions;

/* A region's cell, or one that holds it. */
typedef struct cv_nesting cv_nesting;
struct cv_nesting {
    uint32_t cell;
    uint32_t instance; /* CV_NONE unless told apart, and in a lattice's `outer` */
    const cv_nesting
        *outer; /* the next cell out that is told apart, or whose universe is; or NULL */
};

/* All the points that nothing tells apart: those of one cell of one medium, under like nestings. */
typedef struct {
    uint32_t medium;
    cv_nesting nesting; /* its own cell first */
} cv_region;

typedef struct {
    cv_graph graph;
    size_t word_count;
    cv_boundaries boundaries;
    const cv_region *regions; /* region CV_NO_CELL has the cell CV_NONE */
    size_t region_count;
    const uint64_t *instance_counts; /* by cell */
    cv_xyz low, high;                /* a box that holds every cell; CV_FAR where none was found */
    cv_xyz view_low,
        view_high; /* the same made finite, around the detail in an endless direction */
} cv_geometry;

/* Tables go in the reader's arena. What cannot be compiled is rejected at its node. */
cv_geometry cv_geometry_compile(cv_reader *reader, const cv_csg *csg, cv_distinctions distinctions);

#endif

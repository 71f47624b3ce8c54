/* spans.h - the stretches of a ray that lie in a region, from the cv_csg as it was written. */
#ifndef CV_CORE_GEOMETRY_SPANS_H
#define CV_CORE_GEOMETRY_SPANS_H

#include "core/geometry/csg.h"
#include "core/geometry/workshop.h"

typedef struct {
    cv_xyz r, u;
    double from, to; /* distances along it */
} cv_ray;

typedef struct {
    double from, to;
    uint32_t cell;
} cv_span;

/* Start with `shop` and `csg` set, and the rest zero. */
typedef struct {
    cv_workshop *shop;
    const cv_csg *csg;
    cv_span *items;
    size_t count, capacity;
    size_t effort; /* how many surfaces have been looked at */
} cv_spans;

/* Add the spans of all a universe's cells, in the order of their starts. */
void cv_add_spans(cv_spans *spans, const cv_universe *universe, const cv_ray *ray);

/* Whether the ray crosses a surface that the region names, and that has a boundary condition. */
bool cv_meets_boundary(const cv_csg *csg, const cv_csg_region *region, const cv_ray *ray);

#endif

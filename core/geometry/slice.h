/* slice.h - the regions on a plane through a geometry, for plots. A geometry's `view_low` and
 * `view_high` are a finite box worth showing. */
#ifndef CV_CORE_GEOMETRY_SLICE_H
#define CV_CORE_GEOMETRY_SLICE_H

#include "core/geometry/compile.h"

/* The plane is where coordinate `axis` equals `position`, within the box from `low` to `high`. Of
 * the other two axes the lower runs along a row, and the higher from row to row, both upwards.
 * `regions` gets the region at the middle of each of width x height pixels, or CV_NO_CELL. */
void cv_geometry_slice(const cv_geometry *geometry, int axis, double position, cv_xyz low,
                       cv_xyz high, size_t width, size_t height, uint32_t *regions);

#endif

/* direct.h - evaluate a cv_csg as it was written, slowly, and with nothing from the compiler. */
#ifndef CV_CORE_GEOMETRY_DIRECT_H
#define CV_CORE_GEOMETRY_DIRECT_H

#include "core/geometry/csg.h"

bool cv_region_holds(const cv_csg *csg, const cv_csg_region *region, cv_xyz r);

/* Indices may be outside the lattice's table. */
cv_xyz cv_tile_centre(const cv_lattice *lattice, cv_xyz indices);

typedef struct {
    cv_xyz centre;
    size_t number;     /* or the lattice's tile count, outside its table */
    uint32_t universe; /* its own, or else the lattice's `outer` */
} cv_lattice_tile;

cv_lattice_tile cv_tile_at(const cv_lattice *lattice, cv_xyz r);

/* How far a ray goes in a tile, from a point in the tile's frame. */
double cv_tile_exit(const cv_lattice *lattice, cv_xyz r, cv_xyz u);

#endif

/* mesh.h - a structured mesh laid over a geometry, for tallies, windows and entropy. */
#ifndef CV_CORE_GEOMETRY_MESH_H
#define CV_CORE_GEOMETRY_MESH_H

#include "core/geometry/space.h"

typedef enum {
    CV_MESH_REGULAR,
    CV_MESH_RECTILINEAR, /* axes x, y and z */
    CV_MESH_CYLINDRICAL, /* r, phi and z */
    CV_MESH_SPHERICAL    /* r, theta and phi */
} cv_mesh_kind;

/* A mesh as its author wrote it. Bins run with the first axis fastest. */
typedef struct {
    cv_mesh_kind kind;
    int rank;               /* below 3 only if regular; the missing axes are endless */
    uint32_t size[3];       /* 1 on a missing axis */
    const double *edges[3]; /* size + 1 on each axis that is not missing; cm or radians */
    cv_xyz origin;          /* that the edges are measured from */
} cv_mesh;

size_t cv_mesh_bin_count(const cv_mesh *mesh);

/* Enough room for the edges of all its axes. */
size_t cv_mesh_edge_count(const cv_mesh *mesh);

#endif

/* walls.h - sort the surfaces at which flights stop into the walls and gates of boundary.h. */
#ifndef CV_CORE_GEOMETRY_WALLS_H
#define CV_CORE_GEOMETRY_WALLS_H

#include "core/geometry/outline.h"

enum {
    CV_MAX_BOUNDARIES = 1000 /* every flight is tested against each */
};

typedef struct {
    cv_boundary *list; /* in the reader's arena, and complete but for each `gate` */
    size_t count, first_gate;
    cv_box box;        /* of the first CV_BOX_FACES */
    cv_indices inside; /* for each wall, the claim that a point is on the cells' side */
    cv_claim *acts;    /* for each gate, by its place in the list: where it acts */
} cv_walls;

/* This also fills in the outline's `reach`. */
cv_walls cv_walls_of(cv_outline *outline);

#endif

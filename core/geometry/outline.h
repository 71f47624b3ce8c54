/* outline.h - what is known of a geometry before it is compiled: its regions as claims, and how
 * often and where each universe is used. */
#ifndef CV_CORE_GEOMETRY_OUTLINE_H
#define CV_CORE_GEOMETRY_OUTLINE_H

#include "core/geometry/claims.h"

enum {
    CV_MAX_NESTING = 100 /* universes within universes */
};

typedef struct {
    uint64_t instances; /* stops at UINT64_MAX */
    cv_box reach;       /* holds every point that is looked up in it, in its own frame */
    bool is_displaced;  /* somewhere it is in a lattice, or moved */
    int height;         /* the most universes from it down, itself included; 0 if it is not used */
} cv_usage;

typedef struct {
    cv_workshop *shop;
    const cv_csg *csg;
    cv_claims claims;
    cv_claim *below;   /* by surface: its negative side */
    cv_claim *regions; /* by cell */
    cv_indices order;  /* the universes in use, each after all that it holds */
    cv_usage *usage;   /* by universe */
    cv_box box;        /* holds every cell */
    cv_xyz extent;     /* the largest coordinates to expect, in any frame */
} cv_outline;

/* All but `reach`. Gives up on a universe that holds itself. */
cv_outline cv_outline_of(cv_workshop *shop, const cv_csg *csg);

/* Fill in `reach`, from the root's. */
void cv_outline_reach(cv_outline *outline, cv_box root);

/* Whether the cell's fill is a universe in the cell's own frame. */
bool cv_fills_in_place(const cv_cell *cell);

/* The universes that fill a cell are those of its slots that are not CV_NONE: one slot for a
 * universe, and for a lattice one for each tile and a last for its `outer`. */
size_t cv_slot_count(const cv_csg *csg, const cv_cell *cell);
uint32_t cv_slot_universe(const cv_csg *csg, const cv_cell *cell, size_t slot);

bool cv_region_names(const cv_csg_region *region, uint32_t surface);

#endif

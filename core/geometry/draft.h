/* draft.h - a graph of decisions while it is being built, and its layout in stages.
 *
 * Equal nodes are stored once, and a node that decides nothing is not stored at all.
 */
#ifndef CV_CORE_GEOMETRY_DRAFT_H
#define CV_CORE_GEOMETRY_DRAFT_H

#include "core/geometry/claims.h"
#include "core/geometry/compile.h"

/* Twice the number of a node, or twice that of a region plus 1. */
typedef uint32_t cv_link;

#define CV_LINK_NOWHERE ((cv_link)1)       /* region CV_NO_CELL */
#define CV_LINK_ACTS ((cv_link)UINT32_MAX) /* the end of a gate's walk, where it acts */

typedef struct {
    cv_claims *claims;
    cv_numbering shapes; /* each a cv_walk_stage. They are numbered after the claims' forms. */
    /* The key of a node is its head and then its links. A head is a surface's inside, which is
     * even, or twice the number of a shape plus 1. A node links only to earlier ones. */
    cv_numbering nodes;
} cv_draft;

cv_link cv_draft_test(cv_draft *draft, cv_claim inside, cv_link within, cv_link beyond);

/* A node that moves the point. `words` has a free word for the head, and then `count` links. */
cv_link cv_draft_move(cv_draft *draft, const cv_walk_stage *shape, uint32_t *words, size_t count);

/* Set the geometry's graph and word count, given its regions. The first of `starts` is the root,
 * and `edges` gets the edge for each. No coordinate is larger than those of `extent`. */
void cv_lay_out(const cv_draft *draft, const cv_indices *starts, cv_xyz extent,
                cv_geometry *geometry, uint64_t *edges);

#endif

/* csg.h - a geometry as its author wrote it: surfaces, cells, universes and lattices.
 *
 * Everything refers to the rest by index. `node` is the part of the input to blame in a message.
 */
#ifndef CV_CORE_GEOMETRY_CSG_H
#define CV_CORE_GEOMETRY_CSG_H

#include "core/geometry/boundary.h"
#include "core/input/tree.h"

#define CV_NONE UINT32_MAX /* as an index */

/* Its positive side is where form > level. */
typedef struct {
    const cv_node *node;
    int64_t id;
    cv_form_kind kind;
    cv_form form;
    double level;
    cv_condition condition;
    double albedo;
    uint32_t partner; /* of a periodic surface */
    bool is_tallied;  /* flights must stop at it, even if it has no condition */
} cv_surface;

typedef enum {
    CV_HALF_SPACE,
    CV_INTERSECTION, /* with no parts, all of space */
    CV_UNION
} cv_region_kind;

/* Complements have been pushed down to the half-spaces. */
typedef struct cv_csg_region cv_csg_region;
struct cv_csg_region {
    cv_region_kind kind;
    uint32_t surface;
    bool is_positive;
    size_t count;
    const cv_csg_region *parts;
};

typedef enum {
    CV_FILL_MEDIUM,
    CV_FILL_UNIVERSE,
    CV_FILL_LATTICE
} cv_fill_kind;

typedef struct {
    const cv_node *node;
    int64_t id;
    uint32_t universe; /* that it is a part of */
    cv_csg_region region;
    cv_fill_kind fill_kind;
    uint32_t fill;         /* a universe or a lattice */
    const uint32_t *media; /* CV_VOID or higher: one for all its instances, or one for each */
    size_t medium_count;
    bool is_moved;
    cv_motion to_fill; /* from the cell's frame to its fill's */
} cv_cell;

typedef struct {
    int64_t id;
    const uint32_t *cells; /* in the order of the input */
    size_t cell_count;
} cv_universe;

typedef struct {
    const cv_node *node;
    int64_t id;
    bool is_hexagonal;
    cv_tiling tiling;          /* but for `slack`, which is the compiler's */
    const uint32_t *universes; /* by tile; CV_NONE in the corners of a hexagonal one's rhombus */
    const uint32_t *order;     /* the tiles that are not CV_NONE, as instances are numbered */
    size_t tile_count, order_count;
    uint32_t outer; /* or CV_NONE */
} cv_lattice;

/* Instances of a cell are numbered depth first from the root: a universe's cells in their order,
 * and a lattice's tiles in theirs. No universe may hold itself. */
typedef struct {
    cv_surface *surfaces;
    cv_cell *cells;
    cv_universe *universes;
    cv_lattice *lattices;
    size_t surface_count, cell_count, universe_count, lattice_count;
    uint32_t root;
} cv_csg;

#endif

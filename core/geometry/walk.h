/* walk.h - find the region that holds a point, and how far a ray can go before that may change.
 *
 * A geometry is compiled (compile.h) into a graph of decisions with no cycles. A node asks which
 * side of a surface the point is on, or which tile of a lattice it is in, or it moves the point
 * into a universe's frame. Nodes of one shape share a stage, which holds that shape; a node itself
 * is only its edges. So a vector loop runs one stage with its constants in registers, and gathers
 * one or two words for each lane. Edges lead to later stages.
 *
 * A ray stays in its region at least until one of the decisions on its path changes. So the same
 * walk gives a distance, and a particle needs no memory of cells, surfaces or lattices. That
 * distance goes a margin past the surface, about 1e-9 cm, so no point is ever left on one.
 */
#ifndef CV_CORE_GEOMETRY_WALK_H
#define CV_CORE_GEOMETRY_WALK_H

#include "core/geometry/space.h"

#define CV_OVERSHOOT 1e-9 /* cm */

typedef enum {
    /* Three words: the bits of the level, the edge for f <= level, and the edge for f > level. */
    CV_TEST_PLANE = CV_FORM_PLANE,
    CV_TEST_ROUND = CV_FORM_ROUND,
    CV_TEST_GENERAL = CV_FORM_GENERAL,
    /* An edge for each tile, the first index fastest, and then one for all that is outside. The
     * point moves into the frame of its tile, outside too. */
    CV_RECTANGULAR_TILES,
    CV_HEXAGONAL_TILES,
    CV_CHANGE_FRAME, /* one edge */
    /* No stage has this kind, but it may be given for one with a single endless layer. */
    CV_FLAT_RECTANGULAR_TILES,
    CV_DECISION_KINDS
} cv_decision;

/* Tile (i, j, k) is centred at first + i step_i + j step_j + (0, 0, k pitch.z). Rectangular tiles
 * step by pitch.x along x and by pitch.y along y. Hexagonal ones step by pitch.x along `across`,
 * and along `across` turned by 60 degrees anticlockwise; their table is a rhombus. */
typedef struct {
    cv_xyz first, pitch;
    cv_xyz per_pitch;  /* 1 / pitch; for a lattice with one endless layer, both z members are 0 */
    cv_xyz last;       /* the highest of each index */
    cv_heading across; /* hexagonal: the normal of a face */
    /* In cm. A point that little outside counts as inside: for rectangular tiles with nothing
     * outside them, whose edge was meant to be a surface that rounding has put elsewhere. */
    double slack;
} cv_tiling;

typedef struct {
    uint64_t kind;
    union {
        struct {
            cv_form form;
            double margin, margin_per_level; /* of f: the first, plus the second times |level| */
        } test;
        cv_tiling tiling;
        cv_motion motion;
    } shape;
} cv_walk_stage;

/* An edge is a stage in its high half, and the first word of a node in its low half. A stage of
 * `stage_count` + m ends the walk in medium m, and the low half is then the region. */
typedef struct {
    const cv_walk_stage *stages;
    /* Lanes at other stages run along, so any region or node, plus the size of any node, must be an
     * index within this table. */
    const uint64_t *words;
    uint64_t root, stage_count;
} cv_graph;

enum {
    CV_NO_CELL, /* the medium, and the region, of a point in no cell */
    CV_VOID,
    CV_FIRST_MATTER
};

CV_KERNEL uint64_t cv_edge(uint64_t stage, uint64_t node)
{
    return stage << 32 | node;
}

CV_KERNEL uint64_t cv_edge_stage(uint64_t edge)
{
    return edge >> 32;
}

CV_KERNEL uint64_t cv_edge_node(uint64_t edge)
{
    return edge & UINT32_MAX;
}

/* A walk in progress. Where `u` and `distance` are not wanted, their cost folds away. */
typedef struct {
    cv_xyz r, u; /* in the current frame */
    double distance;
    uint64_t edge;
} cv_walker;

CV_KERNEL void cv_walk_test(const cv_graph *graph, const cv_walk_stage *stage, cv_form_kind kind,
                            cv_walker *w)
{
    const uint64_t node = cv_edge_node(w->edge);
    const double level = cv_from_bits(graph->words[node]);
    const cv_parabola f = cv_form_along(&stage->shape.test.form, kind, w->r, w->u);
    const double excess = f.value - level;
    const double margin =
        stage->shape.test.margin + stage->shape.test.margin_per_level * fabs(level);
    const double gap = fabs(excess) + margin;
    const double distance = cv_distance_to_close(f, kind, excess > 0 ? 1 : -1, gap);
    /* A margin of f is worth ever less as a cone widens, so curved surfaces add one along the ray.
     */
    w->distance =
        cv_min(w->distance, kind == CV_FORM_PLANE ? distance : distance + CV_OVERSHOOT / 2);
    w->edge = graph->words[node + (excess > 0 ? 2 : 1)];
}

/* The way out of a slab about the origin, as a fraction, so that several share one division. */
typedef struct {
    double gap, speed;
} cv_approach;

CV_KERNEL cv_approach cv_slab_exit(double width, double position, double velocity)
{
    const double ahead = (0.5 + 0x1p-42) * width - (velocity < 0 ? -position : position);
    const cv_approach exit = {width > 0 ? cv_max(ahead, 0) + CV_OVERSHOOT : CV_FAR, fabs(velocity)};
    return exit;
}

CV_KERNEL cv_approach cv_sooner(cv_approach a, cv_approach b)
{
    const bool first = a.gap * b.speed < b.gap * a.speed;
    const cv_approach sooner = {first ? a.gap : b.gap, first ? a.speed : b.speed};
    return sooner;
}

/* Where a point is along one axis of a lattice. */
typedef struct {
    double index, inner_index; /* the second is never outside the lattice */
    double excess;             /* in pitches; positive outside */
} cv_tile_place;

CV_KERNEL cv_tile_place cv_tile_along(double position, double last, double slack)
{
    const double nearest = cv_nearest(position), inner = cv_max(cv_min(nearest, last), 0);
    const double excess = fabs(position - 0.5 * last) - (0.5 * last + (0.5 + slack));
    const cv_tile_place place = {excess > 0 ? nearest : inner, inner, excess};
    return place;
}

/* `has_layers` is given as a constant, so that a flat lattice's z costs nothing. */
CV_KERNEL void cv_enter_tile(const cv_graph *graph, const cv_tiling *tiling, bool has_layers,
                             cv_tile_place i, cv_tile_place j, cv_approach exit, cv_walker *w)
{
    const double row = tiling->last.x + 1, layer = row * (tiling->last.y + 1);
    double index = i.inner_index + j.inner_index * row, excess = cv_max(i.excess, j.excess);
    if (has_layers) {
        const double d = w->r.z, per_pitch = tiling->per_pitch.z;
        const cv_tile_place k =
            cv_tile_along(d * per_pitch, tiling->last.z, tiling->slack * per_pitch);
        index += k.inner_index * layer;
        excess = cv_max(excess, k.excess);
        w->r.z = d - k.index * tiling->pitch.z;
        exit = cv_sooner(exit, cv_slab_exit(tiling->pitch.z, w->r.z, w->u.z));
    }
    const double outside = layer * (tiling->last.z + 1);
    w->edge = graph->words[cv_edge_node(w->edge) + cv_whole(excess > 0 ? outside : index)];
    w->distance = cv_min(exit.gap / exit.speed, w->distance);
}

CV_KERNEL void cv_walk_rectangles(const cv_graph *graph, const cv_tiling *tiling, bool has_layers,
                                  cv_walker *w)
{
    const cv_xyz d = cv_minus(w->r, tiling->first), at = cv_times(d, tiling->per_pitch);
    const cv_xyz slack = cv_scaled(tiling->per_pitch, tiling->slack);
    const cv_tile_place i = cv_tile_along(at.x, tiling->last.x, slack.x);
    const cv_tile_place j = cv_tile_along(at.y, tiling->last.y, slack.y);
    w->r = cv_xyz_of(d.x - i.index * tiling->pitch.x, d.y - j.index * tiling->pitch.y, d.z);
    cv_enter_tile(graph, tiling, has_layers, i, j,
                  cv_sooner(cv_slab_exit(tiling->pitch.x, w->r.x, w->u.x),
                            cv_slab_exit(tiling->pitch.y, w->r.y, w->u.y)),
                  w);
}

/* The centres of hexagons are two rectangular lattices, of the even rows and of the odd. The nearer
 * of the nearest centres of each is the tile's. */
CV_KERNEL void cv_walk_hexagons(const cv_graph *graph, const cv_tiling *tiling, cv_walker *w)
{
    const double sin60 = 0x1.bb67ae8584caap-1, pitch = tiling->pitch.x;
    const cv_xyz e = {tiling->across.x, tiling->across.y, 0}, f = {-e.y, e.x, 0};
    const cv_xyz d = cv_minus(w->r, tiling->first);
    const double a = cv_dot(d, e) * tiling->per_pitch.x; /* in pitches, and in pairs of rows */
    const double b = cv_dot(d, f) * (tiling->per_pitch.x * (0.5 / sin60));
    const double even_a = cv_nearest(a), even_b = cv_nearest(b);
    const double odd_a = even_a + copysign(0.5, a - even_a);
    const double odd_b = even_b + copysign(0.5, b - even_b);
    const bool is_even = fabs(a - even_a) + 3 * fabs(b - even_b) < 1;
    const double centre_a = is_even ? even_a : odd_a, centre_b = is_even ? even_b : odd_b;
    const cv_tile_place i = cv_tile_along(centre_a - centre_b, tiling->last.x, 0);
    const cv_tile_place j = cv_tile_along(2 * centre_b, tiling->last.y, 0);

    const double p = (a - centre_a) * pitch, q = (b - centre_b) * (2 * sin60 * pitch);
    const double speed_p = cv_dot(w->u, e), speed_q = cv_dot(w->u, f);
    w->r = cv_xyz_of(p * e.x + q * f.x, p * e.y + q * f.y, d.z);
    const cv_approach slanted =
        cv_sooner(cv_slab_exit(pitch, 0.5 * p + sin60 * q, 0.5 * speed_p + sin60 * speed_q),
                  cv_slab_exit(pitch, 0.5 * p - sin60 * q, 0.5 * speed_p - sin60 * speed_q));
    cv_enter_tile(graph, tiling, true, i, j, cv_sooner(cv_slab_exit(pitch, p, speed_p), slanted),
                  w);
}

/* Follow one edge. `kind` is that of `stage`, given apart so that it can be a constant. */
CV_KERNEL void cv_walk_node(const cv_graph *graph, const cv_walk_stage *stage, int kind,
                            cv_walker *w)
{
    if (kind == CV_TEST_PLANE) {
        cv_walk_test(graph, stage, CV_FORM_PLANE, w);
    } else if (kind == CV_TEST_ROUND) {
        cv_walk_test(graph, stage, CV_FORM_ROUND, w);
    } else if (kind == CV_TEST_GENERAL) {
        cv_walk_test(graph, stage, CV_FORM_GENERAL, w);
    } else if (kind == CV_RECTANGULAR_TILES) {
        cv_walk_rectangles(graph, &stage->shape.tiling, true, w);
    } else if (kind == CV_FLAT_RECTANGULAR_TILES) {
        cv_walk_rectangles(graph, &stage->shape.tiling, false, w);
    } else if (kind == CV_HEXAGONAL_TILES) {
        cv_walk_hexagons(graph, &stage->shape.tiling, w);
    } else {
        w->r = cv_moved(&stage->shape.motion, w->r);
        w->u = cv_rotated(&stage->shape.motion, w->u);
        w->edge = graph->words[cv_edge_node(w->edge)];
    }
}

typedef struct {
    uint32_t medium, region;
    double distance;
} cv_place;

/* A whole walk, from `edge`: the graph's root, or a gate's (boundary.h). */
CV_ROUTINE cv_place cv_locate(const cv_graph *graph, uint64_t edge, cv_xyz r, cv_xyz u)
{
    cv_walker w = {r, u, CV_FAR, edge};
    while (cv_edge_stage(w.edge) < graph->stage_count) {
        const cv_walk_stage *stage = &graph->stages[cv_edge_stage(w.edge)];
        cv_walk_node(graph, stage, (int)stage->kind, &w);
    }
    const cv_place place = {(uint32_t)(cv_edge_stage(w.edge) - graph->stage_count),
                            (uint32_t)cv_edge_node(w.edge), w.distance};
    return place;
}

#endif

/* extrusion.c - search a geometry's graph for all that depends on one coordinate. */
#include "problems/characteristics/plan.h"

enum {
    MOST_TILES_ALONG = 100000
};

static const double askew = 1e-9; /* radians that still count as parallel */

typedef struct {
    cv_workshop *shop;
    const cv_graph *graph;
    cv_numbering seen;
    cv_growing *planes;
} search;

/* A node, as met from `low` to `high` along the axis. In its frame the axis runs along `axis`, and
 * the coordinate is r . axis + `offset`. */
typedef struct {
    uint64_t edge;
    cv_xyz axis;
    double offset, low, high;
} visit;

static bool is_extruded(search *s, visit v);

bool cv_is_invariant(const cv_form *form, cv_xyz direction)
{
    const cv_xyz bend = cv_form_matrix_times(form, CV_FORM_GENERAL, direction);
    const double size = cv_dot(form->square, form->square) + cv_dot(form->cross, form->cross);
    return cv_dot(bend, bend) <= askew * askew * size &&
           fabs(cv_dot(form->slope, direction)) <=
               askew * sqrt(cv_dot(form->slope, form->slope) + size);
}

/* Follow an edge over a part of the interval, whose ends are then planes. */
static bool follow(search *s, visit v, uint64_t edge, double low, double high)
{
    if (low > v.low + CV_THINNEST && low < v.high - CV_THINNEST)
        cv_push(&s->shop->arena, s->planes, &low, sizeof low);
    v = (visit){edge, v.axis, v.offset, fmax(low, v.low), fmin(high, v.high)};
    return v.high - v.low <= CV_THINNEST || is_extruded(s, v);
}

static bool test_is_extruded(search *s, visit v, const cv_walk_stage *stage, const uint64_t *node)
{
    const cv_form *form = &stage->shape.test.form;
    if (cv_is_invariant(form, v.axis))
        return follow(s, v, node[1], v.low, v.high) && follow(s, v, node[2], v.low, v.high);
    const double facing = cv_dot(form->slope, v.axis);
    const cv_xyz aside = cv_along(form->slope, v.axis, -facing);
    if (stage->kind != CV_TEST_PLANE || cv_dot(aside, aside) > askew * askew)
        return false;
    const double plane = v.offset + facing * cv_from_bits(node[0]);
    return follow(s, v, node[facing > 0 ? 1 : 2], v.low, plane) &&
           follow(s, v, node[facing > 0 ? 2 : 1], plane, v.high);
}

/* The tiles with one index along the axis `a` of the lattice, and what is outside them. */
static bool slice_is_extruded(search *s, visit v, const cv_tiling *tiling, const uint64_t *node,
                              int a, double index)
{
    const size_t size[3] = {(size_t)tiling->last.x + 1, (size_t)tiling->last.y + 1,
                            (size_t)tiling->last.z + 1};
    const size_t stride[3] = {1, size[0], size[0] * size[1]}, b = (size_t)(a + 1) % 3,
                 c = (size_t)(a + 2) % 3;
    const double pitch = cv_component(tiling->pitch, a);
    v.offset += cv_component(v.axis, a) * (cv_component(tiling->first, a) + index * pitch);
    const double low = pitch > 0 ? v.offset - pitch / 2 : v.low;
    const double high = pitch > 0 ? v.offset + pitch / 2 : v.high;
    bool holds = follow(s, v, node[stride[2] * size[2]], low, high);
    v.low = fmax(v.low, low);
    for (size_t i = 0; index >= 0 && index < (double)size[a] && i < size[b] * size[c] && holds; i++)
        holds = follow(
            s, v,
            node[(size_t)index * stride[a] + i % size[b] * stride[b] + i / size[b] * stride[c]],
            low, high);
    return holds;
}

static bool tiles_are_extruded(search *s, visit v, const cv_walk_stage *stage, const uint64_t *node)
{
    const cv_tiling *tiling = &stage->shape.tiling;
    const int a = fabs(v.axis.x) > 0.9 ? 0 : fabs(v.axis.y) > 0.9 ? 1 : 2;
    const double sign = cv_component(v.axis, a), per_pitch = cv_component(tiling->per_pitch, a);
    if (fabs(cv_component(v.axis, (a + 1) % 3)) + fabs(cv_component(v.axis, (a + 2) % 3)) > askew ||
        (stage->kind == CV_HEXAGONAL_TILES && a != 2))
        return false;
    const double first = cv_component(tiling->first, a);
    const double from = round((sign * (v.low - v.offset) - first) * per_pitch);
    const double to = round((sign * (v.high - v.offset) - first) * per_pitch);
    bool holds = fabs(to - from) <= MOST_TILES_ALONG;
    for (int i = 0; holds && i <= fabs(to - from); i++)
        holds = slice_is_extruded(s, v, tiling, node, a, fmin(from, to) + i);
    return holds;
}

static bool is_extruded(search *s, visit v)
{
    const size_t known = s->seen.count;
    if (cv_edge_stage(v.edge) >= s->graph->stage_count ||
        cv_number_of(s->shop, &s->seen, &v, sizeof v) < known)
        return true;
    const cv_walk_stage *stage = &s->graph->stages[cv_edge_stage(v.edge)];
    const uint64_t *node = s->graph->words + cv_edge_node(v.edge);
    if (stage->kind <= CV_TEST_GENERAL)
        return test_is_extruded(s, v, stage, node);
    if (stage->kind != CV_CHANGE_FRAME)
        return tiles_are_extruded(s, v, stage, node);
    const cv_motion *motion = &stage->shape.motion;
    return is_extruded(s, (visit){node[0], cv_rotated(motion, v.axis),
                                  v.offset + cv_dot(motion->origin, v.axis), v.low, v.high});
}

bool cv_find_planes(cv_workshop *shop, const cv_graph *graph, int axis, double low, double high,
                    cv_growing *planes)
{
    search s = {.shop = shop, .graph = graph, .planes = planes};
    return is_extruded(&s, (visit){graph->root, {axis == 0, axis == 1, axis == 2}, 0, low, high});
}

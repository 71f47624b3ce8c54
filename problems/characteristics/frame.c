/* frame.c - how many dimensions a model has, along which axis it is extruded, and its layers. */
#include <inttypes.h>
#include <stdlib.h>

#include "problems/characteristics/plan.h"

enum {
    MOST_LAYERS = 10000
};

/* Along an endless axis, a mesh's edge this far out stands for no edge. */
static const double endless_edge = 1000;

/* One of the model's axes. */
typedef struct {
    double low, high;
    bool is_extruded;
    bool is_uniform;          /* the flux, summed along it, obeys an equation without it */
    cv_growing planes, edges; /* of the geometry; and those with the overlays' */
} survey;

static bool is_endless(const survey *s)
{
    return s->high - s->low >= CV_FAR / 2;
}

static bool is_mirror(const cv_boundaries *boundaries, size_t face)
{
    const cv_boundary *wall = &boundaries->list[face];
    return wall->side == 0 ||
           (wall->albedo == 1 && (wall->condition == CV_REFLECTIVE ||
                                  (wall->condition == CV_PERIODIC && wall->partner == (face ^ 1))));
}

static void add_overlay_edges(cv_workshop *shop, const cv_overlay *overlay, int axis, survey *s)
{
    const cv_mesh_table *mesh = &overlay->table;
    s->is_extruded &= cv_mesh_axis(mesh->kind, axis) == CV_AXIS_LINE;
    if (axis >= (int)mesh->rank || cv_mesh_axis(mesh->kind, axis) != CV_AXIS_LINE)
        return;
    for (size_t i = 0; i <= mesh->size[axis]; i++) {
        const double edge =
            overlay->edges[mesh->first_edge[axis] + i].key + cv_component(mesh->origin, axis);
        if (edge <= s->low + CV_THINNEST || edge >= s->high - CV_THINNEST ||
            (is_endless(s) && mesh->size[axis] == 1 && fabs(edge) >= endless_edge))
            continue;
        if (is_endless(s) && overlay->node)
            cv_give_up(shop, overlay->node,
                       "this mesh has an edge along %c, where the model is endless; method moc "
                       "needs one bin there, from -%g cm or less to %g or more",
                       "xyz"[axis], endless_edge, endless_edge);
        cv_push(&shop->arena, &s->edges, &edge, sizeof edge);
    }
}

/* The box of a source does not count against a uniform axis, since no tally can then see it. */
static survey survey_axis(cv_workshop *shop, const cv_moc_plan *plan, int axis)
{
    const cv_geometry *g = &plan->neutronics->geometry;
    const cv_xyz direction = {axis == 0, axis == 1, axis == 2};
    survey s = {0};
    cv_bound_axis(g, axis, &s.low, &s.high);
    s.is_extruded = cv_find_planes(shop, &g->graph, axis, s.low, s.high, &s.planes);
    for (size_t b = CV_BOX_FACES; b < g->boundaries.count; b++)
        s.is_extruded &= cv_is_invariant(&g->boundaries.list[b].form, direction);
    for (size_t i = 0; i < s.planes.count; i++)
        cv_push(&shop->arena, &s.edges, (double *)s.planes.items + i, sizeof(double));
    for (size_t i = 0; i < plan->overlay_count; i++)
        if (plan->overlays[i].node)
            add_overlay_edges(shop, &plan->overlays[i], axis, &s);
    const size_t face = 2 * (size_t)axis;
    s.is_uniform = s.is_extruded && s.edges.count == 0 && is_mirror(&g->boundaries, face) &&
                   is_mirror(&g->boundaries, face + 1);
    for (size_t i = 0; i < plan->overlay_count && !s.is_uniform; i++)
        if (!plan->overlays[i].node)
            add_overlay_edges(shop, &plan->overlays[i], axis, &s);
    for (size_t f = face; f < face + 2; f++) {
        const cv_boundary *wall = &g->boundaries.list[f];
        s.is_extruded &= wall->condition != CV_PERIODIC || wall->partner == (f ^ 1);
    }
    if (!s.is_uniform && is_endless(&s))
        cv_give_up(
            shop, plan->blame,
            "method moc needs boundaries at both ends of %c, since the model varies along it",
            "xyz"[axis]);
    return s;
}

static int compare_numbers(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorted, with both ends and no repeats. `count` gets the number of intervals. */
static const double *edges_from(cv_workshop *shop, cv_growing list, double low, double high,
                                size_t *count)
{
    double *edges = cv_product(shop, list.count + 2, sizeof *edges), *given = list.items;
    if (list.count)
        qsort(given, list.count, sizeof *given, compare_numbers);
    size_t n = 0;
    edges[0] = low;
    for (size_t i = 0; i < list.count; i++)
        if (given[i] > edges[n] + CV_THINNEST)
            edges[++n] = given[i];
    edges[ *count = n + 1] = high;
    return edges;
}

static void check_wall(cv_workshop *shop, const cv_moc_plan *plan, const cv_boundary *wall)
{
    const cv_surface *surface = &plan->neutronics->description.csg.surfaces[wall->surface];
    const char *fault = NULL;
    if (wall->condition == CV_WHITE)
        fault = "a white boundary";
    else if (wall->condition > CV_VACUUM && wall->kind != CV_FORM_PLANE)
        fault = "a curved boundary that is not a vacuum";
    else if (wall->condition && wall->side == 0 && plan->frame.rank == 3)
        fault = "a 3D model whose outline is not convex";
    if (fault)
        cv_give_up(shop, surface->node, "surface %" PRId64 ": %s is not supported by method moc",
                   surface->id, fault);
}

/* The faces across axes past the plane become no walls. An infinite medium gets two mirrors. */
static void keep_walls(cv_workshop *shop, cv_moc_plan *plan, bool is_infinite)
{
    cv_frame *frame = &plan->frame;
    frame->walls = plan->neutronics->geometry.boundaries;
    cv_boundary *list = cv_product(shop, frame->walls.count, sizeof *list);
    for (size_t b = 0; b < frame->walls.count; b++) {
        check_wall(shop, plan, &frame->walls.list[b]);
        const int across = (int)(b / 2);
        if (b >= CV_BOX_FACES || across == frame->axis[0] ||
            (across == frame->axis[1] && frame->rank > 1))
            list[b] = frame->walls.list[b];
        frame->has_gates |= list[b].condition && list[b].side == 0;
    }
    for (int end = 0; is_infinite && end < 2; end++)
        list[2 * frame->axis[0] + end] =
            (cv_boundary){.form.slope = cv_in_model(frame, 1, 0, 0),
                          .level = end ? frame->high[0] : frame->low[0],
                          .side = end ? -1 : 1,
                          .albedo = 1,
                          .condition = CV_REFLECTIVE};
    frame->walls.list = list;
}

static double point_within(const survey *s)
{
    return !is_endless(s)         ? (s->low + s->high) / 2
           : s->low > -CV_FAR / 2 ? s->low + 1
           : s->high < CV_FAR / 2 ? s->high - 1
                                  : 0;
}

static int rank_of(const survey *s)
{
    return s->is_uniform + s->is_extruded;
}

void cv_choose_frame(cv_workshop *shop, cv_moc_plan *plan)
{
    survey all[3];
    int z = 0;
    for (int axis = 0; axis < 3; axis++) {
        all[axis] = survey_axis(shop, plan, axis);
        z = rank_of(&all[axis]) >= rank_of(&all[z]) ? axis : z;
    }
    if (!all[z].is_extruded)
        cv_give_up(shop, plan->blame,
                   "method moc needs a geometry that is extruded along x, y or z, with any "
                   "cylindrical mesh along the same axis; spheres, cones and tilted surfaces are "
                   "not supported");
    const int first = z == 0, second = z == 2 ? 1 : 2,
              swaps = all[first].is_uniform && !all[second].is_uniform;
    cv_frame *frame = &plan->frame;
    *frame = (cv_frame){.axis = {swaps ? second : first, swaps ? first : second, z}};
    frame->rank = !all[z].is_uniform ? 3 : all[frame->axis[1]].is_uniform ? 1 : 2;
    for (int i = 0; i < 3; i++) {
        const survey *s = &all[frame->axis[i]];
        const double half = i < frame->rank ? 0.5 : 0;
        const bool is_point = i >= frame->rank || is_endless(s);
        frame->low[i] = is_point ? point_within(s) - half : s->low;
        frame->high[i] = is_point ? point_within(s) + half : s->high;
    }
    frame->is_infinite = frame->rank == 1 && all[frame->axis[0]].is_uniform;
    keep_walls(shop, plan, is_endless(&all[frame->axis[0]]));
    frame->planes = edges_from(shop, all[z].planes, frame->low[2], frame->high[2], &frame->zones);
    frame->layer_edges =
        edges_from(shop, all[z].edges, frame->low[2], frame->high[2], &frame->layers);
}

static double layers_in(const cv_moc_plan *plan, size_t interval)
{
    const double *edges = plan->frame.layer_edges + interval;
    return fmax(1, ceil((edges[1] - edges[0]) / plan->axial_mesh - 1e-6));
}

void cv_cut_layers(cv_workshop *shop, cv_moc_plan *plan)
{
    cv_frame *frame = &plan->frame;
    double count = 0;
    for (size_t i = 0; i < frame->layers; i++)
        count += layers_in(plan, i);
    if (count > MOST_LAYERS)
        cv_give_up(shop, plan->blame,
                   "%.0f axial layers are over the limit of %d; raise moc.axial_mesh", count,
                   MOST_LAYERS);
    double *edges = cv_product(shop, (size_t)count + 1, sizeof *edges), *next = edges;
    for (size_t i = 0; i < frame->layers; i++) {
        const double *old = frame->layer_edges + i, parts = layers_in(plan, i);
        for (int part = 0; part < parts; part++)
            *next++ = old[0] + (old[1] - old[0]) * part / parts;
    }
    *next = frame->high[2];
    frame->layer_edges = edges;
    frame->layers = (size_t)count;
}

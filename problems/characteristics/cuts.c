/* cuts.c - which column a point of the plane is in, and how far a ray stays there.
 *
 * The geometry's own walk gives the cell, the lattice tiles on the way to it, and the last cylinder
 * that it tested. Rings and sectors go about that cylinder, a grid cuts all but the tiles of pins,
 * and the overlays cut everything. A column lies in one such piece in every zone.
 */
#include "problems/characteristics/plan.h"

enum {
    LATTICE_PROBES = 256
};

/* A point among coaxial cylinders, in their frame. Radii are squared. */
typedef struct {
    const cv_form *form; /* or NULL */
    cv_xyz r, u;
    double inner, outer; /* 0 and CV_FAR where there is no such cylinder */
} annulus;

typedef struct {
    cv_walker walker;
    annulus pin;
    const cv_tiling *tiling; /* the last on the way, or NULL */
    uint64_t key;
} path;

static uint64_t mixed(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x9e3779b97f4a7c15;
    return (key ^ key >> 29) * 0xbf58476d1ce4e5b9 + 1;
}

/* 0 unless the form is that of a circular cylinder along an axis of its frame. */
static double cylinder_scale(const cv_form *form)
{
    const cv_xyz s = form->square;
    const double a = s.x == 0 ? s.y : s.x, b = s.z == 0 ? s.y : s.z;
    return a == b && a > 0 && s.x * s.y * s.z == 0 ? a : 0;
}

static void note_cylinder(const cv_graph *graph, const cv_form *form, path *p)
{
    const double scale = cylinder_scale(form);
    if (scale == 0)
        return;
    if (!p->pin.form || cv_dot(cv_minus(form->centre, p->pin.form->centre),
                               cv_minus(form->centre, p->pin.form->centre)) > 0)
        p->pin = (annulus){form, cv_minus(p->walker.r, form->centre), p->walker.u, 0, CV_FAR};
    const double level = cv_from_bits(graph->words[cv_edge_node(p->walker.edge)]);
    if (cv_form_value(form, CV_FORM_ROUND, p->walker.r) > level)
        p->pin.inner = cv_max(p->pin.inner, level / scale);
    else
        p->pin.outer = cv_min(p->pin.outer, level / scale);
}

static path walk(const cv_graph *graph, cv_xyz r, cv_xyz u)
{
    const double per_cm = 3141.59265; /* so that no round length falls on a step */
    path p = {.walker = {r, u, CV_FAR, graph->root}};
    while (cv_edge_stage(p.walker.edge) < graph->stage_count) {
        const cv_walk_stage *stage = &graph->stages[cv_edge_stage(p.walker.edge)];
        const cv_xyz before = p.walker.r;
        if (stage->kind == CV_TEST_ROUND)
            note_cylinder(graph, &stage->shape.test.form, &p);
        cv_walk_node(graph, stage, (int)stage->kind, &p.walker);
        if (stage->kind != CV_RECTANGULAR_TILES && stage->kind != CV_HEXAGONAL_TILES)
            continue;
        const cv_xyz tile = cv_scaled(cv_minus(before, p.walker.r), per_cm);
        p.key = mixed(mixed(mixed(p.key, cv_whole(tile.x)), cv_whole(tile.y)), cv_whole(tile.z));
        p.tiling = &stage->shape.tiling;
        p.pin.form = NULL;
    }
    p.key = mixed(p.key, p.walker.edge);
    return p;
}

static cv_heading across(const cv_form *cylinder, cv_xyz v)
{
    return (cv_heading){cylinder->square.x == 0 ? v.y : v.x, cylinder->square.z == 0 ? v.y : v.z};
}

static double cross(cv_heading a, cv_heading b)
{
    return a.x * b.y - a.y * b.x;
}

static void stop_at_circle(cv_parabola f, double level, double side, cv_cut *cut)
{
    const double gap = fabs(f.value - level) + CV_OVERSHOOT * (1 + level);
    cut->distance = cv_min(cut->distance, cv_distance_to_close(f, CV_FORM_ROUND, side, gap));
}

/* Rings have the area that `rings` of them would have within the outer cylinder, or less. Outside
 * the last cylinder they go on until the area has doubled. */
static void cut_rings(const cv_moc_plan *plan, const annulus *pin, cv_heading r, cv_heading u,
                      cv_cut *cut)
{
    const bool is_inside = pin->outer < plan->pin_size * plan->pin_size;
    const double span = is_inside ? pin->outer - pin->inner : pin->inner;
    const double count = ceil((double)plan->rings * (is_inside ? span / pin->outer : 1));
    if (count <= 1)
        return;
    const cv_parabola f = {r.x * r.x + r.y * r.y, r.x * u.x + r.y * u.y, u.x * u.x + u.y * u.y};
    const double step = span / count;
    const double ring = cv_max(0, cv_min(cv_floor((f.value - pin->inner) / step), count - 1));
    if (ring > 0)
        stop_at_circle(f, pin->inner + ring * step, 1, cut);
    if (ring < count - 1)
        stop_at_circle(f, pin->inner + (ring + 1) * step, -1, cut);
    cut->key = mixed(cut->key, cv_whole(ring));
}

static void cut_sectors(const cv_moc_plan *plan, cv_heading r, cv_heading u, cv_cut *cut)
{
    const cv_heading *edge = plan->sector_edges, *last = edge + plan->sectors - 1;
    if (plan->sectors == 1)
        return;
    while (edge < last && !(cross(edge[0], r) >= 0 && cross(edge[1], r) < 0))
        edge++;
    for (int side = 0; side < 2; side++) {
        const double closing = side ? cross(edge[1], u) : -cross(edge[0], u);
        if (closing > 0)
            cut->distance =
                cv_min(cut->distance, (fabs(cross(edge[side], r)) + CV_OVERSHOOT) / closing);
    }
    cut->key = mixed(cut->key, (uint64_t)(edge - plan->sector_edges));
}

/* Returns whether the point is in the tile of a pin. */
static bool cut_zone(const cv_moc_plan *plan, cv_xyz r, cv_xyz u, cv_cut *cut)
{
    const cv_graph *graph = &plan->neutronics->geometry.graph;
    const path p = walk(graph, r, u);
    cut->key = mixed(cut->key, p.key);
    cut->distance = cv_min(cut->distance, p.walker.distance);
    cut->is_gap |= cv_edge_stage(p.walker.edge) == graph->stage_count + CV_NO_CELL;
    const annulus *pin = &p.pin;
    const double largest = plan->pin_size * plan->pin_size;
    if (!pin->form || !(pin->outer < largest || (pin->inner > 0 && pin->inner < largest)))
        return false;
    const cv_heading at = across(pin->form, pin->r), way = across(pin->form, pin->u);
    cut_rings(plan, pin, at, way, cut);
    cut_sectors(plan, at, way, cut);
    return p.tiling && cv_max(p.tiling->pitch.x, p.tiling->pitch.y) <= plan->pin_size;
}

static void cut_by_line(const cv_grid *grid, int axis, double r, double u, cv_cut *cut)
{
    const double width = grid->width[axis], at = (r - grid->origin[axis]) / width - 0.5;
    const double index = cv_nearest(at);
    const cv_approach exit = cv_slab_exit(width, (at - index) * width, u);
    if (exit.speed > 0)
        cut->distance = cv_min(cut->distance, exit.gap / exit.speed);
    cut->key = mixed(cut->key, cv_whole(index));
}

static void cut_by_overlay(const cv_frame *frame, const cv_overlay *overlay, cv_heading at,
                           cv_xyz u, cv_cut *cut)
{
    const cv_mesh_table *mesh = &overlay->table;
    const double low = cv_max(frame->low[2], cv_component(mesh->low, frame->axis[2]));
    const double high = cv_min(frame->high[2], cv_component(mesh->high, frame->axis[2]));
    const cv_xyz r = cv_in_model(frame, at.x, at.y, (low + high) / 2);
    cv_stay stay;
    if (mesh->kind != CV_MESH_REGULAR) {
        const cv_mesh_index index = cv_index_in_mesh(mesh, overlay->edges, r);
        stay = (cv_stay){cv_bin_of_index(mesh, index),
                         cv_distance_in_mesh(mesh, overlay->edges, index, r, u)};
    } else if ((stay = cv_regular_stay(mesh, r, u)).bin < 0) {
        const cv_span inside = cv_span_in_mesh(mesh, (cv_span){0, CV_FAR}, r, u);
        stay.distance = inside.from < inside.to ? inside.from + mesh->overshoot : CV_FAR;
    }
    cut->key = mixed(cut->key, cv_whole(stay.bin));
    cut->distance = cv_min(stay.distance, cut->distance);
}

cv_cut cv_cut_at(const cv_moc_plan *plan, cv_heading r, cv_heading u)
{
    const cv_frame *frame = &plan->frame;
    const cv_xyz way = cv_in_model(frame, u.x, u.y, 0);
    cv_cut cut = {0, CV_FAR, false};
    bool is_pin = false;
    for (size_t zone = 0; zone < frame->zones; zone++)
        is_pin |= cut_zone(plan, cv_in_model(frame, r.x, r.y, cv_middle_of(frame->planes, zone)),
                           way, &cut);
    if (!is_pin) {
        cut_by_line(&plan->grid, 0, r.x, u.x, &cut);
        cut_by_line(&plan->grid, 1, r.y, u.y, &cut);
    }
    for (size_t i = 0; i < plan->overlay_count; i++)
        cut_by_overlay(frame, &plan->overlays[i], r, way, &cut);
    return cut;
}

cv_xyz cv_probe_point(const cv_frame *frame, int n)
{
    const double steps[3] = {0.8191725134, 0.6710436067, 0.5497004779}; /* the R3 sequence */
    double at[3];
    for (int a = 0; a < 3; a++)
        at[a] =
            frame->low[a] + (frame->high[a] - frame->low[a]) * (n * steps[a] - floor(n * steps[a]));
    return cv_in_model(frame, at[0], at[1], at[2]);
}

/* A walk along each of our axes finds that axis in the cylinder's frame, which may be turned. */
cv_circle cv_circle_around(const cv_moc_plan *plan, cv_xyz r)
{
    const cv_graph *graph = &plan->neutronics->geometry.graph;
    const annulus x = walk(graph, r, cv_in_model(&plan->frame, 1, 0, 0)).pin;
    if (!x.form || x.outer == CV_FAR)
        return (cv_circle){{0, 0}, 0};
    const annulus y = walk(graph, r, cv_in_model(&plan->frame, 0, 1, 0)).pin;
    const cv_heading at = cv_in_plane(&plan->frame, r);
    return (cv_circle){{at.x - cv_dot(x.r, x.u), at.y - cv_dot(y.r, y.u)}, sqrt(x.outer)};
}

cv_grid cv_finest_lattice(const cv_moc_plan *plan)
{
    const cv_frame *f = &plan->frame;
    cv_grid grid = {{f->low[0], f->low[1]}, {f->high[0] - f->low[0], f->high[1] - f->low[1]}};
    const cv_xyz u = {0.36, 0.48, 0.8};
    for (int i = 1; i <= LATTICE_PROBES && f->rank > 1; i++) {
        const cv_xyz r = cv_probe_point(f, i);
        const path p = walk(&plan->neutronics->geometry.graph, r, u);
        if (!p.tiling || p.tiling->across.x != 0 || p.tiling->across.y != 0 ||
            cv_dot(p.walker.u, u) < 1 - 1e-12)
            continue;
        const cv_heading pitch = cv_in_plane(f, p.tiling->pitch);
        const cv_heading centre = cv_in_plane(f, cv_minus(r, p.walker.r));
        if (pitch.x * pitch.y > 0 && pitch.x * pitch.y < grid.width[0] * grid.width[1])
            grid = (cv_grid){{centre.x - pitch.x / 2, centre.y - pitch.y / 2}, {pitch.x, pitch.y}};
    }
    return grid;
}

#include "core/geometry/survey.h"

#include <inttypes.h>

#include "core/geometry/direct.h"
#include "core/geometry/outline.h"
#include "core/geometry/spans.h"
#include "core/random.h"

#define THINNEST 1e-8 /* cm each way; anything thinner is put down to rounding */

enum {
    MAX_RAYS = 200000,
    MAX_PROBES = 400000,
    CROWDED = 100,         /* cells in one universe */
    MAX_EFFORT = 20000000, /* in surfaces looked at */
    STEP_EFFORT = 8,       /* of a step to the next tile, or of a universe's bookkeeping */
    TILES_ENTERED = 3,     /* of each lattice that a ray meets; other rays see the rest */
    TILES_PASSED = 100
};

typedef struct {
    cv_workshop *shop;
    const cv_csg *csg;
    const cv_geometry *geometry;
    cv_outline outline;
    cv_indices *uses;   /* by universe: pairs of a cell and a slot of its fill */
    cv_box *boxes;      /* by cell: where it is used */
    cv_indices targets; /* the cells whose box is not empty */
    cv_spans spans;
    cv_stream random;
    cv_ray ray;         /* in the root's frame */
    double entered;     /* where it was first in a cell, or CV_FAR */
    double end;         /* where a boundary ends it, or CV_FAR */
    uint32_t last_cell; /* the last that it entered which has a fill, to blame if that is all gap */
} surveyor;

/* A stretch that seems to be in two cells, or in none of a universe or lattice. */
typedef struct {
    const cv_cell *cells[2];
    const cv_universe *universe;
    const cv_lattice *lattice;
} suspect;

static bool is_faulty_at(const cv_csg *csg, const suspect *fault, cv_xyz r)
{
    if (fault->lattice)
        return cv_tile_at(fault->lattice, r).universe == CV_NONE;
    if (!fault->universe)
        return cv_region_holds(csg, &fault->cells[0]->region, r) &&
               cv_region_holds(csg, &fault->cells[1]->region, r);
    for (size_t c = 0; c < fault->universe->cell_count; c++)
        if (cv_region_holds(csg, &csg->cells[fault->universe->cells[c]].region, r))
            return false;
    return true;
}

static void report(surveyor *s, const suspect *fault, cv_xyz r)
{
    const cv_cell *cell = fault->cells[0];
    if (fault->lattice)
        cv_give_up(
            s->shop, cell->node,
            "cell %" PRId64 " reaches past the tiles of lattice %" PRId64
            " at (%.9g, %.9g, %.9g); give the lattice an outer universe, or make the cell smaller",
            cell->id, fault->lattice->id, r.x, r.y, r.z);
    if (fault->universe)
        cv_give_up(
            s->shop, cell->node,
            "there is a gap beside cell %" PRId64 ": no cell of universe %" PRId64
            " holds (%.9g, %.9g, %.9g); fill it, or give the surface there a boundary condition",
            cell->id, fault->universe->id, r.x, r.y, r.z);
    cv_give_up(s->shop, cell->node,
               "cell %" PRId64 " overlaps cell %" PRId64 " (line %d) at (%.9g, %.9g, %.9g)",
               cell->id, fault->cells[1]->id, fault->cells[1]->node->line, r.x, r.y, r.z);
}

static double thinnest_at(const surveyor *s, double distance)
{
    const cv_xyz r = s->ray.r;
    return THINNEST + 1e-12 * (sqrt(cv_dot(r, r)) + distance);
}

/* A grazing ray stretches what rounding leaves, so the fault must hold all round a point. */
static void examine(surveyor *s, const suspect *fault, const cv_ray *ray, double from, double to)
{
    from = cv_max(from, s->entered);
    to = cv_min(to, s->end);
    const double thinnest = thinnest_at(s, from);
    if (to - from < 2 * thinnest)
        return;
    const double middle = from + cv_min(0.5 * (to - from), 1e-3 + 1e3 * thinnest);
    const cv_xyz r = cv_along(ray->r, ray->u, middle);
    for (int i = 0; i < 6; i++)
        if (!is_faulty_at(s->csg, fault,
                          cv_along(r, cv_axis_vector(i / 2), i % 2 ? thinnest : -thinnest)))
            return;
    report(s, fault, cv_along(s->ray.r, s->ray.u, middle));
}

static bool goes_on(const surveyor *s, double distance)
{
    return distance < s->end && s->spans.effort < MAX_EFFORT;
}

static void follow_universe(surveyor *s, uint32_t index, const cv_ray *ray, bool is_in_place);

static void follow_lattice(surveyor *s, const cv_cell *cell, const cv_ray *ray)
{
    const cv_lattice *lattice = &s->csg->lattices[cell->fill];
    const int most = lattice->outer == CV_NONE ? TILES_PASSED : TILES_ENTERED;
    double at = ray->from;
    for (int count = 0; count < most && goes_on(s, at); count++) {
        at += thinnest_at(s, at);
        if (at >= ray->to)
            return;
        const cv_lattice_tile tile = cv_tile_at(lattice, cv_along(ray->r, ray->u, at));
        cv_ray inner = {cv_minus(ray->r, tile.centre), ray->u, at, 0};
        at = inner.to =
            cv_min(at + cv_tile_exit(lattice, cv_along(inner.r, inner.u, at), inner.u), ray->to);
        s->spans.effort += STEP_EFFORT;
        if (tile.universe == CV_NONE)
            examine(s, &(suspect){{cell}, .lattice = lattice}, ray, inner.from, inner.to);
        else if (count < TILES_ENTERED)
            follow_universe(s, tile.universe, &inner, false);
    }
}

/* `is_in_place` says that this is the root's frame, where boundary conditions act. */
static void follow_cell(surveyor *s, uint32_t index, cv_ray ray, bool is_in_place)
{
    const cv_cell *cell = &s->csg->cells[index];
    if (is_in_place) {
        const double near = thinnest_at(s, ray.to);
        const cv_ray exit = {ray.r, ray.u, ray.to - near, ray.to + near};
        s->spans.effort += cv_term_of(&s->outline.claims, s->outline.regions[index])->weight / 8;
        if (cv_meets_boundary(s->csg, &cell->region, &exit))
            s->end = cv_min(s->end, ray.to);
    }
    ray.to = cv_min(ray.to, s->end);
    if (cell->fill_kind == CV_FILL_MEDIUM) {
        s->entered = cv_min(s->entered, ray.from);
        return;
    }
    if (cell->is_moved) {
        ray.r = cv_moved(&cell->to_fill, ray.r);
        ray.u = cv_rotated(&cell->to_fill, ray.u);
    }
    s->last_cell = index;
    if (cell->fill_kind == CV_FILL_LATTICE)
        follow_lattice(s, cell, &ray);
    else
        follow_universe(s, cell->fill, &ray, is_in_place && cv_fills_in_place(cell));
}

static void follow_universe(surveyor *s, uint32_t index, const cv_ray *ray, bool is_in_place)
{
    const cv_cell *cells = s->csg->cells;
    const cv_universe *universe = &s->csg->universes[index];
    const size_t first = s->spans.count;
    cv_add_spans(&s->spans, universe, ray);
    s->spans.effort += STEP_EFFORT;
    cv_span last = {ray->from, ray->from, s->last_cell}; /* that which reaches furthest so far */
    for (size_t i = first;
         i < s->spans.count && goes_on(s, cv_min(last.to, s->spans.items[i].from)); i++) {
        const cv_span span = s->spans.items[i];
        if (span.from < last.to)
            examine(s, &(suspect){.cells = {&cells[span.cell], &cells[last.cell]}}, ray, span.from,
                    cv_min(span.to, last.to));
        else
            examine(s,
                    &(suspect){{&cells[i == first ? span.cell : last.cell]}, .universe = universe},
                    ray, last.to, span.from);
        if (span.to <= last.to)
            continue;
        follow_cell(s, span.cell, (cv_ray){ray->r, ray->u, cv_max(span.from, last.to), span.to},
                    is_in_place);
        last = span;
    }
    if (goes_on(s, last.to))
        examine(s, &(suspect){{&cells[last.cell]}, .universe = universe}, ray, last.to, ray->to);
    s->spans.count = first;
}

static double between(surveyor *s, double low, double high)
{
    return low + (high - low) * cv_uniform(&s->random);
}

static cv_xyz point_in(surveyor *s, const cv_box *box)
{
    double r[3];
    for (int i = 0; i < 3; i++)
        r[i] = between(s, box->low[i], box->high[i]);
    return cv_xyz_from(r);
}

/* The centre of a slot's tile. For the `outer`, any tile in or next to the lattice. */
static cv_xyz slot_centre(surveyor *s, const cv_lattice *lattice, size_t slot)
{
    const cv_xyz last = lattice->tiling.last;
    if (slot == lattice->tile_count) {
        const cv_xyz at =
            point_in(s, &(cv_box){{-1, -1, -1}, {last.x + 2, last.y + 2, last.z + 2}});
        return cv_tile_centre(lattice, cv_xyz_of(floor(at.x), floor(at.y), floor(at.z)));
    }
    const size_t columns = (size_t)last.x + 1, rows = (size_t)last.y + 1;
    const size_t row = slot / columns % rows, layer = slot / columns / rows;
    return cv_tile_centre(lattice, cv_xyz_of((double)(slot % columns), (double)row, (double)layer));
}

/* Take a point of a universe up to the root's frame, by a random one of the ways there. */
static cv_xyz raised(surveyor *s, uint32_t universe, cv_xyz r)
{
    while (universe != s->csg->root) {
        const cv_indices *uses = &s->uses[universe];
        const uint32_t *use =
            &uses->items[(size_t)between(s, 0, (double)uses->count) % uses->count / 2 * 2];
        const cv_cell *cell = &s->csg->cells[use[0]];
        const cv_motion *m = &cell->to_fill;
        if (cell->fill_kind == CV_FILL_LATTICE)
            r = cv_along(r, slot_centre(s, &s->csg->lattices[cell->fill], use[1]), 1);
        if (cell->is_moved)
            r = cv_along(cv_along(cv_along(m->origin, m->x, r.x), m->y, r.y), m->z, r.z);
        universe = cell->universe;
    }
    return r;
}

static void shoot_from(surveyor *s, uint32_t index, cv_xyz start)
{
    const cv_xyz sides = cv_minus(s->geometry->view_high, s->geometry->view_low);
    const cv_xyz direction = cv_unit(point_in(s, &(cv_box){{-1, -1, -1}, {1, 1, 1}}));
    /* Past this, rounding would part surfaces that coincide. */
    s->ray = (cv_ray){start, direction, 0, 1e3 * sqrt(cv_dot(sides, sides))};
    s->entered = s->end = CV_FAR;
    s->last_cell = index;
    follow_universe(s, s->csg->root, &s->ray, true);
}

/* A prime stride visits every cell, and spreads the first visits among them. */
static uint32_t target(const surveyor *s, uint64_t i)
{
    return s->targets.items[i * 2654435761U % s->targets.count];
}

static cv_xyz point_near(surveyor *s, uint32_t cell)
{
    const cv_xyz sides = cv_minus(s->geometry->view_high, s->geometry->view_low);
    const cv_box box = cv_box_closed(s->boxes[cell], cv_max(sides.x, cv_max(sides.y, sides.z)));
    return point_in(s, &box);
}

/* A ray through a crowded universe is costly, so there are few. The graph gives a cheap hint of
 * where to send one: a point of one cell that it finds in another. */
static void probe(surveyor *s, uint32_t index)
{
    const cv_cell *cell = &s->csg->cells[index];
    if (s->csg->universes[cell->universe].cell_count < CROWDED || cell->fill_kind != CV_FILL_MEDIUM)
        return;
    const cv_xyz r = point_near(s, index);
    s->spans.effort += cv_term_of(&s->outline.claims, s->outline.regions[index])->weight;
    if (!cv_region_holds(s->csg, &cell->region, r))
        return;
    const cv_geometry *g = s->geometry;
    const cv_xyz start = raised(s, cell->universe, r);
    const uint32_t region =
        cv_locate_anywhere(&g->graph, &g->boundaries, start, cv_axis_vector(0)).region;
    const uint32_t found = g->regions[region].nesting.cell;
    if (found != index && found != CV_NONE && s->csg->cells[found].universe == cell->universe)
        shoot_from(s, index, start);
}

static void list_uses(surveyor *s, uint32_t index)
{
    const cv_cell *cell = &s->csg->cells[index];
    for (uint32_t slot = 0; slot < cv_slot_count(s->csg, cell); slot++) {
        const uint32_t inner = cv_slot_universe(s->csg, cell, slot);
        if (inner != CV_NONE) {
            cv_append(s->shop, &s->uses[inner], index);
            cv_append(s->shop, &s->uses[inner], slot);
        }
    }
}

static void survey(cv_workshop *shop, void *argument)
{
    surveyor *s = argument;
    s->shop = s->spans.shop = shop;
    s->outline = cv_outline_of(shop, s->csg);
    cv_outline_reach(&s->outline, s->outline.box);
    s->uses = cv_scratch(shop, s->csg->universe_count, sizeof *s->uses);
    s->boxes = cv_scratch(shop, s->csg->cell_count, sizeof *s->boxes);
    for (uint32_t c = 0; c < s->csg->cell_count; c++) {
        const cv_usage *usage = &s->outline.usage[s->csg->cells[c].universe];
        if (usage->height == 0)
            continue;
        list_uses(s, c);
        s->boxes[c] = cv_claim_box(&s->outline.claims, s->outline.regions[c], usage->reach);
        if (!cv_box_is_empty(&s->boxes[c]))
            cv_append(shop, &s->targets, c);
    }
    for (uint64_t i = 0; i < MAX_PROBES && s->targets.count > 0 && s->spans.effort < MAX_EFFORT / 2;
         i++)
        probe(s, target(s, i));
    for (uint64_t i = 0; i < MAX_RAYS && s->targets.count > 0 && s->spans.effort < MAX_EFFORT;
         i++) {
        const uint32_t cell = target(s, i);
        shoot_from(s, cell, raised(s, s->csg->cells[cell].universe, point_near(s, cell)));
    }
}

void cv_geometry_survey(cv_reader *reader, const cv_csg *csg, const cv_geometry *geometry)
{
    surveyor s = {.csg = csg, .geometry = geometry, .spans.csg = csg};
    if (reader->status == CONVOY_OK)
        cv_work(reader, csg->cells[0].node, survey, &s);
}

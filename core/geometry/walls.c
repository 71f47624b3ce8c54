#include "core/geometry/walls.h"

#include <inttypes.h>

#include "core/geometry/periodic.h"

#define LEAST_STEP 1e-10 /* cm */

/* How the cells of a universe stand to one surface, with those of its fills that are in place. */
typedef struct {
    bool is_found;
    bool is_named;
    bool is_on[2];     /* all are on its negative side; on its positive side */
    bool has_stand_in; /* one that does not name it is bounded by another surface in the same place
                        */
    cv_claim acts;     /* beside it, where crossing it leaves a cell that names it */
} standing;

typedef struct {
    cv_outline *outline;
    uint32_t surface;
    standing *standings; /* by universe */
    uint8_t *seen;       /* by universe: bit 0 in place, and bit 1 displaced */
} inquiry;

/* Whether a claim names a surface that coincides with this one. */
static bool follows(const cv_claims *claims, cv_claim claim, const cv_quadric *surface)
{
    const cv_term *term = cv_term_of(claims, claim);
    for (size_t i = 0; i < term->count; i++)
        if (follows(claims, term->parts[i], surface))
            return true;
    return term->surface.form == surface->form &&
           fabs(term->surface.level - surface->level) <= surface->tolerance;
}

/* Where crossing a surface leaves a region, for points beside that surface. A union may name a
 * surface that runs on through it, and there, as in OpenMC 0.16, nothing happens. */
static cv_claim leaving(cv_claims *claims, cv_claim region, cv_claim below)
{
    cv_claim on[2], leaves[2];
    for (uint32_t side = 0; side < 2; side++) {
        cv_assume(claims, &CV_ALL_SPACE, below ^ side);
        on[side] = cv_simplify(claims, region);
    }
    for (uint32_t side = 0; side < 2; side++)
        leaves[side] =
            cv_claim_both(claims, below ^ side, cv_claim_both(claims, on[side], on[!side] ^ 1));
    return cv_claim_either(claims, leaves[0], leaves[1]);
}

static standing standing_of(inquiry *q, uint32_t index);

static standing cell_standing(inquiry *q, uint32_t index)
{
    cv_claims *claims = &q->outline->claims;
    const cv_cell *cell = &q->outline->csg->cells[index];
    const cv_claim region = q->outline->regions[index], below = q->outline->below[q->surface];
    standing own =
        cv_fills_in_place(cell) ? standing_of(q, cell->fill) : (standing){.acts = CV_NEVER};
    if (own.is_named)
        own.acts = cv_claim_both(claims, region, own.acts);
    if (cv_region_names(&cell->region, q->surface)) {
        own.is_named = true;
        own.has_stand_in = false;
        own.acts = cv_claim_either(claims, own.acts, leaving(claims, region, below));
    }
    if (q->outline->csg->surfaces[q->surface].condition == CV_TRANSMISSION)
        return own;
    own.has_stand_in |=
        !own.is_named && follows(claims, region, &cv_term_of(claims, below)->surface);
    for (uint32_t side = 0; side < 2; side++)
        own.is_on[side] |= cv_claim_misses(claims, region, below ^ side ^ 1, CV_ALL_SPACE);
    return own;
}

static standing standing_of(inquiry *q, uint32_t index)
{
    if (q->standings[index].is_found)
        return q->standings[index];
    cv_claims *claims = &q->outline->claims;
    const cv_universe *universe = &q->outline->csg->universes[index];
    standing all = {.is_found = true, .is_on = {true, true}};
    const size_t first = claims->stack.count;
    for (size_t c = 0; c < universe->cell_count; c++) {
        const standing own = cell_standing(q, universe->cells[c]);
        all.is_named |= own.is_named;
        all.has_stand_in |= own.has_stand_in;
        all.is_on[0] &= own.is_on[0];
        all.is_on[1] &= own.is_on[1];
        cv_append(claims->shop, &claims->stack, own.acts ^ 1);
    }
    all.acts = cv_claim_all(claims, first) ^ 1;
    q->standings[index] = all;
    return all;
}

/* Whether a surface is in the same place in the frames of a cell and of its fill. */
static bool is_kept_by(const cv_csg *csg, const cv_cell *cell, const cv_surface *surface)
{
    const cv_form *form = &surface->form;
    if (cell->fill_kind == CV_FILL_LATTICE) {
        const cv_tiling *tiling = &csg->lattices[cell->fill].tiling;
        if (surface->kind != CV_FORM_PLANE || fabs(form->slope.z) != 1 || tiling->last.z != 0 ||
            tiling->first.z != 0)
            return false;
    }
    /* These 27 points fix a quadric. */
    for (int i = 0; i < 27 && cell->is_moved; i++) {
        const int row = i / 3 % 3, layer = i / 9;
        const cv_xyz r = {i % 3, row, layer};
        const double f = cv_form_value(form, CV_FORM_GENERAL, r);
        const double moved = cv_form_value(form, CV_FORM_GENERAL, cv_moved(&cell->to_fill, r));
        if (fabs(moved - f) > 1e-10 * (fabs(f) + fabs(surface->level)) + 1e-14)
            return false;
    }
    return true;
}

/* A cell that would make the surface act somewhere that its boundary does not, or NULL. `boundary`
 * is NULL if it has none. A wall's stands for it in any frame that leaves it in place. */
static const cv_cell *stray_cell(inquiry *q, const cv_boundary *boundary, uint32_t index,
                                 bool is_displaced)
{
    const cv_outline *o = q->outline;
    if (q->seen[index] >> is_displaced & 1)
        return NULL;
    q->seen[index] |= (uint8_t)(1 << is_displaced);
    const cv_quadric *surface = &cv_term_of(&o->claims, o->below[q->surface])->surface;
    const cv_box *reach = &o->usage[index].reach;
    const bool can_act =
        is_displaced && (!boundary || (!cv_box_is_empty(reach) && !cv_side_of_box(surface, reach)));
    const cv_cell *stray = NULL;
    for (size_t c = 0; c < o->csg->universes[index].cell_count && !stray; c++) {
        const cv_cell *cell = &o->csg->cells[o->csg->universes[index].cells[c]];
        if (can_act && cv_region_names(&cell->region, q->surface))
            return cell;
        const size_t slots = cv_slot_count(o->csg, cell);
        const bool stays = slots == 0 || cv_fills_in_place(cell) ||
                           (boundary && boundary->side != 0 &&
                            is_kept_by(o->csg, cell, &o->csg->surfaces[q->surface]));
        for (size_t slot = 0; slot < slots && !stray; slot++) {
            const uint32_t inner = cv_slot_universe(o->csg, cell, slot);
            if (inner != CV_NONE)
                stray = stray_cell(q, boundary, inner, is_displaced || !stays);
        }
    }
    return stray;
}

static bool stops_flights(const cv_surface *surface)
{
    return surface->condition != CV_TRANSMISSION || surface->is_tallied;
}

/* `places` gives each surface's place in the list, or CV_NONE. */
static void refuse_strays(cv_outline *o, const cv_walls *walls, const uint32_t *places)
{
    inquiry q = {o, .seen = cv_scratch(o->shop, o->csg->universe_count, 1)};
    for (q.surface = 0; q.surface < o->csg->surface_count; q.surface++) {
        const cv_surface *surface = &o->csg->surfaces[q.surface];
        if (!stops_flights(surface))
            continue;
        memset(q.seen, 0, o->csg->universe_count);
        const uint32_t place = places[q.surface];
        const cv_cell *cell =
            stray_cell(&q, place == CV_NONE ? NULL : &walls->list[place], o->csg->root, false);
        if (cell)
            cv_give_up(o->shop, surface->node,
                       "surface %" PRId64 " has a %s, and bounds cell %" PRId64
                       " inside a lattice or a moved universe, where that is not supported; "
                       "use it only in cells of the root universe's frame",
                       surface->id,
                       surface->condition == CV_TRANSMISSION ? "tally" : "boundary condition",
                       cell->id);
    }
}

static cv_boundary boundary_of(const cv_outline *o, uint32_t index, const standing *cells)
{
    const cv_surface *surface = &o->csg->surfaces[index];
    const bool is_wall = surface->condition != CV_TRANSMISSION && !cells->has_stand_in &&
                         cells->is_on[0] != cells->is_on[1];
    const double blur = cv_blur(&cv_term_of(&o->claims, o->below[index])->surface, o->extent);
    return (cv_boundary){.form = surface->form,
                         .level = surface->level,
                         .side = is_wall ? (cells->is_on[1] ? 1 : -1) : 0,
                         .step = LEAST_STEP + blur,
                         .albedo = surface->albedo,
                         .kind = surface->kind,
                         .condition = surface->condition,
                         .surface = index};
}

/* Make a wall a face of the box, if it can be one and that face is free. Returns its place. */
static size_t place_wall(cv_walls *walls, const cv_boundary *wall)
{
    for (int axis = 0; axis < 3 && wall->kind == CV_FORM_PLANE; axis++) {
        const cv_xyz slope = wall->form.slope;
        const double along = cv_component(slope, axis);
        const bool is_low = along * wall->side > 0;
        const size_t face = 2 * (size_t)axis + !is_low;
        if (cv_component(slope, (axis + 1) % 3) == 0 && cv_component(slope, (axis + 2) % 3) == 0 &&
            walls->list[face].side == 0) {
            (is_low ? walls->box.low : walls->box.high)[axis] = wall->level / along;
            return face;
        }
    }
    return walls->count++;
}

static size_t count_stops(const cv_outline *o)
{
    size_t count = 0;
    for (size_t s = 0; s < o->csg->surface_count; s++) {
        count += stops_flights(&o->csg->surfaces[s]);
        if (count > CV_MAX_BOUNDARIES)
            cv_give_up(o->shop, o->csg->surfaces[s].node,
                       "more than %d surfaces have a boundary condition or a tally",
                       CV_MAX_BOUNDARIES);
    }
    return count;
}

cv_walls cv_walls_of(cv_outline *outline)
{
    const cv_csg *csg = outline->csg;
    cv_workshop *shop = outline->shop;
    const size_t most = CV_BOX_FACES + count_stops(outline);
    cv_walls walls = {.list = cv_product(shop, most, sizeof *walls.list),
                      .count = CV_BOX_FACES,
                      .box = CV_ALL_SPACE,
                      .acts = cv_scratch(shop, most, sizeof *walls.acts)};
    uint32_t *places = cv_scratch(shop, csg->surface_count, sizeof *places);
    inquiry q = {outline, .standings = cv_scratch(shop, csg->universe_count, sizeof(standing))};
    cv_indices gates = {0}; /* pairs of a surface and where it acts */
    for (q.surface = 0; q.surface < csg->surface_count; q.surface++) {
        places[q.surface] = CV_NONE;
        if (!stops_flights(&csg->surfaces[q.surface]))
            continue;
        memset(q.standings, 0, csg->universe_count * sizeof(standing));
        const standing cells = standing_of(&q, csg->root);
        const cv_boundary boundary = boundary_of(outline, q.surface, &cells);
        if (cells.is_named && boundary.side != 0) {
            places[q.surface] = (uint32_t)place_wall(&walls, &boundary);
            walls.list[places[q.surface]] = boundary;
            cv_append(shop, &walls.inside, outline->below[q.surface] ^ (boundary.side > 0));
        } else if (cells.is_named) {
            cv_append(shop, &gates, q.surface);
            cv_append(shop, &gates, cells.acts);
        }
    }
    walls.first_gate = walls.count;
    for (size_t i = 0; i < gates.count; i += 2) {
        places[gates.items[i]] = (uint32_t)walls.count;
        walls.acts[walls.count] = gates.items[i + 1];
        walls.list[walls.count++] = boundary_of(outline, gates.items[i], &(standing){0});
    }
    cv_box reach = walls.box;
    for (size_t i = 0; i < walls.inside.count; i++)
        reach = cv_claim_box(&outline->claims, walls.inside.items[i], reach);
    cv_outline_reach(outline, reach);
    refuse_strays(outline, &walls, places);
    cv_join_periodic(outline, walls.list, places);
    return walls;
}

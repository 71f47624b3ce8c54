#include "core/geometry/outline.h"

#include <inttypes.h>

#define ENDLESS_EXTENT 1e3 /* cm; taken for a direction in which no bound is found */

enum {
    BEING_VISITED = -1 /* as a height */
};

static bool is_unmoved(const cv_cell *cell)
{
    const cv_xyz origin = cell->to_fill.origin;
    return !cell->is_moved || (cv_is_translation(&cell->to_fill) && cv_dot(origin, origin) == 0);
}

bool cv_fills_in_place(const cv_cell *cell)
{
    return cell->fill_kind == CV_FILL_UNIVERSE && is_unmoved(cell);
}

size_t cv_slot_count(const cv_csg *csg, const cv_cell *cell)
{
    return cell->fill_kind == CV_FILL_LATTICE ? csg->lattices[cell->fill].tile_count + 1
                                              : cell->fill_kind == CV_FILL_UNIVERSE;
}

uint32_t cv_slot_universe(const cv_csg *csg, const cv_cell *cell, size_t slot)
{
    if (cell->fill_kind == CV_FILL_UNIVERSE)
        return cell->fill;
    const cv_lattice *lattice = &csg->lattices[cell->fill];
    return slot < lattice->tile_count ? lattice->universes[slot] : lattice->outer;
}

bool cv_region_names(const cv_csg_region *region, uint32_t surface)
{
    if (region->kind == CV_HALF_SPACE)
        return region->surface == surface;
    for (size_t i = 0; i < region->count; i++)
        if (cv_region_names(&region->parts[i], surface))
            return true;
    return false;
}

static void visit(cv_outline *o, uint32_t index, int depth)
{
    const cv_universe *universe = &o->csg->universes[index];
    int height = 1;
    o->usage[index].height = BEING_VISITED;
    for (size_t c = 0; c < universe->cell_count; c++) {
        const cv_cell *cell = &o->csg->cells[universe->cells[c]];
        o->regions[universe->cells[c]] = cv_claim_region(&o->claims, &cell->region, o->below);
        for (size_t slot = 0; slot < cv_slot_count(o->csg, cell); slot++) {
            const uint32_t inner = cv_slot_universe(o->csg, cell, slot);
            if (inner == CV_NONE)
                continue;
            const int *below = &o->usage[inner].height;
            if (*below == BEING_VISITED)
                cv_give_up(o->shop, cell->node,
                           "cell %" PRId64 " puts universe %" PRId64 " inside itself", cell->id,
                           o->csg->universes[inner].id);
            if (depth + (*below ? *below : 1) > CV_MAX_NESTING)
                cv_give_up(o->shop, cell->node,
                           "cell %" PRId64 " nests universes more than %d deep", cell->id,
                           CV_MAX_NESTING);
            if (*below == 0)
                visit(o, inner, depth + 1);
            height = *below < height ? height : *below + 1;
        }
    }
    o->usage[index].height = height;
    cv_append(o->shop, &o->order, index);
}

/* Call `step` for each cell in use, before those that it holds. */
static void descend(cv_outline *o, void (*step)(cv_outline *, uint32_t cell))
{
    for (size_t i = o->order.count; i-- > 0;) {
        const cv_universe *universe = &o->csg->universes[o->order.items[i]];
        for (size_t c = 0; c < universe->cell_count; c++)
            step(o, universe->cells[c]);
    }
}

/* A lattice's `outer` makes no instances. */
static void count_uses(cv_outline *o, uint32_t index)
{
    const cv_cell *cell = &o->csg->cells[index];
    const cv_usage *own = &o->usage[cell->universe];
    const size_t slots = cv_slot_count(o->csg, cell);
    for (size_t slot = 0; slot < slots; slot++) {
        const uint32_t inner = cv_slot_universe(o->csg, cell, slot);
        if (inner == CV_NONE)
            continue;
        cv_usage *usage = &o->usage[inner];
        usage->is_displaced |= own->is_displaced || !cv_fills_in_place(cell);
        if ((cell->fill_kind == CV_FILL_UNIVERSE || slot + 1 < slots) &&
            __builtin_add_overflow(usage->instances, own->instances, &usage->instances))
            usage->instances = UINT64_MAX;
    }
}

/* A rotation brings the rounding of one axis into another. */
static void mix_extents(cv_outline *o, uint32_t index)
{
    const cv_cell *cell = &o->csg->cells[index];
    if (cell->fill_kind == CV_FILL_MEDIUM || !cell->is_moved)
        return;
    const cv_xyz rows[3] = {cell->to_fill.x, cell->to_fill.y, cell->to_fill.z};
    double extent[3];
    for (int i = 0; i < 3; i++) {
        const cv_xyz parts = cv_times(cv_absolute(rows[i]), o->extent);
        extent[i] = cv_max(cv_max(parts.x, parts.y), cv_max(parts.z, cv_component(o->extent, i)));
        extent[i] = cv_max(extent[i], fabs(cv_dot(rows[i], cell->to_fill.origin)));
    }
    o->extent = cv_xyz_from(extent);
}

static cv_box box_of_cells(cv_outline *o)
{
    cv_box *boxes = cv_scratch(o->shop, o->csg->universe_count, sizeof *boxes);
    for (size_t i = 0; i < o->order.count; i++) {
        const cv_universe *universe = &o->csg->universes[o->order.items[i]];
        cv_box around = CV_NO_SPACE;
        for (size_t c = 0; c < universe->cell_count; c++) {
            const cv_cell *cell = &o->csg->cells[universe->cells[c]];
            const cv_box box =
                cv_claim_box(&o->claims, o->regions[universe->cells[c]],
                             cv_fills_in_place(cell) ? boxes[cell->fill] : CV_ALL_SPACE);
            around = cv_box_around(around, &box);
        }
        boxes[o->order.items[i]] = around;
    }
    return boxes[o->csg->root];
}

cv_outline cv_outline_of(cv_workshop *shop, const cv_csg *csg)
{
    cv_outline o = {.shop = shop, .csg = csg, .claims = cv_claims_start(shop)};
    o.below = cv_scratch(shop, csg->surface_count, sizeof *o.below);
    o.regions = cv_scratch(shop, csg->cell_count, sizeof *o.regions);
    o.usage = cv_scratch(shop, csg->universe_count, sizeof *o.usage);
    for (size_t s = 0; s < csg->surface_count; s++) {
        const cv_surface *surface = &csg->surfaces[s];
        o.below[s] = cv_claim_below(&o.claims, surface->form, surface->kind, surface->level);
    }
    visit(&o, csg->root, 1);
    o.usage[csg->root].instances = 1;
    descend(&o, count_uses);

    o.box = box_of_cells(&o);
    double extent[3];
    for (int i = 0; i < 3; i++) {
        const double low = fabs(o.box.low[i]), high = fabs(o.box.high[i]);
        extent[i] = cv_max(cv_is_bound(low) ? low : ENDLESS_EXTENT,
                           cv_is_bound(high) ? high : ENDLESS_EXTENT);
    }
    o.extent = cv_xyz_from(extent);
    descend(&o, mix_extents);
    return o;
}

/* Where the points of a box can be, each in the frame of its tile. */
static cv_box tile_box(const cv_lattice *lattice, const cv_box *box)
{
    const cv_tiling *tiling = &lattice->tiling;
    const cv_motion to_first = cv_translation(tiling->first);
    const double corner = 0.5774 * tiling->pitch.x; /* just over 1 / sqrt 3 */
    cv_box tile = cv_box_moved(box, &to_first);
    for (int i = 0; i < 3; i++) {
        const double half =
            lattice->is_hexagonal && i < 2 ? corner : 0.5 * cv_component(tiling->pitch, i);
        if (half > 0) {
            tile.low[i] = -half;
            tile.high[i] = half;
        }
    }
    return tile;
}

static void spread_reach(cv_outline *o, uint32_t index)
{
    const cv_cell *cell = &o->csg->cells[index];
    if (cell->fill_kind == CV_FILL_MEDIUM)
        return;
    cv_box box = cv_claim_box(&o->claims, o->regions[index], o->usage[cell->universe].reach);
    if (cell->is_moved)
        box = cv_box_moved(&box, &cell->to_fill);
    if (cell->fill_kind == CV_FILL_LATTICE)
        box = tile_box(&o->csg->lattices[cell->fill], &box);
    for (size_t slot = 0; slot < cv_slot_count(o->csg, cell); slot++) {
        const uint32_t inner = cv_slot_universe(o->csg, cell, slot);
        if (inner != CV_NONE)
            o->usage[inner].reach = cv_box_around(o->usage[inner].reach, &box);
    }
}

void cv_outline_reach(cv_outline *outline, cv_box root)
{
    for (size_t u = 0; u < outline->csg->universe_count; u++)
        outline->usage[u].reach = u == outline->csg->root ? root : CV_NO_SPACE;
    descend(outline, spread_reach);
}

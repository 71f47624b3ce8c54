/* scorers_places.c - fold a tally's filters of cells, materials, universes or surfaces into one
 * table.
 *
 * A point may be in several bins of one filter: a pin's cell and its assembly's, say. Each way of
 * choosing one bin from every filter is a layer, with a scorer and a table of its own.
 */
#include "problems/neutronics/scorers.h"

#include "problems/neutronics/estimators.h"

enum {
    MAX_LAYERS = 4096
};

static bool lists_cells(const cv_filter *filter)
{
    return filter->kind == CV_FILTER_CELL || filter->kind == CV_FILTER_CELL_FROM;
}

void cv_mark_tallied(const cv_description *d, bool *cells, bool *universes, bool *instances)
{
    for (const cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++)
        for (size_t f = 0; f < tally->filter_count; f++) {
            const cv_filter *filter = &d->filters[tally->filters[f]];
            if (filter->kind == CV_FILTER_DISTRIBCELL)
                instances[filter->members[0]] = cells[filter->members[0]] = true;
            if (lists_cells(filter) || filter->kind == CV_FILTER_UNIVERSE)
                for (size_t bin = 0; bin < filter->bins; bin++)
                    (lists_cells(filter) ? cells : universes)[filter->members[bin]] = true;
        }
}

/* The members `places`, `left` and `entered` of a scorer. */
typedef enum {
    HERE,
    LEFT,
    ENTERED,
    SIDES
} place_side;

/* One filter, ready to be asked. */
typedef struct {
    const cv_filter *filter;
    uint32_t *bin_after; /* by member: its bin plus 1, or 0 */
    uint64_t stride;
    place_side side;
    size_t depth; /* the most bins that one place is in */
} sieve;

static size_t member_count(const cv_description *d, cv_filter_kind kind)
{
    return kind == CV_FILTER_MATERIAL   ? d->material_count
           : kind == CV_FILTER_UNIVERSE ? d->csg.universe_count
           : kind == CV_FILTER_SURFACE  ? d->csg.surface_count
                                        : d->csg.cell_count;
}

static uint32_t bin_of_nesting(const cv_description *d, const sieve *s, const cv_nesting *nesting)
{
    if (s->filter->kind == CV_FILTER_DISTRIBCELL)
        return nesting->cell == s->filter->members[0] ? nesting->instance : CV_NONE;
    const bool by_cell = lists_cells(s->filter);
    return s->bin_after[by_cell ? nesting->cell : d->csg.cells[nesting->cell].universe] - 1;
}

/* The bin of a region, or of a boundary, after skipping some; or CV_NONE. */
static uint32_t bin_of_place(const cv_neutronics *n, const sieve *s, size_t place, size_t skipped)
{
    const cv_description *d = &n->description;
    if (s->filter->kind == CV_FILTER_SURFACE) {
        const cv_boundary *boundary = &n->geometry.boundaries.list[place];
        const bool exists = place >= CV_BOX_FACES || boundary->side != 0;
        return exists && skipped == 0 ? s->bin_after[boundary->surface] - 1 : CV_NONE;
    }
    const cv_region *region = &n->geometry.regions[place];
    if (region->nesting.cell == CV_NONE)
        return CV_NONE;
    if (s->filter->kind == CV_FILTER_MATERIAL) {
        const uint32_t material = d->media[region->medium].material;
        return material != CV_NONE && skipped == 0 ? s->bin_after[material] - 1 : CV_NONE;
    }
    for (const cv_nesting *nesting = &region->nesting; nesting; nesting = nesting->outer) {
        const uint32_t bin = bin_of_nesting(d, s, nesting);
        if (bin != CV_NONE && skipped-- == 0)
            return bin;
    }
    return CV_NONE;
}

static size_t place_count(const cv_neutronics *n, const sieve *s)
{
    return s->filter->kind == CV_FILTER_SURFACE ? n->geometry.boundaries.count
                                                : n->geometry.region_count;
}

static sieve open_sieve(cv_arena *scratch, const cv_neutronics *n, const cv_filter *filter,
                        uint64_t stride, place_side side)
{
    sieve s = {filter, NULL, stride, side, 1};
    const size_t places = place_count(n, &s);
    s.bin_after =
        cv_arena_array(scratch, member_count(&n->description, filter->kind), sizeof(uint32_t));
    if (!s.bin_after || filter->kind == CV_FILTER_DISTRIBCELL)
        return s;
    for (uint32_t bin = 0; bin < filter->bins; bin++)
        s.bin_after[filter->members[bin]] = bin + 1;
    for (size_t place = 0; filter->bins > 1 && place < places; place++)
        while (bin_of_place(n, &s, place, s.depth) != CV_NONE)
            s.depth++;
    return s;
}

static uint64_t offset_of_place(const cv_neutronics *n, const sieve *sieves, size_t count,
                                place_side side, size_t layer, size_t place)
{
    uint64_t offset = 0;
    for (const sieve *s = sieves; s < sieves + count; layer /= s++->depth) {
        if (s->side != side)
            continue;
        const uint32_t bin = bin_of_place(n, s, place, layer % s->depth);
        if (bin == CV_NONE)
            return CV_NO_ENTRY;
        offset += bin * s->stride;
    }
    return offset;
}

/* The table runs from the first place that has a bin to the last, so many small tallies stay small.
 * Returns false if no place has. */
static bool add_table(cv_scoring_draft *draft, const uint64_t *offsets, size_t places,
                      cv_place_bins *bins)
{
    size_t first = 0;
    while (first < places && offsets[first] == CV_NO_ENTRY)
        first++;
    while (places > first && offsets[places - 1] == CV_NO_ENTRY)
        places--;
    if (first == places)
        return false;
    *bins = (cv_place_bins){draft->offsets.count, first, places - first};
    uint64_t *table =
        cv_grow(draft->reader->arena, &draft->offsets, places - first + 1, sizeof *table);
    if (!table)
        return false;
    memcpy(table, offsets + first, (places - first) * sizeof *table);
    table[places - first] = CV_NO_ENTRY;
    return true;
}

/* `offsets` is scratch, with room for any kind of place. */
static void add_layer(cv_scoring_draft *draft, cv_scorer scorer, const sieve *sieves, size_t count,
                      size_t layer, uint64_t *offsets)
{
    const cv_neutronics *n = draft->neutronics;
    cv_place_bins *tables[SIDES] = {&scorer.places, &scorer.left, &scorer.entered};
    for (const sieve *s = sieves; s < sieves + count; s++) {
        if (tables[s->side]->first_offset != CV_NO_ENTRY)
            continue;
        const size_t places = place_count(n, s);
        for (size_t place = 0; place < places; place++)
            offsets[place] = offset_of_place(n, sieves, count, s->side, layer, place);
        if (!add_table(draft, offsets, places, tables[s->side]))
            return;
    }
    cv_push(draft->reader->arena, &draft->scorers, &scorer, sizeof scorer);
}

static place_side side_of(const cv_description *d, const cv_neutron_tally *tally,
                          const cv_filter *filter)
{
    if (filter->kind == CV_FILTER_SURFACE || !cv_filter_of_kind(d, tally, CV_FILTER_SURFACE))
        return HERE;
    return filter->kind == CV_FILTER_CELL_FROM ? LEFT : ENTERED;
}

void cv_draft_layers(cv_scoring_draft *draft, const cv_neutron_tally *tally,
                     const uint64_t *strides, cv_scorer scorer)
{
    const cv_neutronics *n = draft->neutronics;
    cv_arena scratch = {0};
    sieve sieves[CV_MAX_FILTERS];
    size_t count = 0, layers = 1;
    for (size_t f = 0; f < tally->filter_count && layers <= MAX_LAYERS; f++) {
        const cv_filter *filter = &n->description.filters[tally->filters[f]];
        if (cv_filters_regions(filter) || filter->kind == CV_FILTER_SURFACE) {
            sieves[count] = open_sieve(&scratch, n, filter, strides[f],
                                       side_of(&n->description, tally, filter));
            layers *= sieves[count++].depth;
        }
    }
    if (layers > MAX_LAYERS)
        cv_reject(draft->reader, tally->node, "a point is in over %d bins of this tally at once",
                  MAX_LAYERS);
    const size_t places = n->geometry.boundaries.count + n->geometry.region_count;
    uint64_t *offsets = cv_arena_array(&scratch, count ? places : 1, sizeof *offsets);
    for (size_t layer = 0; !scratch.failed && layers <= MAX_LAYERS && layer < layers; layer++)
        add_layer(draft, scorer, sieves, count, layer, offsets);
    draft->reader->arena->failed |= scratch.failed;
    cv_arena_free(&scratch);
}

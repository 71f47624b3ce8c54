#include "problems/neutronics/scorers.h"

#include "problems/neutronics/estimators.h"
#include "problems/neutronics/model_table.h"

uint64_t cv_draft_mesh(cv_scoring_draft *draft, const cv_mesh *mesh, cv_xyz translation)
{
    cv_arena *arena = draft->reader->arena;
    const size_t first_edge = draft->mesh_edges.count;
    if (cv_grow(arena, &draft->mesh_edges, cv_mesh_edge_count(mesh), sizeof(cv_mesh_edge))) {
        const cv_mesh_table table =
            cv_mesh_compile(mesh, translation, draft->mesh_edges.items, first_edge);
        cv_push(arena, &draft->meshes, &table, sizeof table);
    }
    return draft->meshes.count - 1;
}

cv_energy_bins cv_draft_energy_bins(cv_scoring_draft *draft, const double *edges, size_t count,
                                    uint64_t stride)
{
    cv_arena *arena = draft->reader->arena;
    const cv_neutronics *neutronics = draft->neutronics;
    const cv_energy_bins bins = {draft->energies.count, count, stride, draft->offsets.count};
    double *copy = cv_grow(arena, &draft->energies, count + 1, sizeof *copy);
    uint64_t *offsets = cv_grow(arena, &draft->offsets, neutronics->group_count, sizeof *offsets);
    if (!copy || !offsets)
        return bins;
    memcpy(copy, edges, (count + 1) * sizeof *copy);
    for (size_t group = 0; group < neutronics->group_count; group++)
        offsets[group] = cv_energy_offset(draft->energies.items, bins,
                                          cv_group_energy(neutronics->group_edges, group));
    return bins;
}

/* The last filter runs fastest. Returns the number of values, or 0 if there are too many. */
static size_t find_strides(cv_scoring_draft *draft, const cv_neutron_tally *tally,
                           uint64_t *strides)
{
    cv_neutronics *neutronics = draft->neutronics;
    double size = (double)tally->nuclide_count * (double)tally->score_count;
    for (size_t f = tally->filter_count; f-- > 0 && size <= CV_MAX_BINS;) {
        cv_filter *filter = &neutronics->description.filters[tally->filters[f]];
        if (filter->kind == CV_FILTER_DISTRIBCELL)
            filter->bins = neutronics->geometry.instance_counts[filter->members[0]];
        if (filter->bins == 0)
            cv_reject(draft->reader, filter->node, "this filter's cell is nowhere in the geometry");
        strides[f] = (uint64_t)size;
        size *= (double)filter->bins;
    }
    return size <= CV_MAX_BINS ? (size_t)size : 0;
}

static void add_items(cv_scoring_draft *draft, const cv_neutron_tally *tally,
                      cv_item_finder *find_item, void *data)
{
    for (size_t n = 0; n < tally->nuclide_count; n++)
        for (size_t s = 0; s < tally->score_count && draft->reader->status == CONVOY_OK; s++) {
            const char *score = tally->scores[s];
            const cv_score_item item =
                find_item(data, tally, tally->nuclides[n], score, cv_share_of(score));
            cv_push(draft->reader->arena, &draft->items, &item, sizeof item);
        }
}

static void add_scorers(cv_scoring_draft *draft, const cv_neutron_tally *tally, uint64_t first_bin,
                        const uint64_t *strides)
{
    const cv_description *d = &draft->neutronics->description;
    const size_t item_count = cv_is_current(tally) ? 0 : tally->nuclide_count * tally->score_count;
    cv_scorer scorer = {.first_bin = first_bin,
                        .first_item = draft->items.count - item_count,
                        .item_count = item_count,
                        .mesh = CV_NO_ENTRY,
                        .places.first_offset = CV_NO_ENTRY,
                        .left.first_offset = CV_NO_ENTRY,
                        .entered.first_offset = CV_NO_ENTRY,
                        .track_share = tally->estimator != CV_ESTIMATOR_COLLISION};
    for (size_t f = 0; f < tally->filter_count; f++) {
        const cv_filter *filter = &d->filters[tally->filters[f]];
        if (filter->kind == CV_FILTER_MESH || filter->kind == CV_FILTER_MESH_SURFACE) {
            scorer.mesh =
                cv_draft_mesh(draft, &d->meshes[filter->members[0]].mesh, filter->translation);
            scorer.mesh_stride = strides[f];
        } else if (filter->kind == CV_FILTER_ENERGY || filter->kind == CV_FILTER_ENERGY_OUT) {
            *(filter->kind == CV_FILTER_ENERGY ? &scorer.energy : &scorer.outgoing) =
                cv_draft_energy_bins(draft, filter->edges, filter->bins, strides[f]);
        }
    }
    cv_draft_layers(draft, tally, strides, scorer);
}

typedef enum {
    ON_FLIGHTS,
    ON_COLLISIONS,
    ON_SURFACES
} occasion;

static occasion occasion_of(const cv_description *d, const cv_neutron_tally *tally)
{
    if (cv_filter_of_kind(d, tally, CV_FILTER_SURFACE))
        return ON_SURFACES;
    return tally->estimator == CV_ESTIMATOR_ANALOG && !cv_is_current(tally) ? ON_COLLISIONS
                                                                            : ON_FLIGHTS;
}

/* Every tally is sized on every pass, since its bins follow those of all before it. */
static uint32_t add_tallies(cv_scoring_draft *draft, occasion wanted, cv_item_finder *find_item,
                            void *data, cv_scoring *scoring)
{
    const cv_description *d = &draft->neutronics->description;
    uint64_t bin = draft->neutronics->first_tally_bin, strides[CV_MAX_FILTERS] = {0};
    for (cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++) {
        tally->size = find_strides(draft, tally, strides);
        if (tally->size == 0 || bin + tally->size > CV_MAX_BINS)
            cv_reject(draft->reader, tally->node,
                      "with this tally there are over %d values in all, which is the limit",
                      CV_MAX_BINS);
        const size_t first_item = draft->items.count;
        if (occasion_of(d, tally) == wanted && !cv_is_current(tally))
            add_items(draft, tally, find_item, data);
        if (draft->reader->status != CONVOY_OK || draft->reader->arena->failed)
            return 0;
        if (occasion_of(d, tally) == wanted)
            add_scorers(draft, tally, bin, strides);
        const cv_score_item *items = draft->items.items;
        for (size_t i = first_item; i < draft->items.count; i++)
            scoring->samples_fission |= cv_filter_of_kind(d, tally, CV_FILTER_ENERGY_OUT) &&
                                        items[i].share == CV_SHARE_ABSORBED;
        bin += tally->size;
    }
    return (uint32_t)bin;
}

uint32_t cv_draft_tallies(cv_scoring_draft *draft, cv_item_finder *find_item, void *data,
                          cv_scoring *scoring)
{
    add_tallies(draft, ON_FLIGHTS, find_item, data, scoring);
    cv_merge_scorers(draft, 0);
    scoring->first_analog = draft->scorers.count;
    add_tallies(draft, ON_COLLISIONS, find_item, data, scoring);
    cv_merge_scorers(draft, scoring->first_analog);
    scoring->first_of_surfaces = draft->scorers.count;
    const uint32_t bins = add_tallies(draft, ON_SURFACES, find_item, data, scoring);
    scoring->scorer_count = draft->scorers.count;
    const cv_scorer *scorers = draft->scorers.items;
    for (size_t s = scoring->first_of_surfaces; s < scoring->scorer_count; s++)
        scoring->tells_sides |= scorers[s].entered.first_offset != CV_NO_ENTRY;
    return bins;
}

void cv_finish_scoring(cv_scoring_draft *draft, cv_problem *problem, cv_scoring *scoring)
{
#define LIST(table) CV_SET_TABLE(problem, scoring->table, draft->table.items, draft->table.count)
    LIST(scorers);
    LIST(items);
    LIST(offsets);
    LIST(energies);
    LIST(meshes);
    LIST(mesh_edges);
#undef LIST
}

/* sources_tables.c - lay the sources out as the tables of cv_sources, and try each of them. */
#include "problems/neutronics/model_table.h"
#include "problems/neutronics/sources_draft.h"

enum {
    /* A source must pass this often in that many tries. If so, the chance that a neutron will ever
     * use up CV_MAX_SOURCE_TRIES is nil. */
    TRIAL_PASSES = 4,
    TRIAL_TRIES = 1 << 17,
    POINT_TRIES = 1 << 8, /* each probes all round the point */
    GAP_SEARCH = 1 << 12, /* points at which to look for a gap under a source */
    MOST_SEARCHED = 16    /* sources */
};

/* A bounded law may have this share outside the data's energies, as one that starts from 0 does. */
#define STRAY_SHARE 1e-6

/* With no table, this and the next only count. Both return the next free entry. */
static size_t put_label(uint32_t *labels, size_t at, size_t label)
{
    if (labels)
        labels[at] = (uint32_t)label;
    return at + 1;
}

static size_t label_regions(const cv_description *description, const cv_geometry *geometry,
                            const bool *fissile_by_medium, uint32_t *labels)
{
    size_t at = geometry->region_count + 1;
    for (size_t r = 0; r < geometry->region_count; r++) {
        const cv_region *region = &geometry->regions[r];
        const uint32_t material = description->media[region->medium].material;
        put_label(labels, r, at);
        at = put_label(labels, at, material != CV_NONE && fissile_by_medium[region->medium]);
        if (material != CV_NONE)
            at = put_label(labels, at, cv_domain_label(CV_FILTER_MATERIAL, material));
        for (const cv_nesting *in = &region->nesting; in && in->cell != CV_NONE; in = in->outer) {
            const uint32_t universe = description->csg.cells[in->cell].universe;
            at = put_label(labels, at, cv_domain_label(CV_FILTER_CELL, in->cell));
            at = put_label(labels, at, cv_domain_label(CV_FILTER_UNIVERSE, universe));
        }
    }
    put_label(labels, geometry->region_count, at);
    return at;
}

static void add_labels(cv_reader *reader, const struct cv_source_drafts *drafts,
                       const cv_geometry *geometry, const bool *fissile_by_medium,
                       cv_problem *problem, cv_sources *in_model)
{
    size_t domains = 0;
    bool is_constrained = false;
    for (size_t s = 0; s < drafts->count; s++) {
        domains += drafts->list[s].source.domain_count;
        is_constrained |= domains > 0 || drafts->list[s].source.needs_fissile;
    }
    if (!is_constrained)
        return;
    size_t at = label_regions(drafts->description, geometry, fissile_by_medium, NULL);
    if (at + domains > UINT32_MAX)
        cv_reject(reader, drafts->list->node, "the geometry has too many regions for constraints");
    uint32_t *labels = cv_new_model_table(reader, problem, (void *)&in_model->labels, at + domains,
                                          sizeof *labels);
    if (!labels)
        return;
    label_regions(drafts->description, geometry, fissile_by_medium, labels);
    for (size_t s = 0; s < drafts->count; s++) {
        cv_source_draft *draft = &drafts->list[s];
        draft->source.first_domain = (uint32_t)at;
        for (uint32_t d = 0; d < draft->source.domain_count; d++)
            at = put_label(labels, at, draft->domains[d]);
    }
}

static void add_laws(cv_reader *reader, const struct cv_source_drafts *drafts, cv_problem *problem,
                     cv_sources *in_model)
{
    const cv_piece_pool *pool = &drafts->pool;
    cv_source_piece *pieces =
        cv_new_model_table(reader, problem, (void *)&in_model->pieces, pool->count, sizeof *pieces);
    cv_alias_entry *picks = cv_new_model_table(reader, problem, (void *)&in_model->picks,
                                               pool->count + drafts->count, sizeof *picks);
    double *strengths = cv_reader_array(reader, drafts->count, sizeof *strengths);
    if (!pieces || !picks || !strengths)
        return;
    memcpy(pieces, pool->pieces, pool->count * sizeof *pieces);
    for (size_t s = 0; s < drafts->count; s++) {
        const cv_source *source = &drafts->list[s].source;
        const cv_mixed_law laws[] = {source->position[0], source->position[1], source->position[2],
                                     source->mu,          source->phi,         source->energy};
        for (size_t l = 0; l < sizeof laws / sizeof *laws; l++)
            cv_alias_build(pool->weights + laws[l].first, (size_t)laws[l].count,
                           picks + laws[l].first);
        strengths[s] = drafts->list[s].strength;
    }
    cv_alias_build(strengths, drafts->count, picks + pool->count);
    in_model->choice = (cv_mixed_law){(int32_t)pool->count, (int32_t)drafts->count};
}

static double piece_at(const cv_source_piece *piece, double u)
{
    return piece->kind == CV_PIECE_FLAT ? piece->low + u * (piece->high - piece->low)
                                        : cv_piece_quantile(piece, u);
}

/* Lines and bounded laws must lie within the data's energies, but for what the source's constraints
 * already cut off. Endless tails are resampled, as OpenMC does above its highest energy. */
static void check_energies(cv_reader *reader, const cv_piece_pool *pool,
                           const cv_source_draft *draft, double lowest, double highest)
{
    const cv_mixed_law law = draft->source.energy;
    double total = 0;
    for (int32_t i = law.first; i < law.first + law.count; i++)
        total += pool->weights[i];
    for (int32_t i = law.first; i < law.first + law.count; i++) {
        const cv_source_piece *piece = &pool->pieces[i];
        const double tail = piece->low == piece->high ? 0 : STRAY_SHARE * total / pool->weights[i];
        if (piece->kind >= CV_PIECE_CUT_NORMAL || tail >= 0.5)
            continue;
        const double a = piece_at(piece, tail), b = piece_at(piece, 1 - tail);
        const double low = cv_max(cv_min(a, b), draft->source.lowest);
        const double high = cv_min(cv_max(a, b), draft->source.highest);
        if (low <= high && (low < lowest || high > highest))
            cv_reject(
                reader, draft->node,
                "the source's energy reaches %g eV, but the nuclear data run from %g to %g eV; "
                "change it, or cut it off with energy_bounds",
                low < lowest ? piece->low : piece->high, lowest, highest);
    }
}

static bool is_one_point(const cv_sources *sources, const cv_source *source)
{
    bool is_point = true;
    for (int axis = 0; axis < 3; axis++) {
        const cv_source_piece *piece = &sources->pieces[source->position[axis].first];
        is_point &= source->position[axis].count == 1 && piece->low == piece->high;
    }
    return is_point;
}

/* Trials draw from a stream of their own, so that the run's seed has no say in them. */
static bool passes_trial(const cv_sources *sources, const cv_source *source,
                         const cv_geometry *geometry)
{
    cv_stream stream = {0};
    int passes = 0;
    const bool is_point = geometry && is_one_point(sources, source);
    for (int tries = 0; tries < (is_point ? POINT_TRIES : TRIAL_TRIES) && passes < TRIAL_PASSES;
         tries++) {
        cv_source_particle particle = {.u = cv_source_direction(sources, source, &stream)};
        passes += geometry ? cv_try_position(sources, source, &geometry->graph,
                                             &geometry->boundaries, &particle, &stream)
                           : cv_try_energy(sources, source, &particle, &stream);
    }
    return passes == TRIAL_PASSES;
}

/* Whether the walls alone decide where a source may be. A gap too small for this search to find is
 * a fault of the geometry, and is reported by the first neutron that meets it. */
static bool is_whole(const cv_sources *sources, const cv_source *source,
                     const cv_geometry *geometry)
{
    const cv_boundaries *boundaries = &geometry->boundaries;
    const bool has_gates =
        boundaries->count > CV_BOX_FACES && boundaries->list[boundaries->count - 1].side == 0;
    if (source->needs_fissile || source->domain_count > 0 || has_gates)
        return false;
    cv_stream stream = {0};
    for (size_t i = 0; i < GAP_SEARCH; i++) {
        const cv_xyz r = cv_source_position(sources, source, &stream),
                     u = cv_sample_isotropic(&stream);
        if (cv_is_within_walls(boundaries, cv_along(r, u, CV_OVERSHOOT)) &&
            cv_locate_anywhere(&geometry->graph, boundaries, r, u).medium == CV_NO_CELL)
            return false;
    }
    return true;
}

void cv_sources_build(cv_reader *reader, const cv_source_list *list, const cv_geometry *geometry,
                      const bool *fissile_by_medium, double lowest_energy, double highest_energy,
                      cv_problem *problem, cv_sources *in_model)
{
    if (!cv_is_reading(reader))
        return;
    const struct cv_source_drafts *drafts = list->drafts;
    const char *which =
        drafts->is_default ? "the default source, a Watt spectrum at the origin," : "this source";
    *in_model = (cv_sources){0};
    add_labels(reader, drafts, geometry, fissile_by_medium, problem, in_model);
    add_laws(reader, drafts, problem, in_model);
    cv_source *sources = cv_new_model_table(reader, problem, (void *)&in_model->list, drafts->count,
                                            sizeof *sources);
    for (size_t s = 0; sources && s < drafts->count && cv_is_reading(reader); s++) {
        const cv_source_draft *draft = &drafts->list[s];
        cv_source *source = &sources[s];
        *source = draft->source;
        source->lowest = cv_max(source->lowest, lowest_energy);
        source->highest = cv_min(source->highest, highest_energy);
        check_energies(reader, &drafts->pool, draft, lowest_energy, highest_energy);
        if (!passes_trial(in_model, source, NULL))
            cv_reject(reader, draft->node,
                      "%s has next to no energies within its energy_bounds and the nuclear data, "
                      "which run from %g to %g eV",
                      which, lowest_energy, highest_energy);
        if (!passes_trial(in_model, source, geometry))
            cv_reject(
                reader, draft->node,
                "%s has next to no points that are in a cell%s; move it, or make it smaller", which,
                source->needs_fissile || source->domain_count ? " and meet its constraints" : "");
        source->is_whole = drafts->count <= MOST_SEARCHED && is_whole(in_model, source, geometry);
    }
}

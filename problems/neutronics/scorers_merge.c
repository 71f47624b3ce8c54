/* scorers_merge.c - one scorer for many like tallies.
 *
 * Models often have a tally for each cell. A flight visits every scorer, so tallies that differ
 * only in their regions, and share none, get one table that leads from a region to its tally's
 * bins.
 */
#include "problems/neutronics/scorers.h"

enum {
    MOST_HOSTS = 64 /* each may come to hold a table of every region */
};

static bool may_merge(const cv_scorer *scorer)
{
    return scorer->mesh == CV_NO_ENTRY && scorer->places.first_offset != CV_NO_ENTRY;
}

static bool same_energies(const cv_scoring_draft *draft, cv_energy_bins a, cv_energy_bins b)
{
    const double *edges = draft->energies.items;
    bool same = a.count == b.count && a.stride == b.stride;
    for (size_t i = 0; same && a.count && i <= a.count; i++)
        same = edges[a.first_edge + i] == edges[b.first_edge + i];
    return same;
}

/* An item's factors follow from its response. */
static bool same_scores(const cv_scoring_draft *draft, const cv_scorer *a, const cv_scorer *b)
{
    const cv_score_item *items = draft->items.items;
    bool same = a->item_count == b->item_count && a->track_share == b->track_share;
    for (size_t i = 0; same && i < a->item_count; i++) {
        const cv_score_item *x = &items[a->first_item + i], *y = &items[b->first_item + i];
        same = x->response == y->response && x->per == y->per && x->share == y->share &&
               x->is_slow == y->is_slow;
    }
    return same && same_energies(draft, a->energy, b->energy) &&
           same_energies(draft, a->outgoing, b->outgoing);
}

static bool share_a_region(const cv_scoring_draft *draft, const cv_place_bins *host,
                           const cv_place_bins *guest)
{
    const uint64_t *offsets = draft->offsets.items;
    for (uint64_t region = guest->first_place; region < guest->first_place + guest->count; region++)
        if (cv_place_offset(offsets, guest, region) != CV_NO_ENTRY &&
            cv_place_offset(offsets, host, region) != CV_NO_ENTRY)
            return true;
    return false;
}

static bool cover_every_region(cv_scoring_draft *draft, cv_place_bins *bins)
{
    const cv_place_bins wide = {draft->offsets.count, 0, draft->neutronics->geometry.region_count};
    if (bins->count == wide.count)
        return true;
    uint64_t *table = cv_grow(draft->reader->arena, &draft->offsets, wide.count + 1, sizeof *table);
    if (!table)
        return false;
    for (uint64_t region = 0; region <= wide.count; region++)
        table[region] = cv_place_offset(draft->offsets.items, bins, region);
    *bins = wide;
    return true;
}

/* The guest's bins come after the host's first. */
static bool take_in(cv_scoring_draft *draft, cv_scorer *host, const cv_scorer *guest)
{
    const cv_place_bins *places = &guest->places;
    if (!same_scores(draft, host, guest) || share_a_region(draft, &host->places, places) ||
        !cover_every_region(draft, &host->places))
        return false;
    uint64_t *offsets = draft->offsets.items;
    for (uint64_t i = 0; i < places->count; i++)
        if (offsets[places->first_offset + i] != CV_NO_ENTRY)
            offsets[host->places.first_offset + places->first_place + i] =
                offsets[places->first_offset + i] + (guest->first_bin - host->first_bin);
    return true;
}

void cv_merge_scorers(cv_scoring_draft *draft, size_t first)
{
    cv_scorer *scorers = draft->scorers.items, *hosts[MOST_HOSTS];
    size_t host_count = 0, kept = first;
    for (size_t s = first; s < draft->scorers.count && cv_is_reading(draft->reader); s++) {
        const cv_scorer guest = scorers[s];
        bool is_taken = false;
        for (size_t h = 0; may_merge(&guest) && h < host_count && !is_taken; h++)
            is_taken = take_in(draft, hosts[h], &guest);
        if (is_taken)
            continue;
        if (may_merge(&guest) && host_count < MOST_HOSTS)
            hosts[host_count++] = &scorers[kept];
        scorers[kept++] = guest;
    }
    draft->scorers.count = kept;
}

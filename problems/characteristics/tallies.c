/* tallies.c - run a model's scorers over the flux of each region. No region straddles a bin. */
#include "problems/characteristics/layout.h"
#include "problems/neutronics/mgxs.h"

typedef struct {
    const cv_layout *layout;
    const cv_scoring *scoring;
    double *shares; /* by group */
} counter;

static uint64_t offset_of_group(const counter *c, const cv_energy_bins *bins, size_t group)
{
    return bins->count ? c->scoring->offsets[bins->group_offsets + group] : 0;
}

/* The region's first bin, or CV_NO_ENTRY. */
static uint64_t bin_of_region(const counter *c, const cv_scorer *scorer, size_t region)
{
    const cv_scoring *scoring = c->scoring;
    const uint64_t by_place =
        scorer->places.first_offset != CV_NO_ENTRY
            ? cv_place_offset(scoring->offsets, &scorer->places, c->layout->places[region])
            : 0;
    if (by_place == CV_NO_ENTRY || scorer->mesh == CV_NO_ENTRY)
        return by_place;
    const double bin = cv_mesh_bin(&scoring->meshes[scorer->mesh], scoring->mesh_edges,
                                   cv_point_in(c->layout, region));
    return bin < 0 ? CV_NO_ENTRY : by_place + cv_whole(bin) * scorer->mesh_stride;
}

/* The response of `nu-scatter` already has the multiplicity, so shares are scaled to a sum of 1. */
static void score_outgoing(const counter *c, const cv_scorer *scorer, size_t medium, size_t group,
                           cv_share kind, double rate, double *bins)
{
    const cv_group_data *data = c->layout->plan->groups;
    cv_outgoing_shares(data, medium, group, kind, c->shares);
    cv_normalise_row(c->shares, data->count);
    for (size_t to = 0; to < data->count; to++)
        if (offset_of_group(c, &scorer->outgoing, to) != CV_NO_ENTRY)
            bins[offset_of_group(c, &scorer->outgoing, to)] += rate * c->shares[to];
}

static void score_group(const counter *c, const cv_scorer *scorer, size_t medium, size_t group,
                        double amount, double *bins)
{
    const cv_groups *groups = &c->layout->plan->model->groups;
    for (size_t i = 0; i < scorer->item_count; i++) {
        const cv_score_item *item = &c->scoring->items[scorer->first_item + i];
        const double rate =
            amount *
            groups->responses[item->response * groups->row_count + medium * groups->count + group];
        if (scorer->outgoing.count)
            score_outgoing(c, scorer, medium, group, (cv_share)item->share, rate, bins + i);
        else
            bins[i] += rate;
    }
}

void cv_tally_flux(const cv_layout *layout, const double *amounts, double scale, double *values)
{
    const cv_moc *m = &layout->tables;
    const counter c = {layout, &layout->plan->model->scoring,
                       cv_scratch(layout->shop, m->groups, sizeof(double))};
    for (size_t s = 0; s < c.scoring->scorer_count; s++) {
        const cv_scorer *scorer = &c.scoring->scorers[s];
        double *bins = values + (scorer->first_bin - layout->plan->neutronics->first_tally_bin);
        for (size_t region = 0; region < m->regions; region++) {
            const uint64_t bin = bin_of_region(&c, scorer, region);
            for (size_t g = 0; bin != CV_NO_ENTRY && g < m->groups; g++)
                if (offset_of_group(&c, &scorer->energy, g) != CV_NO_ENTRY)
                    score_group(&c, scorer, m->medium[region], g,
                                scale * amounts[region * m->groups + g],
                                bins + bin + offset_of_group(&c, &scorer->energy, g));
        }
    }
}

/* matter.c - each region's medium, and each medium's cross sections as whole matrices.
 *
 * They are those that Monte Carlo samples from (problems/neutronics/groups_tables.c).
 */
#include "events/characteristics/attenuate.h"
#include "problems/characteristics/layout.h"
#include "problems/neutronics/groups_mixture.h"

static const double most_values = 1e9; /* in the flux, or in the matrices of cells */

void cv_outgoing_shares(const cv_group_data *data, size_t medium, size_t group, cv_share kind,
                        double *shares)
{
    memset(shares, 0, data->count * sizeof *shares);
    if (medium < CV_FIRST_MATTER)
        return;
    const cv_group_constants *constants = &data->mixtures->media[medium].mixture->constants;
    if (kind == CV_SHARE_ABSORBED) {
        for (size_t e = 0; constants->emissions && e < data->mixtures->library.emission_count;
             e++) {
            const cv_group_emission *emission = &constants->emissions[e];
            for (size_t to = 0; to < data->count; to++)
                shares[to] +=
                    emission->yield[group] * emission->spectrum[group * emission->stride + to];
        }
        cv_normalise_row(shares, data->count);
        return;
    }
    const cv_transfers *matrix = &constants->transfers;
    for (size_t t = matrix->start[group], to = matrix->first[group]; t < matrix->start[group + 1];
         t++, to++)
        if (matrix->nu_scatter[t] > 0)
            shares[to] = matrix->nu_scatter[t] / constants->vectors[CV_MG_NU_SCATTER][group] *
                         (kind == CV_SHARE_MULTIPLIED ? matrix->multiplicity[t] : 1);
}

static const float *rounded(cv_workshop *shop, const double *exact, size_t count)
{
    float *values = cv_product(shop, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)exact[i];
    return values;
}

static void set_cross_sections(cv_layout *layout)
{
    const cv_group_data *data = layout->plan->groups;
    const cv_neutron_model *model = layout->plan->model;
    cv_moc *m = &layout->tables;
    const size_t entries = data->row_count * m->width;
    double *total = cv_product(layout->shop, m->media * m->width, sizeof *total);
    double *scatter = cv_product(layout->shop, entries, sizeof *scatter);
    double *fission = cv_product(layout->shop, entries, sizeof *fission);
    const bool breeds = model->is_eigenvalue || model->follows_fission;
    for (size_t row = 0; row < data->row_count; row++) {
        const size_t medium = row / m->groups, g = row % m->groups;
        double *scattered = scatter + row * m->width, *born = fission + row * m->width;
        total[medium * m->width + g] = data->total[row];
        cv_outgoing_shares(data, medium, g, CV_SHARE_MULTIPLIED, scattered);
        cv_outgoing_shares(data, medium, g, CV_SHARE_ABSORBED, born);
        for (size_t to = 0; to < m->groups; to++) {
            scattered[to] *= data->total[row] - model->groups.absorption[row];
            born[to] *= breeds ? data->nu_fission[row] : 0;
        }
    }
    m->total = rounded(layout->shop, m->exact_total = total, m->media * m->width);
    m->scatter = rounded(layout->shop, m->exact_scatter = scatter, entries);
    m->fission = rounded(layout->shop, m->exact_fission = fission, entries);
}

static void check_thickness(const cv_layout *layout, size_t region, size_t medium)
{
    const cv_moc *m = &layout->tables;
    const double stretch = layout->plan->frame.rank == 1
                               ? layout->plan->azimuths[layout->plan->azimuth_count / 4].wave.y
                               : 1;
    const double path =
        cv_column_of(layout, region / m->layers)->longest * stretch * m->polar->secant;
    for (size_t g = 0; g < m->groups; g++)
        if (path * m->exact_total[medium * m->width + g] > CV_THICKEST)
            cv_give_up(layout->shop, layout->plan->neutronics->description.media[medium].node,
                       "a source region in this cell is over %g mean free paths across at some "
                       "angle, which method moc cannot treat; lower moc.mesh",
                       CV_THICKEST);
}

static void locate_regions(cv_layout *layout)
{
    const cv_graph *graph = &layout->plan->neutronics->geometry.graph;
    cv_moc *m = &layout->tables;
    uint32_t *media = cv_product(layout->shop, m->regions, sizeof *media);
    uint32_t *places = cv_product(layout->shop, m->regions, sizeof *places);
    for (size_t region = 0; region < m->regions; region++) {
        const cv_place place =
            cv_locate(graph, graph->root, cv_point_in(layout, region), cv_xyz_of(1, 0, 0));
        media[region] = place.medium;
        places[region] = place.region;
        check_thickness(layout, region, place.medium);
    }
    m->medium = media;
    layout->places = places;
}

void cv_set_matter(cv_layout *layout)
{
    const cv_moc_plan *plan = layout->plan;
    const cv_frame *frame = &plan->frame;
    cv_moc *m = &layout->tables;
    m->groups = (uint32_t)plan->groups->count;
    cv_pad_groups(m);
    m->media = plan->neutronics->description.medium_count;
    m->moments = !plan->is_linear ? 1 : frame->rank == 3 ? 4 : 3;
    if ((double)(m->regions * m->moments + m->cells * m->groups) * m->width > most_values)
        cv_give_up(layout->shop, plan->blame,
                   "%zu source regions and %zu coarse cells are too many for %u groups; raise "
                   "moc.mesh, moc.axial_mesh or moc.coarse_mesh",
                   (size_t)m->regions, (size_t)m->cells, m->groups);
    const double width = fmin(plan->grid.width[0], frame->high[0] - frame->low[0]);
    const double volume = width * (frame->rank > 1 ? width : 1) * m->z_edges[m->layers] / m->layers;
    m->least_total = (float)(0.1 / plan->coarse_grid.width[0]);
    m->least_spread = (float)(1e-6 * width * width);
    m->first_grain = (float)(0x1p-8 * volume);
    set_cross_sections(layout);
    locate_regions(layout);
}

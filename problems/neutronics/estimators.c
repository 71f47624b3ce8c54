#include "problems/neutronics/estimators.h"

#include <string.h>

#include "problems/neutronics/probe.h"

/* What a flight costs under surface tracking, over one under delta tracking, less what its
 * track-length estimates gain. It is a rough figure: near it, the two are about as good. */
static const double surface_flight_cost = 0.9;

const cv_filter *cv_filter_of_kind(const cv_description *d, const cv_neutron_tally *tally,
                                   cv_filter_kind kind)
{
    for (size_t f = 0; f < tally->filter_count; f++)
        if (d->filters[tally->filters[f]].kind == kind)
            return &d->filters[tally->filters[f]];
    return NULL;
}

bool cv_filters_regions(const cv_filter *filter)
{
    return filter->kind <= CV_FILTER_CELL_FROM;
}

static bool has_region_filter(const cv_description *d, const cv_neutron_tally *tally)
{
    bool has = false;
    for (size_t f = 0; f < tally->filter_count; f++)
        has |= cv_filters_regions(&d->filters[tally->filters[f]]);
    return has;
}

static size_t scores_among(const cv_neutron_tally *tally, const char *names)
{
    size_t count = 0;
    for (size_t s = 0; s < tally->score_count; s++)
        count += cv_word_index(names, tally->scores[s]) >= 0;
    return count;
}

bool cv_is_current(const cv_neutron_tally *tally)
{
    return scores_among(tally, "current") > 0;
}

cv_share cv_share_of(const char *score)
{
    if (cv_word_index("flux total (n,total) 1 inverse-velocity", score) >= 0)
        return CV_SHARE_ALL;
    if (cv_word_index("scatter nu-scatter", score) >= 0)
        return cv_same_name(score, "scatter") ? CV_SHARE_SCATTERED : CV_SHARE_MULTIPLIED;
    return CV_SHARE_ABSORBED;
}

static bool needs_analog(const cv_description *d, const cv_neutron_tally *tally)
{
    return cv_filter_of_kind(d, tally, CV_FILTER_ENERGY_OUT) ||
           (!d->is_multigroup && scores_among(tally, "nu-scatter"));
}

static void check_filters(cv_reader *reader, const cv_description *d, const cv_neutron_tally *tally)
{
    int counts[CV_FILTER_PARTICLE + 1] = {0};
    if (tally->filter_count > CV_MAX_FILTERS)
        cv_reject(reader, tally->node, "a tally may have at most %d filters", CV_MAX_FILTERS);
    for (size_t f = 0; f < tally->filter_count; f++)
        counts[d->filters[tally->filters[f]].kind]++;
    if (counts[CV_FILTER_MESH] + counts[CV_FILTER_MESH_SURFACE] + counts[CV_FILTER_SURFACE] > 1)
        cv_reject(reader, tally->node,
                  "more than one mesh, meshsurface or surface filter in a tally is not supported");
    if (counts[CV_FILTER_ENERGY] > 1 || counts[CV_FILTER_ENERGY_OUT] > 1)
        cv_reject(reader, tally->node,
                  "two energy filters of one kind in a tally are not supported");
    if (counts[CV_FILTER_CELL_FROM] && !counts[CV_FILTER_SURFACE])
        cv_reject(reader, tally->node,
                  "a cellfrom filter is supported only beside a surface filter; add one for the "
                  "surfaces that the current crosses");
}

static void check_scores(cv_reader *reader, const cv_description *d, const cv_neutron_tally *tally)
{
    const bool on_surfaces = cv_filter_of_kind(d, tally, CV_FILTER_SURFACE) ||
                             cv_filter_of_kind(d, tally, CV_FILTER_MESH_SURFACE);
    const bool by_nuclide = tally->nuclide_count > 1 || !cv_same_name(tally->nuclides[0], "total");
    if (cv_is_current(tally) != on_surfaces || (on_surfaces && tally->score_count > 1))
        cv_reject(reader, tally->scores_node,
                  "the score 'current' goes with a surface or meshsurface filter, and those with "
                  "no other score");
    for (size_t s = 0; s < tally->score_count; s++)
        for (size_t earlier = 0; earlier < s; earlier++)
            if (strcmp(tally->scores[earlier], tally->scores[s]) == 0)
                cv_reject(reader, tally->scores_node,
                          "the score '%.60s' is given twice; remove one", tally->scores[s]);
    if (by_nuclide && scores_among(tally, "flux current"))
        cv_reject(reader, tally->nuclides_node, "a flux or a current cannot be tallied by nuclide");
    if (needs_analog(d, tally) && tally->estimator != CV_ESTIMATOR_ANY &&
        tally->estimator != CV_ESTIMATOR_ANALOG)
        cv_reject(
            reader, tally->node,
            "an energyout filter, or nu-scatter in continuous energy, needs the analog estimator");
    if (!cv_filter_of_kind(d, tally, CV_FILTER_ENERGY_OUT) || !d->is_multigroup)
        return;
    if (scores_among(tally, "scatter nu-scatter nu-fission") < tally->score_count)
        cv_reject(reader, tally->scores_node,
                  "an energyout filter is supported only with scatter, nu-scatter and nu-fission");
    if (by_nuclide)
        cv_reject(reader, tally->nuclides_node,
                  "an energyout filter by nuclide is not supported with multigroup data");
}

void cv_check_tallies(cv_reader *reader, const cv_description *d)
{
    for (const cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++) {
        check_filters(reader, d, tally);
        check_scores(reader, d, tally);
    }
}

/* Whether it can be scored along a flight that does not stop at surfaces. */
static bool ignores_geometry(const cv_description *d, const cv_neutron_tally *tally)
{
    return !has_region_filter(d, tally) &&
           scores_among(tally, "flux current") == tally->score_count;
}

static const cv_neutron_tally *tally_that_needs_surfaces(const cv_description *d)
{
    for (const cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++)
        if ((tally->estimator == CV_ESTIMATOR_TRACK_LENGTH || cv_is_current(tally)) &&
            !ignores_geometry(d, tally))
            return tally;
    return NULL;
}

/* A named collision estimator sees no flux in a void, as in OpenMC, but delta tracking's would. */
static bool counts_collisions_by_a_void(const cv_description *d)
{
    bool counts = false, has_void = false;
    for (const cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++)
        counts |= tally->estimator == CV_ESTIMATOR_COLLISION && scores_among(tally, "flux");
    for (const cv_cell *cell = d->csg.cells; cell < d->csg.cells + d->csg.cell_count; cell++)
        for (size_t i = 0; cell->fill_kind == CV_FILL_MEDIUM && i < cell->medium_count; i++)
            has_void |= cell->media[i] == CV_VOID;
    return counts && has_void;
}

/* Flights for each cm of path, with every group given the same weight. */
typedef struct {
    double collisions, surface, delta;
} flight_rates;

static flight_rates rates_of(const cv_neutronics *n, const cv_group_data *groups, cv_probe probe)
{
    flight_rates rates = {0, 0, 0};
    const double count = (double)groups->count;
    for (size_t g = 0; g < groups->count; g++) {
        double majorant = 0;
        for (size_t medium = 0; medium < n->description.medium_count; medium++) {
            const double total = groups->total[medium * groups->count + g];
            rates.collisions += probe.share_of_medium[medium] * total / count;
            majorant = fmax(majorant, total);
        }
        rates.delta += majorant / count;
    }
    rates.surface = rates.collisions + probe.crossings_per_cm;
    return rates;
}

/* Under delta tracking, bins much narrower than a flight are worth following it through. */
static bool suits_track_length(const cv_description *d, const cv_neutron_tally *tally,
                               double flights_per_cm)
{
    const cv_filter *filter = cv_filter_of_kind(d, tally, CV_FILTER_MESH);
    if (!ignores_geometry(d, tally))
        return false;
    const cv_mesh *mesh = filter ? &d->meshes[filter->members[0]].mesh : NULL;
    return !mesh || mesh->kind != CV_MESH_REGULAR ||
           (mesh->edges[0][1] - mesh->edges[0][0]) * flights_per_cm < 0.5;
}

/* A fixed source keeps to surfaces: its errors are those of its estimators alone, and small or thin
 * bins need track lengths. */
double cv_settle_estimators(cv_reader *reader, const cv_node *root, cv_neutronics *neutronics,
                            const cv_group_data *groups)
{
    cv_description *d = &neutronics->description;
    const cv_neutron_tally *needy = tally_that_needs_surfaces(d);
    if (d->tracking == CV_TRACKING_DELTA && needy)
        cv_reject(reader, needy->node,
                  "this tally follows tracks through cells, which delta tracking cannot; leave "
                  "'tracking' at auto, or name no estimator");
    if (d->tracking == CV_TRACKING_DELTA && !groups)
        cv_reject(reader, cv_node_child(root, "tracking"),
                  "delta tracking is not supported with continuous-energy data");
    flight_rates rates = {1, 1, 1};
    if (groups) {
        const cv_probe probe =
            cv_probe_geometry(reader->arena, &neutronics->geometry, d->medium_count);
        rates = probe.share_of_medium ? rates_of(neutronics, groups, probe) : rates;
    }
    if (d->tracking == CV_TRACKING_AUTO)
        d->tracking = groups && !needy && !counts_collisions_by_a_void(d) &&
                              d->settings.generation_size &&
                              rates.delta < surface_flight_cost * rates.surface
                          ? CV_TRACKING_DELTA
                          : CV_TRACKING_SURFACE;
    const bool is_delta = d->tracking == CV_TRACKING_DELTA;
    for (cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++) {
        if (cv_is_current(tally) || needs_analog(d, tally))
            tally->estimator = CV_ESTIMATOR_ANALOG;
        else if (tally->estimator == CV_ESTIMATOR_ANY)
            tally->estimator = !is_delta || suits_track_length(d, tally, rates.delta)
                                   ? CV_ESTIMATOR_TRACK_LENGTH
                                   : CV_ESTIMATOR_COLLISION;
    }
    return fmin((is_delta ? rates.delta : rates.surface) / fmax(rates.collisions, 1e-9), 100);
}

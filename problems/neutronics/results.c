/* results.c - name the results of a neutronics problem, and take them from its tally. */
#include <inttypes.h>

#include "problems/continuous/searches.h"
#include "problems/neutronics/neutronics.h"
#include "problems/neutronics/results_layout.h"

static const char per_source[] = "per source particle";

static size_t estimators_of_k(const cv_description *d)
{
    return !d->settings.generation_size ? 0 : d->tracking == CV_TRACKING_DELTA ? 2 : 3;
}

static void observe(const cv_problem *problem, const double *sums, double *values)
{
    const cv_neutronics *neutronics = problem->context;
    const double *end = values + cv_place_of(problem, problem->quantity_count).value;
    if (problem->estimator_count)
        *values++ = sums[CV_BIN_K_COLLISION]; /* k itself, until estimates.c combines it */
    for (size_t i = 0; i < problem->estimator_count; i++)
        *values++ = sums[CV_BIN_K_COLLISION + i];
    *values++ = sums[CV_BIN_LEAKAGE];
    const double strength = neutronics->source_strength;
    for (const double *sum = sums + neutronics->first_tally_bin; values < end;)
        *values++ = strength * *sum++;
}

static cv_quantity scalar(const char *name, const char *description, cv_role role)
{
    return (cv_quantity){name, "1", description, per_source, {NULL}, role, 0};
}

static void name_scalars(cv_arena *arena, const cv_description *d, cv_problem *problem)
{
    const cv_quantity k[] = {
        scalar("k", "multiplication factor, from all its estimators", CV_MAIN),
        scalar("k_collision", "multiplication factor, from collisions", CV_DETAIL),
        scalar("k_absorption", "multiplication factor, from absorptions", CV_DETAIL),
        scalar("k_track_length", "multiplication factor, from track lengths", CV_DETAIL)};
    const cv_quantity only_k = scalar("k", "multiplication factor", CV_MAIN);
    problem->estimator_count = d->is_deterministic ? 0 : estimators_of_k(d);
    if (d->is_deterministic && d->settings.generation_size)
        cv_add_quantities(arena, problem, &only_k, 1);
    if (problem->estimator_count)
        cv_add_quantities(arena, problem, k, 1 + problem->estimator_count);
    const bool is_only_result = !problem->estimator_count && !d->tally_count;
    const cv_quantity leakage = scalar("leakage", "weight that leaves the geometry",
                                       is_only_result ? CV_MAYBE_EMPTY : CV_DETAIL);
    cv_add_quantities(arena, problem, &leakage, 1);
}

static cv_quantity name_tally(cv_arena *arena, const cv_neutronics *neutronics,
                              const cv_neutron_tally *tally, cv_axis *axis)
{
    const char *units = NULL;
    bool has_flux = false;
    for (size_t i = 0; i < tally->score_count; i++) {
        const char *own = cv_score_units(tally, tally->scores[i]);
        units = !units || strcmp(units, own) == 0 ? own : "by score";
        has_flux |= strcmp(tally->scores[i], "flux") == 0;
    }
    const char *name = cv_arena_format(arena, "tally_%" PRId64, tally->id);
    *axis = (cv_axis){cv_arena_format(arena, "tally_%" PRId64 "_bin", tally->id), NULL,
                      "bin number: filters in turn, then nuclides, and scores fastest", tally->size,
                      NULL};
    return (cv_quantity){name,
                         units,
                         tally->name && *tally->name ? tally->name : "tally",
                         neutronics->source_strength == 1 ? per_source
                                                          : "for the sources' total strength",
                         {axis},
                         has_flux ? CV_SPARSE : CV_MAYBE_EMPTY,
                         0};
}

static void describe(const cv_problem *problem, convoy_result *result)
{
    const cv_neutronics *neutronics = problem->context;
    const cv_description *d = &neutronics->description;
    cv_result_set_text(result, "run_mode",
                       d->settings.generation_size ? "eigenvalue" : "fixed source");
    cv_result_set_text(result, "energy_mode",
                       d->is_multigroup ? "multi-group" : "continuous-energy");
    if (!d->is_deterministic)
        cv_result_set_text(result, "tracking",
                           d->tracking == CV_TRACKING_DELTA ? "delta" : "surface");
    cv_result_set_number(result, "source_strength", neutronics->source_strength);
    if (neutronics->group_edges)
        cv_result_add(result, cv_vector("group_edges", CONVOY_DOUBLE, "group_edges",
                                        neutronics->group_count + 1, neutronics->group_edges, "eV",
                                        "edges of the data's groups, from the fastest"));
    if (neutronics->searching)
        cv_report_search(neutronics->searching, result);
    cv_describe_tallies(d, result);
    for (size_t i = 0; i < neutronics->warning_count; i++)
        cv_result_warn(result, neutronics->warnings[i]);
}

void cv_neutronics_name_results(cv_arena *arena, const cv_neutronics *neutronics,
                                cv_problem *problem)
{
    const cv_description *d = &neutronics->description;
    problem->context = neutronics;
    problem->observe = observe;
    problem->describe = describe;
    name_scalars(arena, d, problem);
    cv_quantity *tallies = cv_arena_array(arena, d->tally_count, sizeof *tallies);
    cv_axis *axes = cv_arena_array(arena, d->tally_count, sizeof *axes);
    if (!tallies || !axes)
        return;
    for (size_t i = 0; i < d->tally_count; i++)
        tallies[i] = name_tally(arena, neutronics, &d->tallies[i], &axes[i]);
    cv_add_quantities(arena, problem, tallies, d->tally_count);
}

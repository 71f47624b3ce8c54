#include "problems/neutronics/physics.h"

#include "events/continuous/responses.h"

CV_KERNEL_SET(groups_surface);
CV_KERNEL_SET(groups_delta);
CV_KERNEL_SET(continuous);

cv_physics *cv_physics_open(cv_reader *reader, cv_neutronics *neutronics)
{
    const cv_description *d = &neutronics->description;
    cv_physics *physics = cv_arena_array(reader->arena, 1, sizeof *physics);
    if (!cv_is_reading(reader))
        return NULL;
    *physics = (cv_physics){reader, neutronics, .plan = {.reader = reader, .description = d}};
    physics->groups = d->is_multigroup ? cv_group_data_read(reader, d) : NULL;
    if (physics->groups) {
        neutronics->group_edges = physics->groups->edges;
        neutronics->group_count = physics->groups->count;
    }
    return physics;
}

/* A main response is linear in the macroscopic cross sections, so trying each alone gives its
 * factor. */
static cv_score_item continuous_item(cv_nuclear_plan *plan, const cv_neutron_tally *tally,
                                     const char *nuclide, const char *score, cv_share share)
{
    static const cv_macro_xs alone[] = {
        {.total = 1}, {.absorption = 1}, {.fission = 1}, {.nu_fission = 1}, {.elastic = 1}};
    cv_score_item item = {.response = cv_continuous_add_response(plan, tally, nuclide, score),
                          .share = share};
    if (!cv_is_reading(plan->reader))
        return item;
    const cv_nuclear_response *response = &plan->responses[item.response].response;
    if (cv_is_scattering_response(response))
        item.share = CV_SHARE_SCATTERED;
    const bool is_main = response->kind >= CV_NUCLEAR_TOTAL &&
                         response->kind < CV_NUCLEAR_PER_FISSION && cv_same_name(nuclide, "total");
    item.factors[0] = response->kind == CV_NUCLEAR_FLUX;
    for (size_t i = 0; is_main && i < sizeof alone / sizeof *alone; i++)
        item.factors[i + 1] = cv_main_response(response->kind, &alone[i]);
    item.is_slow = !is_main && response->kind != CV_NUCLEAR_FLUX;
    return item;
}

cv_score_item cv_physics_item(void *data, const cv_neutron_tally *tally, const char *nuclide,
                              const char *score, cv_share share)
{
    static const char *const wholes[] = {"total", "scatter", "nu-scatter", "absorption"};
    cv_physics *physics = data;
    if (!physics->groups)
        return continuous_item(&physics->plan, tally, nuclide, score, share);
    cv_score_item item = {.share = share};
    item.response =
        (uint64_t)cv_group_response(physics->reader, physics->groups, tally->scores_node, score,
                                    nuclide, tally->multiplies_density);
    if (tally->estimator == CV_ESTIMATOR_ANALOG)
        item.per = (uint64_t)cv_group_response(physics->reader, physics->groups, tally->scores_node,
                                               wholes[share], "total", true);
    return item;
}

static void build_groups(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                         cv_neutron_model *model)
{
    cv_neutronics *n = physics->neutronics;
    cv_group_data *groups = physics->groups;
    const bool is_delta = n->description.tracking == CV_TRACKING_DELTA;
    cv_group_tables(physics->reader, groups, is_delta, model->has_survival_biasing, problem,
                    &model->groups);
    cv_write_program(draft, problem, model);
    problem->kernels = is_delta ? &groups_delta_kernels : &groups_surface_kernels;
    physics->is_fissile = groups->is_fissile;
    physics->lowest_energy = groups->edges[groups->count];
    physics->highest_energy = groups->edges[0];
    n->warnings = &groups->warning;
    n->warning_count = groups->warning != NULL;
}

static void build_continuous(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                             cv_neutron_model *model)
{
    cv_continuous_build(&physics->plan, problem, &model->nuclides);
    cv_write_program(draft, problem, model);
    problem->kernels = &continuous_kernels;
    physics->is_fissile = physics->plan.is_fissile;
    physics->lowest_energy = model->nuclides.lowest_energy;
    physics->highest_energy = model->nuclides.highest_energy;
    physics->neutronics->searching = &physics->plan.searching;
    physics->neutronics->warnings = physics->plan.warnings;
    physics->neutronics->warning_count = physics->plan.warning_count;
}

void cv_physics_build(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                      cv_neutron_model *model)
{
    physics->model = model;
    (physics->groups ? build_groups : build_continuous)(physics, draft, problem, model);
}

bool cv_physics_may_breed(const cv_physics *physics, double absorber, double energy)
{
    if (physics->groups)
        return absorber < (double)physics->groups->row_count;
    const cv_continuous *data = &physics->model->nuclides;
    const cv_composition last =
        data->compositions[physics->neutronics->description.medium_count - 1];
    for (uint32_t i = 0; i < last.first + last.count; i++)
        if (data->ingredients[i].nuclide == absorber)
            return data->nuclides[data->ingredients[i].nuclide].fission.count > 0 &&
                   energy >= data->lowest_energy && energy <= data->highest_energy;
    return false;
}

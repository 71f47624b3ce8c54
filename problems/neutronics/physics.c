#include "problems/neutronics/physics.h"

CV_KERNEL_SET(groups_surface);
CV_KERNEL_SET(groups_delta);

cv_physics *cv_physics_open(cv_reader *reader, cv_neutronics *neutronics)
{
    const cv_description *d = &neutronics->description;
    cv_physics *physics = cv_arena_array(reader->arena, 1, sizeof *physics);
    if (!d->is_multigroup)
        cv_reject(reader, d->library_node, "continuous-energy data are not supported");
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

cv_score_item cv_physics_item(void *data, const cv_neutron_tally *tally, const char *nuclide,
                              const char *score, cv_share share)
{
    static const char *const wholes[] = {"total", "scatter", "nu-scatter", "absorption"};
    cv_physics *physics = data;
    cv_score_item item = {0, 0, share};
    item.response =
        (uint64_t)cv_group_response(physics->reader, physics->groups, tally->scores_node, score,
                                    nuclide, tally->multiplies_density);
    if (tally->estimator == CV_ESTIMATOR_ANALOG)
        item.per = (uint64_t)cv_group_response(physics->reader, physics->groups, tally->scores_node,
                                               wholes[share], "total", true);
    return item;
}

/* The stage in which vector code scatters a neutron; or -1 if that does more than turn it. */
static int turn_of(const cv_neutron_model *model)
{
    if (model->has_survival_biasing || model->groups.multiplicity || model->windows.at_collisions ||
        model->scoring.first_analog < model->scoring.first_of_surfaces)
        return -1;
    return model->groups.law_start ? CV_TURN_BY_LAW : CV_TURN_ANY_WAY;
}

static void build_groups(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                         cv_neutron_model *model)
{
    cv_neutronics *n = physics->neutronics;
    cv_group_data *groups = physics->groups;
    const bool is_delta = n->description.tracking == CV_TRACKING_DELTA;
    cv_group_tables(physics->reader, groups, is_delta, model->has_survival_biasing, problem,
                    &model->groups);
    cv_write_program(draft, turn_of(model), NULL, problem, model);
    problem->kernels = is_delta ? &groups_delta_kernels : &groups_surface_kernels;
    physics->is_fissile = groups->is_fissile;
    physics->lowest_energy = groups->edges[groups->count];
    physics->highest_energy = groups->edges[0];
    n->warnings = &groups->warning;
    n->warning_count = groups->warning != NULL;
}

void cv_physics_build(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                      cv_neutron_model *model)
{
    physics->model = model;
    build_groups(physics, draft, problem, model);
}

bool cv_physics_may_breed(const cv_physics *physics, double absorber, double energy)
{
    (void)energy;
    return absorber < (double)physics->groups->row_count;
}

/* family.c - `problem: neutronics`: from an OpenMC model to a problem that the engine can run. */
#include "core/geometry/survey.h"
#include "problems/characteristics/plan.h"
#include "problems/neutronics/estimators.h"
#include "problems/neutronics/model_table.h"
#include "problems/neutronics/physics.h"
#include "problems/neutronics/sources.h"

enum {
    HISTORIES_PER_SOURCE_BIN = 20,
    MOST_SOURCE_BINS = 512
};

static cv_source_list *compile_geometry(cv_reader *reader, cv_neutronics *n)
{
    const cv_description *d = &n->description;
    bool *cells = cv_arena_array(reader->arena, d->csg.cell_count, sizeof(bool));
    bool *instances = cv_arena_array(reader->arena, d->csg.cell_count, sizeof(bool));
    bool *universes = cv_arena_array(reader->arena, d->csg.universe_count, sizeof(bool));
    if (!cv_is_reading(reader))
        return NULL;
    cv_mark_tallied(d, cells, universes, instances);
    cv_source_list *sources = cv_sources_read(reader, d, cells, universes);
    n->geometry =
        cv_geometry_compile(reader, &d->csg, (cv_distinctions){cells, universes, instances});
    return sources;
}

static void place_geometry(const cv_geometry *geometry, cv_problem *problem,
                           cv_neutron_model *model)
{
    model->graph = geometry->graph;
    model->boundaries = geometry->boundaries;
    CV_SET_TABLE(problem, model->graph.stages, geometry->graph.stages, geometry->graph.stage_count);
    CV_SET_TABLE(problem, model->graph.words, geometry->graph.words, geometry->word_count);
    CV_SET_TABLE(problem, model->boundaries.list, geometry->boundaries.list,
                 geometry->boundaries.count);
}

/* Near-cubic bins over the bounded axes, for a model that names no mesh for its entropy. */
static cv_mesh default_source_mesh(cv_arena *arena, const cv_neutronics *n)
{
    const cv_geometry *g = &n->geometry;
    const uint64_t most = cv_least(
        n->description.settings.generation_size / HISTORIES_PER_SOURCE_BIN, MOST_SOURCE_BINS);
    cv_mesh mesh = {.kind = CV_MESH_REGULAR, .rank = 3, .size = {1, 1, 1}};
    double low[3], span[3], widths[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool is_bounded =
            cv_component(g->high, axis) - cv_component(g->low, axis) < CV_FAR / 2;
        low[axis] = is_bounded ? cv_component(g->low, axis) : -1e30;
        span[axis] = is_bounded ? cv_component(g->high, axis) - low[axis] : 2e30;
        widths[axis] = is_bounded ? span[axis] : 0;
    }
    for (;;) {
        const int axis = widths[0] >= fmax(widths[1], widths[2]) ? 0
                         : widths[1] >= widths[2]                ? 1
                                                                 : 2;
        if (widths[axis] == 0 ||
            cv_mesh_bin_count(&mesh) / mesh.size[axis] * (mesh.size[axis] + 1) > most)
            break;
        widths[axis] = span[axis] / ++mesh.size[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        double *edges = cv_arena_array(arena, mesh.size[axis] + 1, sizeof *edges);
        for (uint32_t i = 0; edges && i <= mesh.size[axis]; i++)
            edges[i] = low[axis] + span[axis] * i / mesh.size[axis];
        mesh.edges[axis] = edges;
    }
    return mesh;
}

static void plan_generations(cv_scoring_draft *draft, cv_problem *problem, cv_neutron_model *model)
{
    const cv_description *d = &draft->neutronics->description;
    problem->generations = (cv_generations){.lineage_offset = offsetof(cv_neutron_model, lineage),
                                            .first_source_bin = CV_FIRST_SOURCE_BIN};
    if (model->is_eigenvalue) {
        const cv_mesh mesh = d->entropy_mesh != CV_NONE
                                 ? d->meshes[d->entropy_mesh].mesh
                                 : default_source_mesh(draft->reader->arena, draft->neutronics);
        if (cv_mesh_bin_count(&mesh) > CV_MAX_BINS / 2)
            cv_reject(draft->reader, d->meshes[d->entropy_mesh].node,
                      "an entropy mesh may have at most %d bins", CV_MAX_BINS / 2);
        if (!cv_is_reading(draft->reader))
            return;
        model->source_mesh = cv_draft_mesh(draft, &mesh, cv_xyz_of(0, 0, 0));
        problem->generations.source_bins = (uint32_t)cv_mesh_bin_count(&mesh);
        problem->generations.source_columns = mesh.size[0];
        problem->generations.source_rows = mesh.size[1];
    }
    draft->neutronics->first_tally_bin = CV_FIRST_SOURCE_BIN + problem->generations.source_bins;
}

static void place_windows(cv_scoring_draft *draft, cv_problem *problem, cv_neutron_windows *windows)
{
    const cv_description *d = &draft->neutronics->description;
    const cv_mesh_windows *given = d->windows;
    if (!given)
        return;
    const cv_mesh *mesh = &d->meshes[given->mesh].mesh;
    const size_t bins = cv_mesh_bin_count(mesh);
    *windows = (cv_neutron_windows){
        .mesh = cv_draft_mesh(draft, mesh, cv_xyz_of(0, 0, 0)),
        .energy = cv_draft_energy_bins(draft, given->energy_edges, given->energy_bins, bins),
        .survival_ratio = given->survival_ratio,
        .max_split = given->max_split,
        .at_collisions = d->checks_windows_at_collisions || d->has_survival_biasing,
        .at_crossings = d->checks_windows_at_surfaces};
    CV_SET_TABLE(problem, windows->lower, given->lower, bins * given->energy_bins);
    CV_SET_TABLE(problem, windows->upper, given->upper, bins * given->energy_bins);
}

/* A run with no generations still reads a parent at each birth. A replay's is its own. */
static void plan_births(cv_reader *reader, const cv_node *root, const cv_physics *physics,
                        const cv_description *d, cv_problem *problem, cv_neutron_model *model)
{
    cv_site *site = cv_arena_array(reader->arena, 1, sizeof *site);
    const double *v = d->replay_site;
    if (d->has_replay_site &&
        !(v[4] >= 0 && v[4] == floor(v[4]) && cv_physics_may_breed(physics, v[4], v[3])))
        cv_reject(reader, cv_node_child(root, "replay"),
                  "this is no fission site of this model; copy the whole list from the message");
    else if (site && d->has_replay_site)
        *site = (cv_site){{v[0], v[1], v[2]}, v[3], (uint64_t)v[4]};
    model->lineage = (cv_lineage){.has_parents = d->has_replay_site, .is_active = 1, .k = 1};
    CV_SET_TABLE(problem, model->lineage.parents, site, 1);
    CV_SET_TABLE(problem, model->lineage.parent_of,
                 cv_arena_array(reader->arena, 1, sizeof(uint32_t)), 1);
}

static cv_neutron_model rules_of(const cv_description *d)
{
    const bool has_generations = d->settings.generation_size > 0;
    return (cv_neutron_model){.is_eigenvalue = has_generations,
                              .leaves_sites = has_generations && !d->is_replay,
                              .follows_fission = !has_generations && d->makes_fission_neutrons,
                              .has_survival_biasing = d->has_survival_biasing,
                              .weight_cutoff = d->weight_cutoff,
                              .weight_survive = d->weight_survive,
                              .energy_cutoff = d->energy_cutoff};
}

static void build(cv_reader *reader, cv_node *root, cv_neutronics *n, cv_problem *problem,
                  cv_neutron_model *model)
{
    cv_description *d = &n->description;
    cv_check_tallies(reader, d);
    const cv_source_list *sources = compile_geometry(reader, n);
    cv_physics *physics = cv_physics_open(reader, n);
    if (!cv_is_reading(reader))
        return;
    *model = rules_of(d);
    d->tracking = d->is_deterministic ? CV_TRACKING_SURFACE : d->tracking;
    problem->steps_per_history = 30 * cv_settle_estimators(reader, root, n, physics->groups);
    /* Windows keep a few neutrons waiting for each decade of importance. */
    problem->most_stacked = !model->follows_fission ? 0 : d->windows ? 256 : 16;
    n->source_strength = model->is_eigenvalue ? 1 : sources->strength;
    cv_scoring_draft draft = {.reader = reader, .neutronics = n};
    place_geometry(&n->geometry, problem, model);
    plan_generations(&draft, problem, model);
    place_windows(&draft, problem, &model->windows);
    problem->bins = cv_draft_tallies(&draft, cv_physics_item, physics, &model->scoring);
    if (cv_is_reading(reader))
        cv_physics_build(physics, &draft, problem, model);
    if (!cv_is_reading(reader))
        return;
    cv_finish_scoring(&draft, problem, &model->scoring);
    cv_sources_build(reader, sources, &n->geometry, physics->is_fissile, physics->lowest_energy,
                     physics->highest_energy, problem, &model->sources);
    plan_births(reader, root, physics, d, problem, model);
    if (d->is_deterministic && cv_is_reading(reader))
        cv_use_characteristics(reader, root, n, physics->groups, problem);
}

static void inspect(const cv_problem *problem, cv_reader *reader)
{
    const cv_neutronics *n = problem->context;
    cv_geometry_survey(reader, &n->description.csg, &n->geometry);
}

static void read_problem(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    cv_neutronics *n = cv_arena_array(reader->arena, 1, sizeof *n);
    cv_neutron_model *model = cv_arena_array(reader->arena, 1, sizeof *model);
    if (!cv_is_reading(reader))
        return;
    cv_description *d = &n->description;
    problem->context = n;
    problem->model = model;
    problem->model_bytes = sizeof *model;
    problem->inspect = inspect;
    problem->explain = cv_neutronics_explain;
    cv_description_read(reader, root, d);
    if (cv_is_reading(reader))
        build(reader, root, n, problem, model);
    if (d->is_replay)
        d->settings = (cv_settings){.title = d->settings.title,
                                    .seed = d->settings.seed,
                                    .first_history = d->replay_history,
                                    .group_size = 1,
                                    .batch_size = 1,
                                    .batches = 1};
    problem->settings = d->settings;
    if (cv_is_reading(reader))
        cv_neutronics_name_results(reader->arena, n, problem);
}

const cv_family cv_neutronics_family = {"neutronics", read_problem};

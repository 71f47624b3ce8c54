/* plan.c - take over a neutronics problem for `method: moc`, or refuse it by name. */
#include <inttypes.h>

#include "problems/characteristics/layout.h"
#include "problems/neutronics/estimators.h"
#include "problems/neutronics/groups_mixture.h"

typedef struct {
    cv_moc_plan *plan;
    cv_node *options;
} planning;

static void refuse_physics(cv_workshop *shop, const cv_moc_plan *plan)
{
    const cv_description *d = &plan->neutronics->description;
    const cv_group_data *data = plan->groups;
    if (!data)
        cv_give_up(shop, plan->blame, "method moc needs multigroup data, not continuous-energy");
    for (size_t medium = CV_FIRST_MATTER; medium < d->medium_count; medium++) {
        const cv_mixture *mixture = data->mixtures->media[medium].mixture;
        if (mixture->laws)
            cv_give_up(shop, mixture->material->node,
                       "material %" PRId64 ": anisotropic scattering is not supported by method "
                       "moc; give it transport-corrected, isotropic data",
                       mixture->material->id);
    }
    if (d->is_replay)
        cv_give_up(shop, plan->blame, "method moc has no histories to replay");
    if (d->energy_cutoff > cv_group_energy(data->edges, data->count - 1))
        cv_give_up(shop, plan->blame, "an energy cutoff is not supported by method moc");
    const cv_sources *sources = &plan->model->sources;
    for (int32_t s = 0; !plan->rules.is_eigenvalue && s < sources->choice.count; s++)
        if (sources->list[s].angle != CV_ISOTROPIC)
            cv_give_up(shop, d->sources,
                       "a source that is not isotropic is not supported by method moc");
}

static void add_tally_mesh(cv_workshop *shop, cv_moc_plan *plan, const cv_filter *filter)
{
    const cv_named_mesh *named = &plan->neutronics->description.meshes[filter->members[0]];
    if (named->mesh.kind == CV_MESH_SPHERICAL)
        cv_give_up(shop, named->node, "a spherical mesh is not supported by method moc");
    cv_mesh_edge *edges = cv_product(shop, cv_mesh_edge_count(&named->mesh), sizeof *edges);
    plan->overlays[plan->overlay_count++] = (cv_overlay){
        named->node, cv_mesh_compile(&named->mesh, filter->translation, edges, 0), edges};
}

static void overlay_tallies(cv_workshop *shop, cv_moc_plan *plan)
{
    const cv_description *d = &plan->neutronics->description;
    bool *is_overlaid = cv_scratch(shop, d->filter_count, sizeof *is_overlaid);
    for (const cv_neutron_tally *tally = d->tallies; tally < d->tallies + d->tally_count; tally++) {
        if (cv_is_current(tally))
            cv_give_up(shop, tally->node,
                       "tally %" PRId64 ": the score 'current' is not supported by method moc",
                       tally->id);
        const cv_filter *filter = cv_filter_of_kind(d, tally, CV_FILTER_MESH);
        if (filter && !is_overlaid[filter - d->filters]) {
            is_overlaid[filter - d->filters] = true;
            add_tally_mesh(shop, plan, filter);
        }
    }
}

/* A box is a mesh of one bin. Once there is a frame, a box with no width along one of its axes is
 * given a little, so that a point source has a small region to itself. It is endless along others.
 */
static void fit_box(const cv_moc_plan *plan, double (*box)[2])
{
    const cv_frame *frame = &plan->frame;
    const bool has_frame = frame->rank > 0;
    for (int i = 0; i < 3; i++) {
        double *edges = box[has_frame ? frame->axis[i] : i];
        const bool is_thin = edges[0] == edges[1], is_left_out = has_frame && i >= frame->rank;
        if (is_left_out || (is_thin && (!has_frame || frame->is_infinite))) {
            edges[0] = -CV_FAR / 2;
            edges[1] = CV_FAR / 2;
        } else if (is_thin) {
            const double reach = i == 2 ? plan->axial_mesh / 4 : plan->spacing;
            edges[0] -= reach;
            edges[1] += reach;
        }
    }
}

void cv_overlay_sources(cv_workshop *shop, cv_moc_plan *plan)
{
    const cv_sources *sources = &plan->model->sources;
    while (plan->overlay_count && !plan->overlays[plan->overlay_count - 1].node)
        plan->overlay_count--;
    for (size_t s = 0; !plan->rules.is_eigenvalue && s < (size_t)sources->choice.count; s++) {
        double box[3][2];
        if (!cv_box_of_source(sources, s, box))
            continue;
        fit_box(plan, box);
        const cv_mesh mesh = {
            CV_MESH_RECTILINEAR, 3, {1, 1, 1}, {box[0], box[1], box[2]}, {0, 0, 0}};
        cv_mesh_edge *edges = cv_product(shop, cv_mesh_edge_count(&mesh), sizeof *edges);
        plan->overlays[plan->overlay_count++] =
            (cv_overlay){NULL, cv_mesh_compile(&mesh, mesh.origin, edges, 0), edges};
    }
}

static void make_plan(cv_workshop *shop, void *context)
{
    const planning *p = context;
    cv_moc_plan *plan = p->plan;
    refuse_physics(shop, plan);
    const size_t most =
        plan->neutronics->description.filter_count + (size_t)plan->model->sources.choice.count;
    plan->overlays = cv_product(shop, most, sizeof *plan->overlays);
    overlay_tallies(shop, plan);
    cv_overlay_sources(shop, plan);
    cv_choose_frame(shop, plan);
    cv_read_moc_options(shop, p->options, plan);
    if (cv_is_reading(shop->reader))
        cv_choose_azimuths(shop, plan);
    shop->reader->arena->failed |= shop->arena.failed;
}

void cv_use_characteristics(cv_reader *reader, cv_node *root, cv_neutronics *neutronics,
                            const cv_group_data *groups, cv_problem *problem)
{
    const cv_node *method = cv_node_child(root, "method");
    planning p = {cv_reader_array(reader, 1, sizeof *p.plan), cv_node_child(root, "moc")};
    p.options =
        p.options ? p.options : cv_node_add(reader->arena, root, CV_MAPPING, "moc", method->line);
    if (!cv_is_reading(reader))
        return;
    const cv_neutron_model *model = problem->model;
    *p.plan = (cv_moc_plan){.neutronics = neutronics,
                            .model = model,
                            .groups = groups,
                            .blame = method,
                            .input_name = cv_arena_text(reader->arena, reader->name),
                            .rules.is_eigenvalue = model->is_eigenvalue};
    cv_work(reader, method, make_plan, &p);
    neutronics->characteristics = p.plan;
    problem->solve = cv_solve_characteristics;
}

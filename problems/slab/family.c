/* family.c - `problem: stochastic-slab`: from the description to the model that kernels read. */
#include "problems/slab/slab.h"

CV_KERNEL_SET(slab_cls);
CV_KERNEL_SET(slab_cls_in_zones);

static slab_model build_model(const slab_description *slab)
{
    const double cells = slab->cells, zones = slab->zones, width = slab->thickness / cells;
    slab_model model = {.first_fraction = slab->materials[0].fraction,
                        .cells = (int32_t)slab->cells,
                        .zones_per_cell = zones / cells,
                        .zone_width = cells / zones,
                        .mirrors = (uint32_t)slab->left_reflects << SLAB_BIN_REFLECTION |
                                   (uint32_t)slab->right_reflects << SLAB_BIN_TRANSMISSION,
                        .source_depth = slab->interior_source ? cells : 0,
                        .zones = slab->zones};
    while (cells * model.zones_per_cell >= zones)
        model.zones_per_cell *= CV_JUST_BELOW_ONE;
    for (int i = 0; i < SLAB_MATERIALS; i++) {
        const slab_material *material = &slab->materials[i];
        model.total[i] = material->total * width;
        model.absorption[i] = model.total[i] * (1 - material->scattering_ratio);
        model.switching[i] = width / material->mean_chord;
        const double scattering = model.total[i] - model.absorption[i];
        model.cosine_scale[i] = scattering > 1e-300 ? 2 / scattering : 0;
    }
    return model;
}

static void read_problem(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    slab_description *slab = cv_arena_array(&problem->arena, 1, sizeof *slab);
    slab_model *model = cv_arena_array(&problem->arena, 1, sizeof *model);
    if (!slab || !model)
        return;
    cv_slab_read(reader, root, slab);
    problem->settings = cv_read_settings(reader, root);
    if (reader->status != CONVOY_OK)
        return;
    *model = build_model(slab);
    problem->kernels = slab->cells % slab->zones ? &slab_cls_kernels : &slab_cls_in_zones_kernels;
    problem->model = model;
    problem->bins = SLAB_BIN_TRACKS + SLAB_MATERIALS * slab->zones;
    problem->steps_per_history = cv_slab_flights(slab);
    cv_slab_describe_results(slab, problem);
}

const cv_family cv_slab_family = {"stochastic-slab", read_problem};

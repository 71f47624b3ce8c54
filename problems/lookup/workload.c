#include "problems/lookup/workload.h"

#include "core/random.h"

enum {
    ENERGY_STREAM = CV_FIRST_FAMILY_STREAM,
    XS_STREAM,
    DENSITY_STREAM
};

/* The parts of a reactor. Each holds `count` nuclides in a row. As in XSBench, the water's are also
 * in the plates and nozzles, with some of the vessel's, and in the assemblies' ends, with the
 * cladding's. The fuel holds all from its `first` on. */
static const struct {
    uint32_t first, count, thousandths;
} materials[CV_LOOKUP_MATERIALS] = {{CV_NUCLIDES_OUTSIDE_FUEL, 0, 139},
                                    {0, 5, 52},
                                    {5, 4, 275},
                                    {5, 4, 134},
                                    {9, 27, 154},
                                    {5, 21, 64},
                                    {5, 21, 66},
                                    {5, 21, 55},
                                    {5, 21, 8},
                                    {5, 21, 15},
                                    {0, 9, 25},
                                    {0, 9, 13}};

/* The energies are uniform numbers, which a count by their leading digits all but sorts. `room` is
 * for `count` doubles, and `starts` for one more word. */
static void draw_energies(cv_workload workload, uint32_t nuclide, double *room, uint32_t *starts,
                          cv_xs_row *rows)
{
    const uint32_t count = workload.grid_points;
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        room[i] = cv_uniforms_in(workload.seed, ENERGY_STREAM, nuclide, i).first;
        starts[(uint32_t)(room[i] * CV_JUST_BELOW_ONE * count) + 1]++;
    }
    for (uint32_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < count; i++)
        rows[starts[(uint32_t)(room[i] * CV_JUST_BELOW_ONE * count)]++].energy = room[i];
    for (uint32_t i = 1; i < count; i++) {
        const double energy = rows[i].energy;
        uint32_t place = i;
        for (; place > 0 && rows[place - 1].energy > energy; place--)
            rows[place].energy = rows[place - 1].energy;
        rows[place].energy = energy;
    }
}

static void draw_cross_sections(cv_workload workload, uint32_t nuclide, cv_xs_row *rows)
{
    for (uint64_t i = 0; i < workload.grid_points; i++) {
        cv_uniforms u[3];
        for (uint64_t j = 0; j < 3; j++)
            u[j] = cv_uniforms_in(workload.seed, XS_STREAM, nuclide, 3 * i + j);
        rows[i] = (cv_xs_row){rows[i].energy, u[0].first,  u[0].second,
                              u[1].first,     u[1].second, u[2].first};
    }
}

static void add_nuclides(cv_table_builder *builder, cv_workload workload)
{
    double *room = cv_builder_scratch(builder, workload.grid_points, sizeof *room);
    uint32_t *starts = cv_builder_scratch(builder, workload.grid_points + 1, sizeof *starts);
    CV_APPEND(builder, rows, NULL, (size_t)workload.nuclides * workload.grid_points);
    for (uint32_t n = 0; n < workload.nuclides && cv_is_building(builder); n++) {
        const cv_nuclide nuclide = {
            .grid = {.first = n * workload.grid_points, .count = workload.grid_points}};
        cv_xs_row *rows = (cv_xs_row *)builder->rows.items + nuclide.grid.first;
        draw_energies(workload, n, room, starts, rows);
        draw_cross_sections(workload, n, rows);
        CV_APPEND(builder, nuclides, &nuclide, 1);
    }
    /* For the sort keys alone: lookups below the first point are few. */
    builder->view.lowest_energy = 1.0 / workload.grid_points;
    builder->view.highest_energy = 1;
}

double cv_build_workload(cv_table_builder *builder, cv_workload workload, cv_lookup_model *model)
{
    add_nuclides(builder, workload);
    double mean_count = 0;
    for (uint32_t m = 0, before = 0; m < CV_LOOKUP_MATERIALS;
         before += materials[m++].thousandths) {
        const cv_composition composition = {.first = builder->ingredients.count,
                                            .count = m ? materials[m].count
                                                       : workload.nuclides - materials[m].first};
        for (uint32_t i = 0; i < composition.count; i++) {
            const cv_ingredient ingredient = {
                .density = cv_uniforms_in(workload.seed, DENSITY_STREAM, m, i).first,
                .nuclide = materials[m].first + i,
                .thermal_table = CV_ABSENT};
            CV_APPEND(builder, ingredients, &ingredient, 1);
        }
        CV_APPEND(builder, compositions, &composition, 1);
        model->starts[m] = before / 1000.0;
        mean_count += composition.count * (materials[m].thousandths / 1000.0);
    }
    return mean_count;
}

#include "problems/continuous/media.h"

#include <float.h>
#include <stdlib.h>

#include "problems/continuous/nuclide.h"
#include "problems/neutronics/densities.h"

/* `mts` is room for CV_MT_LIMIT. */
static cv_nuclide_needs needs_of(const cv_nuclear_plan *plan, const char *name, uint32_t *mts)
{
    cv_nuclide_needs needs = {plan->description->uses_probability_tables,
                              plan->description->makes_delayed_neutrons, .curve_mts = mts,
                              .curve_count = plan->curve_count};
    memset(mts, 0, CV_MT_LIMIT * sizeof *mts);
    for (uint32_t i = 0; i < plan->response_count; i++) {
        const cv_wanted_response *wanted = &plan->responses[i];
        if (wanted->nuclide && strcmp(wanted->nuclide, name) != 0)
            continue;
        needs.per_fission[wanted->response.per_fission] = true;
        if (wanted->response.kind >= CV_NUCLEAR_REACTION)
            mts[wanted->response.curve] = wanted->response.mt;
    }
    return needs;
}

uint32_t cv_load_nuclide(cv_nuclear_loading *loading, const cv_node *blame, cv_library_entry *entry,
                         double kelvin, double tolerance)
{
    cv_library_temperature *at =
        cv_library_nearest(&loading->library, blame, entry, kelvin, tolerance);
    if (!at || at->loaded != CV_ABSENT)
        return at ? at->loaded : 0;
    if (entry->species == CV_ABSENT)
        entry->species = loading->species_count++;
    uint32_t mts[CV_MT_LIMIT];
    const cv_nuclide_needs needs = needs_of(loading->plan, entry->name, mts);
    const cv_hdf5 group = cv_library_open(&loading->library, blame, entry);
    at->loaded = cv_read_nuclide(&loading->builder, &group, at->name, entry->species,
                                 entry->first_loaded, &needs);
    cv_library_close(&loading->library, &group);
    if (entry->first_loaded == CV_ABSENT)
        entry->first_loaded = at->loaded;
    return at->loaded;
}

static bool binds(const cv_library_entry *table, const char *nuclide)
{
    for (size_t i = 0; i < table->binds.count; i++)
        if (!strcmp(table->binds.names[i], nuclide))
            return true;
    return false;
}

/* `ingredients` are still in the order of the material's nuclides. */
static void bind_atoms(cv_nuclear_loading *loading, const cv_material *material, double kelvin,
                       const cv_constituent *table, cv_ingredient *ingredients)
{
    cv_library *library = &loading->library;
    cv_library_entry *entry = cv_library_find(library, table->node, table->name, true);
    cv_library_temperature *at = cv_library_nearest(
        library, table->node, entry, kelvin, loading->plan->description->temperature_tolerance);
    if (at && at->loaded == CV_ABSENT) {
        const cv_hdf5 group = cv_library_open(library, table->node, entry);
        const cv_hdf5 part = cv_hdf5_child(&group, at->name);
        at->loaded = cv_read_thermal_table(&loading->builder, &part);
        cv_library_close(library, &group);
    }
    bool is_used = false;
    for (size_t i = 0; at && i < material->nuclide_count; i++) {
        if (!binds(entry, material->nuclides[i].name))
            continue;
        if (ingredients[i].thermal_table != CV_ABSENT && ingredients[i].thermal_table != at->loaded)
            cv_reject(loading->plan->reader, table->node,
                      "%s is in two thermal scattering tables of one material; remove one",
                      material->nuclides[i].name);
        ingredients[i].thermal_table = at->loaded;
        ingredients[i].thermal_limit = entry->limit;
        ingredients[i].bound_fraction = table->amount;
        is_used = true;
    }
    if (!is_used)
        cv_reject(loading->plan->reader, table->node,
                  "the thermal scattering table %s is for no nuclide of this material; remove it",
                  table->name);
}

static void set_densities(const cv_continuous *data, const cv_material *material,
                          double cell_density, cv_ingredient *ingredients)
{
    cv_material_sums sums = {0};
    for (size_t i = 0; i < material->nuclide_count; i++)
        ingredients[i].density = cv_add_atoms(&sums, &material->nuclides[i],
                                              data->nuclides[ingredients[i].nuclide].mass);
    const double scale = cv_atom_scale(material, sums, cell_density);
    for (size_t i = 0; i < material->nuclide_count; i++)
        ingredients[i].density *= scale;
}

static int by_nuclide(const void *first, const void *second)
{
    const cv_ingredient *a = first, *b = second;
    if (a->nuclide != b->nuclide)
        return a->nuclide < b->nuclide ? -1 : 1;
    return (a->density < b->density) - (a->density > b->density);
}

static int by_falling_density(const void *first, const void *second)
{
    const cv_ingredient *a = first, *b = second;
    return a->density != b->density ? (a->density < b->density ? 1 : -1) : by_nuclide(a, b);
}

/* Join a nuclide's repeats, and put first those that a collision is likely to pick. */
static uint32_t tidy(cv_ingredient *ingredients, size_t count)
{
    qsort(ingredients, count, sizeof *ingredients, by_nuclide);
    uint32_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (ingredients[i].nuclide == ingredients[kept - 1].nuclide)
            ingredients[kept - 1].density += ingredients[i].density;
        else
            ingredients[kept++] = ingredients[i];
    qsort(ingredients, kept, sizeof *ingredients, by_falling_density);
    return kept;
}

static cv_composition load_medium(cv_nuclear_loading *loading, const cv_medium *medium)
{
    const cv_description *description = loading->plan->description;
    const cv_material *material = &description->materials[medium->material];
    cv_table_builder *builder = &loading->builder;
    const uint32_t first = CV_APPEND(builder, ingredients, NULL, material->nuclide_count);
    if (!cv_is_building(builder))
        return (cv_composition){0};
    cv_ingredient *ingredients = (cv_ingredient *)builder->ingredients.items + first;
    for (size_t i = 0; i < material->nuclide_count; i++) {
        const cv_constituent *given = &material->nuclides[i];
        cv_library_entry *entry =
            cv_library_find(&loading->library, given->node, given->name, false);
        ingredients[i].nuclide = cv_load_nuclide(loading, given->node, entry, medium->temperature,
                                                 description->temperature_tolerance);
        ingredients[i].thermal_table = CV_ABSENT;
    }
    for (size_t i = 0; i < material->thermal_table_count; i++)
        bind_atoms(loading, material, medium->temperature, &material->thermal_tables[i],
                   ingredients);
    if (!cv_is_building(builder))
        return (cv_composition){0};
    set_densities(&builder->view, material, medium->cell_density, ingredients);
    const cv_composition composition = {.first = first,
                                        .count = tidy(ingredients, material->nuclide_count)};
    builder->ingredients.count = first + composition.count;
    return composition;
}

/* Narrow the range of energies to what a medium covers, and say whether it is fissile. */
static bool survey(cv_continuous *data, cv_composition composition)
{
    bool is_fissile = false;
    for (uint32_t i = 0; i < composition.count; i++) {
        const cv_ingredient *ingredient = &data->ingredients[composition.first + i];
        const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
        const cv_xs_row *rows = data->rows + nuclide->grid.first;
        data->lowest_energy = cv_max(data->lowest_energy, rows[0].energy);
        data->highest_energy = cv_min(data->highest_energy, rows[nuclide->grid.count - 1].energy);
        is_fissile |= nuclide->fission.count && ingredient->density > 0;
    }
    return is_fissile;
}

void cv_load_media(cv_nuclear_loading *loading)
{
    cv_nuclear_plan *plan = loading->plan;
    cv_table_builder *builder = &loading->builder;
    builder->view.lowest_energy = DBL_MIN;
    builder->view.highest_energy = DBL_MAX;
    plan->is_fissile = cv_reader_array(plan->reader, plan->description->medium_count, sizeof(bool));
    for (size_t m = 0; m < plan->description->medium_count && cv_is_building(builder); m++) {
        const cv_medium *medium = &plan->description->media[m];
        const cv_composition composition =
            medium->material == CV_NONE ? (cv_composition){0} : load_medium(loading, medium);
        CV_APPEND(builder, compositions, &composition, 1);
        plan->is_fissile[m] = survey(&builder->view, composition);
    }
    loading->species_in_media = loading->species_count;
    if (!(builder->view.lowest_energy < builder->view.highest_energy))
        cv_reject(plan->reader, builder->blame, "the nuclides have no range of energies in common");
}

void cv_continuous_build(cv_nuclear_plan *plan, cv_problem *problem, cv_continuous *data)
{
    cv_nuclear_loading loading = {
        .plan = plan,
        .builder = {.reader = plan->reader, .blame = plan->description->library_node}};
    cv_library_read(&loading.library, &loading.builder, plan->description->library);
    cv_load_media(&loading);
    cv_load_responses(&loading);
    plan->searching = cv_prepare_search(&loading.builder, plan->description->search, problem);
    cv_finish_tables(&loading.builder, problem, data);
    cv_arena_free(&loading.library.arena);
}

/* read_materials.c - materials, as their authors wrote them. */
#include "problems/neutronics/read.h"

#define UNIT_NAMES "g/cm3 g/cc kg/m3 atom/b-cm atom/cm3 atom/cc sum macro"
static const struct {
    cv_density_unit unit;
    double factor;
} units[] = {{CV_DENSITY_GRAMS, 1}, {CV_DENSITY_GRAMS, 1},     {CV_DENSITY_GRAMS, 1e-3},
             {CV_DENSITY_ATOMS, 1}, {CV_DENSITY_ATOMS, 1e-24}, {CV_DENSITY_ATOMS, 1e-24},
             {CV_DENSITY_SUM, 0},   {CV_DENSITY_MACRO, 1}};

static void read_density(cv_reader *reader, cv_node *node, cv_material *material)
{
    cv_node *density = cv_node_child(node, "density");
    if (!density) {
        cv_reject_missing(reader, node, "density", "<density value=\"1.0\" units=\"g/cm3\"/>");
        return;
    }
    cv_expect_keys(reader, density, "value units");
    const int unit = cv_read_choice(reader, density, "units", UNIT_NAMES, NULL);
    material->unit = units[unit].unit;
    const cv_node *value = cv_node_child(density, "value");
    if (material->unit != CV_DENSITY_SUM)
        material->density =
            units[unit].factor *
            cv_read_number(reader, density, "value",
                           (cv_number_rule){1e-100, 1e100,
                                            material->unit == CV_DENSITY_MACRO ? 1 : CV_REQUIRED,
                                            "the density; a cell with none has material=\"void\""});
    else if (value && value->line == CV_OVERRIDDEN)
        cv_reject(reader, value,
                  "%s would be ignored, since the units are 'sum'; set the units too, or a "
                  "nuclide's amount",
                  cv_node_path(value).text);
}

static const char *read_data_name(cv_reader *reader, cv_node *node)
{
    if (!cv_node_child(node, "name"))
        cv_reject_missing(reader, node, "name", "its name in the library of cross sections");
    return cv_read_text(reader, node, "name");
}

static void read_macroscopic(cv_reader *reader, cv_node *node, bool is_multigroup,
                             cv_material *material)
{
    cv_expect_keys(reader, node, "name");
    if (!is_multigroup)
        cv_reject(reader, node,
                  "macroscopic data are for multigroup runs; add "
                  "<energy_mode>multi-group</energy_mode> to the settings");
    if (material->unit != CV_DENSITY_MACRO || cv_node_child(node->parent, "nuclides"))
        cv_reject(reader, node,
                  "%s needs a density with units=\"macro\", and no nuclides beside it",
                  cv_node_path(node).text);
    cv_constituent *data = cv_reader_array(reader, 1, sizeof *data);
    if (data)
        *data = (cv_constituent){node, read_data_name(reader, node), 1, false};
    material->is_macroscopic = true;
    material->nuclides = data;
    material->nuclide_count = 1;
}

static cv_constituent read_nuclide(cv_reader *reader, cv_node *node, bool needs_amount)
{
    cv_expect_keys(reader, node, "name ao wo");
    cv_constituent nuclide = {node, read_data_name(reader, node), 1, false};
    if (!needs_amount)
        return nuclide;
    nuclide.is_by_weight = cv_node_child(node, "wo");
    if (nuclide.is_by_weight && cv_node_child(node, "ao"))
        cv_reject(reader, node, "%s has both 'ao' and 'wo'; remove one", cv_node_path(node).text);
    nuclide.amount =
        cv_read_number(reader, node, nuclide.is_by_weight ? "wo" : "ao",
                       (cv_number_rule){0, 1e100, CV_REQUIRED,
                                        "its share of the atoms, or with 'wo' of the mass"});
    return nuclide;
}

static void read_nuclides(cv_reader *reader, cv_node *node, cv_material *material)
{
    const cv_node *list =
        cv_read_list(reader, node, "nuclides", 1, SIZE_MAX, "<nuclide> or <macroscopic> elements");
    cv_constituent *nuclides = list ? cv_reader_array(reader, list->count, sizeof *nuclides) : NULL;
    if (!nuclides)
        return;
    /* Under these units OpenMC ignores the amounts, and takes the density as that of the atoms. */
    const bool is_macro = material->unit == CV_DENSITY_MACRO;
    if (is_macro && list->count > 1)
        cv_reject(reader, list, "%s: a mixture cannot have a density with units=\"macro\"",
                  cv_node_path(list).text);
    material->unit = is_macro ? CV_DENSITY_ATOMS : material->unit;
    material->nuclides = nuclides;
    for (cv_node *entry = list->first; entry && cv_is_reading(reader); entry = entry->next) {
        const cv_constituent nuclide = read_nuclide(reader, entry, !is_macro);
        if (nuclide.amount > 0)
            nuclides[material->nuclide_count++] = nuclide;
        if (nuclide.amount > 0 && nuclide.is_by_weight != nuclides[0].is_by_weight)
            cv_reject(reader, entry, "%s mixes 'ao' and 'wo'; use one for every nuclide",
                      cv_node_path(node).text);
    }
    if (material->nuclide_count == 0)
        cv_reject(reader, list, "%s all have an amount of 0; for a void, use material=\"void\"",
                  cv_node_path(list).text);
}

static void read_thermal_tables(cv_reader *reader, cv_node *node, cv_material *material)
{
    const cv_node *list = cv_read_list(reader, node, "sab", 0, SIZE_MAX, "thermal scattering data");
    cv_constituent *tables = list ? cv_reader_array(reader, list->count, sizeof *tables) : NULL;
    material->thermal_tables = tables;
    for (cv_node *entry = tables ? list->first : NULL; entry; entry = entry->next) {
        cv_expect_keys(reader, entry, "name fraction");
        cv_constituent *table = &tables[material->thermal_table_count++];
        *table = (cv_constituent){entry, read_data_name(reader, entry), 1, false};
        table->amount = cv_read_number(reader, entry, "fraction",
                                       (cv_number_rule){0, 1, 1, "the share that is bound"});
    }
}

static void read_material(cv_reader *reader, cv_node *node, const cv_description *description,
                          cv_material *material)
{
    cv_refuse_feature(reader, node, "cfg", "an NCrystal material");
    cv_refuse_feature(reader, node, "element", "an element that is not written as its nuclides");
    cv_expect_keys(reader, node,
                   "name density macroscopic nuclides temperature sab isotropic volume depletable");
    material->name = cv_read_name(reader, node);
    read_density(reader, node, material);
    cv_node *macroscopic = cv_node_child(node, "macroscopic");
    if (macroscopic)
        read_macroscopic(reader, macroscopic, description->is_multigroup, material);
    else
        read_nuclides(reader, node, material);
    material->temperature = description->default_temperature;
    if (cv_node_child(node, "temperature"))
        material->temperature =
            cv_read_number(reader, node, "temperature",
                           (cv_number_rule){0, CV_MAX_TEMPERATURE, CV_REQUIRED, "in K"});
    if (description->is_multigroup)
        return; /* whose data already allow for binding and for angles */
    cv_refuse_feature(reader, node, "isotropic", "scattering that is forced to be isotropic");
    if (cv_node_child(node, "sab"))
        read_thermal_tables(reader, node, material);
}

void cv_read_materials(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue all = cv_read_catalogue(reader, root, "materials", "material");
    description->catalogues.materials = all;
    description->materials = cv_reader_array(reader, all.count, sizeof(cv_material));
    for (size_t i = 0; i < all.count && cv_is_reading(reader); i++) {
        cv_material *material = &description->materials[description->material_count++];
        *material = (cv_material){.node = all.nodes[i], .id = all.ids[i]};
        read_material(reader, all.nodes[i], description, material);
    }
}

/* read_physics.c - the settings that choose a model's data, and what a collision does. */
#include <stdlib.h>

#include "core/file.h"
#include "problems/continuous/searches.h"
#include "problems/neutronics/read.h"

enum {
    MAX_LEGENDRE_POINTS = 10000
};

/* A library from the environment goes in the input, which then runs without it. */
static void read_library(cv_reader *reader, cv_node *root, cv_description *description)
{
    const char *variable =
        description->is_multigroup ? "OPENMC_MG_CROSS_SECTIONS" : "OPENMC_CROSS_SECTIONS";
    const char *from_environment = getenv(variable);
    if (!cv_node_child(root, "cross_sections") && from_environment && from_environment[0]) {
        cv_file_name full;
        if (!realpath(from_environment, full.text))
            cv_reject(reader, root, "%s is '%.300s', which does not exist", variable,
                      from_environment);
        cv_node *node = cv_node_add(reader->arena, root, CV_SCALAR, "cross_sections", root->line);
        if (node && cv_is_reading(reader))
            node->text = cv_arena_text(reader->arena, full.text);
    }
    const cv_phrase meaning =
        cv_suffixed(description->is_multigroup ? "the path of mgxs.h5, or else set "
                                               : "the path of cross_sections.xml, or else set ",
                    variable);
    description->library = cv_read_path(reader, root, "cross_sections", meaning.text);
    description->library_node = cv_node_child(root, "cross_sections");
}

static void read_temperatures(cv_reader *reader, cv_node *root, cv_description *description)
{
    description->default_temperature = cv_read_number(
        reader, root, "temperature_default",
        (cv_number_rule){0, CV_MAX_TEMPERATURE, 293.6, "that of a material with none, in K"});
    description->temperature_tolerance = cv_read_number(
        reader, root, "temperature_tolerance",
        (cv_number_rule){0, CV_FAR, 10, "how far the data's temperature may be off, in K"});
    if (cv_read_choice(reader, root, "temperature_method", "nearest interpolation", "nearest"))
        cv_refuse_feature(reader, root, "temperature_method", "interpolation between temperatures");
}

static void read_scattering(cv_reader *reader, cv_node *root, cv_description *description)
{
    description->max_order = description->legendre_points = -1;
    if (cv_node_child(root, "max_order"))
        description->max_order = (int)cv_read_count(
            reader, root, "max_order",
            (cv_number_rule){0, INT32_MAX, CV_REQUIRED, "the highest Legendre moment to use"});
    cv_node *tabular = cv_node_child(root, "tabular_legendre");
    if (!tabular)
        return;
    cv_expect_keys(reader, tabular, "enable num_points");
    if (!cv_read_flag(reader, tabular, "enable", true))
        description->legendre_points = 0;
    else if (cv_node_child(tabular, "num_points"))
        description->legendre_points =
            (int)cv_read_count(reader, tabular, "num_points",
                               (cv_number_rule){2, MAX_LEGENDRE_POINTS, CV_REQUIRED,
                                                "the points of a table of scattering cosines"});
}

static void read_cutoffs(cv_reader *reader, cv_node *root, cv_description *description)
{
    description->weight_cutoff = 0.25;
    description->weight_survive = 1;
    cv_node *cutoff = cv_node_child(root, "cutoff");
    if (!cutoff)
        return;
    cv_expect_keys(reader, cutoff,
                   "weight weight_avg survival_normalization energy_neutron energy energy_photon "
                   "energy_electron energy_positron time_neutron time_photon time_electron "
                   "time_positron");
    description->weight_cutoff =
        cv_read_number(reader, cutoff, "weight",
                       (cv_number_rule){0, 1e9, description->weight_cutoff,
                                        "the weight below which a particle plays roulette"});
    const double least = description->has_survival_biasing ? description->weight_cutoff : 0;
    description->weight_survive =
        cv_read_number(reader, cutoff, "weight_avg",
                       (cv_number_rule){least, 1e9, description->weight_survive,
                                        "the weight of a survivor, no less than cutoff.weight"});
    const bool is_old = cv_node_child(cutoff, "energy") && !cv_node_child(cutoff, "energy_neutron");
    description->energy_cutoff = cv_read_number(
        reader, cutoff, is_old ? "energy" : "energy_neutron",
        (cv_number_rule){0, CV_FAR, 0, "the energy below which neutrons end, in eV"});
    const cv_node *time = cv_node_child(cutoff, "time_neutron");
    double seconds;
    if (time && !(cv_parse_number(time->text, &seconds) && seconds >= CV_FAR))
        cv_refuse_feature(reader, cutoff, time->key, "a time cutoff");
}

void cv_read_physics_settings(cv_reader *reader, cv_node *root, cv_description *description)
{
    description->is_multigroup =
        cv_read_choice(reader, root, "energy_mode", "continuous-energy multi-group ce mg",
                       "continuous-energy") %
        2;
    read_library(reader, root, description);
    if (!description->is_multigroup)
        description->search = cv_read_search(reader, root);
    else if (cv_node_child(root, "search"))
        cv_reject(reader, cv_node_child(root, "search"),
                  "'search' applies only to continuous energy; remove it");
    read_temperatures(reader, root, description);
    read_scattering(reader, root, description);
    description->uses_probability_tables = cv_read_flag(reader, root, "ptables", true);
    /* As in OpenMC, an eigenvalue run makes them regardless. */
    description->makes_fission_neutrons =
        cv_read_flag(reader, root, "create_fission_neutrons", true) ||
        description->settings.generation_size > 0;
    description->makes_delayed_neutrons =
        cv_read_flag(reader, root, "create_delayed_neutrons", true);
    description->has_survival_biasing = cv_read_flag(reader, root, "survival_biasing", false);
    read_cutoffs(reader, root, description);
}

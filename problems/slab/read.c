/* read.c - the input of `problem: stochastic-slab`, and the checks on it. */
#include "problems/slab/slab.h"

/* Wide enough for any physical problem, and narrow enough that no product leaves a double's range,
 * or a track length the tally's. */
static const double tiny = 1e-20, huge = 1e20;

/* At some tens of nanoseconds each, one such history would take minutes. */
static const double most_flights = 1e10;

enum {
    MAX_ZONES = 1000000,
    MAX_CELLS = 1000000
};

static slab_material read_material(cv_reader *reader, cv_node *node)
{
    slab_material material = {0};
    cv_expect_keys(reader, node, "total scattering_ratio mean_chord name");
    cv_read_text(reader, node, "name");
    material.total = cv_read_number(
        reader, node, "total",
        (cv_number_rule){0, huge, CV_REQUIRED, "the total cross section in 1/cm; 0 for a void"});
    material.scattering_ratio =
        cv_read_number(reader, node, "scattering_ratio",
                       (cv_number_rule){0, 1, material.total > 0 ? CV_REQUIRED : 0,
                                        "the share of collisions that scatter"});
    material.mean_chord = cv_read_number(
        reader, node, "mean_chord",
        (cv_number_rule){tiny, huge, CV_REQUIRED, "the mean thickness of a layer in cm"});
    return material;
}

static void read_materials(cv_reader *reader, cv_node *root, slab_description *slab)
{
    const cv_node *list =
        cv_read_list(reader, root, "materials", SLAB_MATERIALS, SLAB_MATERIALS,
                     "two of the form {total: 1.0, scattering_ratio: 0.9, mean_chord: 0.5}");
    if (!list)
        return;
    slab_material *m = slab->materials;
    m[0] = read_material(reader, list->first);
    m[1] = read_material(reader, list->last);
    for (int i = 0; i < SLAB_MATERIALS; i++)
        m[i].fraction = m[i].mean_chord / (m[0].mean_chord + m[1].mean_chord);
}

double cv_slab_flights(const slab_description *slab)
{
    /* Rates per cm of path, at the mean |mu| of 1/2. */
    double absorption[SLAB_MATERIALS], switching[SLAB_MATERIALS];
    double total = 0, interfaces = 0;
    for (int i = 0; i < SLAB_MATERIALS; i++) {
        const slab_material *m = &slab->materials[i];
        absorption[i] = m->total * (1 - m->scattering_ratio);
        switching[i] = 0.5 / m->mean_chord;
        total += m->fraction * m->total;
        interfaces += m->fraction * switching[i];
    }
    /* The mean path to absorption from material i solves (a_i + s_i) l_i = 1 + s_i l_j. */
    const double determinant =
        absorption[0] * absorption[1] + absorption[0] * switching[1] + absorption[1] * switching[0];
    double to_absorption = 0;
    for (int i = 0; i < SLAB_MATERIALS; i++)
        to_absorption += slab->materials[i].fraction *
                         (absorption[1 - i] + switching[0] + switching[1]) / determinant;
    /* The mean path to escape is twice the thickness from outside, whatever the scattering
     * (Cauchy's formula); from inside, diffusion adds sigma L^2 / 4. A mirror doubles the
     * thickness. */
    const double width = slab->thickness * (1 + (slab->left_reflects || slab->right_reflects));
    const bool starts_deep = slab->interior_source || slab->left_reflects;
    const double to_escape = slab->left_reflects && slab->right_reflects
                                 ? INFINITY
                                 : 2 * width + (starts_deep ? total * width * width / 4 : 0);
    const double edges = 0.5 * slab->cells / slab->thickness;
    return 1 + fmin(to_absorption, to_escape) * (total + interfaces + edges);
}

static void check_that_histories_end(cv_reader *reader, cv_node *root, const slab_description *slab)
{
    if (reader->status != CONVOY_OK)
        return;
    const double flights = cv_slab_flights(slab);
    if (isinf(flights))
        cv_reject(reader, cv_node_child(root, "right"),
                  "no history can ever end: both faces reflect and nothing absorbs; make a face "
                  "vacuum, or give a material a scattering_ratio below 1");
    else if (flights > most_flights)
        cv_reject(reader, cv_node_child(root, "materials"),
                  "one history would take about %.0e flights, and the limit is %.0e; check the "
                  "units of thickness, total and mean_chord, or add absorption",
                  flights, most_flights);
}

void cv_slab_read(cv_reader *reader, cv_node *root, slab_description *slab)
{
    cv_expect_keys(reader, root,
                   "method thickness cells zones source left right materials " CV_SHARED_KEYS);
    cv_read_choice(reader, root, "method", "cls", NULL);
    slab->thickness =
        cv_read_number(reader, root, "thickness",
                       (cv_number_rule){tiny, huge, CV_REQUIRED, "the slab's thickness in cm"});
    slab->cells = (uint32_t)cv_read_count(
        reader, root, "cells",
        (cv_number_rule){1, MAX_CELLS, 1, "equal cells, whose edges are boundary events"});
    slab->zones = (uint32_t)cv_read_count(
        reader, root, "zones", (cv_number_rule){1, MAX_ZONES, 10, "equal bins of the flux tally"});
    slab->interior_source = cv_read_choice(reader, root, "source", "incident interior", "incident");
    slab->left_reflects = cv_read_choice(reader, root, "left", "vacuum reflecting", "vacuum");
    slab->right_reflects = cv_read_choice(reader, root, "right", "vacuum reflecting", "vacuum");
    read_materials(reader, root, slab);
    check_that_histories_end(reader, root, slab);
}

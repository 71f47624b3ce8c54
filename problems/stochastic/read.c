/* read.c - the keys of `stochastic-slab` and `stochastic-box`, and the checks between them. */
#include "problems/stochastic/medium.h"

#define COMMON_KEYS                                                                              \
    "method thickness materials correlation_length regions cells zones source beam_cosine left " \
    "right histories_per_realization leakage_bins variance_reduction "

/* At some tens of nanoseconds each, one such history would take minutes. */
static const double most_flights = 1e10;

enum {
    MAX_ZONES = 1000000,
    MAX_CELLS = 1000000,
    MAX_TRACK_BINS = 1 << 22,
    MAX_AUTOMATIC_CELLS = 2000,
    MAX_LEAKAGE_BINS = 10000,
    MAX_LAYERS = 10000000,
    MAX_PLANES = 100000
};

/* A method's own keys are checked under any method, so that a sweep can vary `method`, but get
 * their defaults only under their own. */
static uint64_t read_method_count(cv_reader *reader, cv_node *root, bool applies, const char *key,
                                  cv_number_rule rule)
{
    return applies || cv_node_child(root, key) ? cv_read_count(reader, root, key, rule) : 0;
}

/* A number of equal bins from 0 to 1, or a list of edges. */
static void read_leakage_bins(cv_reader *reader, cv_node *root, medium *m)
{
    const char *meaning =
        "the number of equal bins of leakage over realizations, or a list of their edges";
    const cv_node *list = cv_node_child(root, "leakage_bins");
    if (list && list->kind != CV_LIST)
        list = NULL;
    if (list && cv_read_list(reader, root, "leakage_bins", 2, MAX_LEAKAGE_BINS + 1, meaning))
        m->leakage_bins = (uint32_t)list->count - 1;
    else
        m->leakage_bins = (uint32_t)read_method_count(
            reader, root, m->histories_per_realization > 1, "leakage_bins",
            (cv_number_rule){1, MAX_LEAKAGE_BINS, 20, meaning});
    double *edges = m->leakage_edges =
        cv_arena_array(reader->arena, m->leakage_bins + 1, sizeof *edges);
    cv_node *entry = list ? list->first : NULL;
    for (uint32_t i = 0; edges && m->leakage_bins > 0 && i <= m->leakage_bins; i++) {
        edges[i] = (double)i / m->leakage_bins;
        if (!entry)
            continue;
        edges[i] = cv_read_entry(reader, entry, (cv_number_rule){0, 1, CV_REQUIRED, "a bin edge"});
        if (i > 0 && edges[i] <= edges[i - 1])
            cv_reject(reader, entry,
                      "the edges in leakage_bins must rise; sort them, and remove repeats");
        entry = entry->next;
    }
}

static void read_method(cv_reader *reader, cv_node *root, medium *m)
{
    m->method = (medium_method)cv_read_choice(reader, root, "method", MEDIUM_METHODS, NULL);
    if (m->is_box && (m->method == METHOD_ALGORITHM_C || m->method == METHOD_COPS))
        cv_reject(reader, cv_node_child(root, "method"),
                  "%s is for a slab only; in a box use atomic-mix, cls, lrp or realizations",
                  cv_word_at(MEDIUM_METHODS, (int)m->method).text);
    const bool cops = m->method == METHOD_COPS, realizes = m->method == METHOD_REALIZATIONS;
    m->cops_points = (uint32_t)read_method_count(
        reader, root, cops, "cops_points",
        (cv_number_rule){2, 3, 3, "2 to use the nearest point, 3 to use one on each side"});
    m->cops_memory = UINT32_MAX;
    if (cv_node_child(root, "cops_memory"))
        m->cops_memory = (uint32_t)cv_read_count(
            reader, root, "cops_memory",
            (cv_number_rule){0, 1e6, CV_REQUIRED,
                             "the points that a history keeps; leave it out for all"});
    const uint64_t group = read_method_count(
        reader, root, realizes, "histories_per_realization",
        (cv_number_rule){1, 1e8, 100,
                         "1, or an even number to measure the spread between realizations"});
    if (group > 1 && group % 2)
        cv_reject(
            reader, cv_node_child(root, "histories_per_realization"),
            "histories_per_realization must be 1 or even, since the spread comes from two halves");
    m->histories_per_realization = realizes ? group : 1;
    read_leakage_bins(reader, root, m);
    if (m->is_box && (realizes || cv_node_child(root, "tessellation")))
        m->planes_follow_axes =
            cv_read_choice(reader, root, "tessellation", "poisson box-poisson", "poisson");
}

static void read_shape(cv_reader *reader, cv_node *root, medium *m)
{
    const cv_number_rule side = {MEDIUM_TINY, MEDIUM_HUGE, fmin(m->thickness, MEDIUM_HUGE),
                                 "the distance between two reflecting sides in cm"};
    if (m->is_box) {
        m->width = cv_read_number(reader, root, "width", side);
        m->height = cv_read_number(reader, root, "height", side);
    } else {
        m->is_rod = cv_read_choice(reader, root, "geometry", "slab rod", "slab");
    }
    m->left_reflects = cv_read_choice(reader, root, "left", "vacuum reflecting", "vacuum");
    m->right_reflects = cv_read_choice(reader, root, "right", "vacuum reflecting", "vacuum");
    m->source =
        (medium_source)cv_read_choice(reader, root, "source", "incident interior beam", "incident");
    const cv_node *cosine = cv_node_child(root, "beam_cosine");
    if (cosine || m->source == SOURCE_BEAM)
        m->beam_cosine = cv_read_number(
            reader, root, "beam_cosine",
            (cv_number_rule){1e-12, 1, 1, "the cosine of the beam's angle to the normal"});
    if (cosine && m->beam_cosine != 1 && (m->source != SOURCE_BEAM || m->is_rod))
        cv_reject(reader, cosine,
                  m->is_rod
                      ? "a beam runs along a rod; remove beam_cosine"
                      : "beam_cosine applies only with 'source: beam'; set that, or remove it");
}

/* Listed windows set the cells. Automatic ones need a cell to each mean free path of the
 * densest region. */
static void read_mesh(cv_reader *reader, cv_node *root, medium *m)
{
    double cells = m->reduction.listed_cells ? (double)m->reduction.listed_cells : 1;
    for (size_t r = 0; m->reduction.windows == CV_AUTOMATIC_WINDOWS && r < m->region_count; r++) {
        const double needed = floor(m->thickness * cv_medium_mean_total(m, &m->regions[r])) + 1;
        cells = fmax(cells, fmin(needed, MAX_AUTOMATIC_CELLS));
    }
    m->cells = (uint32_t)cv_read_count(
        reader, root, "cells",
        (cv_number_rule){1, MAX_CELLS, cells, "equal cells, whose edges are boundary events"});
    if (m->reduction.listed_cells && m->cells != m->reduction.listed_cells)
        cv_reject(reader, cv_node_child(root, "cells"),
                  "there are %u cells, but variance_reduction lists %zu; make them agree, or "
                  "remove 'cells'",
                  m->cells, m->reduction.listed_cells);
    m->zones = (uint32_t)cv_read_count(
        reader, root, "zones", (cv_number_rule){1, MAX_ZONES, 10, "equal bins of the flux tally"});
    if (m->zones * m->material_count > MAX_TRACK_BINS)
        cv_reject(reader, cv_node_child(root, "zones"),
                  "zones times materials is over %d; use fewer zones", MAX_TRACK_BINS);
}

static void check_reduction(cv_reader *reader, cv_node *root, const medium *m)
{
    const cv_reduction *reduction = &m->reduction;
    if (m->method == METHOD_COPS && reduction->windows != CV_NO_WINDOWS)
        cv_reject(reader, reduction->node,
                  "cops cannot split particles, so it takes no weight windows or importances; use "
                  "realizations, which has the same expectation");
    if (reduction->control >= (int)m->method ||
        (m->is_box && reduction->control == METHOD_ALGORITHM_C))
        cv_reject(
            reader, cv_node_child(reduction->node, "control"),
            "the control must be a cheaper method than %s, and one that this problem has; they "
            "run: " MEDIUM_CLOSURES,
            cv_node_child(root, "method")->text);
    if (reduction->windows == CV_AUTOMATIC_WINDOWS && m->cells > MAX_AUTOMATIC_CELLS)
        cv_reject(reader, cv_node_child(root, "cells"),
                  "automatic windows take at most %d cells; use fewer", MAX_AUTOMATIC_CELLS);
}

static void check_work(cv_reader *reader, cv_node *root, const medium *m)
{
    const cv_node *mixture =
        cv_node_child(root, cv_node_child(root, "regions") ? "regions" : "materials");
    const double flights = cv_medium_flights(m);
    if (isinf(flights))
        cv_reject(reader, cv_node_child(root, "right"),
                  "no history can ever end: both faces reflect and nothing absorbs; make a face "
                  "vacuum, or give a material a scattering_ratio below 1");
    else if (cv_medium_can_trap(m))
        cv_reject(reader, cv_node_child(root, "right"),
                  "some histories would never end: both faces reflect, and this method can meet a "
                  "medium with no absorbing material in it; make a face vacuum, or let every "
                  "material absorb");
    else if (flights > most_flights)
        cv_reject(reader, mixture,
                  "one history would take about %.0e flights, and the limit is %.0e; check the "
                  "units of thickness, total and mean_chord, or add absorption",
                  flights, most_flights);
    double pieces = 0;
    for (size_t r = 0; m->method == METHOD_REALIZATIONS && r < m->region_count; r++)
        pieces += m->is_box ? cv_medium_plane_capacity(m, &m->regions[r])
                            : cv_medium_layers(m, &m->regions[r]);
    if (pieces > (m->is_box ? MAX_PLANES : MAX_LAYERS))
        cv_reject(reader, mixture,
                  "a realization would have about %.0e %s, and the limit is %.0e; make the medium "
                  "%s, or use a closure such as cls",
                  pieces, m->is_box ? "planes" : "layers",
                  (double)(m->is_box ? MAX_PLANES : MAX_LAYERS),
                  m->is_box ? "smaller in thickness, width or height" : "thinner");
}

void cv_medium_read(cv_reader *reader, cv_node *root, medium *m)
{
    cv_expect_keys(reader, root,
                   m->is_box ? COMMON_KEYS "width height tessellation " CV_SHARED_KEYS
                             : COMMON_KEYS "geometry cops_points cops_memory " CV_SHARED_KEYS);
    read_method(reader, root, m);
    cv_medium_read_regions(reader, root, m);
    m->reduction = cv_read_reduction(reader, root, MEDIUM_CLOSURES);
    if (reader->status != CONVOY_OK || reader->arena->failed)
        return;
    read_shape(reader, root, m);
    read_mesh(reader, root, m);
    if (reader->status != CONVOY_OK || reader->arena->failed)
        return;
    check_reduction(reader, root, m);
    check_work(reader, root, m);
}

/* read_windows.c - weight windows on a mesh. */
#include "problems/neutronics/read.h"

enum {
    MAX_SPLIT = 1000000
};

static void read_bounds(cv_reader *reader, cv_node *node, size_t count, cv_mesh_windows *windows)
{
    const cv_number_rule rule = {-CV_FAR, CV_FAR, CV_REQUIRED,
                                 "a weight for each mesh bin, for each energy bin in turn"};
    const cv_numbers lower = cv_read_numbers(reader, node, "lower_ww_bounds", count, count, rule);
    const cv_numbers upper = cv_read_numbers(reader, node, "upper_ww_bounds", count, count, rule);
    for (size_t i = 0; i < upper.count && cv_is_reading(reader); i++)
        if (lower.values[i] > 0 && upper.values[i] < lower.values[i])
            cv_reject(reader, upper.node, "%s.%zu is %g, which is below its lower bound of %g",
                      cv_node_path(upper.node).text, i, upper.values[i], lower.values[i]);
    windows->lower = lower.values;
    windows->upper = upper.values;
}

static const cv_mesh_windows *read_set(cv_reader *reader, cv_node *node,
                                       const cv_description *description)
{
    static const double all_energies[] = {0, CV_FAR};
    const uint32_t mesh = cv_read_reference(reader, node, "mesh", &description->catalogues.meshes);
    cv_mesh_windows *windows = cv_reader_array(reader, 1, sizeof *windows);
    if (!windows)
        return NULL;
    *windows = (cv_mesh_windows){
        .node = node, .mesh = mesh, .energy_edges = all_energies, .energy_bins = 1};
    if (cv_node_child(node, "energy_bounds")) {
        const cv_numbers edges = cv_read_edges(reader, node, "energy_bounds",
                                               (cv_number_rule){0, INFINITY, CV_REQUIRED, "in eV"});
        windows->energy_edges = edges.values;
        windows->energy_bins = edges.count ? edges.count - 1 : 1;
    }
    read_bounds(reader, node,
                windows->energy_bins * cv_mesh_bin_count(&description->meshes[mesh].mesh), windows);
    windows->survival_ratio = cv_read_number(
        reader, node, "survival_ratio",
        (cv_number_rule){1, 1e9, 3, "a survivor's weight, over the window's lower bound"});
    windows->max_split = (uint32_t)cv_read_count(
        reader, node, "max_split",
        (cv_number_rule){1, MAX_SPLIT, 10, "the most pieces that one split makes"});
    return windows;
}

void cv_read_windows(cv_reader *reader, cv_node *root, cv_description *description)
{
    description->checks_windows_at_collisions = true;
    cv_node *checkpoints = cv_node_child(root, "weight_window_checkpoints");
    if (checkpoints) {
        cv_expect_keys(reader, checkpoints, "collision surface");
        description->checks_windows_at_collisions =
            cv_read_flag(reader, checkpoints, "collision", true);
        description->checks_windows_at_surfaces =
            cv_read_flag(reader, checkpoints, "surface", false);
    }
    const bool is_on = !cv_node_child(root, "weight_windows_on") ||
                       cv_read_flag(reader, root, "weight_windows_on", true);
    if (!is_on || !cv_node_child(root, "weight_windows"))
        return;
    const cv_node *sets = cv_read_list(reader, root, "weight_windows", 0, SIZE_MAX, "their sets");
    for (cv_node *set = sets ? sets->first : NULL; set && cv_is_reading(reader); set = set->next) {
        /* OpenMC's max_lower_bound_ratio changes only the variance, and its weight_cutoff ends
         * what a roulette ends here without bias. */
        cv_expect_keys(reader, set,
                       "id mesh particle_type energy_bounds lower_ww_bounds upper_ww_bounds "
                       "survival_ratio max_split weight_cutoff max_lower_bound_ratio");
        if (cv_read_choice(reader, set, "particle_type", "neutron photon", "neutron") != 0)
            continue;
        if (description->windows)
            cv_reject(reader, set,
                      "a second set of weight_windows for neutrons is not supported; merge them");
        description->windows = read_set(reader, set, description);
    }
}

#include "core/reduction.h"

enum {
    MAX_LISTED_CELLS = 100000
};

/* A window runs from a half to twice its target, and a listed window is its lower bound. */
static const cv_window window = {CV_WINDOW_LOW, 2};
/* With importances, a particle takes the target weight at each edge; the slack is for rounding. */
static const cv_window on_target = {1 - 1e-9, 1 + 1e-9};
/* Implicit capture alone would never end a history. */
static const cv_window cutoff = {0.25, INFINITY};

static double *read_by_cell(cv_reader *reader, cv_reduction *reduction, const char *key,
                            cv_number_rule rule)
{
    const cv_node *list =
        cv_read_list(reader, reduction->node, key, 1, MAX_LISTED_CELLS, rule.meaning);
    double *values = list ? cv_arena_array(reader->arena, list->count, sizeof *values) : NULL;
    for (cv_node *entry = values ? list->first : NULL; entry; entry = entry->next)
        values[reduction->listed_cells++] = cv_read_entry(reader, entry, rule);
    reduction->rules.targets = values;
    return values;
}

/* Only ratios matter. A source particle has weight 1, which is the target of the first cell. */
static void read_importances(cv_reader *reader, cv_reduction *reduction)
{
    double *values = read_by_cell(
        reader, reduction, "importances",
        (cv_number_rule){1e-100, 1e100, CV_REQUIRED, "one for each cell, from left to right"});
    for (size_t cell = reduction->listed_cells; values && cell-- > 0;) {
        values[cell] = values[0] / values[cell];
        if (values[cell] < CV_LEAST_TARGET || values[cell] > 1e6)
            cv_reject(reader, cv_node_child(reduction->node, "importances"),
                      "importances must be from 1e-6 to 1e50 times the first");
    }
    reduction->windows = CV_IMPORTANCES;
    reduction->rules.at_edge = on_target;
}

static void read_windows(cv_reader *reader, cv_reduction *reduction, const cv_node *node)
{
    if (node->kind == CV_LIST) {
        double *values =
            read_by_cell(reader, reduction, "weight_windows",
                         (cv_number_rule){CV_LEAST_TARGET * CV_WINDOW_LOW, 1e6, CV_REQUIRED,
                                          "each cell's lower bound, from left to right"});
        for (size_t cell = 0; values && cell < reduction->listed_cells; cell++)
            values[cell] /= window.low;
        reduction->windows = CV_LISTED_WINDOWS;
    } else if (cv_read_choice(reader, reduction->node, "weight_windows", "none auto", NULL)) {
        reduction->windows = CV_AUTOMATIC_WINDOWS;
    }
    if (reduction->windows != CV_NO_WINDOWS)
        reduction->rules.at_edge = reduction->rules.at_collision = window;
}

static void read_control(cv_reader *reader, cv_reduction *reduction, const char *controls)
{
    reduction->control = cv_read_choice(reader, reduction->node, "control",
                                        cv_suffixed("none ", controls).text, "none") -
                         1;
    if (reduction->control >= 0 || cv_node_child(reduction->node, "control_histories"))
        reduction->control_histories = cv_read_count(
            reader, reduction->node, "control_histories",
            (cv_number_rule){
                1, 1000, 1,
                "histories that estimate the control's mean, for each of the run's own"});
}

cv_reduction cv_read_reduction(cv_reader *reader, cv_node *root, const char *controls)
{
    cv_reduction reduction = {.node = cv_node_child(root, "variance_reduction"),
                              .rules = {.at_edge = {0, INFINITY}, .at_collision = cutoff},
                              .control = -1};
    cv_node *node = reduction.node;
    if (!node)
        return reduction;
    cv_expect_keys(
        reader, node,
        "implicit_capture weight_windows importances source_sampling control control_histories");
    reduction.rules.implicit_capture = cv_read_flag(reader, node, "implicit_capture", false);
    reduction.rules.source_sampling = (uint32_t)cv_read_choice(
        reader, node, "source_sampling", "random stratified antithetic", "random");
    const cv_node *windows = cv_node_child(node, "weight_windows");
    const cv_node *importances = cv_node_child(node, "importances");
    if (windows)
        read_windows(reader, &reduction, windows);
    if (importances && reduction.windows != CV_NO_WINDOWS)
        cv_reject(reader, importances, "give either importances or weight_windows, not both");
    else if (importances)
        read_importances(reader, &reduction);
    read_control(reader, &reduction, controls);
    return reduction;
}

bool cv_reduction_is_used(const cv_reduction *reduction)
{
    return reduction->rules.implicit_capture ||
           reduction->rules.source_sampling != CV_SOURCE_RANDOM ||
           reduction->windows != CV_NO_WINDOWS || reduction->control >= 0;
}

cv_settings cv_reference_settings(const cv_reduction *reduction, cv_settings settings)
{
    settings.first_history = CV_REFERENCE_HISTORIES;
    settings.batch_size *= reduction->control_histories;
    settings.group_size = 1;
    settings.longer_batches = 0;
    return settings;
}

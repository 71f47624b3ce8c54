/* placement.h - a problem's model, with its tables where a back end's kernels can reach them. */
#ifndef CV_BACKENDS_PLACEMENT_H
#define CV_BACKENDS_PLACEMENT_H

#include "core/problem.h"

typedef struct {
    const cv_problem *problem;
    convoy_executor *host, *executor;
    void *model; /* on the host, pointing into the executor's memory */
    void *copies[CV_MAX_TABLES];
    void *group_tables, *group_tables_on_host;
} cv_placement;

/* With `copy`, tables are copied to the executor; without, kernels read the problem's own. Target
 * weights, if given, replace the model's and must outlive the placement. There is room for the
 * tables of `groups` groups. Here and below, a failure is left in an executor. */
cv_placement cv_place_model(const cv_problem *problem, const double *windows, convoy_executor *host,
                            convoy_executor *executor, bool copy, uint32_t groups);
void cv_placement_close(cv_placement *placement);

/* Build the tables of a wave's groups `begin` to `end`, if the problem has any. */
void cv_place_groups(const cv_placement *placement, uint64_t first_group, uint32_t begin,
                     uint32_t end, int threads);

/* Give the model the state of the next generation. */
void cv_place_lineage(const cv_placement *placement, cv_lineage lineage);

#endif

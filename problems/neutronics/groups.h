/* groups.h - multigroup data, from OpenMC's mgxs.h5 to the tables that kernels read.
 *
 * Read the data, register the responses that tallies need, and then build the tables.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_GROUPS_H
#define CV_PROBLEMS_NEUTRONICS_GROUPS_H

#include "core/problem.h"
#include "events/neutronics/groups.h"
#include "problems/neutronics/description.h"

/* It lives in the reader's arena. Rows are those of cv_groups, and cross sections are in 1/cm. */
typedef struct {
    size_t count, row_count;
    const double *edges;                /* eV, descending: count + 1 */
    const double *total, *nu_fission;   /* by row */
    const bool *is_fissile;             /* by medium */
    const char *warning;                /* or NULL */
    struct cv_group_mixtures *mixtures; /* the rest, which is groups.c's own */
} cv_group_data;

/* NULL if the reader has failed. */
cv_group_data *cv_group_data_read(cv_reader *reader, const cv_description *description);

/* The index, in cv_groups.responses, of what a track-length estimator multiplies the flux by for a
 * score. `nuclide` is "total", or a data set's name. Asking twice gives the same index. */
int cv_group_response(cv_reader *reader, cv_group_data *data, const cv_node *blame,
                      const char *score, const char *nuclide, bool multiplies_density);

/* Fill `in_model`, which is a part of problem->model, with tables in the problem's arena. */
void cv_group_tables(cv_reader *reader, cv_group_data *data, bool delta_tracking,
                     bool survival_biasing, cv_problem *problem, cv_groups *in_model);

#endif

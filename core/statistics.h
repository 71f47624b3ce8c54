/* statistics.h - means and standard errors from batches, folded in batch order.
 *
 * Batch b has n_b histories and mean x_b. With N histories in B batches, the mean m is the total
 * over N, and its variance is sum n_b (x_b - m)^2 / ((B - 1) N), which allows for unequal batches.
 */
#ifndef CV_CORE_STATISTICS_H
#define CV_CORE_STATISTICS_H

#include "core/problem.h"

typedef struct {
    const cv_problem *problem;
    cv_arena arena;
    size_t values, scalars; /* of all quantities, and of those with no axes */
    uint64_t batches, histories;
    double *totals, *squares; /* by value: the sum, and the sum of n_b (x_b - m)^2 */
    double *scalar_batches;   /* [scalar][batch], with room for every batch of the run */
    double *tally_sums;       /* by tally bin: the next batch, for the caller to fill */
    double *batch_sums;       /* by value */
} cv_statistics;

/* Close it even if this fails. */
convoy_status cv_statistics_open(const cv_problem *problem, cv_statistics *statistics,
                                 convoy_error *error);
void cv_statistics_close(cv_statistics *statistics);

/* Fold in the batch that `tally_sums` holds. */
void cv_statistics_add_batch(cv_statistics *statistics);

/* The largest relative error among the quantities that set the precision, and that quantity's name.
 * It is infinite while one of them has not been scored. */
double cv_statistics_worst_error(const cv_statistics *statistics, const char **name);

/* Add the quantities, with their errors, axes, batches and digest, to a result. */
void cv_statistics_report(const cv_statistics *statistics, convoy_result *result);

#endif

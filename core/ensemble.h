/* ensemble.h - how a result varies over the realizations of a random medium.
 *
 * A group is `group_size` consecutive histories that share one realization. Its two halves are
 * independent given the realization, so the product of their means estimates the square of that
 * realization's true value with no Monte Carlo noise in its expectation, whatever the weights. Half
 * their difference estimates the noise.
 *
 * A kernel sends score s to bin origin.group_bin + s. Those bins follow the problem's own in each
 * sheet, and are emptied after every wave, so memory does not grow with the realizations.
 */
#ifndef CV_CORE_ENSEMBLE_H
#define CV_CORE_ENSEMBLE_H

#include "core/problem.h"
#include "core/tally.h"

#define CV_VARIANCE_SUFFIX "_ensemble_variance"
#define CV_DEVIATION_SUFFIX "_ensemble_sd"

/* Measure the spread of some of a problem's scalar quantities, each the sum of one tally bin. It
 * adds bins and quantities, so call it after the family has set its own. The group size must be
 * even. A value outside the histogram counts in the bin at that end. */
void cv_measure_spread(cv_arena *arena, cv_problem *problem, size_t count, const size_t *quantities,
                       const uint32_t *bins, const cv_axis *histogram);

/* The tally bins of each group in flight. */
uint32_t cv_bins_per_group(const cv_problem *problem);

/* Move the scores of a sheet's first `groups` into the problem's own bins. */
void cv_fold_groups(const cv_problem *problem, cv_tally *tally, uint32_t sheet, uint32_t groups);

/* Fill in the ensemble's quantities, which are the last of `value_count` values. */
void cv_observe_ensemble(const cv_problem *problem, const double *sums, double *values,
                         size_t value_count);

#endif

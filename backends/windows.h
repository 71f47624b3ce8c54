/* windows.h - find weight windows from pilot runs.
 *
 * A cell's target weight is its flux over the peak flux, which keeps about as many particles in
 * every cell (Cooper and Larsen, 2001). Each pilot uses the windows of the one before, and so
 * reaches some decades deeper. Pilots have fixed history numbers of their own, so the windows
 * follow from the input alone and are independent of the run that uses them.
 */
#ifndef CV_BACKENDS_WINDOWS_H
#define CV_BACKENDS_WINDOWS_H

#include "core/problem.h"

/* Set *targets, in the arena, to the target weight of each cell of a problem that has a pilot. */
convoy_status cv_find_windows(const cv_problem *problem, const convoy_options *options,
                              cv_arena *arena, double **targets, convoy_error *error);

/* Add them to a result, as the lower bounds that an input would list. */
void cv_report_windows(const cv_problem *problem, const double *targets, convoy_result *result);

#endif

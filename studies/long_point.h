/* long_point.h - checkpoints for a point of a sweep that is too long to start again.
 *
 * Those of point N of FILE are in FILE.point-N, until the journal has its result.
 */
#ifndef CV_STUDIES_LONG_POINT_H
#define CV_STUDIES_LONG_POINT_H

#include "core/file.h"
#include "core/problem.h"

cv_file_name cv_point_file(const char *output, size_t point);

/* As cv_run_problem, but go on from the file if it holds this same problem, and save to it. */
convoy_status cv_run_long_point(const cv_problem *problem, const convoy_options *options,
                                const char *path, convoy_result **result, convoy_error *error);

#endif

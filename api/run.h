/* run.h - one run of a built problem, from options to result. */
#ifndef CV_API_RUN_H
#define CV_API_RUN_H

#include "api/origin.h"

/* As convoy_run, with options that are not NULL; but it writes no file, and gives no state. */
convoy_status cv_run_problem(const cv_problem *problem, const convoy_options *options,
                             convoy_result **result, convoy_error *error);

/* The same with both, going on from an origin. */
convoy_status cv_run_and_keep(const cv_problem *problem, const convoy_options *options,
                              cv_origin origin, convoy_result **result, convoy_error *error);

/* Give a result the attributes "problem", "title" and "input". */
void cv_describe_problem(const cv_problem *problem, convoy_result *result);

/* The meeting that ends a call. A rank whose run went well loses its result if another's failed. */
convoy_status cv_end_run(convoy_ranks *ranks, convoy_status status, convoy_result **result,
                         convoy_error *error);

#endif

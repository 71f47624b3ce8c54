/* origin.h - the earlier work that a run goes on from.
 *
 * Batch systems start a killed job's command again. Its output file then holds a checkpoint of the
 * very run that is asked for, which gives the same bits as starting afresh, and is not thrown away.
 */
#ifndef CV_API_ORIGIN_H
#define CV_API_ORIGIN_H

#include "api/outlet.h"
#include "core/problem.h"

typedef struct {
    const convoy_result *earlier; /* with a state; or NULL, to start from nothing */
    const char *path;             /* that it was read from */
    bool takes_finished;          /* whether a finished run in the output file will do too */
    convoy_result *found;         /* in the output file, and then also `earlier`; free it */
} cv_origin;

/* Check a given origin against the data and the output file, and look there for a better one.
 * `data_files` is the problem's list. On several ranks, call it straight after a meeting. */
convoy_status cv_settle_origin(cv_origin *origin, const cv_problem *problem, const char *data_files,
                               convoy_ranks *ranks, cv_outlet *outlet, convoy_error *error);

#endif

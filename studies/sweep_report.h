/* sweep_report.h - the result of a sweep, finished or not, from the records of its points. */
#ifndef CV_STUDIES_SWEEP_REPORT_H
#define CV_STUDIES_SWEEP_REPORT_H

#include "core/file.h"
#include "studies/points.h"

/* The record of a point that ended with this status. `run` may be NULL, and is freed. */
cv_bytes cv_point_record(convoy_result *run, convoy_status status, const char *message);

/* A point that is pending has a record with no data. NULL if memory ran out. */
convoy_result *cv_sweep_report(const cv_points *points, const cv_bytes *records);

/* Add the attributes that sum up stacked points, and name the status of those with no record.
 * `warned` labels the point that cv_first_warned_point gives, which is 0 if none has a warning. */
void cv_summarise_sweep(convoy_result *sweep, cv_shard shard, const char *warned);
size_t cv_first_warned_point(const convoy_result *sweep);

/* How many points have a status, and the first of them. */
size_t cv_count_points(const convoy_result *sweep, const char *status, size_t *first);

#endif

/* merge.h - what merging runs and joining the shards of a sweep have in common. */
#ifndef CV_STUDIES_MERGE_H
#define CV_STUDIES_MERGE_H

#include "core/output/result.h"

typedef struct {
    const convoy_result *result;
    const char *name; /* for messages */
} cv_part;

/* Each fills in a new result of the parts' kind. Running out of memory sticks to that. */
convoy_status cv_merge_runs(const cv_part *parts, size_t count, convoy_result *merged,
                            convoy_error *error);
convoy_status cv_join_shards(const cv_part *parts, size_t count, convoy_result *joined,
                             convoy_error *error);

/* Refuse runs that differ in more than their seed, their length and where their data lie. */
convoy_status cv_check_one_problem(const cv_part *parts, size_t count, convoy_error *error);

#endif

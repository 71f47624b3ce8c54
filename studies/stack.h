/* stack.h - join the results of many runs into one, with further dimensions in front.
 *
 * Nothing here knows a family. The stack holds the union of the runs' arrays, as doubles or
 * strings, with NaN or "" wherever a run has no value. A dimension NAME on whose positions the runs
 * disagree becomes NAME_index, and NAME a coordinate for each run. An attribute NAME becomes the
 * array point_NAME, in which a missing integer is -1.
 */
#ifndef CV_STUDIES_STACK_H
#define CV_STUDIES_STACK_H

#include "studies/survey.h"

#define CV_POINT_PREFIX "point_"

/* `frame` gives the dimensions in front and their `coordinates`, and there is a record for each of
 * its elements. Running out of memory sticks to `stack`. */
void cv_stack(const cv_survey *survey, const convoy_array *frame, const cv_bytes *records,
              convoy_result *stack);

/* Two word lists as one; either may be NULL. */
const char *cv_join_words(cv_arena *arena, const char *words, const char *more);

#endif

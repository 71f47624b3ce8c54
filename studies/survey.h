/* survey.h - find every array and axis that any of several results has, and how long each is. */
#ifndef CV_STUDIES_SURVEY_H
#define CV_STUDIES_SURVEY_H

#include "core/file.h"
#include "core/output/result.h"
#include "core/text.h"

/* Running out of memory sticks to the two results, either of which may be NULL. */
typedef struct {
    /* An empty array for each name and set of dimensions, and each attribute. */
    convoy_result *columns;
    /* For each dimension, the union of its labels, or else the longest of its coordinates. An
     * attribute of the same name marks one on whose positions the results disagree. */
    convoy_result *axes;
} cv_survey;

/* Records with no data are passed over. They are taken in order, so the survey repeats. */
cv_survey cv_survey_records(const cv_bytes *records, size_t count);
void cv_survey_free(cv_survey *survey);
bool cv_survey_failed(const cv_survey *survey);

/* The name of an array's column. That is its own, unless another of that name came first with other
 * dimensions or another type; then its dimensions' names go in front. */
cv_phrase cv_survey_name(const cv_survey *survey, const convoy_array *array);

/* Keep a dimension's positions for each result apart, as is done when they disagree. */
void cv_survey_part_axis(cv_survey *survey, const char *dimension);
bool cv_survey_is_parted(const cv_survey *survey, const char *dimension);

/* The position of a label in an axis of strings, trying `guess` first; its size if it is not there.
 */
size_t cv_find_label(const convoy_array *axis, const char *label, size_t guess);

#endif

/* families.h - the list of problem families, and the way from an input to a problem. */
#ifndef CV_PROBLEMS_FAMILIES_H
#define CV_PROBLEMS_FAMILIES_H

#include "core/problem.h"

/* The names that the `problem` key takes, as a word list. */
cv_phrase cv_family_names(void);

/* Check an input and build its problem. The input is left as it was, and must outlive the problem.
 * Free the problem even if this fails. */
convoy_status cv_problem_build(const convoy_input *input, cv_problem *problem, convoy_error *error);
void cv_problem_free(cv_problem *problem);

#endif

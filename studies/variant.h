/* variant.h - a problem built from an input with some values changed, leaving the input as it was.
 */
#ifndef CV_STUDIES_VARIANT_H
#define CV_STUDIES_VARIANT_H

#include "core/problem.h"

/* The first failure sticks, and cv_variant_build returns it. */
typedef struct {
    convoy_input input;
    cv_problem problem;
    convoy_status status;
} cv_variant;

/* The original, and the values that are put, must outlive the variant. */
void cv_variant_open(cv_variant *variant, const convoy_input *original, convoy_error *error);
void cv_variant_put(cv_variant *variant, const char *path, const cv_node *value,
                    convoy_error *error);
convoy_status cv_variant_build(cv_variant *variant, convoy_error *error);
void cv_variant_close(cv_variant *variant);

#endif

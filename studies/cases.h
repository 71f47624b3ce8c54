/* cases.h - the cases of a comparison: each way to run, for each number of histories.
 *
 * Two combinations that the engine would run alike, such as two thread counts on a GPU, are one
 * case.
 */
#ifndef CV_STUDIES_CASES_H
#define CV_STUDIES_CASES_H

#include "backends/plan.h"
#include "studies/variant.h"

enum {
    CV_MAX_CASES = 10000,
    CV_MAX_BASELINES = 16
};

typedef struct {
    size_t size;                        /* which of the variants it runs */
    convoy_options options;             /* as asked for */
    cv_plan plan;                       /* as they are settled */
    size_t baselines[CV_MAX_BASELINES]; /* the cases that it is compared with */
} cv_case;

typedef struct {
    cv_arena arena;
    cv_variant *sizes; /* one for each number of histories */
    size_t size_count;
    cv_case *items;
    size_t count;
    const char *const *baselines;
    size_t baseline_count;
} cv_cases;

/* Check everything. Free the cases even if this fails. */
convoy_status cv_cases_read(const convoy_input *input, const convoy_compare_plan *plan,
                            const convoy_options *options, cv_cases *cases, convoy_error *error);
void cv_cases_free(cv_cases *cases);

/* For messages: "event on cpu (2 threads, bank of 1024)". */
cv_phrase cv_case_label(const cv_case *c);

#endif

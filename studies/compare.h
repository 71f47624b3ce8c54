/* compare.h - time the cases of a comparison, and report on them. */
#ifndef CV_STUDIES_COMPARE_H
#define CV_STUDIES_COMPARE_H

#include "core/file.h"
#include "studies/cases.h"

enum {
    CV_MAX_REPEATS = 1000
};

typedef struct {
    cv_word digest, device; /* empty until the case has run */
    int64_t histories;   /* as the input counts them: in an eigenvalue run, those of a generation */
    int64_t transported; /* all of them, the inactive included */
    double warm_up_seconds;
    int timed; /* repeats */
    double *seconds;
} cv_timing;

typedef struct {
    cv_cases cases;
    int repeats;
    cv_timing *timings; /* by case */
    cv_bytes *profiles; /* by case, as records */
    const char *warnings;
    bool digests_differ;
} cv_comparison;

/* As cv_run_problem. */
typedef convoy_status cv_runner(const cv_problem *problem, const convoy_options *options,
                                convoy_result **result, convoy_error *error);

/* As convoy_compare. The runner is a parameter because the real one never gives unequal digests. */
convoy_status cv_compare(const convoy_input *input, const convoy_compare_plan *plan,
                         const convoy_options *options, cv_runner *runner, convoy_result **result,
                         convoy_error *error);

/* For cv_result_finish. `status` is how the timing ended. */
convoy_result *cv_compare_report(const cv_comparison *comparison, convoy_status status);

#endif

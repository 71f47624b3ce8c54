/* estimates.h - means and standard errors, from the batches so far.
 *
 * Batch b has n_b histories and mean x_b. With N histories in B batches, the mean m is the total
 * over N, and its variance is sum n_b (x_b - m)^2 / ((B - 1) N), which allows for unequal batches.
 * A scalar that is no plain mean, such as an ensemble's spread or a result with a control variate,
 * gets batch values of its own, to which the same two formulas apply.
 * An eigenvalue run's batches are not independent, and correlation.h corrects its errors.
 */
#ifndef CV_CORE_ESTIMATES_H
#define CV_CORE_ESTIMATES_H

#include "core/correlation.h"
#include "core/statistics.h"

/* The runs that go together: a problem, and with a control variate its control and reference. */
enum {
    CV_MAIN_RUN,
    CV_CONTROL_RUN,
    CV_REFERENCE_RUN,
    CV_MAX_RUNS
};

typedef struct {
    const cv_statistics *statistics; /* the main run's */
    cv_arena arena;
    double *means, *errors;      /* by value */
    const double **batch_values; /* by quantity, of each scalar one */
    double *control_coefficient; /* by quantity, of each main one */
    cv_widening *widenings;      /* by quantity, in an eigenvalue run; else NULL */
} cv_estimates;

/* `runs` are by the enum above; the others must have at least the main run's batches. Free
 * estimates->arena even if this fails. */
convoy_status cv_estimate(const cv_statistics *runs, cv_estimates *estimates, convoy_error *error);

typedef struct {
    double mean, error;
} cv_deviation;

/* The root of an estimated variance. From the variance's batch values, it also gives its own. */
cv_deviation cv_root_of_variance(double variance, double error, const double *variances,
                                 size_t batches, double *values);

/* The largest relative error among the main quantities, and that quantity's name. It is infinite
 * while one of them has not been scored. If none is main, the scored bins of sparse ones count. */
double cv_worst_error(const cv_estimates *estimates, const char **name);

#endif

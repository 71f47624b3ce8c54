/* combination.h - the best weighted mean of several estimators of one quantity, such as k. */
#ifndef CV_CORE_COMBINATION_H
#define CV_CORE_COMBINATION_H

#include <stddef.h>

double cv_mean(const double *x, size_t n);

/* `series` holds `count` estimators' values for each of `batches` equal batches, one estimator
 * after another, and is used up. The combination's values end up first. Returns the factor by which
 * the variance of their mean must grow, because the weights were fitted to those same batches. */
double cv_combine(double *series, size_t count, size_t batches);

#endif

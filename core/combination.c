/* combination.c - two estimators differ by noise alone, so whatever part of one's noise follows
 * that difference can be taken out. This is least squares, with the differences as regressors.
 *
 * They are made orthogonal one at a time, and one that has nothing new is passed over. So there is
 * no matrix to be singular when estimators are equal, exact or collinear.
 */
#include "core/combination.h"

enum {
    LEAST_BATCHES_TO_WEIGH = 10 /* with fewer, fitted weights cost more than they gain */
};

/* A difference this small, relative to the quantity, is only the rounding of scores (score.h). */
static const double rounding = 1e-9;

double cv_mean(const double *x, size_t n)
{
    double sum = 0;
    for (size_t b = 0; b < n; b++)
        sum += x[b];
    return sum / (double)n;
}

static double co_moment(const double *x, const double *y, size_t n)
{
    const double x_mean = cv_mean(x, n), y_mean = cv_mean(y, n);
    double sum = 0;
    for (size_t b = 0; b < n; b++)
        sum += (x[b] - x_mean) * (y[b] - y_mean);
    return sum;
}

static void subtract(double *y, double multiple, const double *x, size_t n)
{
    for (size_t b = 0; b < n; b++)
        y[b] -= multiple * x[b];
}

double cv_combine(double *series, size_t count, size_t batches)
{
    const size_t n = batches;
    double *combined = series, *end = series + count * n;
    for (double *difference = series + n; difference < end; difference += n)
        subtract(difference, 1, combined, n);
    for (double *difference = series + n; difference < end; difference += n)
        subtract(combined, -1 / (double)count, difference, n);
    if (n < LEAST_BATCHES_TO_WEIGH)
        return 1;

    const double least = rounding * cv_mean(combined, n);
    double freedom = (double)n - 1, leverage = 1;
    for (double *difference = series + n; difference < end; difference += n) {
        const double squares = co_moment(difference, difference, n), mean = cv_mean(difference, n);
        if (!(squares > (double)n * least * least))
            continue;
        subtract(combined, co_moment(combined, difference, n) / squares, difference, n);
        for (double *later = difference + n; later < end; later += n)
            subtract(later, co_moment(later, difference, n) / squares, difference, n);
        freedom--;
        leverage += (double)n * mean * mean / squares;
    }
    return leverage * ((double)n - 1) / freedom;
}

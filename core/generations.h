/* generations.h - k and the Shannon entropy of the fission source, generation by generation. */
#ifndef CV_CORE_GENERATIONS_H
#define CV_CORE_GENERATIONS_H

#include "core/statistics.h"

/* In bits. `source` holds the weight in each bin. */
double cv_entropy(const double *source, size_t bins);

/* The mean index of the source's bins along an axis. A tilt of a symmetric model moves this in the
 * first order, and k and the entropy only in the second. */
double cv_source_centre(const cv_generations *generations, const double *source, int axis);

/* Add k and the entropy to an eigenvalue run's result, and warn if its source had not converged in
 * time. */
void cv_report_generations(const cv_statistics *statistics, convoy_result *result);

#endif

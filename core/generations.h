/* generations.h - k and the Shannon entropy of the fission source, generation by generation. */
#ifndef CV_CORE_GENERATIONS_H
#define CV_CORE_GENERATIONS_H

#include "core/statistics.h"

/* In bits. `source` holds the weight in each bin. */
double cv_entropy(const double *source, size_t bins);

/* Add both to an eigenvalue run's result, and warn if its source had not converged in time. */
void cv_report_generations(const cv_statistics *statistics, convoy_result *result);

#endif

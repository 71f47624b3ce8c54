/* run.h - the run loop: hand waves of histories to a back end, and fold their batches in order.
 *
 * The length of a wave follows the clock, so that a stopped run loses little. That cannot change a
 * result: batches are fixed by the input, and so are the batch counts at which precision is tested.
 */
#ifndef CV_CORE_RUN_H
#define CV_CORE_RUN_H

#include "core/estimates.h"
#include "core/transport.h"

/* Run a problem, and in step with it its control and reference if it has them. Both arrays are
 * indexed as in estimates.h, and the statistics end up holding every finished batch. `options`
 * gives the progress callback. */
convoy_status cv_run_batches(cv_transport *const *transports, cv_statistics *runs,
                             const convoy_options *options, convoy_error *error);

#endif

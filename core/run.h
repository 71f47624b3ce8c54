/* run.h - the run loop: hand waves of histories to a back end, and fold their batches in order.
 *
 * The length of a wave follows the clock, so that a stopped run loses little. That cannot change a
 * result: batches are fixed by the input, and so are the batch counts at which precision is tested.
 */
#ifndef CV_CORE_RUN_H
#define CV_CORE_RUN_H

#include "core/statistics.h"
#include "core/transport.h"

/* Run the problem of `statistics`, which ends up holding every finished batch. `options` gives the
 * progress callback. Sets *seconds to the time taken. */
convoy_status cv_run_batches(cv_transport *transport, const convoy_options *options,
                             cv_statistics *statistics, double *seconds, convoy_error *error);

#endif

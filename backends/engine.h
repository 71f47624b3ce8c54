/* engine.h - a problem's banks, tallies and threads, set up by a plan and ready to run waves. */
#ifndef CV_BACKENDS_ENGINE_H
#define CV_BACKENDS_ENGINE_H

#include "backends/plan.h"
#include "core/transport.h"

typedef struct cv_engine cv_engine;

/* `windows`, if not NULL, replace the problem's target weights. They and the problem must outlive
 * the engine. Close it even if opening fails. */
convoy_status cv_engine_open(const cv_problem *problem, const convoy_options *options,
                             const double *windows, cv_engine **opened, convoy_error *error);
void cv_engine_close(cv_engine *engine);

/* Whether its plan chose a GPU. The engine may be NULL, or have failed to open. */
bool cv_engine_is_on_gpu(const cv_engine *engine);

cv_transport *cv_engine_transport(cv_engine *engine);

/* Add to a result how it was run, and what its events cost. */
void cv_engine_report(const cv_engine *engine, convoy_result *result);

#endif

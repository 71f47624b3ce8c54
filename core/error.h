/* error.h - a failure returns a status and leaves one message: what happened, and what to try. */
#ifndef CV_CORE_ERROR_H
#define CV_CORE_ERROR_H

#include "convoy.h"

/* Write the message, if `error` is not NULL. Control characters, which can only have come from a
 * user's text, become '?'. */
void cv_set_message(convoy_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A macro, so that a reader and the static analyser both see which status is returned. */
#define cv_fail(error, status, ...) (cv_set_message(error, __VA_ARGS__), (convoy_status)(status))
#define cv_out_of_memory(error) cv_fail(error, CONVOY_FAILED, "out of memory")

/* An executor's sticky error, as a status. */
convoy_status cv_executor_status(const convoy_executor *executor, convoy_error *error);

#endif

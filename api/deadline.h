/* deadline.h - turn the option max_seconds into a progress callback, which all work obeys. */
#ifndef CV_API_DEADLINE_H
#define CV_API_DEADLINE_H

#include "convoy.h"

typedef struct {
    convoy_options given, options;
    double end;
} cv_deadline;

/* Start the clock, and return the options to work with, which last as long as the deadline.
 * `given` may be NULL. */
const convoy_options *cv_deadline_start(cv_deadline *deadline, const convoy_options *given);

#endif

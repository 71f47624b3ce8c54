#include "api/deadline.h"

#include <omp.h>

static bool is_in_time(void *context, const convoy_progress *progress)
{
    const cv_deadline *deadline = context;
    const convoy_options *given = &deadline->given;
    return (!given->progress || given->progress(given->context, progress)) &&
           omp_get_wtime() < deadline->end;
}

const convoy_options *cv_deadline_start(cv_deadline *deadline, const convoy_options *given)
{
    deadline->options = deadline->given = given ? *given : (convoy_options){0};
    deadline->end = omp_get_wtime() + deadline->given.max_seconds;
    if (deadline->given.max_seconds > 0) {
        deadline->options.progress = is_in_time;
        deadline->options.context = deadline;
    }
    return &deadline->options;
}

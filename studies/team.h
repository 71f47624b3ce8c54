/* team.h - share numbered tasks among threads, while the calling thread alone speaks to the user.
 */
#ifndef CV_STUDIES_TEAM_H
#define CV_STUDIES_TEAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "convoy.h"

typedef struct {
    const convoy_options *options;
    pthread_t caller;
    double start, last_report;
    atomic_bool stopped;

    /* Called just before each report, on the calling thread, for the fraction done. May be NULL. */
    double (*watch)(void *context);
    void *context;
} cv_team;

cv_team cv_team_open(const convoy_options *options);

/* Report progress if it is due and this is the calling thread. False once the user has said stop.
 */
bool cv_team_keep_going(cv_team *team);

bool cv_team_is_caller(const cv_team *team);

/* Returns false to hand out no more tasks. */
typedef bool cv_task(void *context, size_t number);

/* Tasks are started in order. With one thread no parallel region is entered, so a task may open its
 * own. */
void cv_team_run(cv_team *team, int threads, size_t count, cv_task *task, void *context);

#endif

#include "studies/team.h"

#include <omp.h>
#include <time.h>

static const double report_seconds = 0.1;

enum {
    IDLE_NANOSECONDS = 200000
};

typedef struct {
    cv_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int busy_threads;
} queue;

cv_team cv_team_open(const convoy_options *options)
{
    const double now = omp_get_wtime();
    return (cv_team){
        .options = options, .caller = pthread_self(), .start = now, .last_report = now};
}

bool cv_team_is_caller(const cv_team *team)
{
    return pthread_equal(pthread_self(), team->caller);
}

bool cv_team_keep_going(cv_team *team)
{
    if (!team->stopped && cv_team_is_caller(team) &&
        omp_get_wtime() - team->last_report >= report_seconds) {
        team->last_report = omp_get_wtime();
        const double fraction = team->watch ? team->watch(team->context) : 0;
        const convoy_progress progress = {fraction < 1 ? fraction : 1,
                                          omp_get_wtime() - team->start};
        if (team->options->progress && !team->options->progress(team->options->context, &progress))
            team->stopped = true;
    }
    return !team->stopped;
}

static void work(cv_team *team, queue *q)
{
    q->busy_threads++;
    for (size_t number; (number = q->next++) < q->count && cv_team_keep_going(team);)
        if (!q->task(q->context, number))
            q->next = q->count;
    q->busy_threads--;
    while (cv_team_is_caller(team) && q->busy_threads) {
        cv_team_keep_going(team);
        nanosleep(&(struct timespec){0, IDLE_NANOSECONDS}, NULL);
    }
}

void cv_team_run(cv_team *team, int threads, size_t count, cv_task *task, void *context)
{
    queue q = {.task = task, .context = context, .count = count};
    if (threads == 1 || count < 2) {
        work(team, &q);
        return;
    }
#pragma omp parallel num_threads(threads)
    work(team, &q);
}

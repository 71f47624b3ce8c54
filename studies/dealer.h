/* dealer.h - hand a sweep's points to whichever thread of whichever rank is free, and bring their
 * records to rank 0.
 *
 * On rank 0 a thread of its own answers the other ranks, so that they never wait for a point there
 * to end. With one rank there is no such thread and no message.
 */
#ifndef CV_STUDIES_DEALER_H
#define CV_STUDIES_DEALER_H

#include <omp.h>

#include "core/file.h"
#include "studies/team.h"

/* Who runs a point. */
typedef enum {
    CV_FOR_ONE_THREAD,
    CV_FOR_ONE_RANK,
    CV_FOR_ALL_RANKS, /* these are not dealt */
    CV_FOR_NOBODY
} cv_runners;

/* Takes over a point's record, on rank 0, from any thread. It has no data if memory ran out. */
typedef void cv_keeper(void *context, size_t point, cv_bytes record, bool failed);

typedef struct {
    convoy_ranks *ranks;
    cv_team *team;          /* a stop on any rank reaches this on all */
    const uint8_t *runners; /* a cv_runners for each point */
    size_t count;
    cv_keeper *keep;
    void *context;

    atomic_size_t next[CV_FOR_ALL_RANKS];
    omp_lock_t lock; /* for the messenger, on ranks but the first */
    pthread_t thread;
    atomic_int ranks_at_work; /* besides rank 0 */
    double last_check;
} cv_dealer;

/* Set the members down to `context`, and then call these on every rank. The second waits until
 * every record has been kept, and is not called if the first fails. */
convoy_status cv_dealer_start(cv_dealer *dealer, convoy_error *error);
void cv_dealer_finish(cv_dealer *dealer);

/* Any thread may call these. The first is false once there are no more such points. */
bool cv_dealer_take(cv_dealer *dealer, cv_runners runners, size_t *point);
void cv_dealer_hand_in(cv_dealer *dealer, size_t point, cv_bytes record, bool failed);

/* Call this now and then on the calling thread, so that a stop spreads during a long point. */
void cv_dealer_check_in(cv_dealer *dealer);

#endif

/* sharing.h - which rank runs which histories of a wave, and when the wave is over.
 *
 * A wave is cut into one stretch for each rank, by the speeds of recent waves. A rank that runs out
 * asks those 1, 2, 4 ... places on for a part of what they have not started, so no rank is a
 * bottleneck. Meanwhile a roll call goes round in the background, again and again. It spreads the
 * word to stop, and the wave is over when it finds no rank at work.
 *
 * Only the thread that runs the wave calls any of this, and only when there are several ranks.
 */
#ifndef CV_BACKENDS_MPI_SHARING_H
#define CV_BACKENDS_MPI_SHARING_H

#include "backends/crew.h"
#include "backends/mpi/messenger.h"

/* One rank's recent work; older waves count for less. */
typedef struct {
    double histories, seconds;
} cv_pace;

/* A roll call sums these. */
enum {
    CV_RANKS_AT_WORK,
    CV_RANKS_STOPPED,
    CV_HISTORIES_ENDED,
    CV_ROLL_CALL
};

typedef struct {
    cv_messenger *messenger;
    convoy_executor *host;
    cv_crew *crew;
    cv_pace *paces;   /* by rank */
    uint64_t *bounds; /* of the ranks' stretches, from cv_sharing_divide */

    /* The wave in progress. */
    cv_watch watch;
    bool is_calling_roll, is_over;
    int64_t roll_call[CV_ROLL_CALL];
    uint64_t ended; /* on all ranks, at the last roll call */
    double last_poll, last_roll_call;

    /* Over all waves, for this rank. */
    uint64_t waves, histories;
    double busy_seconds;
} cv_sharing;

/* A failure is left in the executor. */
cv_sharing cv_sharing_open(cv_messenger *messenger, convoy_executor *host, cv_crew *crew);
void cv_sharing_close(cv_sharing *sharing);

/* Cut a wave into stretches. Every rank gets the same bounds, which last until the next call. */
const uint64_t *cv_sharing_divide(cv_sharing *sharing, uint32_t histories);

/* How many histories a wave needs for the ranks to lose little between waves, given that the last
 * had so many and took so long in all. */
double cv_sharing_worthwhile(const cv_sharing *sharing, uint32_t histories, double seconds);

/* Run the crew's wave, from this rank's stretch of it, until it is over on every rank. Histories
 * change rank only if `may_move`. The crew is left stopped if any rank's is. */
void cv_sharing_run(cv_sharing *sharing, cv_stretch own, bool may_move, cv_watch watch);

#endif

/* tally_sum.h - add up the ranks' tallies, leaving on each the very words that one rank alone would
 * have.
 *
 * Only blocks of words that some rank has scored in are sent, through a buffer of fixed size. So a
 * very large tally costs little more memory than it does alone.
 */
#ifndef CV_BACKENDS_MPI_TALLY_SUM_H
#define CV_BACKENDS_MPI_TALLY_SUM_H

#include "backends/mpi/messenger.h"
#include "core/tally.h"

typedef struct {
    cv_messenger *messenger;
    cv_tally *tally;  /* on the host, with one replica */
    int64_t *in_use;  /* a bit for each block of each layer */
    int64_t *halves;  /* the buffer */
    size_t *words_of; /* where each word in the buffer came from */
} cv_tally_sum;

/* A failure is left in the tally's executor. */
cv_tally_sum cv_tally_sum_open(cv_messenger *messenger, cv_tally *tally);
void cv_tally_sum_close(cv_tally_sum *sum);

/* Every rank calls this, with the same number of bins from the start of sheet 0. */
void cv_tally_sum_over_ranks(const cv_tally_sum *sum, size_t bins);

/* Before more is added to bins that have been summed, all ranks but the first must forget them. */
void cv_tally_sum_keep_once(const cv_tally_sum *sum, size_t bins);

#endif

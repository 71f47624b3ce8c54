/* tally.h - the storage behind score.h: allocate it, merge it, and read it as doubles.
 *
 * Words are laid out as [layer][replica][sheet][bin][2]. A sheet holds one batch, so that several
 * batches can be in flight together. Replicas spread additions over more addresses. Layers
 * that no score reaches are never touched, and on a CPU cost no memory.
 */
#ifndef CV_CORE_TALLY_H
#define CV_CORE_TALLY_H

#include "convoy_primitives.h"
#include "core/score.h"

typedef struct {
    uint32_t bins; /* of a sheet */
    uint32_t sheets, replicas;
} cv_tally_shape;

typedef struct {
    convoy_executor *executor;
    cv_tally_shape shape;
    cv_tally_view view;
} cv_tally;

/* A zeroed tally, of under 2^26 bins in all. A failure is left in the executor. */
cv_tally cv_tally_open(convoy_executor *executor, cv_tally_shape shape);
void cv_tally_close(cv_tally *tally);

/* Move sheets `first` to `end` of a tally in any memory into the same sheets of a host tally with
 * one replica. A failure is left in an executor. */
void cv_tally_drain(cv_tally *from, cv_tally *into, uint32_t first, uint32_t end);

/* Move the totals of some bins of a host tally with one replica to `sums`. Bins count from the
 * start of sheet 0, and the range must hold whole rows of tracks. */
void cv_tally_take(cv_tally *tally, size_t first_bin, size_t bins, double *sums);

/* The first bins of a tally, exactly: a word of its marks, and then the layers that are in use. */
typedef struct {
    int64_t *words; /* release it with free() */
    size_t size;
} cv_tally_copy;

/* Replace a copy, which may be all zeros, by one of a host tally with one replica. False if memory
 * runs out. */
bool cv_tally_copy_out(const cv_tally *tally, size_t bins, cv_tally_copy *copy);

/* Put a copy in such a tally that is empty. False if it is no copy of that many bins. */
bool cv_tally_copy_in(cv_tally *tally, size_t bins, cv_tally_copy copy);

/* Add a score to a host tally that no other thread is using. */
void cv_tally_score(cv_tally *tally, uint32_t bin, double value);

/* Whether a host tally has been given a score that is NaN or out of range. */
bool cv_tally_has_fault(const cv_tally *tally);

#endif

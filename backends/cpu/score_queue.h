/* score_queue.h - add the scores that a vector loop has left behind.
 *
 * Lanes may hit the same bin, so the additions themselves are scalar. Everything before them, the
 * cutting of tracks at bin edges and the rounding, is done in vector loops of its own.
 */
#ifndef CV_BACKENDS_CPU_SCORE_QUEUE_H
#define CV_BACKENDS_CPU_SCORE_QUEUE_H

#include "core/launch.h"

enum {
    TILE = 128 /* particles in one trip through a vector loop; their scores stay in the L1 cache */
};

/* One point and one track for each lane. Lanes that did not run the event hold zeros. */
typedef struct {
    _Alignas(64) uint32_t bin[TILE];
    double value[TILE];
    uint32_t row[TILE];
    double from[TILE], to[TILE], total[TILE], per_bin[TILE];
} score_queue;

typedef struct {
    _Alignas(64) uint32_t first[TILE];
    uint32_t last[TILE];
    int64_t head[TILE], tail[TILE], body[TILE];
} deposit_queue;

CV_KERNEL void queue_deposit(deposit_queue *deposits, size_t i, cv_deposit deposit)
{
    deposits->first[i] = deposit.first;
    deposits->last[i] = deposit.last;
    deposits->head[i] = deposit.head;
    deposits->tail[i] = deposit.tail;
    deposits->body[i] = deposit.body;
}

CV_KERNEL void add_deposits_as(cv_tally_view tally, bool shared, const deposit_queue *deposits,
                               size_t n, bool spans)
{
    tally.shared = shared;
    if (spans) {
        for (size_t i = 0; i < n; i++)
            cv_tally_add_span(&tally,
                              (cv_deposit){deposits->first[i], deposits->last[i], 0,
                                           deposits->head[i], deposits->tail[i], deposits->body[i]});
    } else {
        for (size_t i = 0; i < n; i++)
            cv_tally_add(&tally, deposits->first[i], deposits->head[i]);
    }
}

static void add_deposits(cv_tally_view tally, const deposit_queue *deposits, size_t n, bool spans,
                         uint32_t marks)
{
    cv_tally_mark(&tally.marks->scored, marks, tally.shared);
    if (tally.shared)
        add_deposits_as(tally, true, deposits, n, spans);
    else
        add_deposits_as(tally, false, deposits, n, spans);
}

/* In these two, n is a multiple of CV_LANES. */

__attribute__((unused)) static void add_points(cv_tally_view tally, const uint32_t *restrict sheets,
                                               const score_queue *restrict scores, size_t n)
{
    deposit_queue deposits;
    uint32_t marks = 0;
    for (size_t i = 0; i < n; i++) { /* must vectorise */
        const cv_point point = {scores->bin[i], scores->value[i]};
        const cv_deposit deposit = cv_deposit_point(&tally, sheets[i], point);
        queue_deposit(&deposits, i, deposit);
        marks |= deposit.mark;
    }
    add_deposits(tally, &deposits, n, false, marks);
}

__attribute__((unused)) static void add_tracks(cv_tally_view tally, const uint32_t *restrict sheets,
                                               const score_queue *restrict scores, size_t n)
{
    deposit_queue deposits;
    uint32_t marks = 0, spans = 0;
    for (size_t i = 0; i < n; i++) { /* must vectorise */
        const cv_track track = {scores->row[i], scores->from[i], scores->to[i], scores->total[i],
                                scores->per_bin[i]};
        const cv_deposit deposit = cv_deposit_track(&tally, sheets[i], track);
        queue_deposit(&deposits, i, deposit);
        marks |= deposit.mark;
        spans |= deposit.first ^ deposit.last;
    }
    add_deposits(tally, &deposits, n, spans != 0, marks);
}

#endif

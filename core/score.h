/* score.h - how a kernel adds to a tally, exactly and in any order.
 *
 * A score is rounded once, to between 35 and 50 significant bits, by a rule that looks only at its
 * own size. From there on it is an integer, and integer sums do not depend on order.
 *
 * A tally is a stack of layers of 64-bit words. Each layer takes the scores whose exponents lie in
 * one window of 16, so a score of 1e-25 and one of 1e13 never share a word. A word that overflows
 * carries into the layer whose unit is 2^64 times its own. So no count of scores can overflow, and
 * the wrapped word and its net carry are the same whatever the order.
 *
 * A bin has two words. The first is its own sum. The second is a step that applies to every later
 * bin, which lets a track across any number of bins be scored at its two ends alone.
 *
 * Full precision holds from 2^-335 (1e-101) to 2^81 (2e24). A score outside that range, or a NaN,
 * marks a layer that the run loop reports.
 */
#ifndef CV_CORE_SCORE_H
#define CV_CORE_SCORE_H

#include "core/kernel.h"

enum {
    CV_WORDS_PER_BIN = 2,
    CV_TALLY_LAYERS = 32,
    CV_CARRY_LAYERS = 4,      /* 64 bits of a word over 16 bits between layers */
    CV_UNDERFLOW_LAYER = 0,   /* takes everything below the range, with fewer bits */
    CV_OVERFLOW_LAYER = 27,   /* takes everything above it; higher layers take only carries */
    CV_LOWEST_WINDOW = 42,    /* the top 7 bits of the exponent field, for layer 0 */
    CV_WINDOW_SHIFT = 56,     /* where those bits lie in a double */
    CV_SCORE_BITS = 50
};

/* Bit l is set once layer l has taken a score or a carry. Only those layers need reading. */
typedef struct {
    uint32_t scored, carried;
} cv_layer_marks;

/* A tally as one thread sees it, in back-end memory. */
typedef struct {
    int64_t *words;
    cv_layer_marks *marks;
    uint32_t layer_stride; /* words */
    bool shared;           /* other threads add to the same words; always so on a GPU */
} cv_tally_view;

/* A score in one bin. */
typedef struct {
    uint32_t bin;
    double value;
} cv_point;

/* A score spread evenly along a row of equal bins. `from` and `to` are in bin widths from the start
 * of the row, in either order, and must lie inside it. `per_bin` is the score for crossing a whole
 * bin, and `total` the score for the whole track; neither is negative. `total` is given, not
 * derived, because to - from has no digits left for a short or grazing track. */
typedef struct {
    uint32_t row; /* its first bin */
    double from, to, total, per_bin;
} cv_track;

/* A score as integers, ready to add: `head` to bin `first`, `tail` to bin `last`, and `body` to
 * each bin between them. */
typedef struct {
    uint32_t first, last; /* word indices */
    uint32_t mark;        /* the layer's bit; none for a score of zero */
    int64_t head, tail, body;
} cv_deposit;

/* The exponent bits that pick the layer for a score of this size. */
CV_KERNEL uint64_t cv_score_window(double magnitude)
{
    const double lowest = cv_from_bits((uint64_t)CV_LOWEST_WINDOW << CV_WINDOW_SHIFT);
    const double highest =
        cv_from_bits((uint64_t)(CV_LOWEST_WINDOW + CV_OVERFLOW_LAYER) << CV_WINDOW_SHIFT);
    return cv_bits(cv_max(cv_min(magnitude, highest), lowest)) >> CV_WINDOW_SHIFT;
}

/* The value, in the units of a window, to the nearest integer. Adding 1.5 * 2^52 units leaves that
 * integer in the low bits; AVX2 has no instruction to convert to 64 bits. */
CV_KERNEL int64_t cv_score_round(double value, uint64_t window)
{
    const uint64_t shifter = ((window + 1) << CV_WINDOW_SHIFT) +
                             ((uint64_t)(52 - CV_SCORE_BITS) << 52) + ((uint64_t)1 << 51);
    return (int64_t)(cv_bits(value + cv_from_bits(shifter)) - shifter);
}

CV_KERNEL cv_deposit cv_deposit_parts(const cv_tally_view *tally, uint32_t first_bin,
                                      uint32_t last_bin, double head, double tail, double body)
{
    const double magnitude = cv_max(cv_max(tail, body), fabs(head)); /* a NaN head survives */
    const uint64_t window = cv_score_window(magnitude);
    const uint32_t layer = (uint32_t)window - CV_LOWEST_WINDOW;
    const cv_deposit deposit = {layer * tally->layer_stride + first_bin * CV_WORDS_PER_BIN,
                                layer * tally->layer_stride + last_bin * CV_WORDS_PER_BIN,
                                magnitude != 0 ? (uint32_t)1 << layer : 0,
                                cv_score_round(head, window),
                                cv_score_round(tail, window),
                                cv_score_round(body, window)};
    return deposit;
}

/* `sheet` is the first bin of the particle's batch. */
CV_KERNEL cv_deposit cv_deposit_point(const cv_tally_view *tally, uint32_t sheet, cv_point point)
{
    return cv_deposit_parts(tally, sheet + point.bin, sheet + point.bin, point.value, 0, 0);
}

CV_KERNEL cv_deposit cv_deposit_track(const cv_tally_view *tally, uint32_t sheet, cv_track track)
{
    const double low = cv_min(track.from, track.to), high = cv_max(track.from, track.to);
    /* A track that ends on an edge stays out of the bin beyond it. */
    const double last = trunc(high * CV_JUST_BELOW_ONE), first = cv_min(trunc(low), last);
    const double head = last > first ? (first + 1 - low) * track.per_bin : track.total;
    const double tail = last > first ? (high - last) * track.per_bin : 0;
    const double body = last > first + 1 ? track.per_bin : 0;
    return cv_deposit_parts(tally, sheet + track.row + (uint32_t)(int32_t)first,
                            sheet + track.row + (uint32_t)(int32_t)last, head, tail, body);
}

CV_KERNEL void cv_tally_mark(uint32_t *marks, uint32_t bits, bool shared)
{
    if (!shared)
        *marks |= bits;
#ifdef __CUDACC__
    else if (bits & ~*marks) /* a stale read costs only a needless atomic */
        atomicOr(marks, bits);
#else
    else if (bits & ~__atomic_load_n(marks, __ATOMIC_RELAXED))
        __atomic_fetch_or(marks, bits, __ATOMIC_RELAXED);
#endif
}

/* Add modulo 2^64, and say whether the signed sum overflowed. */
CV_KERNEL bool cv_word_add(int64_t *word, int64_t amount, bool shared)
{
#ifdef __CUDACC__
    (void)shared;
    if (amount == 0)
        return false;
    const uint64_t before = atomicAdd((unsigned long long *)word, (unsigned long long)amount);
    const uint64_t after = before + (uint64_t)amount;
    return ((before ^ after) & ((uint64_t)amount ^ after)) >> 63;
#else
    int64_t sum;
    if (shared)
        return amount != 0 &&
               __builtin_add_overflow(__atomic_fetch_add(word, amount, __ATOMIC_RELAXED), amount,
                                      &sum);
    const bool overflowed = __builtin_add_overflow(*word, amount, &sum);
    *word = sum;
    return overflowed;
#endif
}

CV_KERNEL void cv_tally_add(const cv_tally_view *tally, uint64_t index, int64_t amount)
{
    if (__builtin_expect(cv_word_add(tally->words + index, amount, tally->shared), 0)) {
        /* A word that takes carries alone would need 2^76 scores to overflow. */
        for (bool overflowed = true; overflowed;) {
            index += (uint64_t)CV_CARRY_LAYERS * tally->layer_stride;
            cv_tally_mark(&tally->marks->carried, (uint32_t)1 << index / tally->layer_stride,
                          tally->shared);
            overflowed = cv_word_add(tally->words + index, amount < 0 ? -1 : 1, tally->shared);
        }
    }
}

/* Add a deposit that may span bins. The caller marks its layer. */
CV_KERNEL void cv_tally_add_span(const cv_tally_view *tally, cv_deposit deposit)
{
    cv_tally_add(tally, deposit.first, deposit.head);
    cv_tally_add(tally, (uint64_t)deposit.first + 1, deposit.body);
    cv_tally_add(tally, deposit.last, (int64_t)((uint64_t)deposit.tail - (uint64_t)deposit.body));
    cv_tally_add(tally, (uint64_t)deposit.last + 1, (int64_t)(0 - (uint64_t)deposit.body));
}

#endif

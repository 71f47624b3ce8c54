/* laws.h - sample one number from any of the distributions that describe a source.
 *
 * Every law is a mixture of simple pieces: a table has one for each interval, a discrete law one
 * for each line, and a mixture all those of its parts. So a sample is one pick and one formula.
 */
#ifndef CV_EVENTS_NEUTRONICS_LAWS_H
#define CV_EVENTS_NEUTRONICS_LAWS_H

#include "core/alias.h"
#include "core/spectra.h"

typedef enum {
    CV_PIECE_FLAT,        /* a single value, if low == high */
    CV_PIECE_RAMP,        /* linear; a is the density at `low` over the sum of those at both ends */
    CV_PIECE_POWER,       /* x^(a - 1); b is the ratio of x^a at the ends, lesser over greater */
    CV_PIECE_RECIPROCAL,  /* 1 / x; a is log(high / low) */
    CV_PIECE_EXPONENTIAL, /* exp(a x); b is the ratio of that at the ends, lesser over greater */
    CV_PIECE_CUT_NORMAL,  /* mean a and deviation b, from low to high */
    CV_PIECE_NORMAL,      /* this and the next have endless tails */
    CV_PIECE_WATT         /* a and b of spectra.h */
} cv_piece_kind;

typedef struct {
    uint64_t kind;
    double low, high, a, b;
} cv_source_piece;

/* A run of pieces, and of the entries of the alias table that picks among them. */
typedef struct {
    int32_t first, count;
} cv_mixed_law;

/* By rejection from a flat law. The ends lie where the density is within e^40 of its peak, which
 * keeps the mean number of tries under 41. */
CV_ROUTINE double cv_sample_cut_normal(const cv_source_piece *piece, cv_stream *stream)
{
    const double peak = cv_max(piece->low, cv_min(piece->a, piece->high));
    const double least = (peak - piece->a) / piece->b;
    for (;;) {
        const double x = piece->low + cv_uniform(stream) * (piece->high - piece->low);
        const double z = (x - piece->a) / piece->b;
        if (2 * cv_exponential(cv_uniform(stream)) >= (z - least) * (z + least))
            return x;
    }
}

/* The inverse of a piece's distribution function, or of its complement. */
CV_KERNEL double cv_piece_quantile(const cv_source_piece *piece, double u)
{
    const double a = piece->a, width = piece->high - piece->low;
    if (piece->kind == CV_PIECE_RAMP)
        return piece->low + width * u / (a + sqrt(fabs(a * a + (1 - 2 * a) * u)));
    if (piece->kind == CV_PIECE_RECIPROCAL)
        return piece->high * cv_attenuation(a * u);
    const double fall = cv_exponential(piece->b + u * (1 - piece->b)) / fabs(a);
    if (piece->kind == CV_PIECE_POWER)
        return a > 0 ? piece->high * cv_attenuation(fall) : piece->low / cv_attenuation(fall);
    return a > 0 ? piece->high - fall : piece->low + fall;
}

CV_ROUTINE double cv_sample_curved_piece(const cv_source_piece *piece, cv_stream *stream)
{
    if (piece->kind == CV_PIECE_WATT)
        return cv_sample_watt(stream, piece->a, piece->b);
    if (piece->kind == CV_PIECE_NORMAL)
        return piece->a + piece->b * cv_sample_normal(stream);
    if (piece->kind == CV_PIECE_CUT_NORMAL)
        return cv_sample_cut_normal(piece, stream);
    return cv_max(piece->low, cv_min(cv_piece_quantile(piece, cv_uniform(stream)), piece->high));
}

CV_KERNEL double cv_sample_piece(const cv_source_piece *piece, cv_stream *stream)
{
    if (piece->kind != CV_PIECE_FLAT)
        return cv_sample_curved_piece(piece, stream);
    const double width = piece->high - piece->low;
    return width > 0 ? piece->low + cv_uniform(stream) * width : piece->low;
}

/* An index from 0 to law.count - 1. A choice of one costs no random number. */
CV_KERNEL int32_t cv_pick_within(const cv_alias_entry *picks, cv_mixed_law law, cv_stream *stream)
{
    return law.count > 1 ? cv_alias_pick(picks, law.first, law.count, cv_uniform(stream)).index : 0;
}

#endif

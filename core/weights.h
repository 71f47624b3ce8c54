/* weights.h - variance reduction as kernels use it: source sampling, capture and weight windows.
 *
 * None of it knows a family. A family keeps a `weight` field, puts a cv_weight_rules in its model,
 * and calls these from its events.
 */
#ifndef CV_CORE_WEIGHTS_H
#define CV_CORE_WEIGHTS_H

#include "core/maths.h"
#include "core/random.h"

enum {
    CV_SOURCE_RANDOM,
    CV_SOURCE_STRATIFIED,
    CV_SOURCE_ANTITHETIC
};

/* Weights are left alone from `low` to `high` times a cell's target. */
typedef struct {
    double low, high;
} cv_window;

typedef struct {
    const double *targets; /* by cell */
    cv_window at_edge, at_collision;
    uint32_t implicit_capture, source_sampling;
} cv_weight_rules;

/* Two uniforms for a source particle, given its own two and its place among the `strata` histories
 * that sample together. Taken alone, every history's pair is still uniform or is one of an even
 * set, and such sets are independent; so batches stay unbiased and their errors honest.
 *
 * Stratified: the first number is in the history's own stratum, and the second is on a golden-ratio
 * lattice with a random shift. Antithetic: every second history mirrors the one before. */
CV_KERNEL cv_uniforms cv_source_uniforms(const cv_weight_rules *rules, uint64_t seed,
                                         uint64_t history, double stratum, double strata,
                                         cv_uniforms own)
{
    const bool stratified = rules->source_sampling == CV_SOURCE_STRATIFIED;
    const uint64_t place = cv_whole(stratum), odd = place & 1;
    const threefry2x64_ctr_t shared =
        cv_random_bits(seed, CV_STREAM_SOURCE, history - (stratified ? place : odd), 0);
    const uint64_t mirror = 0 - odd, golden_step = 0x9e3779b97f4a7c15ULL;
    const double in_stratum = cv_min((stratum + own.first) / strata, CV_JUST_BELOW_ONE);
    const double first = stratified ? in_stratum : cv_uniform_from_bits(shared.v[0] ^ mirror);
    const double second =
        cv_uniform_from_bits(stratified ? shared.v[1] + place * golden_step : shared.v[1] ^ mirror);
    const bool random = rules->source_sampling == CV_SOURCE_RANDOM;
    const cv_uniforms u = {random ? own.first : first, random ? own.second : second};
    return u;
}

/* The weight that a collision absorbs, if `absorbed` is the chance of absorption. */
CV_KERNEL double cv_captured_weight(const cv_weight_rules *rules, double weight, double absorbed,
                                    double u)
{
    const double analog = u < absorbed ? 1 : 0;
    return weight * (rules->implicit_capture ? absorbed : analog);
}

CV_KERNEL bool cv_is_outside(cv_window window, double weight, double target)
{
    return (weight < window.low * target) | (weight > window.high * target);
}

/* Russian roulette and splitting in one: the weight of the 0, 1, 2 ... particles of the target
 * weight that replace a particle, with its weight as their expectation. */
CV_KERNEL double cv_weight_in_targets(double weight, double target, double u)
{
    const double count = weight / target;
    return count < 0x1p50 ? cv_floor(count + u) * target : weight;
}

/* Whether a weight from cv_weight_in_targets is more than one particle's. */
CV_KERNEL bool cv_must_split(double weight, double target)
{
    return weight > 1.5 * target;
}

/* The twin's share of such a weight. Halving again and again makes any number of particles with
 * one secondary to an event. */
CV_KERNEL double cv_half_of_weight(double weight, double target)
{
    const double count = weight / target;
    return count < 0x1p50 ? cv_floor((count + 0.5) / 2) * target : weight / 2;
}

#endif

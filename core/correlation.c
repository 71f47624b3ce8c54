#include "core/correlation.h"

#include <math.h>
#include <sleef.h>
#include <string.h>

#include "core/kernel.h"

/* The grid of models. A memory is in batches, and a strength is what the slow part adds to the
 * variance of the mean, over what the white part gives. */
static const double least_memory = 0.7, memory_step = 3, least_runs_per_memory = 3.5;
static const double least_strength = 0.5, strength_step = 2.5;

/* Before the data speak, white noise alone is this likely. */
static const double white_prior = 0.85;
static const double lone_mode_prior = 0.3; /* relative to that of several modes */

/* An error is in doubt if it rests on fewer independent batches than this. */
static const double least_independent = 12;

enum {
    MODES = 3,
    MOST_ROUNDS = 30
};

/* A slow part is modes of equal variance, whose memories fall fourfold from one to the next, as
 * those of diffusion do. With single modes alone, errors on a long slab are a fifth too small. */
typedef struct {
    double memory;
    int modes;
} shape;

static const shape independent = {0, 1};

/* Of the sum of `length` batches of that shape, each of variance 1. */
static double sum_variance(double length, shape s)
{
    double sum = 0;
    for (int mode = 0; mode < s.modes; mode++) {
        const double memory = s.memory / (1 << 2 * mode), rho = memory / (1 + memory);
        const double faded = Sleef_cinz_powd1_u10purec(rho, length);
        sum += (length * (1 + rho) - 2 * rho * (1 - faded) / (1 - rho)) / (1 - rho);
    }
    return sum / s.modes;
}

/* The contrasts in a band that have `earlier` blocks before them. */
static double contrast_count(uint64_t blocks, uint64_t earlier)
{
    const uint64_t count = (blocks + CV_BAND_RATIO - 1 - earlier) / CV_BAND_RATIO;
    return (double)count;
}

/* The expected sum of a band's squares for such batches; for independent ones, the number of them.
 */
static double expected_squares(uint64_t batches, uint64_t block, shape s)
{
    const double length = (double)block, own = sum_variance(length, s);
    double sum = 0;
    for (uint64_t earlier = 1; earlier < CV_BAND_RATIO; earlier++) {
        const double c = (double)earlier, before = sum_variance(c * length, s);
        const double twice_shared = sum_variance((c + 1) * length, s) - before - own;
        sum += contrast_count(batches / block, earlier) * cv_contrast_weight(length, c) *
               (own + before / (c * c) - twice_shared / c);
    }
    return sum;
}

/* White noise of variance 1, plus a slow part of variance `slow`. */
static void add_model(cv_correlation *c, shape s, double slow, double prior)
{
    const size_t model = c->count++;
    double expected[CV_MAX_BANDS], log_scale = 0, contrasts = 0;
    for (uint64_t band = 0, block = 1; band < c->bands; band++, block *= CV_BAND_RATIO) {
        const double count = expected_squares(c->batches, block, independent);
        expected[band] = 1 + slow * expected_squares(c->batches, block, s) / count;
        log_scale += count * Sleef_cinz_logd1_u10purec(expected[band]);
        contrasts += count;
    }
    const double scale = Sleef_cinz_expd1_u10purec(log_scale / cv_max(contrasts, 1));
    for (size_t band = 0; band < c->bands; band++)
        c->precision[band][model] = scale / expected[band];
    const double n = (double)c->batches;
    c->long_run[model] = (1 + slow * sum_variance(n, s) / n) / scale;
    c->prior[model] = prior;
    c->contrasts = (uint64_t)(contrasts + 0.5);
}

/* Strengths go on until the white part is lost even in band 0. Long memories are the less likely.
 */
static void add_shape(cv_correlation *c, shape s, double prior)
{
    const double n = (double)c->batches;
    const double gain = sum_variance(n, s) / n;
    double strength = least_strength;
    while (strength <= 4 * gain * gain && c->count < CV_MAX_MODELS) {
        add_model(c, s, strength / gain, prior / s.memory);
        strength *= strength_step;
    }
}

cv_correlation *cv_correlation_open(cv_arena *arena, uint64_t batches)
{
    cv_correlation *c = cv_arena_array(arena, 1, sizeof *c);
    if (!c)
        return NULL;
    c->batches = batches;
    c->bands = cv_band_count(batches);
    add_model(c, independent, 0, white_prior);
    double memory = (double)batches / least_runs_per_memory, total = 0;
    while (c->bands > 1 && memory >= least_memory) {
        add_shape(c, (shape){memory, MODES}, 1);
        add_shape(c, (shape){memory, 1}, lone_mode_prior);
        memory /= memory_step;
    }
    for (size_t model = 1; model < c->count; model++)
        total += c->prior[model];
    for (size_t model = 1; model < c->count; model++)
        c->prior[model] *= (1 - white_prior) / total;
    c->fits = cv_arena_array(arena, CV_MOST_VOTERS * c->count, sizeof *c->fits);
    return c->fits ? c : NULL;
}

/* Each model's estimate of one value's variance, up to a common factor, and its likelihood relative
 * to the best. With the variance unknown, that is (least estimate / estimate)^(contrasts / 2). */
static void fit(const cv_correlation *c, const cv_bands *bands, size_t value,
                double *restrict variances, double *restrict fits)
{
    const size_t count = c->count;
    memset(variances, 0, count * sizeof *variances);
    for (size_t band = 0; band < c->bands; band++) {
        const double squares = bands->squares[band * bands->values + value];
#pragma omp simd
        for (size_t model = 0; model < count; model++)
            variances[model] += squares * c->precision[band][model];
    }
    double least = variances[0], ratios[CV_MAX_MODELS];
    for (size_t model = 0; model < count; model++)
        least = cv_min(least, variances[model]);
#pragma omp simd
    for (size_t model = 0; model < count; model++)
        fits[model] = ratios[model] = least / variances[model];
    const uint64_t power = c->contrasts / 2;
    for (int bit = 62 - __builtin_clzll(power); bit >= 0; bit--) {
        const bool is_set = power >> bit & 1;
#pragma omp simd
        for (size_t model = 0; model < count; model++)
            fits[model] *= fits[model] * (is_set ? ratios[model] : 1);
    }
}

/* By more than rounding. */
static bool varies(const cv_bands *bands, size_t value)
{
    return bands->squares[value] > 1e-20 * bands->runs[value] * bands->runs[value];
}

/* Fit an even sample of the values that vary. The golden ratio keeps it out of step with a
 * tally's rows and scores. */
static size_t fit_voters(const cv_correlation *c, const cv_bands *bands, size_t first, size_t count)
{
    size_t varying = 0, voters = 0;
    for (size_t value = first; value < first + count; value++)
        varying += varies(bands, value);
    const double share = 0.98 * CV_MOST_VOTERS / cv_max((double)varying, 1);
    double variances[CV_MAX_MODELS];
    for (size_t i = 0; i < count && voters < CV_MOST_VOTERS; i++)
        if (varies(bands, first + i) && (uint32_t)(i * 0x9e3779b9U) < share * 0x1p32)
            fit(c, bands, first + i, variances, c->fits + c->count * voters++);
    return voters;
}

/* How common each model is among the voters, by expectation-maximisation from the prior, which
 * counts as one more. Bins share their noise, so few of them get few rounds: many would only count
 * the same accident again and again. */
static void vote(const cv_correlation *c, size_t voters, double *weights)
{
    const size_t bytes = c->count * sizeof *weights;
    memcpy(weights, c->prior, bytes);
    for (size_t round = 2; round * round <= voters && round <= MOST_ROUNDS; round++) {
        double votes[CV_MAX_MODELS];
        memcpy(votes, c->prior, bytes);
        for (const double *fits = c->fits; fits < c->fits + voters * c->count; fits += c->count) {
            double total = 0;
            for (size_t model = 0; model < c->count; model++)
                total += weights[model] * fits[model];
            for (size_t model = 0; model < c->count; model++)
                votes[model] += weights[model] * fits[model] * (1 / total);
        }
        for (size_t model = 0; model < c->count; model++)
            weights[model] = votes[model] / (double)(voters + 1);
    }
}

static double factor_for(const cv_correlation *c, const cv_bands *bands, size_t value,
                         const double *weights)
{
    double variances[CV_MAX_MODELS], fits[CV_MAX_MODELS];
    fit(c, bands, value, variances, fits);
    double total = 0, sum = 0;
    for (size_t model = 0; model < c->count; model++) {
        total += weights[model] * fits[model];
        sum += weights[model] * fits[model] * (variances[model] * c->long_run[model]);
    }
    return sqrt(sum / (total * variances[0]));
}

cv_widening cv_widen_errors(const cv_correlation *correlation, const cv_bands *bands, size_t first,
                            size_t count, double *errors)
{
    const cv_correlation *c = correlation;
    if (c->count == 1)
        return (cv_widening){1, false};
    double weights[CV_MAX_MODELS], squares = 0;
    vote(c, fit_voters(c, bands, first, count), weights);
    const double doubtful = cv_max(3, (double)c->batches / least_independent);
    size_t varying = 0, in_doubt = 0;
    for (size_t value = first; value < first + count; value++) {
        if (!varies(bands, value))
            continue;
        const double factor = factor_for(c, bands, value, weights);
        errors[value] *= factor;
        squares += factor * factor;
        varying++;
        in_doubt += factor * factor > doubtful;
    }
    return (cv_widening){varying ? sqrt(squares / (double)varying) : 1, 4 * in_doubt > varying};
}

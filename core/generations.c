#include "core/generations.h"

#include <inttypes.h>
#include <sleef.h>

#include "core/combination.h"
#include "core/output/result.h"
#include "core/text.h"

enum {
    LEAST_ACTIVE = 8, /* generations; fewer show too little of the noise to judge by */
    WINDOW_GROWTH = 4
};

static const double least_drift = 4.5; /* standard deviations */
/* The centre follows the slowest mode, whose noise half a run tends to understate. */
static const double caution_with_centres = 1.6;

double cv_entropy(const double *source, size_t bins)
{
    double total = 0, entropy = 0;
    for (size_t i = 0; i < bins; i++)
        total += source[i];
    for (size_t i = 0; i < bins; i++)
        if (source[i] > 0)
            entropy -= source[i] / total * Sleef_cinz_logd1_u10purec(source[i] / total);
    return entropy / M_LN2;
}

double cv_source_centre(const cv_generations *generations, const double *source, int axis)
{
    const size_t columns = generations->source_columns, layer = columns * generations->source_rows;
    double total = 0, moment = 0;
    for (size_t i = 0; layer && i < generations->source_bins; i++) {
        const size_t index = axis == 0 ? i % columns : axis == 1 ? i % layer / columns : i / layer;
        total += source[i];
        moment += source[i] * (double)index;
    }
    return total > 0 ? moment / total : 0;
}

/* The root mean square, about `level`, of the moving average over `window` generations. */
static double scatter_of(const double *series, size_t count, size_t window, double level)
{
    double offset = cv_mean(series, window) - level, squares = offset * offset;
    for (size_t i = window; i < count; i++) {
        offset += (series[i] - series[i - window]) / (double)window;
        squares += offset * offset;
    }
    return sqrt(squares / (double)(count - window + 1));
}

/* Where a series comes back to its level, after last straying from it by more than `noise` before
 * generation `late`. It may well have crossed the level on the way. */
static size_t return_to(double level, double noise, const double *series, size_t late, size_t count)
{
    size_t end = late;
    while (end > 0 && fabs(series[end] - level) <= noise)
        end--;
    const double side = series[end] - level;
    while (end < count && (series[end] - level) * side > 0)
        end++;
    return end;
}

/* The last half of the active generations gives a series' level and noise. If the first active
 * ones lie far outside that noise, return the generation at which it settles; otherwise 0. Wider
 * windows find a drift that is smaller than one generation's noise. */
static size_t end_of_drift(const double *series, size_t count, size_t inactive, double caution)
{
    const size_t late = (count - inactive) / 2;
    const double *tail = series + count - late, level = cv_mean(tail, late);
    for (size_t window = 1; window * (LEAST_ACTIVE / 2) <= late; window *= WINDOW_GROWTH) {
        const double offset = cv_mean(series + inactive, window) - level;
        /* In standard deviations, and more of them when few windows have measured one. */
        const double limit = caution * (least_drift + 50 * (double)window / (double)late);
        if (fabs(offset) <= limit * scatter_of(tail, late, window, level) + 1e-9 * fabs(level))
            continue;
        const double noise = least_drift * scatter_of(tail, late, 1, level);
        const size_t end = return_to(level, noise, series, count - late, count);
        return end > inactive + window ? end : inactive + window;
    }
    return 0;
}

static void warn_of_drift(const cv_statistics *s, size_t per_batch, convoy_result *result)
{
    const size_t inactive = s->problem->settings.inactive * per_batch, count = s->generations;
    if (count < inactive + LEAST_ACTIVE)
        return;
    const double *series[] = {s->generation_entropy, s->generation_k, s->generation_centre[0],
                              s->generation_centre[1], s->generation_centre[2]};
    static const char *const names[] = {"its entropy", "k", "its centre along x",
                                        "its centre along y", "its centre along z"};
    size_t end = 0, slowest = 0;
    for (size_t i = 0; i < sizeof series / sizeof *series; i++) {
        const size_t settled =
            end_of_drift(series[i], count, inactive, i < 2 ? 1 : caution_with_centres);
        slowest = settled > end ? i : slowest;
        end = settled > end ? settled : end;
    }
    if (end == 0)
        return;
    /* A drift that runs into the half that set the level may go on past the end of the run. */
    const bool was_seen = end < count - (count - inactive) / 2;
    const size_t enough = was_seen ? end + end / 2 : 2 * count;
    cv_phrase warning;
    snprintf(warning.text, sizeof warning.text,
             "the fission source had not converged after %" PRIu64
             " inactive batches, so results are biased: %s drifts until generation %zu%s; "
             "run with --inactive %zu%s, and as many more batches",
             s->problem->settings.inactive, names[slowest], end, was_seen ? "" : " at least",
             (enough + per_batch - 1) / per_batch, was_seen ? "" : " or more");
    cv_result_warn(result, warning.text);
}

void cv_report_generations(const cv_statistics *statistics, convoy_result *result)
{
    const cv_statistics *s = statistics;
    const cv_settings *settings = &s->problem->settings;
    if (!settings->generation_size)
        return;
    const size_t per_batch = settings->batch_size / settings->generation_size;
    cv_result_set_integer(result, "inactive", (int64_t)settings->inactive);
    cv_result_set_integer(result, "generations_per_batch", (int64_t)per_batch);
    cv_result_set_integer(result, "particles_per_generation", (int64_t)settings->generation_size);
    cv_result_add_index(result, "generation", s->generations,
                        "generation number, from the first inactive one");
    cv_result_add(result, cv_vector("k_generation", CONVOY_DOUBLE, "generation", s->generations,
                                    s->generation_k, "1", "fission neutrons per history"));
    cv_result_add(result,
                  cv_vector("entropy", CONVOY_DOUBLE, "generation", s->generations,
                            s->generation_entropy, "bit", "Shannon entropy of the fission source"));
    warn_of_drift(s, per_batch, result);
}

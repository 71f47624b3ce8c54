#include "core/statistics.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/output/result.h"

convoy_status cv_statistics_open(const cv_problem *problem, cv_statistics *s, convoy_error *error)
{
    *s = (cv_statistics){.problem = problem};
    for (size_t q = 0; q < problem->quantity_count; q++) {
        s->values += cv_quantity_size(&problem->quantities[q]);
        s->scalars += !problem->quantities[q].axes[0];
    }
    s->totals = cv_arena_array(&s->arena, s->values, sizeof(double));
    s->squares = cv_arena_array(&s->arena, s->values, sizeof(double));
    s->batch_sums = cv_arena_array(&s->arena, s->values, sizeof(double));
    s->tally_sums = cv_arena_array(&s->arena, problem->bins, sizeof(double));
    s->scalar_batches =
        cv_arena_array(&s->arena, s->scalars * problem->settings.batches, sizeof(double));
    return s->arena.failed ? cv_out_of_memory(error) : CONVOY_OK;
}

void cv_statistics_close(cv_statistics *s)
{
    cv_arena_free(&s->arena);
}

void cv_statistics_add_batch(cv_statistics *s)
{
    const cv_problem *problem = s->problem;
    const uint64_t histories = cv_batch_start(&problem->settings, s->batches + 1);
    const double before = (double)s->histories, n = (double)(histories - s->histories);
    problem->observe(problem, s->tally_sums, s->batch_sums);

    /* The update of Chan, Golub and LeVeque (1979), which subtracts no large squares. */
    const double weight = n * before / (n + before), divisor = before > 0 ? before : 1;
    for (size_t i = 0; i < s->values; i++) {
        const double deviation = s->batch_sums[i] / n - s->totals[i] / divisor;
        s->squares[i] += weight * deviation * deviation;
        s->totals[i] += s->batch_sums[i];
    }
    for (size_t q = 0, value = 0, scalar = 0; q < problem->quantity_count; q++) {
        if (!problem->quantities[q].axes[0])
            s->scalar_batches[scalar++ * problem->settings.batches + s->batches] =
                s->batch_sums[value] / n;
        value += cv_quantity_size(&problem->quantities[q]);
    }
    s->batches++;
    s->histories = histories;
}

static double mean(const cv_statistics *s, size_t value)
{
    return s->totals[value] / (double)s->histories;
}

static double standard_error(const cv_statistics *s, size_t value)
{
    if (s->batches < 2)
        return NAN;
    return sqrt(s->squares[value] / ((double)(s->batches - 1) * (double)s->histories));
}

double cv_statistics_worst_error(const cv_statistics *s, const char **name)
{
    double worst = 0;
    for (size_t q = 0, value = 0; q < s->problem->quantity_count; q++) {
        const cv_quantity *quantity = &s->problem->quantities[q];
        for (size_t end = value + cv_quantity_size(quantity); value < end; value++) {
            const double relative = standard_error(s, value) / fabs(mean(s, value));
            if (quantity->sets_precision && !(relative <= worst)) {
                worst = isnan(relative) ? INFINITY : relative;
                *name = quantity->name;
            }
        }
    }
    return worst;
}

/* FNV-1a over the value's bytes, lowest first. */
static uint64_t hash_in(uint64_t hash, double value)
{
    const uint64_t bits = isnan(value) ? UINT64_MAX : cv_bits(value);
    for (int shift = 0; shift < 64; shift += 8)
        hash = (hash ^ (bits >> shift & 0xff)) * 0x100000001b3;
    return hash;
}

static void report_digest(const cv_statistics *s, convoy_result *result)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t value = 0; value < s->values; value++)
        hash = hash_in(hash_in(hash, mean(s, value)), standard_error(s, value));
    cv_word digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64, hash);
    cv_result_set_text(result, "digest", digest.text);
}

static void report_axis(const cv_axis *axis, convoy_result *result)
{
    if (convoy_result_find(result, axis->name))
        return;
    if (!axis->edges) {
        cv_result_add_index(result, axis->name, axis->size, axis->description);
        return;
    }
    double *centres =
        cv_result_add(result, cv_vector(axis->name, CONVOY_DOUBLE, axis->name, axis->size, NULL,
                                        axis->units, axis->description));
    for (size_t i = 0; centres && i < axis->size; i++)
        centres[i] = (axis->edges[i] + axis->edges[i + 1]) / 2;
    const cv_phrase edges = cv_suffixed(axis->name, "_edges");
    cv_result_add(result, cv_vector(edges.text, CONVOY_DOUBLE, edges.text, axis->size + 1,
                                    axis->edges, axis->units, "bin edges"));
}

static void report_quantity(const cv_statistics *s, const cv_quantity *quantity, size_t first,
                            convoy_result *result)
{
    convoy_array array = {.name = quantity->name,
                          .units = quantity->units,
                          .description = quantity->description,
                          .normalisation = quantity->normalisation};
    for (; array.rank < CV_MAX_AXES && quantity->axes[array.rank]; array.rank++) {
        const cv_axis *axis = quantity->axes[array.rank];
        report_axis(axis, result);
        array.dimensions[array.rank] = axis->name;
        array.shape[array.rank] = axis->size;
    }
    double *means = cv_result_add(result, array);
    const cv_phrase name = cv_suffixed(quantity->name, CV_STDERR_SUFFIX);
    const cv_phrase description = cv_suffixed("standard error of ", quantity->name);
    array.name = name.text;
    array.description = description.text;
    double *errors = cv_result_add(result, array);
    for (size_t i = 0, n = cv_quantity_size(quantity); means && errors && i < n; i++) {
        means[i] = mean(s, first + i);
        errors[i] = standard_error(s, first + i);
    }
}

static void report_batches(const cv_statistics *s, convoy_result *result)
{
    const cv_problem *problem = s->problem;
    cv_result_add_index(result, "batch", s->batches, "batch number");
    int64_t *sizes =
        cv_result_add(result, cv_vector("batch_histories", CONVOY_INTEGER, "batch", s->batches,
                                        NULL, "1", "histories in each batch"));
    for (uint64_t b = 0; sizes && b < s->batches; b++)
        sizes[b] = (int64_t)(cv_batch_start(&problem->settings, b + 1) -
                             cv_batch_start(&problem->settings, b));
    const double *values = s->scalar_batches;
    for (size_t q = 0; q < problem->quantity_count; q++) {
        const cv_quantity *quantity = &problem->quantities[q];
        if (quantity->axes[0])
            continue;
        cv_result_add(result, cv_vector(cv_suffixed(quantity->name, CV_BATCHES_SUFFIX).text,
                                        CONVOY_DOUBLE, "batch", s->batches, values, quantity->units,
                                        cv_suffixed("each batch's mean of ", quantity->name).text));
        values += problem->settings.batches;
    }
}

void cv_statistics_report(const cv_statistics *s, convoy_result *result)
{
    report_digest(s, result);
    for (size_t q = 0, first = 0; q < s->problem->quantity_count; q++) {
        report_quantity(s, &s->problem->quantities[q], first, result);
        first += cv_quantity_size(&s->problem->quantities[q]);
    }
    report_batches(s, result);
}

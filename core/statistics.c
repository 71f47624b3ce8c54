#include "core/statistics.h"

#include "core/ensemble.h"
#include "core/error.h"

convoy_status cv_statistics_open(const cv_problem *problem, cv_statistics *statistics,
                                 convoy_error *error)
{
    const cv_quantity_place all = cv_place_of(problem, problem->quantity_count);
    cv_statistics s = {.problem = problem, .values = all.value};
    s.totals = cv_arena_array(&s.arena, s.values, sizeof(double));
    s.squares = cv_arena_array(&s.arena, s.values, sizeof(double));
    s.largest = cv_arena_array(&s.arena, s.values, sizeof(double));
    s.batch_sums = cv_arena_array(&s.arena, s.values, sizeof(double));
    s.tally_sums = cv_arena_array(&s.arena, problem->bins, sizeof(double));
    s.scalar_batches =
        cv_arena_array(&s.arena, all.scalar * problem->settings.batches, sizeof(double));
    *statistics = s;
    return s.arena.failed ? cv_out_of_memory(error) : CONVOY_OK;
}

void cv_statistics_close(cv_statistics *statistics)
{
    cv_arena_free(&statistics->arena);
}

void cv_statistics_add_batch(cv_statistics *statistics)
{
    cv_statistics *s = statistics;
    const cv_problem *problem = s->problem;
    const uint64_t histories = cv_batch_start(&problem->settings, s->batches + 1);
    const double before = (double)s->histories, n = (double)(histories - s->histories);
    problem->observe(problem, s->tally_sums, s->batch_sums);
    cv_observe_ensemble(problem, s->tally_sums, s->batch_sums, s->values);

    /* The update of Chan, Golub and LeVeque (1979), which subtracts no large squares. */
    const double weight = n * before / (n + before), divisor = before > 0 ? before : 1;
    for (size_t i = 0; i < s->values; i++) {
        const double mean = s->batch_sums[i] / n, deviation = mean - s->totals[i] / divisor;
        s->squares[i] += weight * deviation * deviation;
        s->totals[i] += s->batch_sums[i];
        s->largest[i] = cv_max(mean, s->largest[i]);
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

const double *cv_statistics_batches(const cv_statistics *statistics, size_t quantity)
{
    const cv_problem *problem = statistics->problem;
    return statistics->scalar_batches +
           cv_place_of(problem, quantity).scalar * problem->settings.batches;
}

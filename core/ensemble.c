#include "core/ensemble.h"

/* The bins of one spread, each the sum behind the value in the same place. */
enum {
    PRODUCT,
    DEVIATION, /* unused: estimates.c derives its value */
    NOISE,
    HISTOGRAM
};

enum {
    GROUPS_AT_A_TIME = 256
};

static void add_quantities(cv_arena *arena, cv_problem *problem, size_t of, const cv_axis *axis)
{
    const char *name = problem->quantities[of].name;
    const cv_quantity added[] = {
        {cv_arena_format(arena, "%s" CV_VARIANCE_SUFFIX, name),
         "1",
         "variance over realizations, with Monte Carlo noise removed",
         "between realizations",
         {NULL},
         CV_ENSEMBLE_VARIANCE,
         of},
        {cv_arena_format(arena, "%s" CV_DEVIATION_SUFFIX, name),
         "1",
         "standard deviation over realizations, with Monte Carlo noise removed",
         "between realizations",
         {NULL},
         CV_ENSEMBLE_DEVIATION,
         of},
        {cv_arena_format(arena, "%s_noise_variance", name),
         "1",
         "Monte Carlo variance of one realization's estimate",
         "within one realization",
         {NULL},
         CV_DETAIL,
         of},
        {cv_arena_format(arena, "%s_distribution", name),
         "1",
         "histogram of the realizations' estimates",
         "as shares of all realizations",
         {axis},
         CV_DETAIL,
         of}};
    cv_add_quantities(arena, problem, added, sizeof added / sizeof *added);
}

void cv_measure_spread(cv_arena *arena, cv_problem *problem, size_t count, const size_t *quantities,
                       const uint32_t *bins, const cv_axis *histogram)
{
    cv_ensemble *ensemble = &problem->ensemble;
    ensemble->spread_count = count;
    ensemble->first_bin = problem->bins;
    ensemble->histogram_bins = (uint32_t)histogram->size;
    ensemble->histogram_edges = histogram->edges;
    for (size_t s = 0; s < count && !arena->failed; s++) {
        ensemble->spread_bins[s] = bins[s];
        add_quantities(arena, problem, quantities[s], histogram);
        problem->bins += HISTOGRAM + ensemble->histogram_bins;
    }
}

uint32_t cv_bins_per_group(const cv_problem *problem)
{
    return 2 * (uint32_t)problem->ensemble.spread_count;
}

/* A square may fall below a tally's range where its root did not. */
static double in_range(double square)
{
    return square < 1e-104 ? 0 : square;
}

static uint32_t histogram_bin(const cv_ensemble *ensemble, double value)
{
    uint32_t low = 0;
    for (uint32_t count = ensemble->histogram_bins; count > 1; count -= count / 2)
        low += ensemble->histogram_edges[low + count / 2] <= value ? count / 2 : 0;
    return low;
}

/* Results are divided by the number of histories, so a value for the whole group is scored
 * `size` times over. `a` and `b` are the sums of the two halves. */
static void fold_group(const cv_problem *problem, cv_tally *tally, uint32_t sheet_start, size_t s,
                       double a, double b)
{
    const cv_ensemble *ensemble = &problem->ensemble;
    const double size = (double)problem->settings.group_size;
    const uint32_t first =
        sheet_start + ensemble->first_bin + (uint32_t)s * (HISTOGRAM + ensemble->histogram_bins);
    cv_tally_score(tally, sheet_start + ensemble->spread_bins[s], a + b);
    cv_tally_score(tally, first + PRODUCT, in_range(4 * a * b / size));
    cv_tally_score(tally, first + NOISE, in_range((a - b) * (a - b) / size));
    cv_tally_score(tally, first + HISTOGRAM + histogram_bin(ensemble, (a + b) / size), size);
}

void cv_fold_groups(const cv_problem *problem, cv_tally *tally, uint32_t sheet, uint32_t groups)
{
    const size_t spreads = problem->ensemble.spread_count;
    const uint32_t sheet_start = sheet * tally->shape.bins;
    double sums[GROUPS_AT_A_TIME * 2 * CV_MAX_SPREADS];
    for (size_t first = 0; spreads && first < groups; first += GROUPS_AT_A_TIME) {
        const size_t n = groups - first < GROUPS_AT_A_TIME ? groups - first : GROUPS_AT_A_TIME;
        cv_tally_take(tally, sheet_start + problem->bins + first * 2 * spreads, n * 2 * spreads,
                      sums);
        for (const double *halves = sums; halves < sums + n * 2 * spreads; halves += 2 * spreads)
            for (size_t s = 0; s < spreads; s++)
                fold_group(problem, tally, sheet_start, s, halves[s], halves[spreads + s]);
    }
}

void cv_observe_ensemble(const cv_problem *problem, const double *sums, double *values,
                         size_t value_count)
{
    const cv_ensemble *ensemble = &problem->ensemble;
    const size_t count = ensemble->spread_count * (HISTOGRAM + ensemble->histogram_bins);
    memcpy(values + value_count - count, sums + ensemble->first_bin, count * sizeof *sums);
}

/* lookup_runs.h - many lookups at once, on a CPU, each with the bits that cv_lookup gives.
 *
 * A run is some neighbouring queries of one medium. It goes through the nuclides one at a time, so
 * every sum keeps its order. The chosen search places the run's two ends on a nuclide's grid. Where
 * few rows lie between them, rows and queries are merged, and each row serves a vector of queries.
 * Elsewhere each query finds its own row, and all wait for memory together.
 */
#ifndef CV_EVENTS_CONTINUOUS_LOOKUP_RUNS_H
#define CV_EVENTS_CONTINUOUS_LOOKUP_RUNS_H

#include "events/continuous/lookup.h"

#ifndef __CUDACC__

enum {
    CV_RUN_LANES = 8,
    CV_SHORTEST_RUN = 8,
    CV_LONGEST_RUN = 512,
    CV_FINE_KEY_BITS = 13,   /* of energy; a coarser key leaves a run far from its order */
    CV_MOVES_PER_QUERY = 8,  /* a run that needs more to put it in order is left as it is */
    CV_ROWS_AHEAD = 96,      /* a merge fetches these for the next run */
    CV_SEARCHES_AT_ONCE = 16 /* so that they wait for memory together */
};

/* Padded to whole vectors with its last energy. */
typedef struct {
#define CV_DECLARE_COLUMN(name) _Alignas(64) double name[CV_LONGEST_RUN + CV_RUN_LANES];
    CV_DECLARE_COLUMN(energy)
    CV_MACRO_COLUMNS(CV_DECLARE_COLUMN)
#undef CV_DECLARE_COLUMN
    uint32_t query[CV_LONGEST_RUN]; /* of each energy */
    uint32_t row_hint[CV_LONGEST_RUN];
    const cv_ingredient *hinted;
    const cv_query *queries;
    size_t count;
    bool is_ordered;
    double lowest, highest;
} cv_lookup_run;

/* A sort key holds only the leading bits of an energy, so insertion finishes the sort. */
CV_KERNEL void cv_order_run(cv_lookup_run *run, bool is_worthwhile)
{
    size_t moves = 0;
    run->is_ordered = is_worthwhile;
    run->lowest = run->highest = run->queries->energy;
    for (size_t i = 0; i < run->count; i++) {
        const double energy = run->queries[i].energy;
        size_t place = i;
        for (; run->is_ordered && place > 0 && run->energy[place - 1] > energy; place--, moves++) {
            run->energy[place] = run->energy[place - 1];
            run->query[place] = run->query[place - 1];
        }
        run->energy[place] = energy;
        run->query[place] = (uint32_t)i;
        run->is_ordered &= moves <= CV_MOVES_PER_QUERY * (i + 1);
        run->lowest = cv_min(run->lowest, energy);
        run->highest = cv_max(run->highest, energy);
    }
    for (size_t i = run->count; i < run->count + CV_RUN_LANES; i++)
        run->energy[i] = run->highest;
}

#define CV_ADD_COLUMN(name) run->name[i] += density * xs.name;

/* Each step takes one vector of queries and one interval, and then moves on in whichever ends
 * first, with no branch to mispredict. Queries outside the interval add zero. */
CV_ROUTINE void cv_merge_rows(cv_lookup_run *restrict run, const cv_xs_row *restrict row,
                              double atoms)
{
    for (size_t first = 0; first < run->count;) {
        const cv_xs_row ends[2] = {row[0], row[1]};
        __builtin_prefetch(row + CV_ROWS_AHEAD, 0, 2);
        CV_SIMD
        for (size_t lane = 0; lane < CV_RUN_LANES; lane++) {
            const size_t i = first + lane;
            const double energy = run->energy[i], low = ends[0].energy, high = ends[1].energy;
            const bool is_inside = (energy >= low) & (energy < high);
            const double fraction = (energy - low) / (high - low), density = is_inside ? atoms : 0;
            const cv_micro_xs xs = cv_blended_xs(
                ends, (cv_grid_place){0, cv_from_bits(cv_bits(fraction) & -(uint64_t)is_inside)});
            CV_MACRO_COLUMNS(CV_ADD_COLUMN)
        }
        const size_t passes =
            cv_bits(run->energy[first + CV_RUN_LANES - 1]) >= cv_bits(row[1].energy);
        row += passes;
        first += (passes ^ 1) * CV_RUN_LANES;
    }
}

/* Each query's interval, which is from `low` to `high`. All take a step of their bisections before
 * any takes the next, so that no branch waits for memory. */
CV_KERNEL void cv_search_each(const cv_continuous *data, const cv_lookup_run *run,
                              cv_energy_grid grid, uint32_t low, uint32_t high,
                              uint32_t *restrict intervals)
{
    const double *energies = (const double *)(data->rows + grid.first);
    const uint32_t ends[2] = {low, high},
                   *words = data->search == CV_SEARCH_HASH ? data->words : NULL;
    uint32_t spans[CV_LONGEST_RUN], open[CV_LONGEST_RUN];
    size_t left = 0;
    for (size_t i = 0; i < run->count; i++) {
        const uint32_t *bin = words ? cv_hash_bin(words, &grid, run->energy[i]) : ends;
        intervals[i] = bin[0];
        spans[i] = bin[1] - bin[0];
    }
    for (uint32_t i = 0; i < run->count; i++) {
        const double *row = energies + (size_t)intervals[i] * CV_ROW_STRIDE;
        __builtin_prefetch(row);
        __builtin_prefetch(row + (size_t)2 * CV_ROW_STRIDE - 1);
        open[left] = i;
        left += spans[i] > 0;
    }
    for (size_t count = left; count; count = left) {
        left = 0;
        for (size_t j = 0; j < count; j++) {
            const uint32_t i = open[j];
            intervals[i] =
                cv_halved(energies, CV_ROW_STRIDE, intervals[i], spans[i], run->energy[i]);
            open[left] = i;
            left += (spans[i] /= 2) > 0;
        }
    }
}

CV_ROUTINE void cv_add_each(const cv_continuous *data, cv_lookup_run *restrict run,
                            const cv_ingredient *ingredient, uint32_t low, uint32_t high,
                            bool is_tabulated)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    const double density = ingredient->density;
    uint32_t intervals[CV_LONGEST_RUN];
    cv_search_each(data, run, nuclide->grid, low, high, intervals);
    for (size_t i = 0; ingredient == run->hinted && i < run->count; i++)
        run->row_hint[i] = nuclide->grid.first + intervals[i];
    for (size_t i = 0; is_tabulated && i < run->count; i++) {
        const cv_micro_xs xs = cv_interpolated_xs(data, nuclide, intervals[i], run->energy[i]);
        CV_MACRO_COLUMNS(CV_ADD_COLUMN)
    }
    for (size_t i = 0; !is_tabulated && i < run->count; i++) {
        const cv_micro_xs xs = cv_xs_in_interval(data, ingredient, intervals[i], run->energy[i],
                                                 &run->queries[run->query[i]].key);
        CV_MACRO_COLUMNS(CV_ADD_COLUMN)
    }
}

#undef CV_ADD_COLUMN

CV_KERNEL void cv_add_to_run(const cv_continuous *data, cv_lookup_run *run,
                             const cv_ingredient *ingredient, uint32_t low, uint32_t high)
{
    const cv_nuclide *nuclide = &data->nuclides[ingredient->nuclide];
    const cv_xs_row *rows = data->rows + nuclide->grid.first;
    if (!run->hinted && cv_is_worth_a_hint(data, ingredient))
        run->hinted = ingredient;
    const bool is_tabulated =
        run->lowest > ingredient->thermal_limit &&
        (run->highest <= nuclide->unresolved_low || run->lowest >= nuclide->unresolved_high);
    if (run->is_ordered && is_tabulated && high - low <= run->count &&
        rows[low].energy <= run->lowest && run->highest < rows[high + 1].energy)
        cv_merge_rows(run, rows + low, ingredient->density);
    else
        cv_add_each(data, run, ingredient, low, high, is_tabulated);
}

CV_KERNEL void cv_sum_run(const cv_continuous *data, cv_lookup_run *run, cv_composition composition)
{
#define CV_CLEAR_COLUMN(name) memset(run->name, 0, (run->count + CV_RUN_LANES) * sizeof(double));
    CV_MACRO_COLUMNS(CV_CLEAR_COLUMN)
#undef CV_CLEAR_COLUMN
    memset(run->row_hint, 0, run->count * sizeof *run->row_hint);
    run->hinted = NULL;
    uint32_t low_place = cv_begin_search(data, composition, run->lowest);
    uint32_t high_place = cv_begin_search(data, composition, run->highest);
    for (uint32_t done = 0; done < composition.count; done += CV_SEARCHES_AT_ONCE) {
        const cv_ingredient *ingredients = data->ingredients + composition.first + done;
        const size_t n = cv_least(composition.count - done, CV_SEARCHES_AT_ONCE);
        uint32_t lows[CV_SEARCHES_AT_ONCE], highs[CV_SEARCHES_AT_ONCE];
        for (size_t i = 0; data->search == CV_SEARCH_HASH && i < n; i++)
            __builtin_prefetch(cv_hash_bin(
                data->words, &data->nuclides[ingredients[i].nuclide].grid, run->highest));
        for (size_t i = 0; i < n; i++) {
            lows[i] = cv_next_interval(data, &ingredients[i], run->lowest, &low_place);
            highs[i] = cv_next_interval(data, &ingredients[i], run->highest, &high_place);
        }
        for (size_t i = 0; i < n; i++)
            cv_add_to_run(data, run, &ingredients[i], lows[i], highs[i]);
    }
}

/* False if the queries are better looked up one by one. */
CV_KERNEL bool cv_look_up_run(const cv_continuous *data, const cv_query *queries, size_t count,
                              cv_macro_xs *answers)
{
    const cv_composition composition = data->compositions[queries->medium];
    if (count < CV_SHORTEST_RUN || !composition.count)
        return false;
    cv_lookup_run run;
    run.queries = queries;
    run.count = count;
    cv_order_run(&run, data->key_format.energy_bits >= CV_FINE_KEY_BITS);
    if (!run.is_ordered && data->search != CV_SEARCH_HASH)
        return false;
    cv_sum_run(data, &run, composition);
    for (size_t i = 0; i < count; i++) {
#define CV_COPY_COLUMN(name) answers[run.query[i]].name = run.name[i];
        CV_MACRO_COLUMNS(CV_COPY_COLUMN)
        CV_COPY_COLUMN(row_hint)
#undef CV_COPY_COLUMN
    }
    return true;
}

/* Queries may come in any order, but are fastest in that of cv_query_key. */
CV_ROUTINE void cv_look_up_all(const cv_continuous *data, const cv_query *queries, size_t count,
                               cv_macro_xs *answers)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint32_t medium = queries[first].medium;
        while (end < cv_least(count, first + CV_LONGEST_RUN) && queries[end].medium == medium)
            end++;
        if (cv_look_up_run(data, queries + first, end - first, answers + first))
            continue;
        for (size_t i = first; i < end; i++)
            answers[i] = cv_lookup(data, medium, queries[i].energy, &queries[i].key);
    }
}

#endif
#endif

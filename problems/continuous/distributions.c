#include "problems/continuous/products.h"

size_t cv_tabulation_start(const cv_tabulation *tabulation, size_t index)
{
    return index < tabulation->count ? (size_t)tabulation->offsets[index]
                                     : tabulation->points.shape[1];
}

static size_t lines_of(const cv_tabulation *tabulation, size_t index)
{
    return tabulation->lines ? (size_t)tabulation->lines[index] : 0;
}

/* A line, or a last point that follows only lines, ends where it starts. */
static size_t end_column(const cv_tabulation *tabulation, size_t index, size_t piece)
{
    const size_t column = cv_tabulation_start(tabulation, index) + piece;
    return column + (piece >= lines_of(tabulation, index) &&
                     column + 1 < cv_tabulation_start(tabulation, index + 1));
}

size_t cv_piece_far_column(const cv_tabulation *tabulation, size_t index, size_t piece)
{
    return cv_interpolation_of(tabulation->codes[index]) == CV_LINEAR
               ? end_column(tabulation, index, piece)
               : cv_tabulation_start(tabulation, index) + piece;
}

/* The code 0 marks the discrete cosines of a correlated law, and is read as a histogram. */
static bool is_sound(const cv_tabulation *tabulation, size_t index)
{
    const size_t start = cv_tabulation_start(tabulation, index);
    const size_t end = cv_tabulation_start(tabulation, index + 1);
    if (end <= start || lines_of(tabulation, index) > end - start)
        cv_hdf5_reject(&tabulation->dataset, NULL,
                       "has offsets that leave too few points for distribution %zu", index);
    else if (cv_interpolation_of(tabulation->codes[index]) > CV_LINEAR)
        cv_hdf5_reject(&tabulation->dataset, NULL,
                       "has the interpolation law %g; only histograms (1) and straight lines (2) "
                       "are supported in a distribution",
                       tabulation->codes[index]);
    return cv_is_reading(tabulation->dataset.reader);
}

/* A piece takes its probability from the cumulative row, and its shape from the densities. */
static void fill_pieces(const cv_tabulation *tabulation, size_t index, size_t count,
                        cv_density_piece *pieces, double *weights)
{
    const size_t columns = tabulation->points.shape[1];
    const double *x = tabulation->points.values, *density = x + columns, *sums = density + columns;
    double so_far = 0;
    for (size_t k = 0, start = cv_tabulation_start(tabulation, index); k < count; k++) {
        const size_t end = end_column(tabulation, index, k);
        const double near = cv_max(density[start + k], 0);
        const double far = cv_max(density[cv_piece_far_column(tabulation, index, k)], 0);
        pieces[k] = (cv_density_piece){x[start + k], x[end] - x[start + k],
                                       near + far > 0 ? 2 * near / (near + far) : 1};
        weights[k] = cv_max(sums[end] - so_far, 0);
        so_far = cv_max(sums[end], so_far);
    }
}

static cv_distribution append_pieces(cv_table_builder *builder, const cv_tabulation *tabulation,
                                     size_t index, double *weights)
{
    const size_t start = cv_tabulation_start(tabulation, index),
                 lines = lines_of(tabulation, index);
    const size_t points = cv_tabulation_start(tabulation, index + 1) - start;
    const size_t count = points - (points > lines + 1);
    const double *x = tabulation->points.values + start;
    const double low = x[lines < points ? lines : points - 1];
    const cv_distribution made = {.first = CV_APPEND(builder, pieces, NULL, count),
                                  .count = (uint32_t)count,
                                  .lines = (uint32_t)lines,
                                  .low = low,
                                  .span = x[points - 1] - low};
    CV_APPEND(builder, piece_picks, NULL, count);
    if (cv_is_building(builder)) {
        fill_pieces(tabulation, index, count,
                    (cv_density_piece *)builder->pieces.items + made.first, weights);
        cv_alias_build(weights, count, (cv_alias_entry *)builder->piece_picks.items + made.first);
    }
    return made;
}

uint32_t cv_append_distributions(cv_table_builder *builder, const cv_tabulation *tabulation)
{
    const uint32_t first = builder->distributions.count;
    double *weights = cv_builder_scratch(builder, tabulation->points.shape[1], sizeof *weights);
    for (size_t i = 0; weights && i < tabulation->count && is_sound(tabulation, i); i++) {
        const cv_distribution made = append_pieces(builder, tabulation, i, weights);
        CV_APPEND(builder, distributions, &made, 1);
        CV_APPEND(builder, distributions, &made, tabulation->count == 1);
    }
    return first;
}

cv_distribution_set cv_read_distributions(cv_table_builder *builder, const cv_hdf5 *group,
                                          const char *name, size_t rows, cv_tabulation *tabulation)
{
    const cv_hdf5_array incident = cv_checked_array(group, "energy", 1, 0);
    const cv_hdf5 dataset = cv_hdf5_child(group, name);
    const cv_hdf5_array points = cv_checked_array(group, name, 2, rows);
    const size_t count = incident.count, columns = points.shape[1];
    *tabulation = (cv_tabulation){.dataset = dataset, .points = points, .count = count};
    tabulation->offsets = cv_checked_counts(&dataset, "offsets", count, columns);
    tabulation->codes =
        cv_checked_counts(&dataset, "interpolation", count, CV_MAX_INTERPOLATION_CODE);
    if (strcmp(name, "mu") != 0)
        tabulation->lines = cv_checked_counts(&dataset, "n_discrete_lines", count, columns);
    const cv_energy_grid grid = cv_append_grid(builder, group, "energy", incident.values, count);
    return (cv_distribution_set){grid, cv_append_distributions(builder, tabulation)};
}

void cv_set_angles(cv_table_builder *builder, cv_distribution_set set, size_t index,
                   uint32_t angles)
{
    /* Setting the next too serves one that was added twice. */
    cv_distribution *distributions = (cv_distribution *)builder->distributions.items + set.first;
    for (size_t i = index; i < index + 2 && i < set.grid.count; i++)
        distributions[i].angles = angles;
}

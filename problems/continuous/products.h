/* products.h - read the functions, distributions and laws that describe a reaction's products. */
#ifndef CV_PROBLEMS_CONTINUOUS_PRODUCTS_H
#define CV_PROBLEMS_CONTINUOUS_PRODUCTS_H

#include "problems/continuous/builder.h"

/* functions.c. The terms of functions that are read one after another make a sum. */
cv_function cv_read_function(cv_table_builder *builder, const cv_hdf5 *group, const char *name);
cv_function cv_constant_function(cv_table_builder *builder, double value);

/* Add a function to a sum whose terms end where its own begin, or that has none. */
void cv_add_function(cv_table_builder *builder, cv_function *sum, cv_function function,
                     double factor);

/* A bound on the size of a function at any energy; it may be infinite. */
double cv_function_bound(const cv_table_builder *builder, cv_function function);

/* ENDF's code, less the tens that say how to interpolate between tables. */
static inline uint32_t cv_interpolation_of(double code)
{
    return (uint32_t)code % 10;
}

enum {
    CV_MAX_INTERPOLATION_CODE = 25
};

/* distributions.c. Distributions laid end to end, as the format keeps them. */
typedef struct {
    cv_hdf5 dataset;
    cv_hdf5_array points; /* rows of values, densities, cumulative probabilities, and the law's */
    size_t count;
    const double *offsets, *codes, *lines; /* by distribution; `lines` is NULL if there are none */
} cv_tabulation;

/* The first column of a distribution, or for `count` the end of the last. */
size_t cv_tabulation_start(const cv_tabulation *tabulation, size_t index);

/* The column of the values that hold at the far end of a piece: in a histogram, its own. */
size_t cv_piece_far_column(const cv_tabulation *tabulation, size_t index, size_t piece);

/* Returns the first's index in `distributions`. One that is alone is added twice. */
uint32_t cv_append_distributions(cv_table_builder *builder, const cv_tabulation *tabulation);

/* The dataset `name`, of `rows` rows, for each of the group's incident energies. */
cv_distribution_set cv_read_distributions(cv_table_builder *builder, const cv_hdf5 *group,
                                          const char *name, size_t rows, cv_tabulation *tabulation);

/* Say where the angles of one of a set's distributions are. */
void cv_set_angles(cv_table_builder *builder, cv_distribution_set set, size_t index,
                   uint32_t angles);

/* laws.c. The cosines of an uncorrelated law, if it has any. */
cv_distribution_set cv_read_cosines(cv_table_builder *builder, const cv_hdf5 *law);

/* A product's yield and laws. The caller sets the rest. */
cv_channel cv_read_channel(cv_table_builder *builder, const cv_hdf5 *product, bool needs_cosines);

/* thermal.c. The table in the group of one temperature; returns its index. */
uint32_t cv_read_thermal_table(cv_table_builder *builder, const cv_hdf5 *group);

#endif

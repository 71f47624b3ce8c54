/* builder.h - the tables of continuous-energy data while they grow, and checked arrays to fill
 * them.
 *
 * Errors are the reader's, and sticky. Once there is one, nothing more is added, and the indices
 * that are returned mean nothing: look at cv_is_building before following one.
 */
#ifndef CV_PROBLEMS_CONTINUOUS_BUILDER_H
#define CV_PROBLEMS_CONTINUOUS_BUILDER_H

#include "core/data/hdf5.h"
#include "core/problem.h"
#include "events/continuous/tables.h"

enum {
    CV_MAX_GRID_POINTS = 1 << 24
};

typedef struct {
    void *items;
    uint32_t count;
    size_t capacity;
} cv_growing_table;

/* Start from one that is zero but for `reader` and `blame`. */
typedef struct {
    cv_reader *reader;
    const cv_node *blame; /* for tables that grow too large */
    cv_arena scratch;     /* emptied after each data file */
    cv_continuous view;   /* the tables so far; its pointers move whenever something is added */
#define CV_DECLARE_TABLE(type, name) cv_growing_table name;
    CV_CONTINUOUS_TABLES(CV_DECLARE_TABLE)
#undef CV_DECLARE_TABLE
} cv_table_builder;

bool cv_is_building(cv_table_builder *builder);

/* Zeroed room in `scratch`, or NULL once building has failed. */
void *cv_builder_scratch(cv_table_builder *builder, size_t count, size_t element_size);

/* Append `count` items to the table of that name, or zeros for NULL. Gives the first's index. */
#define CV_APPEND(builder, name, items, count) \
    cv_grow_table(builder, &(builder)->name, items, count, sizeof *(builder)->view.name)
uint32_t cv_grow_table(cv_table_builder *builder, cv_growing_table *table, const void *items,
                       size_t count, size_t item_size);

/* The grid of 2 to CV_MAX_GRID_POINTS energies that are `stride` doubles apart. Its hash is added
 * to `words`, and its `first` is left for the caller. */
cv_energy_grid cv_hash_grid(cv_table_builder *builder, const double *energies, size_t stride,
                            uint32_t count);

/* Move the tables to the problem's arena and list them, unless building has failed, and release
 * the builder's memory. `data` lies within the problem's model. */
void cv_finish_tables(cv_table_builder *builder, cv_problem *problem, cv_continuous *data);

/* A dataset of finite numbers with `rank` axes, none empty, and `rows` entries along the first
 * unless that is 0. Empty after an error. */
cv_hdf5_array cv_checked_array(const cv_hdf5 *group, const char *name, int rank, size_t rows);

/* An attribute of `count` whole numbers from 0 to `most`, or NULL. */
const double *cv_checked_counts(const cv_hdf5 *object, const char *name, size_t count, size_t most);

/* Refuse the dataset unless these values of it are all whole, and from 0 to `most`. */
bool cv_check_counts(const cv_hdf5 *object, const char *what, const double *values, size_t count,
                     size_t most);

/* Refuse the dataset unless these are energies that never descend, and not too many. */
bool cv_check_energies(const cv_hdf5 *group, const char *name, const double *values, size_t count);

/* Append values to `numbers`. One that is alone is added twice, to make an interval. */
uint32_t cv_append_points(cv_table_builder *builder, const double *values, size_t count);

/* The same for energies, which are checked and hashed. */
cv_energy_grid cv_append_grid(cv_table_builder *builder, const cv_hdf5 *group, const char *name,
                              const double *energies, size_t count);

#endif

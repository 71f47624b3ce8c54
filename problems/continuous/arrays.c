/* Arrays from a data file, checked so that no index or length in them can mislead a kernel. */
#include "problems/continuous/builder.h"

/* No nuclear datum comes near this, and below it no product of a few can overflow. */
static const double LARGEST_VALUE = 1e60;

cv_hdf5_array cv_checked_array(const cv_hdf5 *group, const char *name, int rank, size_t rows)
{
    const cv_hdf5_array array = cv_hdf5_numbers(group, name);
    if (array.rank != rank || !array.count)
        cv_hdf5_reject(group, name, "must have %d %s, and not be empty", rank,
                       rank == 1 ? "axis" : "axes");
    else if (rows && array.shape[0] != rows)
        cv_hdf5_reject(group, name, "has %zu entries along its first axis, but needs %zu",
                       array.shape[0], rows);
    for (size_t i = 0; i < array.count; i++)
        if (!(fabs(array.values[i]) < LARGEST_VALUE)) {
            cv_hdf5_reject(group, name, "holds the impossible value %g", array.values[i]);
            break;
        }
    return cv_is_reading(group->reader) ? array : (cv_hdf5_array){0};
}

bool cv_check_counts(const cv_hdf5 *object, const char *what, const double *values, size_t count,
                     size_t most)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= 0 && values[i] <= (double)most && values[i] == floor(values[i]))) {
            cv_hdf5_reject(object, NULL, "has %g in its %s, where 0 to %zu would fit", values[i],
                           what, most);
            break;
        }
    return cv_is_reading(object->reader);
}

const double *cv_checked_counts(const cv_hdf5 *object, const char *name, size_t count, size_t most)
{
    const cv_hdf5_array array = cv_hdf5_attribute_numbers(object, name);
    if (array.count != count)
        cv_hdf5_reject(object, NULL, "has %zu values in its %s, but needs %zu", array.count, name,
                       count);
    return cv_check_counts(object, name, array.values, array.count, most) ? array.values : NULL;
}

bool cv_check_energies(const cv_hdf5 *group, const char *name, const double *values, size_t count)
{
    if (count > CV_MAX_GRID_POINTS)
        cv_hdf5_reject(group, name, "is past the limit of 2^24 energies");
    for (size_t i = 0; i < count; i++)
        if (values[i] < (i ? values[i - 1] : 0)) {
            cv_hdf5_reject(group, name, "has the energy %g eV out of order", values[i]);
            break;
        }
    return cv_is_reading(group->reader);
}

uint32_t cv_append_points(cv_table_builder *builder, const double *values, size_t count)
{
    const uint32_t first = CV_APPEND(builder, numbers, values, count);
    CV_APPEND(builder, numbers, values, count == 1);
    return first;
}

cv_energy_grid cv_append_grid(cv_table_builder *builder, const cv_hdf5 *group, const char *name,
                              const double *energies, size_t count)
{
    cv_check_energies(group, name, energies, count);
    const uint32_t first = cv_append_points(builder, energies, count);
    if (!cv_is_building(builder))
        return (cv_energy_grid){0};
    cv_energy_grid grid =
        cv_hash_grid(builder, builder->view.numbers + first, 1, builder->numbers.count - first);
    grid.first = first;
    return grid;
}

/* mgxs_scattering.c - read a data set's scattering matrix. */
#include "events/neutronics/groups.h"
#include "problems/neutronics/mgxs.h"

#define FORMATS "legendre tabular histogram"

enum {
    MAX_LEGENDRE_ORDER = 255
};

void cv_sum_transfers(cv_group_constants *constants, size_t groups)
{
    const cv_transfers *matrix = &constants->transfers;
    for (size_t g = 0; g < groups; g++) {
        double sum = 0, weighted = 0;
        for (size_t t = matrix->start[g]; t < matrix->start[g + 1]; t++) {
            sum += matrix->nu_scatter[t];
            weighted += matrix->nu_scatter[t] * matrix->multiplicity[t];
        }
        constants->vectors[CV_MG_NU_SCATTER][g] = sum;
        constants->vectors[CV_MG_SCATTER][g] = weighted > 0 ? sum * (sum / weighted) : 0;
    }
}

static void read_format(const cv_mgxs *library, const cv_hdf5 *home, cv_mgxs_set *set)
{
    const char *name = cv_hdf5_has_attribute(home, "scatter_format")
                           ? cv_hdf5_attribute_text(home, "scatter_format")
                           : "legendre";
    const int format = cv_word_index(FORMATS, name);
    if (format < 0)
        cv_hdf5_reject(home, NULL, "has the scatter_format '%.40s'; %s", name,
                       cv_suggest(FORMATS, name).text);
    if (cv_hdf5_has_attribute(home, "scatter_shape") &&
        !cv_same_name(cv_hdf5_attribute_text(home, "scatter_shape"), "[G][G'][Order]"))
        cv_hdf5_reject(home, NULL, "must have the scatter_shape [G][G'][Order]");
    const double order = cv_hdf5_attribute_number(home, "order");
    const int least = format == CV_MG_LEGENDRE ? 0 : format == CV_MG_TABULAR ? 2 : 1;
    const int most = format == CV_MG_LEGENDRE ? MAX_LEGENDRE_ORDER : CV_MAX_COSINE_POINTS;
    if (order < least || order > most || order != floor(order))
        cv_hdf5_reject(home, NULL, "has the order %g, which must be a whole number from %d to %d",
                       order, least, most);
    if (!cv_is_reading(home->reader))
        return;
    set->format = (cv_angle_format)format;
    set->terms = set->stride = (size_t)order + (format == CV_MG_LEGENDRE);
    const int max_order = library->description->max_order;
    if (format == CV_MG_LEGENDRE && max_order >= 0 && max_order < order)
        set->terms = (size_t)max_order + 1;
}

/* Returns the number of transfers. The file counts groups from 1. */
static size_t read_bands(const cv_hdf5 *at, size_t groups, cv_transfers *matrix)
{
    const double *first = cv_mgxs_values(at, "g_min", groups);
    const double *last = cv_mgxs_values(at, "g_max", groups);
    matrix->start = cv_reader_array(at->reader, groups + 1, sizeof(size_t));
    matrix->first = cv_reader_array(at->reader, groups, sizeof(size_t));
    for (size_t g = 0; g < groups && cv_is_reading(at->reader); g++) {
        if (first[g] < 1 || first[g] > last[g] + 1 || last[g] > (double)groups) {
            cv_hdf5_reject(at, NULL, "has g_min = %g and g_max = %g for group %zu of %zu", first[g],
                           last[g], g + 1, groups);
            return 0;
        }
        matrix->first[g] = (size_t)first[g] - 1;
        matrix->start[g + 1] = matrix->start[g] + ((size_t)last[g] - matrix->first[g]);
    }
    return cv_is_reading(at->reader) ? matrix->start[groups] : 0;
}

/* The cross section of one transfer, over all angles. NaN if one of its values will not do. */
static double integral(const cv_mgxs_set *set, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < set->terms; i++) {
        if (!(fabs(values[i]) <= 1e100))
            return NAN;
        if (set->format == CV_MG_HISTOGRAM && values[i] < 0)
            return values[i];
        sum += values[i];
    }
    if (set->format == CV_MG_TABULAR)
        return (2 * sum - values[0] - values[set->terms - 1]) / (double)(set->terms - 1);
    return set->format == CV_MG_LEGENDRE ? values[0] : sum;
}

static bool is_flat(const cv_mgxs_set *set, const double *values)
{
    for (size_t i = 1; i < set->terms; i++)
        if (values[i] != (set->format == CV_MG_LEGENDRE ? 0 : values[0]))
            return false;
    return true;
}

static void read_row(const cv_hdf5 *at, size_t g, cv_mgxs_set *set)
{
    cv_transfers *matrix = &set->constants.transfers;
    for (size_t t = matrix->start[g]; t < matrix->start[g + 1]; t++) {
        const double *values = set->angular + t * set->stride;
        const size_t to = matrix->first[g] + t - matrix->start[g];
        const double value = matrix->nu_scatter[t] = integral(set, values);
        if (!(value >= 0))
            cv_hdf5_reject(at, "scatter_matrix", "is %s (%g) from group %zu to group %zu%s",
                           value < 0 ? "negative" : "not finite", value, g + 1, to + 1,
                           value < 0 && to == g
                               ? ": a transport-corrected diagonal cannot be sampled; make the "
                                 "library without the correction"
                               : "");
        set->is_isotropic &= value == 0 || is_flat(set, values);
        if (matrix->multiplicity[t] == 0)
            matrix->multiplicity[t] = 1;
    }
}

void cv_mgxs_read_scattering(const cv_mgxs *library, const cv_hdf5 *home, const cv_hdf5 *at,
                             cv_mgxs_set *set)
{
    const cv_hdf5 data = cv_hdf5_child(at, "scatter_data");
    cv_transfers *matrix = &set->constants.transfers;
    read_format(library, home, set);
    const size_t count = read_bands(&data, library->groups, matrix);
    const cv_hdf5_array stored = cv_hdf5_numbers(&data, "scatter_matrix");
    if (stored.count != count * set->stride)
        cv_hdf5_reject(&data, "scatter_matrix",
                       "has %zu values, but g_min, g_max and the order call for %zu", stored.count,
                       count * set->stride);
    set->angular = stored.values;
    matrix->nu_scatter = cv_reader_array(at->reader, count, sizeof(double));
    matrix->multiplicity = cv_hdf5_has(&data, "multiplicity_matrix")
                               ? cv_mgxs_values(&data, "multiplicity_matrix", count)
                               : cv_reader_array(at->reader, count, sizeof(double));
    if (!cv_is_reading(at->reader))
        return;
    set->is_isotropic = true;
    for (size_t g = 0; g < library->groups; g++)
        read_row(&data, g, set);
    cv_sum_transfers(&set->constants, library->groups);
}

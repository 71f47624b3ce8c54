#include "problems/continuous/products.h"

enum {
    MOST_TERMS = 16, /* of one sum */
    DEEPEST_SUM = 2,
    MOST_COEFFICIENTS = 64
};

static void check_scale(const cv_hdf5 *dataset, uint32_t code, const double *x, const double *y)
{
    if (code < CV_HISTOGRAM || code > CV_LOG_LOG)
        cv_hdf5_reject(dataset, NULL, "has the interpolation law %u, which is not supported", code);
    else if ((code == CV_LINEAR_IN_LOG_X || code == CV_LOG_LOG) && x[0] <= 0)
        cv_hdf5_reject(dataset, NULL, "is interpolated in the logarithm of an energy of 0");
    else if (code >= CV_LOG_LINEAR_IN_X && (y[0] < 0 || y[1] < 0))
        cv_hdf5_reject(dataset, NULL, "is interpolated in the logarithm of a negative value");
}

/* A code for each interval, from those of the regions. Breakpoints count from 1. */
static uint32_t append_codes(cv_table_builder *builder, const cv_hdf5 *dataset,
                             const cv_hdf5_array *pairs)
{
    const size_t count = pairs->shape[1];
    const size_t regions = cv_hdf5_attribute_numbers(dataset, "breakpoints").count;
    const double *ends = cv_checked_counts(dataset, "breakpoints", regions, count);
    const double *laws =
        cv_checked_counts(dataset, "interpolation", regions, CV_MAX_INTERPOLATION_CODE);
    uint32_t *codes = cv_builder_scratch(builder, count, sizeof *codes);
    if (!codes || !regions)
        return CV_ABSENT;
    bool is_linear = true;
    for (size_t i = 0, region = 0; i + 1 < count; i++) {
        while (region + 1 < regions && ends[region] <= (double)(i + 1))
            region++;
        codes[i] = cv_interpolation_of(laws[region]);
        check_scale(dataset, codes[i], pairs->values + i, pairs->values + count + i);
        is_linear &= codes[i] == CV_LINEAR;
    }
    return is_linear ? CV_ABSENT : CV_APPEND(builder, words, codes, count - 1);
}

static cv_term read_pairs(cv_table_builder *builder, const cv_hdf5 *group, const char *name,
                          cv_term_kind kind)
{
    const cv_hdf5 dataset = cv_hdf5_child(group, name);
    const cv_hdf5_array pairs = cv_checked_array(group, name, 2, 2);
    cv_term term = {.kind = kind, .codes = CV_ABSENT, .factor = 1};
    if (!pairs.count)
        return term;
    term.grid = cv_append_grid(builder, group, name, pairs.values, pairs.shape[1]);
    term.values = cv_append_points(builder, pairs.values + pairs.shape[1], pairs.shape[1]);
    if (kind == CV_TERM_TABULATED)
        term.codes = append_codes(builder, &dataset, &pairs);
    return term;
}

static cv_function append_coefficients(cv_table_builder *builder, cv_term_kind kind,
                                       const double *values, size_t count)
{
    const cv_term term = {.kind = kind,
                          .grid.count = (uint32_t)count,
                          .values = CV_APPEND(builder, numbers, values, count),
                          .factor = 1};
    return (cv_function){CV_APPEND(builder, terms, &term, 1), 1};
}

static cv_function read_terms(cv_table_builder *builder, const cv_hdf5 *group, const char *name,
                              int depth);

static cv_function read_sum(cv_table_builder *builder, const cv_hdf5 *group, int depth)
{
    const double *count = cv_checked_counts(group, "n", 1, MOST_TERMS);
    if (depth >= DEEPEST_SUM)
        cv_hdf5_reject(group, NULL, "is a sum that is nested too deeply");
    cv_function sum = {0};
    for (int i = 1; cv_is_building(builder) && i <= *count; i++) {
        cv_word name;
        snprintf(name.text, sizeof name.text, "func_%d", i);
        cv_add_function(builder, &sum, read_terms(builder, group, name.text, depth + 1), 1);
    }
    return sum;
}

static cv_function read_terms(cv_table_builder *builder, const cv_hdf5 *group, const char *name,
                              int depth)
{
    const cv_hdf5 object = cv_hdf5_child(group, name);
    const char *type = cv_hdf5_attribute_text(&object, "type");
    const bool is_bragg = !strcmp(type, "CoherentElastic");
    const bool is_debye_waller = !strcmp(type, "IncoherentElastic");
    if (!strcmp(type, "Sum"))
        return read_sum(builder, &object, depth);
    if (is_bragg || !strcmp(type, "Tabulated1D")) {
        const cv_term term =
            read_pairs(builder, group, name, is_bragg ? CV_TERM_BRAGG : CV_TERM_TABULATED);
        return (cv_function){CV_APPEND(builder, terms, &term, 1), 1};
    }
    if (is_debye_waller || !strcmp(type, "Polynomial")) {
        const cv_hdf5_array array = cv_checked_array(group, name, 1, is_debye_waller ? 2 : 0);
        if (array.count > MOST_COEFFICIENTS)
            cv_hdf5_reject(group, name, "is past the limit of 64 coefficients");
        return append_coefficients(builder,
                                   is_debye_waller ? CV_TERM_DEBYE_WALLER : CV_TERM_POLYNOMIAL,
                                   array.values, array.count);
    }
    if (!strcmp(type, "constant"))
        return cv_constant_function(builder, cv_hdf5_number(group, name));
    cv_hdf5_reject(group, name, "is a function of the type '%s', which is not supported", type);
    return (cv_function){0};
}

cv_function cv_read_function(cv_table_builder *builder, const cv_hdf5 *group, const char *name)
{
    return read_terms(builder, group, name, 0);
}

cv_function cv_constant_function(cv_table_builder *builder, double value)
{
    return append_coefficients(builder, CV_TERM_POLYNOMIAL, &value, 1);
}

void cv_add_function(cv_table_builder *builder, cv_function *sum, cv_function function,
                     double factor)
{
    if (!cv_is_building(builder) || !function.count)
        return;
    assert(!sum->count || sum->first + sum->count == function.first);
    for (uint32_t i = 0; i < function.count; i++)
        ((cv_term *)builder->terms.items)[function.first + i].factor *= factor;
    *sum = (cv_function){function.first - sum->count, sum->count + function.count};
}

double cv_function_bound(const cv_table_builder *builder, cv_function function)
{
    double sum = 0;
    for (uint32_t i = 0; i < function.count; i++) {
        const cv_term *term = &builder->view.terms[function.first + i];
        if (term->kind != CV_TERM_TABULATED && term->grid.count > 1)
            return INFINITY;
        double most = 0;
        for (uint32_t j = 0; j < term->grid.count; j++)
            most = cv_max(most, fabs(builder->view.numbers[term->values + j]));
        sum += fabs(term->factor) * most;
    }
    return sum;
}

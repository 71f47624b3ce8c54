/* print_sweep.c - a sweep for people: its parameters and scalar results, a point to a row. */
#include <math.h>
#include <string.h>

#include "core/output/rows.h"

enum {
    MOST_ROWS = 100,
    MOST_PARAMETERS = 16,
    MOST_RESULTS = 6,
    COSTS = 4
};

/* Searches give the same results, so a sweep over them shows what each costs. */
static const char *const costs[COSTS] = {"point_histories_per_second", "point_search_megabytes",
                                         "point_search_setup_seconds", "point_checksum"};

typedef struct {
    const convoy_result *result;
    convoy_array frame;
    const convoy_array *columns[MOST_PARAMETERS + MOST_RESULTS + COSTS + 1];
    size_t count;
} table;

static cv_phrase cell(const void *context, size_t row, size_t column)
{
    const table *t = context;
    const convoy_array *array = t->columns[column], *errors = cv_result_errors(t->result, array);
    if (row == 0)
        return cv_name_with_units(array);
    const size_t index = cv_row_element(&t->frame, array, row - 1);
    const double value = cv_array_number(array, index);
    cv_phrase text = cv_element_text(array, index);
    if (errors)
        text = cv_suffixed(
            isnan(value) ? "-" : cv_format_estimate(value, cv_array_number(errors, index)).text,
            "");
    else if (array->type == CONVOY_DOUBLE)
        snprintf(text.text, sizeof text.text, "%.8g", value);
    return text;
}

static void choose_columns(table *t)
{
    for (; t->count < MOST_PARAMETERS && cv_row_parameter(t->result, t->count); t->count++)
        t->columns[t->count] = cv_row_parameter(t->result, t->count);
    bool varies_search = false;
    for (size_t i = 0; i < t->count; i++)
        varies_search |= strcmp(t->columns[i]->name, "search") == 0;
    const size_t most = t->count + MOST_RESULTS;
    for (size_t i = 0; i < t->result->arrays.count && t->count < most; i++) {
        const convoy_array *array = t->result->arrays.items[i];
        if (cv_has_one_value_per_row(&t->frame, array) && cv_result_errors(t->result, array))
            t->columns[t->count++] = array;
    }
    for (size_t i = 0; varies_search && i < COSTS; i++)
        if (convoy_result_find(t->result, costs[i]))
            t->columns[t->count++] = convoy_result_find(t->result, costs[i]);
    const convoy_array *status = convoy_result_find(t->result, "point_status");
    if (status && strcmp(cv_result_value(t->result, "status").text, "complete") != 0)
        t->columns[t->count++] = status;
}

void cv_print_sweep(const convoy_result *result, FILE *stream)
{
    table t = {.result = result, .frame = cv_row_frame(result)};
    choose_columns(&t);
    cv_print_title(result, stream);
    fprintf(stream, "%s: %s of %zu points complete, with %s random numbers; %.3g s on %s\n",
            cv_result_value(result, "problem").text,
            cv_result_value(result, "complete_points").text, t.frame.size,
            convoy_result_number(result, "independent_seeds") == 1 ? "independent" : "shared",
            convoy_result_number(result, "wall_seconds"), cv_threads_and_ranks(result).text);
    if (convoy_result_text(result, "shard"))
        fprintf(stream, "this is shard %s; 'convoy merge' joins it with the others\n",
                cv_result_value(result, "shard").text);
    if (convoy_result_number(result, "resumed_points") > 0)
        fprintf(stream, "%s of them came from the journal of an earlier attempt\n",
                cv_result_value(result, "resumed_points").text);
    fputc('\n', stream);
    const size_t rows = t.frame.size > MOST_ROWS ? MOST_ROWS / 5 : t.frame.size;
    cv_print_columns(stream, rows, t.count, cell, &t);
    if (rows < t.frame.size)
        fprintf(stream, "  (and %zu more; the HDF5 file, --csv and --json have them all)\n",
                t.frame.size - rows);
}

#include "core/output/tallies.h"

#include <inttypes.h>
#include <string.h>

const char *cv_mesh_axis_names(const char *type)
{
    return strcmp(type, "cylindrical") == 0 ? "r phi z"
           : strcmp(type, "spherical") == 0 ? "r theta phi"
                                            : "x y z";
}

cv_word cv_part_name(const char *table, int64_t id, const char *part)
{
    cv_word name;
    snprintf(name.text, sizeof name.text, "%.10s_%" PRId64 "%s%.24s", table, id, *part ? "_" : "",
             part);
    return name;
}

const convoy_array *cv_find_part(const convoy_result *result, const char *table, int64_t id,
                                 const char *part)
{
    return convoy_result_find(result, cv_part_name(table, id, part).text);
}

static const void *column_data(const convoy_result *result, const char *name, convoy_type type,
                               size_t row)
{
    const convoy_array *column = convoy_result_find(result, name);
    return column && column->type == type && row < column->size ? column->data : NULL;
}

int64_t cv_integer_at(const convoy_result *result, const char *name, size_t row)
{
    const int64_t *integers = column_data(result, name, CONVOY_INTEGER, row);
    return integers ? integers[row] : 0;
}

const char *cv_text_at(const convoy_result *result, const char *name, size_t row)
{
    const char *const *texts = column_data(result, name, CONVOY_STRING, row);
    return texts ? texts[row] : "";
}

size_t cv_row_of(const convoy_result *result, const char *table, int64_t id)
{
    const int64_t *ids = column_data(result, table, CONVOY_INTEGER, 0);
    const size_t rows = ids ? convoy_result_find(result, table)->size : 0;
    size_t row = 0;
    while (row < rows && ids[row] != id)
        row++;
    return row;
}

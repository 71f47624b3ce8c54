/* csv_write.c - save a sweep or a comparison as CSV (RFC 4180), with numbers in full. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/file.h"
#include "core/output/rows.h"

typedef struct {
    const convoy_array *array;
    size_t offset;
    const char *baseline; /* or NULL */
} column;

/* A spreadsheet would run text that starts like a formula, even in quotes. */
static void print_text(FILE *stream, const char *text)
{
    const bool like_formula = text[0] && strchr("=+-@\t\r\n", text[strspn(text, " ")]);
    const bool quoted = strpbrk(text, ",;\"\t\r\n");
    fprintf(stream, "%s%s", quoted ? "\"" : "", like_formula ? "'" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', stream);
        fputc(*c, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

static void print_name(FILE *stream, column c)
{
    cv_phrase name = cv_suffixed(c.array->name, "");
    if (c.baseline)
        name = cv_suffixed(cv_suffixed(name.text, " over ").text, c.baseline);
    print_text(stream, name.text);
}

static void print_value(FILE *stream, const convoy_array *array, size_t index)
{
    if (array->type == CONVOY_STRING && index < array->size)
        print_text(stream, ((const char **)array->data)[index]);
    else if (!isnan(cv_array_number(array, index)))
        fputs(cv_element_text(array, index).text, stream);
}

static bool is_parameter(const convoy_result *result, const convoy_array *array)
{
    size_t i = 0;
    while (cv_row_parameter(result, i) && cv_row_parameter(result, i) != array)
        i++;
    return cv_row_parameter(result, i);
}

/* Count the columns, and list them unless `columns` is NULL. */
static size_t list_columns(const convoy_result *result, const convoy_array *frame, column *columns)
{
    size_t count = 0;
    for (const convoy_array *array; (array = cv_row_parameter(result, count)); count++)
        if (columns)
            columns[count] = (column){array, 0, NULL};
    const convoy_array *baselines = convoy_result_find(result, "baseline");
    for (size_t i = 0; i < result->arrays.count; i++) {
        const convoy_array *array = result->arrays.items[i];
        const bool by_baseline = baselines && baselines->type == CONVOY_STRING &&
                                 array->rank == 2 && strcmp(array->dimensions[0], "baseline") == 0;
        const bool plain = cv_has_one_value_per_row(frame, array) && !cv_is_coordinate(array) &&
                           !is_parameter(result, array);
        for (size_t b = 0; b < (by_baseline ? baselines->size : plain); b++, count++)
            if (columns)
                columns[count] = (column){array, b * frame->size,
                                          by_baseline ? ((const char **)baselines->data)[b] : NULL};
    }
    return count;
}

static void print_rows(FILE *stream, const convoy_array *frame, const column *columns, size_t count)
{
    for (size_t row = 0; row <= frame->size; row++)
        for (const column *c = columns; c < columns + count; c++) {
            if (row == 0)
                print_name(stream, *c);
            else
                print_value(stream, c->array, c->offset + cv_row_element(frame, c->array, row - 1));
            fputc(c + 1 < columns + count ? ',' : '\n', stream);
        }
}

convoy_status convoy_result_save_csv(const convoy_result *result, const char *path,
                                     convoy_error *error)
{
    const convoy_array frame = cv_row_frame(result);
    if (frame.size == 0)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: only a sweep or a comparison has rows to write as CSV; use --json",
                       path);
    column *columns = calloc(list_columns(result, &frame, NULL) + 1, sizeof *columns);
    cv_bytes bytes = {NULL, 0};
    FILE *stream = columns ? open_memstream(&bytes.data, &bytes.size) : NULL;
    if (stream)
        print_rows(stream, &frame, columns, list_columns(result, &frame, columns));
    const convoy_status status = cv_close_memory_stream(stream, &bytes)
                                     ? cv_replace_file(path, bytes, CV_CACHED, error)
                                     : cv_out_of_memory(error);
    free(bytes.data);
    free(columns);
    return status;
}

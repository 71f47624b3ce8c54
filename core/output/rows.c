#include "core/output/rows.h"

#include <string.h>

enum {
    MOST_COLUMNS = 64
};

static const convoy_array *listed_array(const convoy_result *result, const char *list, size_t index)
{
    const char *names = convoy_result_text(result, list);
    for (; names && *names && index > 0; index--)
        names += strcspn(names, " ") + (strchr(names, ' ') != NULL);
    cv_phrase name = cv_suffixed(names ? names : "", "");
    name.text[strcspn(name.text, " ")] = '\0';
    return convoy_result_find(result, name.text);
}

convoy_array cv_row_frame(const convoy_result *result)
{
    convoy_array frame = {.size = 1};
    for (; frame.rank < CONVOY_MAX_RANK; frame.rank++) {
        const convoy_array *scale = listed_array(result, "dimensions", (size_t)frame.rank);
        if (!scale)
            break;
        frame.dimensions[frame.rank] = scale->name;
        frame.size *= frame.shape[frame.rank] = scale->size;
    }
    frame.size = frame.rank ? frame.size : 0;
    return frame;
}

const convoy_array *cv_row_parameter(const convoy_result *result, size_t index)
{
    return listed_array(result, "parameters", index);
}

bool cv_has_one_value_per_row(const convoy_array *frame, const convoy_array *array)
{
    return cv_same_dimensions(frame, array) && array->size == frame->size;
}

size_t cv_row_element(const convoy_array *frame, const convoy_array *array, size_t row)
{
    size_t element = 0;
    for (int axis = 0; array && axis < array->rank; axis++) {
        element *= array->shape[axis];
        size_t rest = row;
        for (int outer = frame->rank - 1; outer >= 0; rest /= frame->shape[outer--])
            if (strcmp(frame->dimensions[outer], array->dimensions[axis]) == 0)
                element += rest % frame->shape[outer];
    }
    return element;
}

void cv_print_columns(FILE *stream, size_t rows, size_t columns, cv_cell_text *cell,
                      const void *context)
{
    int widths[MOST_COLUMNS] = {0};
    columns = columns < MOST_COLUMNS ? columns : MOST_COLUMNS;
    for (size_t row = 0; row <= rows; row++)
        for (size_t column = 0; column < columns; column++) {
            const int width = (int)strlen(cell(context, row, column).text);
            widths[column] = width > widths[column] ? width : widths[column];
        }
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column < columns; column++)
            if (widths[column])
                fprintf(stream, "  %*s", widths[column], cell(context, row, column).text);
        fputc('\n', stream);
    }
}

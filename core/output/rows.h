/* rows.h - a sweep or a comparison as a table, with a row for each point or case. */
#ifndef CV_CORE_OUTPUT_ROWS_H
#define CV_CORE_OUTPUT_ROWS_H

#include "core/output/print.h"

/* The dimensions that the rows run over, as an array with no data. Its size is the number of rows,
 * which is 0 for a result of another kind. */
convoy_array cv_row_frame(const convoy_result *result);

/* The arrays that say which point or case a row is; NULL past the last. */
const convoy_array *cv_row_parameter(const convoy_result *result, size_t index);

/* Whether an array has exactly the frame's dimensions. */
bool cv_has_one_value_per_row(const convoy_array *frame, const convoy_array *array);

/* Where a row's element is in an array, at index 0 of any dimensions that the frame lacks. */
size_t cv_row_element(const convoy_array *frame, const convoy_array *array, size_t row);

/* The text of one cell. Row 0 is the heading. */
typedef cv_phrase cv_cell_text(const void *context, size_t row, size_t column);

/* Print a heading and `rows` rows, in aligned columns. */
void cv_print_columns(FILE *stream, size_t rows, size_t columns, cv_cell_text *cell,
                      const void *context);

#endif

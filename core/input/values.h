/* values.h - values for an input key, as they are typed on a command line.
 *
 * A list is YAML items separated by commas. An item start:stop:count, or start:stop:count:log,
 * stands for a range, which has exact ends and the same bits on every machine.
 */
#ifndef CV_CORE_INPUT_VALUES_H
#define CV_CORE_INPUT_VALUES_H

#include "core/input/tree.h"

typedef struct {
    const cv_node **items;
    size_t count;
} cv_values;

/* One value in YAML. `key` is for messages. */
convoy_status cv_parse_value(cv_arena *arena, const char *key, const char *text,
                             const cv_node **value, convoy_error *error);

/* A list of 1 to `most` values, with its ranges written out. */
convoy_status cv_parse_values(cv_arena *arena, const char *key, const char *text, size_t most,
                              cv_values *values, convoy_error *error);

/* The same checks, and the count alone, which is quick however long the ranges are. */
convoy_status cv_count_values(cv_arena *arena, const char *key, const char *text, size_t most,
                              size_t *count, convoy_error *error);

/* A value that is just this text, which is not copied. NULL if either is out of memory. */
const cv_node *cv_scalar_value(cv_arena *arena, const char *text);

#endif

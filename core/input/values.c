#include "core/input/values.h"

#include <float.h>
#include <math.h>
#include <sleef.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/input/yaml_tree.h"

enum {
    MOST_ROUND_DIGITS = 13 /* with more, a value such as 1/3 could pass for round */
};

typedef struct {
    double start, stop;
    uint64_t count; /* 0 for an item that is not a range */
    bool logarithmic;
} range;

convoy_status cv_parse_value(cv_arena *arena, const char *key, const char *text,
                             const cv_node **value, convoy_error *error)
{
    cv_phrase name;
    snprintf(name.text, sizeof name.text, "the value for '%.200s'", key);
    cv_node *parsed = NULL;
    const convoy_status status =
        cv_parse_yaml(arena, name.text, text, strlen(text), &parsed, error);
    *value = parsed;
    return status == CONVOY_OK && !parsed
               ? cv_fail(error, CONVOY_BAD_INPUT, "%s is empty", name.text)
               : status;
}

const cv_node *cv_scalar_value(cv_arena *arena, const char *text)
{
    cv_node *node = text ? cv_node_add(arena, NULL, CV_SCALAR, NULL, CV_OVERRIDDEN) : NULL;
    if (node)
        node->text = text;
    return node;
}

static convoy_status parse_range(const char *key, const char *text, range *r, convoy_error *error)
{
    *r = (range){0};
    cv_phrase copy = cv_suffixed(text, "");
    char *rest = copy.text;
    const char *start = strsep(&rest, ":"), *stop = strsep(&rest, ":"), *count = strsep(&rest, ":");
    const bool starts_with_number = cv_parse_number(start, &r->start);
    if (!stop || !(starts_with_number || cv_same_name(start, "log")))
        return CONVOY_OK;
    r->logarithmic = rest && cv_same_name(rest, "log");
    if (!starts_with_number || !count || (rest && !r->logarithmic) ||
        !cv_parse_number(stop, &r->stop) || !isfinite(r->stop - r->start) ||
        !cv_parse_count(count, &r->count) || r->count < 2)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%.200s: '%.100s' is not a range; write start:stop:count or "
                       "start:stop:count:log, with a whole count of 2 or more",
                       key, text);
    if (r->logarithmic && !(r->start > 0 && r->stop > 0))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%.200s: both ends of the logarithmic range '%.100s' must be above 0", key,
                       text);
    return CONVOY_OK;
}

/* The shortest decimal within `tolerance`, which is what the user had in mind; or the value. */
static double rounded(double value, double tolerance)
{
    if (fabs(value) <= tolerance)
        return 0;
    for (int digits = 1; digits <= MOST_ROUND_DIGITS; digits++) {
        cv_word word;
        snprintf(word.text, sizeof word.text, "%.*g", digits, value);
        const double near = strtod(word.text, NULL);
        if (fabs(near - value) <= tolerance)
            return near;
    }
    return value;
}

/* Each tolerance bounds the formula's rounding error, but stays far below a step. */
static double range_value(range r, uint64_t index)
{
    if (index == 0 || index == r.count - 1)
        return index ? r.stop : r.start;
    const double from = r.logarithmic ? Sleef_cinz_logd1_u10purec(r.start) : r.start;
    const double to = r.logarithmic ? Sleef_cinz_logd1_u10purec(r.stop) : r.stop;
    const double step = (to - from) / (double)(r.count - 1), offset = step * (double)index;
    const double size = fabs(from) + fabs(offset) + r.logarithmic;
    const double tolerance = fmin(4 * DBL_EPSILON * size, fabs(step) / 1000);
    if (!r.logarithmic)
        return rounded(from + offset, tolerance);
    const double value = Sleef_cinz_expd1_u10purec(from + offset);
    return rounded(value, value * tolerance);
}

static convoy_status parse_list(cv_arena *arena, const char *key, const char *text, size_t most,
                                const cv_node **list, size_t *count, convoy_error *error)
{
    *count = 0;
    const char *bracketed = cv_arena_format(arena, "[%s]", text);
    convoy_status status =
        bracketed ? cv_parse_value(arena, key, bracketed, list, error) : cv_out_of_memory(error);
    if (status != CONVOY_OK)
        return status;
    for (const cv_node *item = (*list)->first; item; item = item->next) {
        range r;
        status = parse_range(key, item->text, &r, error);
        if (status != CONVOY_OK)
            return status;
        *count += r.count ? r.count : 1;
        if (*count > most)
            return cv_fail(error, CONVOY_BAD_INPUT, "%.200s has more values than the limit of %zu",
                           key, most);
    }
    if (*count == 0 || (*list)->kind != CV_LIST)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%.200s has no values; give a list such as 1,2,5 or a range such as 1:10:4",
                       key);
    return CONVOY_OK;
}

convoy_status cv_count_values(cv_arena *arena, const char *key, const char *text, size_t most,
                              size_t *count, convoy_error *error)
{
    const cv_node *list = NULL;
    return parse_list(arena, key, text, most, &list, count, error);
}

convoy_status cv_parse_values(cv_arena *arena, const char *key, const char *text, size_t most,
                              cv_values *values, convoy_error *error)
{
    const cv_node *list = NULL;
    size_t count = 0;
    const convoy_status status = parse_list(arena, key, text, most, &list, &count, error);
    if (status != CONVOY_OK)
        return status;
    *values = (cv_values){cv_arena_array(arena, count, sizeof(cv_node *)), 0};
    for (const cv_node *item = list->first; item && values->items; item = item->next) {
        range r;
        parse_range(key, item->text, &r, NULL);
        if (!r.count)
            values->items[values->count++] = item;
        for (uint64_t i = 0; i < r.count; i++)
            values->items[values->count++] = cv_scalar_value(
                arena, cv_arena_text(arena, cv_format_number(range_value(r, i)).text));
    }
    return arena->failed ? cv_out_of_memory(error) : CONVOY_OK;
}

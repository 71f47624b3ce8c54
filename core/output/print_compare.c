/* print_compare.c - a comparison for people: how fast each case was, and why. */
#include <math.h>
#include <string.h>

#include "core/output/rows.h"

/* Every table starts with a case's number and its scheduler. */
enum {
    LABELS = 2
};

static double number(const convoy_result *result, const char *name, size_t index)
{
    return cv_array_number(convoy_result_find(result, name), index);
}

static cv_phrase text(const convoy_result *result, const char *name, size_t index)
{
    return cv_element_text(convoy_result_find(result, name), index);
}

static size_t length(const convoy_result *result, const char *name)
{
    const convoy_array *array = convoy_result_find(result, name);
    return array ? array->size : 0;
}

static cv_phrase figure(double value, int decimals, const char *unit)
{
    cv_phrase phrase = {"-"};
    if (!isnan(value))
        snprintf(phrase.text, sizeof phrase.text, "%.*f%s", decimals, value, unit);
    return phrase;
}

static cv_phrase label(const convoy_result *result, size_t row, size_t column)
{
    const cv_word name =
        cv_word_at("case scheduler backend threads histories bank_size", (int)column);
    return row ? text(result, name.text, row - 1) : cv_suffixed(name.text, "");
}

enum {
    RATE_COLUMN = 6,
    SPREAD_COLUMN,
    FIRST_BASELINE_COLUMN
};

static cv_phrase rate_cell(const void *result, size_t row, size_t column)
{
    if (column < RATE_COLUMN)
        return label(result, row, column);
    cv_phrase rate = cv_suffixed(row ? "-" : "histories/s", "");
    if (row && !isnan(number(result, "rate", row - 1)))
        snprintf(rate.text, sizeof rate.text, "%.2e", number(result, "rate", row - 1));
    if (column == RATE_COLUMN)
        return rate;
    if (column == SPREAD_COLUMN)
        return row ? figure(100 * number(result, "rate_spread", row - 1), 1, "%")
                   : (cv_phrase){"spread"};
    const size_t baseline = column - FIRST_BASELINE_COLUMN;
    if (!row)
        return cv_suffixed("over ", text(result, "baseline", baseline).text);
    return figure(number(result, "speedup", baseline * length(result, "case") + row - 1), 2, "x");
}

/* The sum of a case's values along another dimension, and how many are not NaN. */
static double total(const convoy_result *result, const char *name, const char *along, size_t row,
                    double *count)
{
    const convoy_array *array = convoy_result_find(result, name);
    const size_t n = length(result, along);
    double sum = 0;
    *count = 0;
    for (size_t i = (row - 1) * n; i < row * n; i++) {
        const double value = cv_array_number(array, i);
        sum += isnan(value) ? 0 : value;
        *count += !isnan(value);
    }
    return sum;
}

static bool is_kernel(const convoy_result *result, size_t stage)
{
    const convoy_array *kinds = convoy_result_find(result, "stage_kind");
    bool found = false;
    for (size_t i = stage, step = length(result, "stage"); kinds && i < kinds->size && !found;
         i += step)
        found = strcmp(cv_element_text(kinds, i).text, "kernel") == 0;
    return found;
}

/* Kernels are shown first, and then primitives. Past the last, this is the number of stages. */
static size_t stage_shown_at(const convoy_result *result, size_t place)
{
    const size_t stages = length(result, "stage");
    for (int kernels = 1; kernels >= 0; kernels--)
        for (size_t stage = 0; stage < stages; stage++)
            if (is_kernel(result, stage) == kernels && place-- == 0)
                return stage;
    return stages;
}

static cv_phrase stage_cell(const void *result, size_t row, size_t column)
{
    if (column < LABELS)
        return label(result, row, column);
    const size_t stage = stage_shown_at(result, column - LABELS), stages = length(result, "stage");
    if (!row)
        return stage < stages ? text(result, "stage", stage) : (cv_phrase){"seconds"};
    double count;
    const double all = total(result, "stage_seconds", "stage", row, &count);
    if (stage == stages)
        return figure(count > 0 ? all : NAN, 4, "");
    return figure(100 * number(result, "stage_seconds", (row - 1) * stages + stage) / all, 0, "%");
}

static cv_phrase event_cell(const void *result, size_t row, size_t column)
{
    if (column < LABELS)
        return label(result, row, column);
    const size_t event = column - LABELS, events = length(result, "event");
    if (!row)
        return event < events ? text(result, "event", event) : (cv_phrase){"mean population"};
    if (event == events) {
        double count;
        const double sum = total(result, "population", "step_index", row, &count);
        return figure(sum / count, 0, "");
    }
    const size_t index = (row - 1) * events + event;
    const char *all = convoy_result_find(result, "transported")
                          ? "transported"
                          : "histories"; /* in an older file */
    const double each = number(result, "event_count", index) / number(result, all, row - 1);
    const double lanes = 100 * number(result, "event_occupancy", index);
    return cv_suffixed(figure(each, 2, isnan(lanes) ? "" : " at ").text,
                       isnan(lanes) ? "" : figure(lanes, 0, "%").text);
}

void cv_print_comparison(const convoy_result *result, FILE *stream)
{
    const size_t cases = length(result, "case");
    cv_print_title(result, stream);
    fprintf(stream, "%s: %zu cases, median of %s repeats%s; the digests %s\n\n",
            cv_result_value(result, "problem").text, cases, cv_result_value(result, "repeats").text,
            strcmp(cv_result_value(result, "status").text, "complete") == 0 ? "" : " (unfinished)",
            convoy_result_number(result, "digests_equal") == 1 ? "are equal" : "DIFFER");
    cv_print_columns(stream, cases, FIRST_BASELINE_COLUMN + length(result, "baseline"), rate_cell,
                     result);
    if (!length(result, "stage"))
        return;
    fputs("\nTime in each kernel and primitive, from a separate run with timers:\n", stream);
    cv_print_columns(stream, cases, LABELS + length(result, "stage") + 1, stage_cell, result);
    fputs("\nEvents per history, at the share of SIMD or warp lanes that they filled:\n", stream);
    cv_print_columns(stream, cases, LABELS + length(result, "event") + 1, event_cell, result);
}

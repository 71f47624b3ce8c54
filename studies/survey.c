#include "studies/survey.h"

#include <stdlib.h>
#include <string.h>

#include "studies/record.h"

size_t cv_find_label(const convoy_array *axis, const char *label, size_t guess)
{
    const char *const *labels = axis->data;
    if (guess < axis->size && strcmp(labels[guess], label) == 0)
        return guess;
    size_t position = 0;
    while (position < axis->size && strcmp(labels[position], label) != 0)
        position++;
    return position;
}

void cv_survey_part_axis(cv_survey *survey, const char *dimension)
{
    if (convoy_result_find(survey->axes, dimension) && !cv_survey_is_parted(survey, dimension))
        cv_result_set_integer(survey->axes, dimension, 1);
}

bool cv_survey_is_parted(const cv_survey *survey, const char *dimension)
{
    return cv_find_in(&survey->axes->attributes, dimension);
}

static void add_new_labels(convoy_result *axes, const convoy_array *known, const convoy_array *axis)
{
    const char **labels = malloc((known->size + axis->size) * sizeof *labels);
    axes->arena.failed |= !labels;
    if (!labels)
        return;
    convoy_array joined = *known;
    joined.data = memcpy(labels, known->data, known->size * sizeof *labels);
    for (size_t i = 0; i < axis->size; i++) {
        const char *label = ((const char **)axis->data)[i];
        if (cv_find_label(known, label, i) == known->size)
            labels[joined.shape[0]++] = label;
    }
    if (joined.shape[0] > known->size)
        cv_result_add(axes, joined);
    free(labels);
}

/* A shorter run of the same integers, such as batch numbers, is the same axis with bins missing. */
static void survey_axis(cv_survey *survey, const convoy_array *axis)
{
    const convoy_array *known = convoy_result_find(survey->axes, axis->name);
    if (known && known->type == CONVOY_STRING && axis->type == CONVOY_STRING) {
        add_new_labels(survey->axes, known, axis);
        return;
    }
    const size_t shared = known && known->size < axis->size ? known->size : axis->size;
    if (known &&
        (known->type != axis->type || (axis->type == CONVOY_DOUBLE && known->size != axis->size) ||
         memcmp(known->data, axis->data, shared * sizeof(double)) != 0))
        cv_survey_part_axis(survey, axis->name);
    if (!known || known->size < axis->size)
        cv_result_add(survey->axes, *axis);
}

cv_phrase cv_survey_name(const cv_survey *survey, const convoy_array *array)
{
    const convoy_array *first = cv_find_in(&survey->columns->arrays, array->name);
    const bool is_text = array->type == CONVOY_STRING;
    if (!first || (cv_same_dimensions(first, array) && is_text == (first->type == CONVOY_STRING)))
        return cv_suffixed(array->name, "");
    cv_phrase prefix = cv_suffixed(is_text ? "text_" : "", array->rank ? "" : "scalar_");
    for (int axis = 0; axis < array->rank; axis++)
        prefix = cv_suffixed(cv_suffixed(prefix.text, array->dimensions[axis]).text, "_");
    return cv_suffixed(prefix.text, array->name);
}

static void survey_result(cv_survey *survey, const convoy_result *result)
{
    for (size_t i = 0; i < result->arrays.count; i++) {
        convoy_array array = *result->arrays.items[i];
        if (cv_is_coordinate(&array))
            survey_axis(survey, &array);
        const cv_phrase name = cv_survey_name(survey, &array);
        array.name = name.text;
        memset(array.shape, 0, sizeof array.shape);
        if (!cv_find_in(&survey->columns->arrays, name.text))
            cv_result_add(survey->columns, array);
    }
    for (size_t i = 0; i < result->attributes.count; i++)
        if (!cv_find_in(&survey->columns->attributes, result->attributes.items[i]->name))
            cv_result_add_attribute(survey->columns, *result->attributes.items[i]);
}

bool cv_survey_failed(const cv_survey *survey)
{
    return !survey->columns || !survey->axes || survey->columns->arena.failed ||
           survey->axes->arena.failed;
}

cv_survey cv_survey_records(const cv_bytes *records, size_t count)
{
    cv_survey survey = {cv_result_new(NULL), cv_result_new(NULL)};
    for (size_t i = 0; i < count && !cv_survey_failed(&survey); i++) {
        if (!records[i].data)
            continue;
        convoy_result *result = cv_record_unpack(records[i]);
        survey.columns->arena.failed |= !result;
        if (result)
            survey_result(&survey, result);
        convoy_result_free(result);
    }
    return survey;
}

void cv_survey_free(cv_survey *survey)
{
    convoy_result_free(survey->columns);
    convoy_result_free(survey->axes);
}

#include "studies/stack.h"

#include <math.h>
#include <string.h>

#include "studies/record.h"

const char *cv_join_words(cv_arena *arena, const char *words, const char *more)
{
    return words && more ? cv_arena_format(arena, "%s %s", words, more) : words ? words : more;
}

static void add_missing_values(convoy_result *stack, convoy_array array)
{
    void *data = cv_result_add(stack, array);
    const size_t size =
        data && array.type != CONVOY_STRING ? convoy_result_find(stack, array.name)->size : 0;
    for (size_t i = 0; i < size; i++) {
        if (array.type == CONVOY_DOUBLE)
            ((double *)data)[i] = NAN;
        else
            ((int64_t *)data)[i] = -1;
    }
}

static void add_column(const cv_survey *survey, const convoy_array *frame,
                       const convoy_array *column, convoy_result *stack)
{
    const bool is_axis = cv_is_coordinate(column);
    if (is_axis && !cv_survey_is_parted(survey, column->name)) {
        cv_result_add(stack, *convoy_result_find(survey->axes, column->name));
        return;
    }
    convoy_array array = *frame;
    array.name = column->name;
    array.type = column->type == CONVOY_STRING ? CONVOY_STRING : CONVOY_DOUBLE;
    array.units = column->units;
    array.description = column->description;
    array.normalisation = column->normalisation;
    array.coordinates = cv_join_words(&stack->arena, frame->coordinates, column->coordinates);
    for (int axis = 0; axis < column->rank; axis++, array.rank++) {
        const char *name = column->dimensions[axis];
        const bool parted = cv_survey_is_parted(survey, name);
        array.shape[array.rank] = convoy_result_find(survey->axes, name)->size;
        array.dimensions[array.rank] =
            parted ? cv_arena_format(&stack->arena, "%s_index", name) : name;
        if (parted && !is_axis)
            array.coordinates = cv_join_words(&stack->arena, array.coordinates, name);
        if (is_axis && !stack->arena.failed)
            cv_result_add_index(stack, array.dimensions[array.rank], array.shape[array.rank],
                                "position along the axis");
    }
    add_missing_values(stack, array);
}

/* The copying of one run's array into its place in the stack. */
typedef struct {
    const cv_survey *survey;
    const convoy_result *run;
    const convoy_array *from, *to;
    cv_arena *arena;
    size_t next; /* element of `from` */
} copy;

static void copy_element(copy *c, size_t place)
{
    const size_t i = c->next++;
    if (c->to->type == CONVOY_STRING)
        ((const char **)c->to->data)[place] =
            cv_arena_text(c->arena, ((const char **)c->from->data)[i]);
    else if (c->to->type == CONVOY_INTEGER)
        ((int64_t *)c->to->data)[place] = ((const int64_t *)c->from->data)[i];
    else
        ((double *)c->to->data)[place] = cv_array_number(c->from, i);
}

static void copy_along(copy *c, int axis, size_t place)
{
    if (axis == c->from->rank) {
        copy_element(c, place);
        return;
    }
    const char *name = c->from->dimensions[axis];
    const convoy_array *all = convoy_result_find(c->survey->axes, name);
    const bool by_label = all->type == CONVOY_STRING && !cv_survey_is_parted(c->survey, name);
    const char *const *labels = by_label ? convoy_result_find(c->run, name)->data : NULL;
    for (size_t i = 0; i < c->from->shape[axis]; i++)
        copy_along(c, axis + 1,
                   place * all->size + (labels ? cv_find_label(all, labels[i], i) : i));
}

static void copy_run(const cv_survey *survey, const convoy_result *run, size_t place,
                     convoy_result *stack)
{
    for (size_t i = 0; i < run->arrays.count + run->attributes.count; i++) {
        const bool is_array = i < run->arrays.count;
        const convoy_array *from =
            is_array ? run->arrays.items[i] : run->attributes.items[i - run->arrays.count];
        const cv_phrase name =
            is_array ? cv_survey_name(survey, from) : cv_suffixed(CV_POINT_PREFIX, from->name);
        copy c = {survey, run, from, convoy_result_find(stack, name.text), &stack->arena, 0};
        if (!cv_is_coordinate(c.to))
            copy_along(&c, 0, place);
    }
}

void cv_stack(const cv_survey *survey, const convoy_array *frame, const cv_bytes *records,
              convoy_result *stack)
{
    stack->arena.failed |= cv_survey_failed(survey);
    for (size_t i = 0; !stack->arena.failed && i < survey->columns->arrays.count; i++)
        add_column(survey, frame, survey->columns->arrays.items[i], stack);
    for (size_t i = 0; !stack->arena.failed && i < survey->columns->attributes.count; i++) {
        const convoy_array *attribute = survey->columns->attributes.items[i];
        const cv_phrase name = cv_suffixed(CV_POINT_PREFIX, attribute->name);
        const cv_phrase description = cv_suffixed("each point's ", attribute->name);
        convoy_array array = *frame;
        array.name = name.text;
        array.type = attribute->type;
        array.description = description.text;
        add_missing_values(stack, array);
    }
    for (size_t i = 0; !stack->arena.failed && i < frame->size; i++) {
        if (!records[i].data)
            continue;
        convoy_result *run = cv_record_unpack(records[i]);
        stack->arena.failed |= !run;
        if (run)
            copy_run(survey, run, i, stack);
        convoy_result_free(run);
    }
}

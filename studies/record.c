#include "studies/record.h"

#include <stdlib.h>
#include <string.h>

#include "core/output/result.h"

typedef struct {
    uint8_t is_attribute, type, rank;
} heading;

/* X(member) for each text of a convoy_array. */
#define TEXTS(X) X(name) X(units) X(description) X(normalisation) X(coordinates)

static void put_text(FILE *stream, const char *text)
{
    fputc(text != NULL, stream);
    if (text)
        fwrite(text, 1, strlen(text) + 1, stream);
}

static void put_array(FILE *stream, const convoy_array *array, bool is_attribute)
{
    const heading h = {is_attribute, (uint8_t)array->type, (uint8_t)array->rank};
    fwrite(&h, sizeof h, 1, stream);
#define PUT(member) put_text(stream, array->member);
    TEXTS(PUT)
    fwrite(array->shape, sizeof *array->shape, h.rank, stream);
    for (int axis = 0; axis < array->rank; axis++)
        put_text(stream, array->dimensions[axis]);
    if (array->type != CONVOY_STRING)
        fwrite(array->data, sizeof(double), array->size, stream);
    for (size_t i = 0; array->type == CONVOY_STRING && i < array->size; i++)
        put_text(stream, ((const char **)array->data)[i]);
}

cv_bytes cv_record_pack(const convoy_result *result, cv_record_filter *keep)
{
    cv_bytes packed = {NULL, 0};
    FILE *stream =
        result && !result->arena.failed ? open_memstream(&packed.data, &packed.size) : NULL;
    for (int attributes = 0; stream && attributes <= 1; attributes++) {
        const cv_array_list *list = attributes ? &result->attributes : &result->arrays;
        for (size_t i = 0; i < list->count; i++)
            if (list->items[i]->size && keep(list->items[i], attributes))
                put_array(stream, list->items[i], attributes);
    }
    cv_close_memory_stream(stream, &packed);
    return packed;
}

static void take(const char **at, void *to, size_t size)
{
    memcpy(to, *at, size);
    *at += size;
}

static const char *take_text(const char **at)
{
    if (!*(*at)++)
        return NULL;
    const char *text = *at;
    *at += strlen(text) + 1;
    return text;
}

static void take_array(const char **at, convoy_result *result)
{
    heading h;
    take(at, &h, sizeof h);
    convoy_array array = {.type = (convoy_type)h.type, .rank = h.rank, .size = 1};
#define TAKE(member) array.member = take_text(at);
    TEXTS(TAKE)
    take(at, array.shape, h.rank * sizeof *array.shape);
    for (int axis = 0; axis < array.rank; axis++) {
        array.dimensions[axis] = take_text(at);
        array.size *= array.shape[axis];
    }
    void *data =
        h.is_attribute ? cv_result_add_attribute(result, array) : cv_result_add(result, array);
    if (data && array.type != CONVOY_STRING)
        take(at, data, array.size * sizeof(double));
    for (size_t i = 0; data && array.type == CONVOY_STRING && i < array.size; i++)
        ((const char **)data)[i] = cv_arena_text(&result->arena, take_text(at));
}

convoy_result *cv_record_unpack(cv_bytes record)
{
    convoy_result *built = cv_result_new(NULL), *result = NULL;
    for (const char *at = record.data;
         built && !built->arena.failed && at < record.data + record.size;)
        take_array(&at, built);
    cv_result_finish(built, &result, NULL);
    return result;
}

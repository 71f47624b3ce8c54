#include "core/growing.h"

#include <string.h>

void *cv_grow(cv_arena *arena, cv_growing *array, size_t more, size_t item_size)
{
    if (!array->items || array->count + more > array->capacity) {
        const size_t capacity = 2 * array->count + more + 1;
        void *items = cv_arena_array(arena, capacity, item_size);
        if (!items)
            return NULL;
        if (array->items)
            memcpy(items, array->items, array->count * item_size);
        *array = (cv_growing){items, array->count, capacity};
    }
    array->count += more;
    return (char *)array->items + (array->count - more) * item_size;
}

void cv_push(cv_arena *arena, cv_growing *array, const void *item, size_t item_size)
{
    void *room = cv_grow(arena, array, 1, item_size);
    if (room)
        memcpy(room, item, item_size);
}

/* growing.h - an array that grows in an arena. Start from all zeros. */
#ifndef CV_CORE_GROWING_H
#define CV_CORE_GROWING_H

#include "core/arena.h"

typedef struct {
    void *items;
    size_t count, capacity;
} cv_growing;

/* Add `more` zeroed items, and return the first. It is NULL, and nothing is added, if the arena has
 * failed. Earlier items may have moved. */
void *cv_grow(cv_arena *arena, cv_growing *array, size_t more, size_t item_size);

/* Add a copy of one item. */
void cv_push(cv_arena *arena, cv_growing *array, const void *item, size_t item_size);

#endif

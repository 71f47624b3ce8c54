#include "core/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cv_block {
    struct cv_block *older;
    max_align_t data[];
};

void *cv_arena_array(cv_arena *arena, size_t count, size_t element_size)
{
    size_t bytes;
    struct cv_block *block = NULL;
    if (!__builtin_mul_overflow(count, element_size, &bytes) &&
        !__builtin_add_overflow(bytes, sizeof *block, &bytes))
        block = calloc(bytes, 1);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return block->data;
}

char *cv_arena_text(cv_arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = cv_arena_array(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char *cv_arena_format(cv_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = cv_arena_array(arena, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void cv_arena_free(cv_arena *arena)
{
    while (arena->newest) {
        struct cv_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

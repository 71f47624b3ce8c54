#include "core/geometry/workshop.h"

#include <string.h>

#include "core/error.h"
#include "core/hash.h"

enum {
    BLOCK_BYTES = 1 << 16,
    MAX_GIGABYTES = 4 /* which also keeps every count below 2^30 */
};

/* Apart from cv_work, since a function's own variables are lost in a jump back to it. */
static void attempt(cv_workshop *shop, void (*job)(cv_workshop *, void *), void *context)
{
    if (setjmp(shop->way_out) == 0)
        job(shop, context);
}

void cv_work(cv_reader *reader, const cv_node *blame, void (*job)(cv_workshop *, void *),
             void *context)
{
    cv_workshop shop = {.reader = reader, .blame = blame};
    if (reader->status == CONVOY_OK)
        attempt(&shop, job, context);
    cv_arena_free(&shop.arena);
}

static void *allocate(cv_workshop *shop, cv_arena *arena, size_t bytes)
{
    shop->total_bytes += bytes;
    if (shop->total_bytes >> 30 >= MAX_GIGABYTES)
        cv_give_up(shop, shop->blame,
                   "the geometry needs more than %d GB to compile; tell fewer cells or instances "
                   "apart, or put what repeats in a lattice",
                   MAX_GIGABYTES);
    void *memory = cv_arena_array(arena, bytes, 1);
    if (!memory) {
        shop->reader->status = cv_out_of_memory(shop->reader->error);
        longjmp(shop->way_out, 1);
    }
    return memory;
}

void *cv_scratch(cv_workshop *shop, size_t count, size_t size)
{
    const size_t bytes = (count * size + 7) / 8 * 8;
    if (bytes == 0 || bytes > BLOCK_BYTES / 8)
        return allocate(shop, &shop->arena, bytes);
    if (bytes > shop->spare_bytes) {
        shop->spare = allocate(shop, &shop->arena, BLOCK_BYTES);
        shop->spare_bytes = BLOCK_BYTES;
    }
    shop->spare += bytes;
    shop->spare_bytes -= bytes;
    return shop->spare - bytes;
}

void *cv_product(cv_workshop *shop, size_t count, size_t size)
{
    return allocate(shop, shop->reader->arena, count * size);
}

void *cv_grown(cv_workshop *shop, const void *items, size_t *capacity, size_t size)
{
    const size_t count = *capacity;
    *capacity = count ? 2 * count : 16;
    void *copy = cv_scratch(shop, *capacity, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void cv_append(cv_workshop *shop, cv_indices *list, uint32_t item)
{
    if (list->count == list->capacity)
        list->items = cv_grown(shop, list->items, &list->capacity, sizeof item);
    list->items[list->count++] = item;
}

/* There are two slots for each record. A slot holds a number plus one, or 0. */
static size_t slot_at(const cv_numbering *numbering, size_t position)
{
    return position & (2 * numbering->capacity - 1);
}

static void enlarge(cv_workshop *shop, cv_numbering *c)
{
    c->records = cv_grown(shop, c->records, &c->capacity, sizeof *c->records);
    c->slots = cv_scratch(shop, 2 * c->capacity, sizeof *c->slots);
    for (uint32_t number = 0; number < c->count; number++) {
        size_t slot = slot_at(c, c->records[number].hash);
        while (c->slots[slot])
            slot = slot_at(c, slot + 1);
        c->slots[slot] = number + 1;
    }
}

uint32_t cv_number_of(cv_workshop *shop, cv_numbering *numbering, const void *key, size_t size)
{
    if (numbering->count == numbering->capacity)
        enlarge(shop, numbering);
    const uint64_t wide = cv_hash(CV_EMPTY_HASH, key, size);
    const uint32_t hash = (uint32_t)(wide ^ wide >> 32);
    size_t slot = slot_at(numbering, hash);
    for (; numbering->slots[slot]; slot = slot_at(numbering, slot + 1)) {
        const uint32_t number = numbering->slots[slot] - 1;
        const struct cv_record *record = &numbering->records[number];
        if (record->hash == hash && record->key_size == size &&
            memcmp(cv_key(numbering, number), key, size) == 0)
            return number;
    }
    char *note = cv_scratch(shop, 1, numbering->note_size + size);
    memcpy(note + numbering->note_size, key, size);
    numbering->records[numbering->count++] = (struct cv_record){note, (uint32_t)size, hash};
    numbering->slots[slot] = (uint32_t)numbering->count;
    return numbering->slots[slot] - 1;
}

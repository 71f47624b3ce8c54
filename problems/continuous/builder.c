#include "problems/continuous/builder.h"

#include <stdlib.h>

#include "core/error.h"
#include "core/pages.h"
#include "events/continuous/search.h"
#include "problems/neutronics/model_table.h"

enum {
    MOST_OCTAVES = 64, /* lower energies share the first bin */
    SPARE_BINS = 256   /* an octave with few points gets two bins for each */
};

bool cv_is_building(cv_table_builder *builder)
{
    if (builder->reader->status == CONVOY_OK && builder->scratch.failed)
        builder->reader->status = cv_out_of_memory(builder->reader->error);
    return cv_is_reading(builder->reader);
}

void *cv_builder_scratch(cv_table_builder *builder, size_t count, size_t element_size)
{
    void *room =
        cv_is_building(builder) ? cv_arena_array(&builder->scratch, count, element_size) : NULL;
    return cv_is_building(builder) ? room : NULL;
}

static bool reserve(cv_table_builder *builder, cv_growing_table *table, size_t needed,
                    size_t item_size)
{
    if (needed > INT32_MAX)
        cv_reject(builder->reader, builder->blame,
                  "the nuclear data need a table of more than 2^31 entries; use fewer nuclides or "
                  "temperatures");
    if (!cv_is_building(builder) || needed <= table->capacity)
        return cv_is_building(builder);
    void *items = realloc(table->items, 2 * needed * item_size);
    if (!items) {
        builder->reader->status = cv_out_of_memory(builder->reader->error);
        return false;
    }
    table->items = items;
    table->capacity = 2 * needed;
#define FOLLOW(type, name) builder->view.name = builder->name.items;
    CV_CONTINUOUS_TABLES(FOLLOW)
#undef FOLLOW
    return true;
}

uint32_t cv_grow_table(cv_table_builder *builder, cv_growing_table *table, const void *items,
                       size_t count, size_t item_size)
{
    const uint32_t first = table->count;
    if (!count || !reserve(builder, table, first + count, item_size))
        return first;
    char *end = (char *)table->items + first * item_size;
    if (items)
        memcpy(end, items, count * item_size);
    else
        memset(end, 0, count * item_size);
    table->count += (uint32_t)count;
    return first;
}

static uint32_t octave_of(double energy)
{
    return (uint32_t)(cv_bits(fabs(energy)) >> CV_FRACTION_BITS);
}

/* Write each octave's word, and return where the last one's bins end. */
static uint32_t size_octaves(const cv_energy_grid *grid, const double *energies, size_t stride,
                             uint32_t *octaves)
{
    const uint32_t count = grid->last_octave - grid->first_octave + 1U;
    uint32_t start = count;
    for (uint32_t octave = 0, i = 0; octave < count; octave++) {
        uint32_t points = 0, size_bits = 0;
        for (; i < grid->count && octave_of(energies[i * stride]) <= grid->first_octave + octave;
             i++)
            points++;
        while (1U << size_bits < points + (points < SPARE_BINS ? points : SPARE_BINS))
            size_bits++;
        octaves[octave] = start << CV_OCTAVE_SIZE_BITS | size_bits;
        start += 1U << size_bits;
    }
    return start;
}

cv_energy_grid cv_hash_grid(cv_table_builder *builder, const double *energies, size_t stride,
                            uint32_t count)
{
    const uint32_t last = octave_of(energies[(count - 1) * stride]), lowest = octave_of(*energies);
    const uint32_t first = last - lowest < MOST_OCTAVES ? lowest : last + 1 - MOST_OCTAVES;
    cv_energy_grid grid = {0, count, 0, (uint16_t)first, (uint16_t)last};
    uint32_t octaves[MOST_OCTAVES] = {0};
    const uint32_t end = size_octaves(&grid, energies, stride, octaves);
    grid.hash = CV_APPEND(builder, words, NULL, end + 1);
    if (!cv_is_building(builder))
        return grid;
    uint32_t *hash = (uint32_t *)builder->words.items + grid.hash, interval = 0;
    for (uint32_t octave = 0; octave <= last - first; octave++) {
        const uint32_t size_bits = octaves[octave] & ((1 << CV_OCTAVE_SIZE_BITS) - 1);
        hash[octave] = octaves[octave];
        for (uint64_t bin = !octave; bin < 1U << size_bits; bin++) {
            const double edge = cv_from_bits((uint64_t)(first + octave) << CV_FRACTION_BITS |
                                             bin << (CV_FRACTION_BITS - size_bits));
            while (interval + 2 < count && energies[(interval + 1) * stride] <= edge)
                interval++;
            hash[(octaves[octave] >> CV_OCTAVE_SIZE_BITS) + bin] = interval;
        }
    }
    hash[end] = count - 2;
    return grid;
}

/* Lookups land all over a table, so it asks for huge pages. The old ones go back as they are
 * copied, or the largest table would be in memory twice. */
static void move_bytes(char *to, char *from, size_t bytes)
{
    cv_advise_pages(to, bytes, MADV_HUGEPAGE);
    for (size_t done = 0; done < bytes; done += CV_HUGE_PAGE) {
        const size_t part = cv_least(bytes - done, CV_HUGE_PAGE);
        memcpy(to + done, from + done, part);
        cv_advise_pages(from, done + part, MADV_DONTNEED);
    }
}

static void move_table(cv_table_builder *builder, cv_growing_table *table, size_t item_size,
                       cv_problem *problem, void *member)
{
    void *kept = cv_is_building(builder)
                     ? cv_new_model_table(builder->reader, problem, member, table->count, item_size)
                     : NULL;
    memcpy(member, (const void *)&kept, sizeof kept);
    if (kept && table->count)
        move_bytes(kept, table->items, table->count * item_size);
    free(table->items);
    *table = (cv_growing_table){0};
}

void cv_finish_tables(cv_table_builder *builder, cv_problem *problem, cv_continuous *data)
{
    *data = builder->view;
#define MOVE(type, name) \
    move_table(builder, &builder->name, sizeof(type), problem, (void *)&data->name);
    CV_CONTINUOUS_TABLES(MOVE)
#undef MOVE
    cv_arena_free(&builder->scratch);
}

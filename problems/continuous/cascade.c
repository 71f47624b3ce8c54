/* cascade.c - build the fractional cascades of events/continuous/search.h.
 *
 * Media that list the same nuclides in the same order share one.
 */
#include <stdlib.h>

#include "problems/continuous/searches.h"

static uint32_t nuclide_of(const cv_continuous *data, const cv_composition *composition, uint32_t i)
{
    return data->ingredients[composition->first + i].nuclide;
}

static int by_nuclides(const void *first, const void *second, void *context)
{
    const cv_continuous *data = context;
    const cv_composition *a = data->compositions + *(const uint32_t *)first;
    const cv_composition *b = data->compositions + *(const uint32_t *)second;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    for (uint32_t i = 0; i < a->count; i++)
        if (nuclide_of(data, a, i) != nuclide_of(data, b, i))
            return nuclide_of(data, a, i) < nuclide_of(data, b, i) ? -1 : 1;
    return 0;
}

/* A level's entries, with both ends, given those of the next. One of 2 stands in past the last. */
static size_t level_size(cv_energy_grid grid, size_t next_size)
{
    return grid.count + (next_size - 2) / 2;
}

static size_t cascade_size(const cv_continuous *data, const cv_composition *composition)
{
    size_t size = 2, sum = 0;
    for (uint32_t i = composition->count; i-- > 0; sum += size)
        size = level_size(data->nuclides[nuclide_of(data, composition, i)].grid, size);
    return sum;
}

/* Add a level before the one that the composition has so far. */
static void add_level(cv_table_builder *builder, cv_energy_grid grid, cv_composition *composition)
{
    const size_t size = level_size(grid, composition->cascade_count);
    const uint32_t first = CV_APPEND(builder, cascade, NULL, size);
    if (!cv_is_building(builder))
        return;
    cv_cascade_entry *all = builder->cascade.items, entry = {0, 0, composition->cascade};
    const cv_xs_row *rows = builder->view.rows + grid.first;
    const uint32_t end = composition->cascade + composition->cascade_count - 1;
    all[first] = entry;
    for (size_t i = 1; i + 1 < size; i++) {
        const double own =
            entry.interval + 2 < grid.count ? rows[entry.interval + 1].energy : INFINITY;
        const double promoted = entry.next + 2 < end ? all[entry.next + 2].energy : INFINITY;
        entry.energy = cv_min(own, promoted);
        entry.interval += own <= promoted;
        entry.next += own <= promoted ? 0 : 2;
        all[first + i] = entry;
    }
    all[first + size - 1].energy = INFINITY;
    composition->cascade = first;
    composition->cascade_count = (uint32_t)size;
}

uint64_t cv_build_cascades(cv_table_builder *builder, const cv_node *blame)
{
    cv_continuous *data = &builder->view;
    cv_composition *compositions = builder->compositions.items;
    const uint32_t count = builder->compositions.count;
    uint32_t *order = cv_builder_scratch(builder, count + 1, sizeof *order);
    if (!order)
        return 0;
    for (uint32_t m = 0; m < count; m++)
        order[m] = m;
    qsort_r(order, count, sizeof *order, by_nuclides, data);
    uint64_t bytes = 0;
    for (uint32_t m = 0; m < count; m++)
        if (m == 0 || by_nuclides(order + m - 1, order + m, data))
            bytes += cascade_size(data, &compositions[order[m]]) * sizeof(cv_cascade_entry);
    cv_check_memory(builder->reader, blame, "the cascades", (double)bytes, "use the hash search");
    for (uint32_t m = 0; m < count && cv_is_building(builder); m++) {
        cv_composition *composition = &compositions[order[m]];
        const bool is_new = m == 0 || by_nuclides(order + m - 1, order + m, data);
        composition->cascade = is_new ? 0 : compositions[order[m - 1]].cascade;
        composition->cascade_count = is_new ? 2 : compositions[order[m - 1]].cascade_count;
        for (uint32_t i = composition->count; is_new && i-- > 0;)
            add_level(builder, data->nuclides[nuclide_of(data, composition, i)].grid, composition);
    }
    return bytes;
}

/* union_grid.c - build the unionized grid of events/continuous/search.h. */
#include "events/continuous/search.h"
#include "problems/continuous/searches.h"

enum {
    MOST_POINTS = 1 << 25 /* that a hash can hold */
};

/* A nuclide's next inner point, in a heap with the lowest energy on top. */
typedef struct {
    double energy; /* infinite once it has none left */
    uint32_t nuclide, passed;
} source;

static source source_at(const cv_continuous *data, uint32_t nuclide, uint32_t passed)
{
    const cv_energy_grid grid = data->nuclides[nuclide].grid;
    return (source){passed + 2 < grid.count ? data->rows[grid.first + passed + 1].energy : INFINITY,
                    nuclide, passed};
}

static void sink(source *heap, size_t count, size_t place)
{
    const source sinking = heap[place];
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && heap[child + 1].energy < heap[child].energy;
        if (sinking.energy <= heap[child].energy)
            break;
        heap[place] = heap[child];
    }
    heap[place] = sinking;
}

/* The grid has `points`, with a 0 before the nuclides' own and the last of them twice. */
static void merge(const cv_continuous *data, source *heap, size_t points, double *energies,
                  uint64_t *cells)
{
    const uint32_t count = data->nuclide_count;
    for (uint32_t i = count; i-- > 0;) {
        heap[i] = source_at(data, i, 0);
        sink(heap, count, i);
    }
    for (size_t point = 1; point + 1 < points; point++) {
        uint64_t *row = cells + point / CV_UNION_CELL_POINTS * count;
        for (uint32_t i = 0; point % CV_UNION_CELL_POINTS == 0 && i < count; i++)
            row[heap[i].nuclide] = (uint64_t)heap[i].passed << CV_UNION_CELL_POINTS;
        row[heap->nuclide] |= (uint64_t)1 << point % CV_UNION_CELL_POINTS;
        energies[point] = heap->energy;
        *heap = source_at(data, heap->nuclide, heap->passed + 1);
        sink(heap, count, 0);
    }
    energies[points - 1] = energies[points - 2];
}

uint64_t cv_build_union(cv_table_builder *builder, const cv_node *blame)
{
    cv_continuous *data = &builder->view;
    const size_t points = builder->rows.count - 2 * (size_t)data->nuclide_count + 2;
    const size_t cells = (points / CV_UNION_CELL_POINTS + 1) * data->nuclide_count;
    const uint64_t bytes = (cells + points) * sizeof(uint64_t);
    const char *advice = "use the hash search";
    if (cv_check_memory(builder->reader, blame, "the unionized grid", (double)bytes, advice) &&
        (points > MOST_POINTS || cells > INT32_MAX))
        cv_reject(builder->reader, blame,
                  "the unionized grid would take %.1f GB for %zu points, past the limit of 17 GB "
                  "or %d points; %s",
                  (double)bytes / 1e9, points, MOST_POINTS, advice);
    const uint32_t first = CV_APPEND(builder, numbers, NULL, points), words = builder->words.count;
    CV_APPEND(builder, union_cells, NULL, cells);
    source *heap = cv_builder_scratch(builder, data->nuclide_count + 1, sizeof *heap);
    if (!heap)
        return 0;
    double *energies = (double *)builder->numbers.items + first;
    merge(data, heap, points, energies, builder->union_cells.items);
    data->union_grid = cv_hash_grid(builder, energies, 1, (uint32_t)points);
    data->union_grid.first = first;
    return bytes + (builder->words.count - words) * sizeof(uint32_t);
}

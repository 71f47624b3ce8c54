#include "problems/continuous/searches.h"

#include <omp.h>
#include <unistd.h>

#include "core/output/result.h"
#include "core/text.h"
#include "events/continuous/search.h"

#define SEARCH_NAMES "binary hash union cascade" /* by cv_search */

enum {
    KEY_DIGIT_BITS = 8, /* a pass of the sort */
    COARSE_ENERGY_BITS = 5,
    FINE_ENERGY_BITS = 20
};

/* Beside the rest of a run, and of the machine. */
static const double most_of_memory = 0.5;

const cv_node *cv_read_search(cv_reader *reader, cv_node *root)
{
    cv_read_choice(reader, root, "search", SEARCH_NAMES, "hash");
    return cv_is_reading(reader) ? cv_node_child(root, "search") : NULL;
}

bool cv_check_memory(cv_reader *reader, const cv_node *blame, const char *what, double bytes,
                     const char *advice)
{
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > most_of_memory * memory)
        cv_reject(reader, blame,
                  "%s would take %.1f GB, over half of this machine's %.1f GB of memory; %s", what,
                  bytes / 1e9, memory / 1e9, advice);
    return cv_is_reading(reader);
}

static uint64_t hash_nuclides(cv_table_builder *builder)
{
    const uint32_t before = builder->words.count;
    cv_nuclide *nuclides = builder->nuclides.items;
    for (uint32_t i = 0; i < builder->nuclides.count; i++) {
        const cv_energy_grid plain = nuclides[i].grid;
        nuclides[i].grid = cv_hash_grid(builder, (const double *)(builder->view.rows + plain.first),
                                        CV_ROW_STRIDE, plain.count);
        nuclides[i].grid.first = plain.first;
    }
    return (builder->words.count - before) * sizeof(uint32_t);
}

static uint32_t bits_of(uint64_t value)
{
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

/* The key takes whole passes of the sort. With few nuclides the bank is small, and little more than
 * the medium is worth sorting by. One value is left above the media, for a particle that asks
 * nothing. */
static void plan_sorting(cv_table_builder *builder, cv_sorting *sorting)
{
    cv_continuous *data = &builder->view;
    *sorting = (cv_sorting){.bytes = builder->rows.count * sizeof(cv_xs_row),
                            .tables = builder->nuclides.count};
    for (uint32_t m = 0; m < builder->compositions.count; m++)
        if (data->compositions[m].count > sorting->most_per_event)
            sorting->most_per_event = data->compositions[m].count;
    const uint32_t medium_bits = bits_of(builder->compositions.count);
    const uint32_t wanted =
        medium_bits +
        (sorting->most_per_event < CV_MANY_TABLES ? COARSE_ENERGY_BITS : FINE_ENERGY_BITS);
    const uint32_t passes = (wanted + KEY_DIGIT_BITS - 1) / KEY_DIGIT_BITS;
    const uint32_t key_bits = (uint32_t)cv_least((uint64_t)passes * KEY_DIGIT_BITS, 32);
    const uint32_t energy_bits = key_bits - medium_bits;
    const uint32_t span = bits_of(cv_bits(data->highest_energy) - cv_bits(data->lowest_energy));
    data->key_format = (cv_key_format){energy_bits, span > energy_bits ? span - energy_bits : 0};
    sorting->key_bits = (int)key_bits;
}

cv_search_report cv_prepare_search(cv_table_builder *builder, const cv_node *choice,
                                   cv_problem *problem)
{
    cv_search_report report = {.table_bytes = builder->rows.count * sizeof(cv_xs_row)};
    if (!cv_is_building(builder))
        return report;
    report.search = builder->view.search = (cv_search)cv_word_index(SEARCH_NAMES, choice->text);
    builder->view.nuclide_count = builder->nuclides.count;
    plan_sorting(builder, &problem->sorting);
    double start = omp_get_wtime();
    report.search_bytes = hash_nuclides(builder);
    if (report.search != CV_SEARCH_HASH) {
        start = omp_get_wtime();
        report.search_bytes = report.search == CV_SEARCH_UNION ? cv_build_union(builder, choice)
                              : report.search == CV_SEARCH_CASCADE
                                  ? cv_build_cascades(builder, choice)
                                  : 0;
    }
    report.seconds = omp_get_wtime() - start;
    return report;
}

void cv_report_search(const cv_search_report *report, convoy_result *result)
{
    cv_result_set_text(result, "search", cv_word_at(SEARCH_NAMES, (int)report->search).text);
    cv_result_set_number(result, "table_megabytes", (double)report->table_bytes / 1e6);
    cv_result_set_number(result, "search_megabytes", (double)report->search_bytes / 1e6);
    cv_result_set_number(result, "search_setup_seconds", report->seconds);
}

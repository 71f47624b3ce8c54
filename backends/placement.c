#include "backends/placement.h"

enum {
    GROUPS_PER_THREAD = 16 /* fewer are not worth waking it for */
};

static void point_to(cv_placement *placement, cv_model_table table, const void *data)
{
    memcpy((char *)placement->model + table.offset, &data, sizeof data);
}

cv_placement cv_place_model(const cv_problem *problem, const double *windows, convoy_executor *host,
                            convoy_executor *executor, bool copy, uint32_t groups)
{
    cv_placement placement = {.problem = problem, .host = host, .executor = executor};
    placement.model = convoy_allocate(host, problem->model_bytes);
    if (!placement.model)
        return placement;
    memcpy(placement.model, problem->model, problem->model_bytes);
    for (size_t i = 0; i < CV_MAX_TABLES && problem->tables[i].bytes; i++) {
        const cv_model_table table = problem->tables[i];
        const void *data = windows;
        if (!windows || table.offset != problem->windows_offset)
            memcpy(&data, (const char *)problem->model + table.offset, sizeof data);
        if (copy) {
            placement.copies[i] = convoy_allocate(executor, table.bytes);
            convoy_upload(executor, placement.copies[i], data, table.bytes);
        }
        point_to(&placement, table, copy ? placement.copies[i] : data);
    }
    const cv_model_table table = problem->ensemble.table;
    if (table.bytes) {
        placement.group_tables_on_host = convoy_allocate(host, groups * table.bytes);
        placement.group_tables = copy ? convoy_allocate(executor, groups * table.bytes) : NULL;
        point_to(&placement, table, copy ? placement.group_tables : placement.group_tables_on_host);
    }
    return placement;
}

void cv_placement_close(cv_placement *placement)
{
    for (size_t i = 0; i < CV_MAX_TABLES; i++)
        convoy_release(placement->executor, placement->copies[i]);
    convoy_release(placement->executor, placement->group_tables);
    convoy_release(placement->host, placement->group_tables_on_host);
    convoy_release(placement->host, placement->model);
}

void cv_place_groups(const cv_placement *placement, uint64_t first_group, uint32_t begin,
                     uint32_t end, int threads)
{
    const cv_ensemble *ensemble = &placement->problem->ensemble;
    const size_t bytes = ensemble->table.bytes;
    if (!bytes)
        return;
    char *tables = placement->group_tables_on_host;
#pragma omp parallel for num_threads(threads) if (end - begin >= \
                                                  GROUPS_PER_THREAD * (uint32_t)threads)
    for (uint32_t group = begin; group < end; group++)
        ensemble->fill_table(placement->problem, first_group + group, tables + group * bytes);
    if (placement->group_tables)
        convoy_upload(placement->executor, (char *)placement->group_tables + begin * bytes,
                      tables + begin * bytes, (end - begin) * bytes);
}

void cv_place_lineage(const cv_placement *placement, cv_lineage lineage)
{
    memcpy((char *)placement->model + placement->problem->generations.lineage_offset, &lineage,
           sizeof lineage);
}

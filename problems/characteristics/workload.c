/* workload.c - `problem: moc-kernel`: the attenuation kernel alone, on random segments. */
#include <omp.h>

#include "backends/characteristics/device.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/random.h"
#include "core/report.h"

enum {
    RAYS_PER_WORKER = 256, /* in one launch */
    MOST_VALUES = 1 << 28
};

/* Uniform on (0, 1) in the groups, and 0 in the padding. */
static float *random_table(cv_arena *arena, const cv_moc *m, size_t rows, uint64_t stream)
{
    float *table = cv_arena_array(arena, rows * m->width, sizeof *table);
    for (size_t row = 0; table && row < rows; row++)
        for (size_t g = 0; g < m->groups; g++)
            table[row * m->width + g] = (float)cv_uniforms_in(m->seed, stream, row, g).first;
    return table;
}

static convoy_status run_rays(cv_moc_device *device, cv_moc *m, convoy_error *error)
{
    const uint64_t rays = (m->segment_count + CV_RAY_SEGMENTS - 1) / CV_RAY_SEGMENTS;
    convoy_status status = CONVOY_OK;
    for (m->first_item = 0; m->first_item < rays && status == CONVOY_OK;) {
        const uint64_t count = cv_least(rays - m->first_item, RAYS_PER_WORKER * m->workers);
        device->kernels->work_on_ray(device->executor, m, count);
        convoy_executor_wait(device->executor);
        m->first_item += count;
        status = cv_moc_check(device, (double)m->first_item / (double)rays, error);
    }
    device->kernels->merge_sums(device->executor, m, m->sum_count);
    return status;
}

static convoy_status work(const cv_problem *problem, cv_moc_device *device, cv_arena *arena,
                          convoy_result *result, convoy_error *error)
{
    cv_moc m = *(const cv_moc *)problem->model;
    const float *total = random_table(arena, &m, m.columns, CV_FIRST_FAMILY_STREAM);
    float *source = random_table(arena, &m, m.regions, CV_FIRST_FAMILY_STREAM + 1);
    if (arena->failed)
        return cv_out_of_memory(error);
    m.total = cv_moc_copy(device, total, (size_t)m.columns * m.width, sizeof(float));
    m.source = cv_moc_copy(device, source, m.sum_count, sizeof(float));
    cv_moc_hire(device, m.blocks * sizeof(cv_lanes), &m);
    const double start = omp_get_wtime();
    const convoy_status status = run_rays(device, &m, error);
    const double seconds = omp_get_wtime() - start,
                 integrations = (double)m.segment_count * m.groups;
    double flux = cv_moc_sum(device, m.sums, m.sum_count) / (CV_MEAN_SEGMENT * integrations);
    cv_report_exact(problem, &flux, result);
    cv_result_set_integer(result, "seed", (int64_t)m.seed);
    cv_result_set_integer(result, "segments", (int64_t)m.segment_count);
    cv_moc_report(device, integrations, seconds, result);
    cv_result_set_number(result, "setup_seconds", start - device->start);
    cv_result_set_number(result, "transport_seconds", seconds);
    return status == CONVOY_OK ? cv_executor_status(device->executor, error) : status;
}

static convoy_status solve(const cv_problem *problem, const convoy_options *options,
                           convoy_result *result, convoy_error *error)
{
    const cv_moc *m = problem->model;
    cv_moc_device device;
    cv_arena arena = {0};
    convoy_status status =
        cv_moc_open(options, (double)m->segment_count * m->groups, &device, error);
    if (status == CONVOY_OK)
        status = work(problem, &device, &arena, result, error);
    cv_moc_close(&device);
    cv_arena_free(&arena);
    return status;
}

static void read_problem(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    cv_expect_keys(reader, root, "problem title seed segments groups regions intervals");
    cv_moc *m = cv_reader_array(reader, 1, sizeof *m);
    if (!m)
        return;
    problem->settings = (cv_settings){.title = cv_read_text(reader, root, "title"),
                                      .group_size = 1,
                                      .batch_size = 1,
                                      .batches = 1};
    m->seed = cv_read_count(reader, root, "seed",
                            (cv_number_rule){0, 0x1p63, 1, "the seed of the random numbers"});
    m->groups = (uint32_t)cv_read_count(reader, root, "groups",
                                        (cv_number_rule){1, 4096, 128, "the energy groups"});
    m->columns = (uint32_t)cv_read_count(reader, root, "regions",
                                         (cv_number_rule){1, 1e7, 6750, "the source regions"});
    m->layers = (uint32_t)cv_read_count(
        reader, root, "intervals", (cv_number_rule){1, 1000, 5, "the axial intervals in a region"});
    cv_pad_groups(m);
    m->regions = (uint64_t)m->columns * m->layers;
    m->sum_count = m->regions * m->width;
    /* An interval's sums stay exact for a million segments. */
    const double most = fmin(1e12, 1e6 * (double)m->regions);
    m->segment_count =
        cv_read_count(reader, root, "segments",
                      (cv_number_rule){1, most, fmin(5e7, most), "the segments to attenuate"});
    if (m->sum_count > MOST_VALUES)
        cv_reject(reader, root, "regions x intervals x groups must be at most 2^28");
    const cv_quantity flux = {
        "flux", "1", "mean angular flux", "over all segments and groups", {NULL}, CV_DETAIL, 0};
    cv_add_quantities(reader->arena, problem, &flux, 1);
    problem->model = m;
    problem->solve = solve;
}

const cv_family cv_moc_kernel_family = {"moc-kernel", read_problem};

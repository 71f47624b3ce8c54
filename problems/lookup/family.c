/* family.c - `problem: xs-lookup`: cross-section lookups alone, through the code that transport
 * uses. */
#include "core/output/result.h"
#include "problems/continuous/searches.h"
#include "problems/lookup/workload.h"

CV_KERNEL_SET(lookup);

enum {
    MOST_NUCLIDES = 100000,
    NUCLIDES_PER_STEP = 8 /* cost about as much as a flight */
};

static void observe(const cv_problem *problem, const double *sums, double *values)
{
    (void)problem;
    memcpy(values, sums, CV_LOOKUP_BINS * sizeof *values);
}

/* The checksum is the sum of the lookups' hashes, modulo 2^63. */
static void describe(const cv_problem *problem, convoy_result *result)
{
    cv_report_search(problem->context, result);
    const convoy_array *means = convoy_result_find(result, "hash" CV_BATCHES_SUFFIX);
    uint64_t checksum = 0;
    for (size_t b = 0; means && b < means->size; b++)
        checksum += (uint64_t)rint(cv_array_number(means, b) *
                                   (double)cv_batch_size(&problem->settings, b));
    cv_result_set_integer(result, "checksum", (int64_t)(checksum & INT64_MAX));
}

static cv_workload read_workload(cv_reader *reader, cv_node *root)
{
    const bool is_large = cv_read_choice(reader, root, "size", "small large", "large");
    cv_workload workload = {0};
    workload.nuclides =
        (uint32_t)cv_read_count(reader, root, "nuclides",
                                (cv_number_rule){CV_NUCLIDES_OUTSIDE_FUEL + 2, MOST_NUCLIDES,
                                                 is_large ? CV_LARGE_WORKLOAD : CV_SMALL_WORKLOAD,
                                                 "how many there are; all but 34 are in the fuel"});
    workload.grid_points = (uint32_t)cv_read_count(
        reader, root, "grid_points",
        (cv_number_rule){2, CV_MAX_GRID_POINTS, 11303, "the energies of each nuclide"});
    cv_check_memory(reader, cv_node_child(root, "grid_points"), "the cross sections",
                    (double)workload.nuclides * workload.grid_points * sizeof(cv_xs_row),
                    "use fewer nuclides or grid points");
    return workload;
}

/* `lookups` is another name for `histories`, and yields to it, so that -n overrides a file. */
static cv_settings read_settings(cv_reader *reader, cv_node *root)
{
    const double most = 1e12; /* so that the sum of a batch's hashes is exact */
    const uint64_t lookups =
        cv_read_count(reader, root, "lookups", (cv_number_rule){1, most, 17e6, "how many to make"});
    const uint64_t histories =
        cv_node_child(root, "histories")
            ? cv_read_count(reader, root, "histories",
                            (cv_number_rule){1, most, CV_REQUIRED, "the number of lookups"})
            : lookups;
    const double fewest = ceil((double)histories / 1e8);
    const uint64_t batches =
        cv_read_count(reader, root, "batches",
                      (cv_number_rule){fewest, CV_MAX_BATCHES, fmax(fewest, 100),
                                       "groups of at most 1e8 lookups, which give the error bars"});
    return cv_settings_for(reader, root, histories, batches, 1);
}

static void read_problem(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    static const cv_quantity quantities[CV_LOOKUP_BINS] = {
        {"total", "cm-1", "macroscopic total cross section", "per lookup", {NULL}, CV_MAIN, 0},
        {"hash", "1", "hash of the five cross sections", "per lookup", {NULL}, CV_DETAIL, 0}};
    cv_expect_keys(reader, root, "size nuclides grid_points lookups search " CV_SHARED_KEYS);
    cv_workload workload = read_workload(reader, root);
    const cv_node *search = cv_read_search(reader, root);
    problem->settings = read_settings(reader, root);
    workload.seed = problem->settings.seed;
    cv_lookup_model *model = cv_reader_array(reader, 1, sizeof *model);
    cv_search_report *report = cv_reader_array(reader, 1, sizeof *report);
    if (!report)
        return;
    problem->kernels = &lookup_kernels;
    problem->model = model;
    problem->model_bytes = sizeof *model;
    problem->bins = CV_LOOKUP_BINS;
    problem->observe = observe;
    problem->describe = describe;
    problem->context = report;
    cv_table_builder builder = {.reader = reader, .blame = cv_node_child(root, "grid_points")};
    problem->steps_per_history =
        1 + cv_build_workload(&builder, workload, model) / NUCLIDES_PER_STEP;
    *report = cv_prepare_search(&builder, search, problem);
    cv_finish_tables(&builder, problem, &model->nuclides);
    cv_add_quantities(reader->arena, problem, quantities, CV_LOOKUP_BINS);
}

const cv_family cv_lookup_family = {"xs-lookup", read_problem};

/* statepoint.c - write a result as an OpenMC statepoint, of format 18.1.
 *
 * OpenMC keeps sums and sums of squares, and its reader takes batches to be independent. So the
 * sums of squares here are those that give our errors, which allow for correlation.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/error.h"
#include "core/input/reader.h"
#include "core/output/tallies.h"
#include "problems/continuous/reactions.h"
#include "problems/neutronics/statepoint_group.h"

static int64_t count_of(const convoy_result *result, const char *name)
{
    return cv_integer_at(result, name, 0);
}

/* A deterministic answer is written as two equal batches, from which OpenMC finds errors of 0. */
static int64_t batches_of(const convoy_result *result)
{
    return convoy_result_find(result, "iterations") ? 2 : count_of(result, "batches");
}

static void set_sums(double *sums, double mean, double error, double n)
{
    sums[0] = n * mean;
    sums[1] = n * (mean * mean + (n > 1 ? (n - 1) * error * error : 0));
    /* Rounding must not leave the reader the root of a negative number. */
    while (sums[1] / n < (sums[0] / n) * (sums[0] / n))
        sums[1] = nextafter(sums[1], INFINITY);
}

static void write_mesh(cv_group meshes, const convoy_result *result, size_t row)
{
    const int64_t id = cv_integer_at(result, "mesh", row);
    const char *type = cv_text_at(result, "mesh_type", row), *names = cv_mesh_axis_names(type);
    const cv_group mesh = cv_open_member(meshes, "mesh", id);
    const bool is_regular = strcmp(type, "regular") == 0;
    int64_t sizes[3];
    double low[3], high[3], width[3], origin[3];
    size_t rank = 0;
    for (; rank < 3; rank++) {
        const cv_word axis = cv_word_at(names, (int)rank);
        const convoy_array *edges = cv_find_part(result, "mesh", id, axis.text);
        if (!edges)
            break;
        sizes[rank] = (int64_t)edges->size - 1;
        origin[rank] = cv_array_number(convoy_result_find(result, "mesh_origin"), 3 * row + rank);
        low[rank] = origin[rank] + cv_array_number(edges, 0);
        high[rank] = origin[rank] + cv_array_number(edges, edges->size - 1);
        width[rank] = (high[rank] - low[rank]) / (double)sizes[rank];
        if (!is_regular)
            cv_put_array(mesh, cv_suffixed(axis.text, "_grid").text, edges);
    }
    cv_put_integer(cv_attributes(mesh), "id", id);
    cv_put_text(mesh, "type", type);
    cv_put_integers(mesh, "dimension", sizes, rank);
    if (is_regular) {
        cv_put_numbers(mesh, "lower_left", low, rank);
        cv_put_numbers(mesh, "upper_right", high, rank);
        cv_put_numbers(mesh, "width", width, rank);
    } else if (names[0] == 'r') {
        cv_put_numbers(mesh, "origin", origin, rank);
    }
    H5Gclose(mesh.id);
}

static void write_filter(cv_group filters, const convoy_result *result, size_t row)
{
    const int64_t id = cv_integer_at(result, "filter", row);
    const char *type = cv_text_at(result, "filter_type", row);
    const cv_word bins = cv_part_name("filter", id, "bins");
    const cv_group filter = cv_open_member(filters, "filter", id);
    cv_put_text(filter, "type", type);
    cv_put_integer(filter, "n_bins", cv_integer_at(result, "filter_size", row));
    if (strcmp(type, "particle") == 0)
        cv_put_words(filter, "bins", cv_text_at(result, bins.text, 0), NULL);
    else if (cv_word_index("mesh meshsurface", type) >= 0)
        cv_put_integer(filter, "bins", count_of(result, bins.text));
    else
        cv_put_array(filter, "bins", convoy_result_find(result, bins.text));
    double shift[3];
    for (size_t axis = 0; axis < 3; axis++)
        shift[axis] =
            cv_array_number(convoy_result_find(result, "filter_translation"), 3 * row + axis);
    if (shift[0] != 0 || shift[1] != 0 || shift[2] != 0)
        cv_put_numbers(filter, "translation", shift, 3);
    H5Gclose(filter.id);
}

static void write_sums(cv_group tally, const convoy_result *result, int64_t id, size_t columns)
{
    const convoy_array *means = cv_find_part(result, "tally", id, "");
    const convoy_array *errors = cv_find_part(result, "tally", id, "stderr");
    const double n = (double)batches_of(result);
    const size_t rows = means && errors && columns ? means->size / columns : 0;
    double *sums = rows ? malloc(2 * rows * columns * sizeof *sums) : NULL;
    for (size_t i = 0; sums && i < rows * columns; i++)
        set_sums(sums + 2 * i, cv_array_number(means, i), cv_array_number(errors, i), n);
    cv_put(tally, "results", H5T_NATIVE_DOUBLE, 3, (hsize_t[]){rows, columns, 2}, sums);
    free(sums);
}

static void write_filter_ids(cv_group tally, const char *list)
{
    const size_t count = cv_count_words(list);
    int64_t *ids = malloc((count + 1) * sizeof *ids);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = strtoll(list, (char **)&list, 10);
    cv_put_integer(tally, "n_filters", (int64_t)count);
    if (count)
        cv_put_integers(tally, "filters", ids, count);
    free(ids);
}

static void write_tally(cv_group tallies, const convoy_result *result, size_t row)
{
    const int64_t id = cv_integer_at(result, "tally", row);
    const char *nuclides = cv_text_at(result, "tally_nuclides", row);
    const char *scores = cv_text_at(result, "tally_scores", row);
    const cv_group tally = cv_open_member(tallies, "tally", id);
    cv_put_integer(cv_attributes(tally), "internal", 0);
    cv_put_integer(cv_attributes(tally), "multiply_density",
                   cv_integer_at(result, "tally_multiply_density", row));
    cv_put_text(tally, "name", cv_text_at(result, "tally_name", row));
    cv_put_text(tally, "estimator", cv_text_at(result, "tally_estimator", row));
    cv_put_integer(tally, "n_realizations", batches_of(result));
    write_filter_ids(tally, cv_text_at(result, "tally_filters", row));
    cv_put_words(tally, "nuclides", nuclides, NULL);
    cv_put_integer(tally, "n_score_bins", (int64_t)cv_count_words(scores));
    cv_put_words(tally, "score_bins", scores, cv_usual_score_name);
    write_sums(tally, result, id, cv_count_words(nuclides) * cv_count_words(scores));
    H5Gclose(tally.id);
}

typedef void row_writer(cv_group group, const convoy_result *result, size_t row);

/* A group with a member for each row of a table. Returns it, still open. */
static cv_group write_table(cv_group parent, const char *name, const convoy_result *result,
                            const char *table, row_writer *write)
{
    const convoy_array *ids = convoy_result_find(result, table);
    const cv_group group = cv_open_group(parent, name);
    cv_put_integer(cv_attributes(group), cv_suffixed("n_", name).text,
                   ids ? (int64_t)ids->size : 0);
    if (ids)
        cv_put_array(cv_attributes(group), "ids", ids);
    for (size_t row = 0; ids && row < ids->size; row++)
        write(group, result, row);
    return group;
}

/* Delta tracking measures no track lengths, and the collision estimator takes their place. */
static const char *track_length_estimator(const convoy_result *result)
{
    return convoy_result_find(result, "k_track_length") ? "k_track_length" : "k_collision";
}

static void write_global_tallies(cv_group root, const convoy_result *result)
{
    const char *names[] = {"k_collision", "k_absorption", track_length_estimator(result),
                           "leakage"};
    double table[4][3] = {{0}};
    for (size_t i = 0; i < 4; i++)
        if (convoy_result_find(result, names[i]))
            set_sums(&table[i][1], convoy_result_number(result, names[i]),
                     convoy_result_number(result, cv_suffixed(names[i], CV_STDERR_SUFFIX).text),
                     (double)batches_of(result));
    cv_put_integer(root, "n_realizations", batches_of(result));
    cv_put(root, "global_tallies", H5T_NATIVE_DOUBLE, 2, (hsize_t[]){4, 3}, table);
}

static double sum_of_products(const convoy_result *result, const char *first, const char *second)
{
    const convoy_array *a = convoy_result_find(result, cv_suffixed(first, CV_BATCHES_SUFFIX).text);
    const convoy_array *b = convoy_result_find(result, cv_suffixed(second, CV_BATCHES_SUFFIX).text);
    double sum = 0;
    for (size_t i = 0; a && i < a->size; i++)
        sum += cv_array_number(a, i) * cv_array_number(b, i);
    return sum;
}

static void write_eigenvalue(cv_group root, const convoy_result *result)
{
    const char *track_length = track_length_estimator(result);
    const double k[] = {convoy_result_number(result, "k"),
                        convoy_result_number(result, "k_stderr")};
    cv_put_integer(root, "n_inactive", count_of(result, "inactive"));
    cv_put_integer(root, "generations_per_batch", count_of(result, "generations_per_batch"));
    if (convoy_result_find(result, "iterations")) {
        cv_put_numbers(root, "k_generation", (double[]){k[0], k[0]}, 2);
    } else {
        cv_put_array(root, "k_generation", convoy_result_find(result, "k_generation"));
        cv_put_array(root, "entropy", convoy_result_find(result, "entropy"));
    }
    cv_put_number(root, "k_col_abs", sum_of_products(result, "k_collision", "k_absorption"));
    cv_put_number(root, "k_col_tra", sum_of_products(result, "k_collision", track_length));
    cv_put_number(root, "k_abs_tra", sum_of_products(result, "k_absorption", track_length));
    cv_put_numbers(root, "k_combined", k, 2);
}

static int64_t last_batch(const convoy_result *result)
{
    return count_of(result, "inactive") + batches_of(result);
}

/* Generations are not timed apart, so the inactive ones are given their share by number. */
static void write_runtime(cv_group root, const convoy_result *result)
{
    const double setup = convoy_result_number(result, "setup_seconds");
    const double transport = convoy_result_number(result, "transport_seconds");
    const double active = (double)batches_of(result) / (double)last_batch(result);
    const cv_group runtime = cv_open_group(root, "runtime");
    cv_put_number(runtime, "total initialization", setup);
    cv_put_number(runtime, "simulation", transport);
    cv_put_number(runtime, "transport", transport);
    cv_put_number(runtime, "inactive batches", (1 - active) * transport);
    cv_put_number(runtime, "active batches", active * transport);
    cv_put_number(runtime, "total", setup + transport);
    H5Gclose(runtime.id);
}

static void write_header(cv_group attributes, const convoy_result *result)
{
    cv_word now;
    strftime(now.text, sizeof now.text, "%Y-%m-%d %H:%M:%S",
             localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    cv_put_text(attributes, "filetype", "statepoint");
    cv_put_integers(attributes, "version", (int64_t[]){18, 1}, 2);
    cv_put_integers(attributes, "openmc_version", (int64_t[]){0, 16, 0}, 3);
    cv_put_text(attributes, "convoy_version", cv_text_at(result, "convoy_version", 0));
    cv_put_text(attributes, "digest", cv_text_at(result, "digest", 0));
    cv_put_text(attributes, "date_and_time", now.text);
    cv_put_text(attributes, "path", "");
    cv_put_integer(attributes, "tallies_present", convoy_result_find(result, "tally") != NULL);
    cv_put_integer(attributes, "source_present", 0);
    cv_put_integer(attributes, "photon_transport", 0);
    cv_put_integer(attributes, "cmfd_on", 0);
}

static bool write_statepoint(hid_t file, const convoy_result *result)
{
    bool ok = true;
    const cv_group root = {file, false, &ok};
    const bool has_k = convoy_result_find(result, "k");
    write_header(cv_attributes(root), result);
    cv_put_integer(root, "seed", count_of(result, "seed"));
    cv_put_integer(root, "stride", 0); /* our random numbers are keyed, and have none */
    cv_put_text(root, "energy_mode", cv_text_at(result, "energy_mode", 0));
    cv_put_text(root, "run_mode", cv_text_at(result, "run_mode", 0));
    cv_put_integer(root, "n_particles",
                   count_of(result, has_k ? "particles_per_generation" : "batch_histories"));
    cv_put_integer(root, "n_batches", last_batch(result));
    cv_put_integer(root, "current_batch", last_batch(result));
    if (has_k)
        write_eigenvalue(root, result);
    write_global_tallies(root, result);
    write_runtime(root, result);
    const cv_group tallies = write_table(root, "tallies", result, "tally", write_tally);
    H5Gclose(write_table(tallies, "meshes", result, "mesh", write_mesh).id);
    H5Gclose(write_table(tallies, "filters", result, "filter", write_filter).id);
    H5Gclose(tallies.id);
    return ok;
}

static convoy_status make_image(const convoy_result *result, cv_bytes *image, convoy_error *error)
{
    *image = (cv_bytes){NULL, 0};
    if (!convoy_result_text(result, "run_mode") || batches_of(result) < 1)
        return cv_fail(error, CONVOY_BAD_INPUT, "only one run of an OpenMC model has a statepoint");
    return cv_hdf5_image(write_statepoint, result, image, error);
}

convoy_status convoy_result_save_statepoint(const convoy_result *result, const char *path,
                                            convoy_error *error)
{
    cv_bytes image;
    convoy_status status = make_image(result, &image, error);
    if (status == CONVOY_OK)
        status = cv_replace_file(path, image, CV_CACHED, error);
    free(image.data);
    return status;
}

convoy_status convoy_result_save_new_statepoint(const convoy_result *result, char **path,
                                                convoy_error *error)
{
    *path = NULL;
    cv_word stem;
    snprintf(stem.text, sizeof stem.text, "statepoint.%" PRId64, last_batch(result));
    cv_bytes image;
    convoy_status status = make_image(result, &image, error);
    if (status == CONVOY_OK)
        status = cv_create_numbered_file(stem.text, image, CV_CACHED, path, error);
    free(image.data);
    return status;
}

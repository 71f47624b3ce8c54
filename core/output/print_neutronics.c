/* print_neutronics.c - the summary of a run of an OpenMC model: k, its source, and the tallies. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/input/reader.h"
#include "core/output/rows.h"
#include "core/output/tallies.h"

enum {
    MOST_TALLIES = 10,
    MOST_FILTERS = 16,
    MOST_ROWS = 30,
    MOST_COLUMNS = 4,
    MOST_SCORES = 12,
    MESH_FACES = 4 /* bins of a mesh-surface filter for each axis: out and in, on two sides */
};

typedef struct {
    const char *type;
    size_t size;
    const convoy_array *bins;
} filter;

/* A tally as a table: a row for each combination of filter bins, and a column for each of a nuclide
 * and a score. */
typedef struct {
    const convoy_result *result;
    const convoy_array *means, *errors;
    filter filters[MOST_FILTERS];
    const char *nuclides, *scores;
    size_t filter_count, rows, columns;
} tally;

static cv_word mesh_bin_label(const convoy_result *result, const filter *f, size_t bin)
{
    const int64_t id = cv_integer_at(result, f->bins->name, 0);
    const char *names =
        cv_mesh_axis_names(cv_text_at(result, "mesh_type", cv_row_of(result, "mesh", id)));
    size_t sizes[3], rank = 0;
    for (; rank < 3; rank++) {
        const convoy_array *edges =
            cv_find_part(result, "mesh", id, cv_word_at(names, (int)rank).text);
        if (!edges || edges->size < 2)
            break;
        sizes[rank] = edges->size - 1;
    }
    const size_t faces = rank && strcmp(f->type, "meshsurface") == 0 ? MESH_FACES * rank : 1;
    const size_t face = bin % faces;
    cv_word label = {""};
    size_t length = 0, rest = bin / faces;
    for (size_t axis = 0; axis < rank; rest /= sizes[axis++])
        length += (size_t)snprintf(label.text + length, sizeof label.text - length, "%s%u",
                                   axis ? "," : "", (unsigned)(rest % sizes[axis] + 1));
    if (faces > 1)
        snprintf(label.text + length, sizeof label.text - length, " %.5s-%s %s",
                 cv_word_at(names, (int)(face / MESH_FACES)).text, face & 2 ? "max" : "min",
                 face & 1 ? "in" : "out");
    return label;
}

static cv_phrase bin_label(const tally *t, size_t filter_index, size_t row)
{
    for (size_t later = filter_index + 1; later < t->filter_count; later++)
        row /= t->filters[later].size;
    const filter *f = &t->filters[filter_index];
    const size_t bin = row % f->size;
    cv_phrase label;
    if (cv_word_index("mesh meshsurface", f->type) >= 0)
        label = cv_suffixed(mesh_bin_label(t->result, f, bin).text, "");
    else if (cv_word_index("energy energyout", f->type) >= 0)
        snprintf(label.text, sizeof label.text, "%.4g to %.4g eV", cv_array_number(f->bins, bin),
                 cv_array_number(f->bins, bin + 1));
    else if (strcmp(f->type, "distribcell") == 0)
        snprintf(label.text, sizeof label.text, "%zu", bin);
    else
        label = cv_element_text(f->bins, bin);
    return label;
}

static cv_phrase column_label(const tally *t, size_t column)
{
    const size_t scores = cv_count_words(t->scores);
    const cv_word nuclide = cv_word_at(t->nuclides, (int)(column / scores));
    const bool is_plain = strcmp(t->nuclides, "total") == 0;
    return cv_printable_text(cv_suffixed(is_plain ? "" : cv_suffixed(nuclide.text, " ").text,
                                         cv_word_at(t->scores, (int)(column % scores)).text)
                                 .text);
}

static cv_phrase estimate_at(const tally *t, size_t i)
{
    const cv_word estimate =
        cv_format_estimate(cv_array_number(t->means, i), cv_array_number(t->errors, i));
    return cv_suffixed(cv_array_number(t->means, i) == 0 ? "0" : estimate.text, "");
}

static cv_phrase table_cell(const void *context, size_t row, size_t column)
{
    const tally *t = context;
    if (column < t->filter_count)
        return row ? bin_label(t, column, row - 1) : cv_printable_text(t->filters[column].type);
    column -= t->filter_count;
    return row ? estimate_at(t, (row - 1) * t->columns + column) : column_label(t, column);
}

/* The peak over the mean of the scored bins is the peaking factor, if the bins are pins. */
static void print_column_summary(const tally *t, size_t column, FILE *stream)
{
    size_t scored = 0, peak = column;
    double total = 0, sizes = 0, relative_errors = 0;
    for (size_t i = column; i < t->means->size; i += t->columns) {
        const double mean = cv_array_number(t->means, i);
        scored += mean != 0;
        total += mean;
        sizes += fabs(mean); /* currents have signs */
        relative_errors += mean != 0 ? cv_array_number(t->errors, i) / fabs(mean) : 0;
        peak = fabs(mean) > fabs(cv_array_number(t->means, peak)) ? i : peak;
    }
    fprintf(stream, "  %s: ", column_label(t, column).text);
    if (t->rows == 1 || scored == 0) {
        fprintf(stream, "%s\n", estimate_at(t, column).text);
        return;
    }
    fprintf(stream, "total %.6g in %zu scored bins of %zu, with a mean error of %.2g%%\n", total,
            scored, t->rows, 100 * relative_errors / (double)scored);
    fprintf(stream, "    peak %s, %.4g times their mean, at", estimate_at(t, peak).text,
            fabs(cv_array_number(t->means, peak)) * (double)scored / sizes);
    for (size_t i = 0; i < t->filter_count; i++)
        fprintf(stream, "%s %s %s", i ? ";" : "", cv_printable_text(t->filters[i].type).text,
                bin_label(t, i, peak / t->columns).text);
    fputc('\n', stream);
}

/* False if the tables do not describe the tally. */
static bool look_up(const convoy_result *result, size_t row, tally *t)
{
    const int64_t id = cv_integer_at(result, "tally", row);
    const char *filters = cv_text_at(result, "tally_filters", row);
    *t = (tally){.result = result,
                 .means = cv_find_part(result, "tally", id, ""),
                 .errors = cv_find_part(result, "tally", id, "stderr"),
                 .nuclides = cv_text_at(result, "tally_nuclides", row),
                 .scores = cv_text_at(result, "tally_scores", row),
                 .filter_count = cv_count_words(filters),
                 .rows = 1};
    t->columns = cv_count_words(t->nuclides) * cv_count_words(t->scores);
    if (t->filter_count > MOST_FILTERS)
        return false;
    for (filter *f = t->filters; f < t->filters + t->filter_count; f++) {
        const int64_t filter_id = strtoll(filters, (char **)&filters, 10);
        const size_t place = cv_row_of(result, "filter", filter_id);
        *f = (filter){cv_text_at(result, "filter_type", place),
                      (size_t)cv_integer_at(result, "filter_size", place),
                      cv_find_part(result, "filter", filter_id, "bins")};
        t->rows *= f->bins ? f->size : 0;
    }
    return t->means && t->means->size > 0 && t->means->size == t->rows * t->columns;
}

static void print_widening(const convoy_result *result, const char *name, FILE *stream)
{
    const double factor =
        convoy_result_number(result, cv_suffixed(name, CV_CORRELATION_SUFFIX).text);
    if (factor >= 1.05)
        fprintf(stream, "; errors widened %.1f times for correlation", factor);
}

static void print_tally(const convoy_result *result, size_t row, FILE *stream)
{
    const cv_word name = cv_part_name("tally", cv_integer_at(result, "tally", row), "");
    const cv_phrase title = cv_printable_text(cv_text_at(result, "tally_name", row));
    tally t;
    if (!look_up(result, row, &t)) {
        fprintf(stream, "\n%s: see the HDF5 file, or --json\n", name.text);
        return;
    }
    fprintf(stream, "\n%s%s%s: %s estimator, %s", name.text, title.text[0] ? ", " : "", title.text,
            cv_printable_text(cv_text_at(result, "tally_estimator", row)).text,
            cv_printable_text(t.means->normalisation).text);
    print_widening(result, name.text, stream);
    fputc('\n', stream);
    if (t.rows <= MOST_ROWS && t.columns <= MOST_COLUMNS) {
        cv_print_columns(stream, t.rows, t.filter_count + t.columns, table_cell, &t);
        return;
    }
    for (size_t column = 0; column < t.columns && column < MOST_SCORES; column++)
        print_column_summary(&t, column, stream);
    if (t.columns > MOST_SCORES)
        fprintf(stream, "  and %zu more\n", t.columns - MOST_SCORES);
}

static void print_scalar(const convoy_result *result, const char *name, FILE *stream)
{
    const double error = convoy_result_number(result, cv_suffixed(name, CV_STDERR_SUFFIX).text);
    fprintf(stream, "  %-15s %s", name,
            cv_format_estimate(convoy_result_number(result, name), error).text);
}

static void print_k(const convoy_result *result, FILE *stream)
{
    const double k = convoy_result_number(result, "k");
    print_scalar(result, "k", stream);
    fprintf(stream, "   reactivity %+.0f +- %.0f pcm", 1e5 * (1 - 1 / k),
            1e5 * convoy_result_number(result, "k_stderr") / (k * k));
    print_widening(result, "k", stream);
    fputc('\n', stream);
    for (int i = 0; i < 3; i++) {
        const cv_word name = cv_word_at("k_collision k_absorption k_track_length", i);
        if (!convoy_result_find(result, name.text))
            continue;
        print_scalar(result, name.text, stream);
        fputc('\n', stream);
    }
}

static void print_entropy(const convoy_result *result, const convoy_array *entropy, FILE *stream)
{
    const size_t first_active = (size_t)cv_integer_at(result, "inactive", 0) *
                                (size_t)cv_integer_at(result, "generations_per_batch", 0);
    fprintf(stream, "  %-15s %.4f bits at first, %.4f when tallies began, %.4f at the end\n",
            "source entropy", cv_array_number(entropy, 0), cv_array_number(entropy, first_active),
            cv_array_number(entropy, entropy->size - 1));
}

void cv_print_neutronics(const convoy_result *result, FILE *stream)
{
    const convoy_array *entropy = convoy_result_find(result, "entropy");
    const convoy_array *tallies = convoy_result_find(result, "tally");
    fprintf(stream, "%s, %s", cv_result_value(result, "run_mode").text,
            cv_result_value(result, "energy_mode").text);
    if (convoy_result_text(result, "tracking"))
        fprintf(stream, ", %s tracking", cv_result_value(result, "tracking").text);
    if (entropy)
        fprintf(stream, ": %s particles a generation, after %s inactive batches",
                cv_result_value(result, "particles_per_generation").text,
                cv_result_value(result, "inactive").text);
    fputc('\n', stream);
    if (convoy_result_find(result, "k"))
        print_k(result, stream);
    print_scalar(result, "leakage", stream);
    fputc('\n', stream);
    if (entropy)
        print_entropy(result, entropy, stream);
    for (size_t row = 0; tallies && row < tallies->size && row < MOST_TALLIES; row++)
        print_tally(result, row, stream);
    if (tallies && tallies->size > MOST_TALLIES)
        fprintf(stream, "\n%zu more tallies are in the HDF5 file, and --json\n",
                tallies->size - MOST_TALLIES);
}

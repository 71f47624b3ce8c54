#include "studies/roster.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/text.h"

/* An attribute of a run, and the array that lists it for each in a merged result. */
typedef struct {
    const char *attribute, *array;
    convoy_type type;
} column;

enum {
    SEED,
    HISTORIES,
    BATCHES,
    DIGEST,
    STATUS,
    WARNINGS,
    COLUMNS
};

static const column columns[COLUMNS] = {
    {"seed", "run_seed", CONVOY_INTEGER},           {"histories", "run_histories", CONVOY_INTEGER},
    {"batches", "run_batch_count", CONVOY_INTEGER}, {"digest", "run_digest", CONVOY_STRING},
    {"status", "run_status", CONVOY_STRING},        {"warnings", "run_warnings", CONVOY_STRING}};

static size_t runs_in(const cv_part *part)
{
    const convoy_array *seeds = convoy_result_find(part->result, columns[SEED].array);
    return seeds ? seeds->size : 1;
}

static const convoy_array *cells(const cv_member *run, int which)
{
    const column *c = &columns[which];
    const convoy_array *array = convoy_result_find(run->part->result, c->array);
    array = array ? array : convoy_result_find(run->part->result, c->attribute);
    return array && array->type == c->type && run->row < array->size ? array : NULL;
}

static int64_t integer_of(const cv_member *run, int which)
{
    const convoy_array *array = cells(run, which);
    return array ? ((const int64_t *)array->data)[run->row] : 0;
}

static const char *text_of(const cv_member *run, int which)
{
    const convoy_array *array = cells(run, which);
    return array ? ((const char *const *)array->data)[run->row] : "";
}

static convoy_status enrol(const cv_part *part, cv_roster *roster, convoy_error *error)
{
    const convoy_array *batch = cv_find_in(&part->result->arrays, "batch");
    if (!batch)
        return cv_fail(
            error, CONVOY_BAD_INPUT,
            "%s: a deterministic solve has no batches, so there is nothing in it to merge",
            part->name);
    if (batch->size == 0)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: it stopped before any batch had finished; resume it, or leave it out",
                       part->name);
    size_t first = 0;
    bool is_sound = true;
    for (size_t row = 0; row < runs_in(part); row++) {
        cv_member *run = &roster->runs[roster->run_count++];
        *run = (cv_member){part, row, 0, first, 0};
        run->seed = integer_of(run, SEED);
        first += run->batches = (size_t)integer_of(run, BATCHES);
        is_sound &= run->batches <= batch->size && integer_of(run, HISTORIES) > 0 &&
                    !__builtin_add_overflow(roster->histories, integer_of(run, HISTORIES),
                                            &roster->histories);
    }
    roster->batches += first;
    return is_sound && first == batch->size
               ? CONVOY_OK
               : cv_fail(error, CONVOY_BAD_INPUT,
                         "%s: its counts of batches and histories are damaged", part->name);
}

static int by_seed(const void *first, const void *second)
{
    const cv_member *a = first, *b = second;
    return a->seed != b->seed ? (a->seed > b->seed) - (a->seed < b->seed)
                              : (a->part > b->part) - (a->part < b->part);
}

convoy_status cv_roster_open(const cv_part *parts, size_t count, cv_roster *roster,
                             convoy_error *error)
{
    *roster = (cv_roster){0};
    size_t runs = 0;
    for (size_t i = 0; i < count; i++)
        runs += runs_in(&parts[i]);
    roster->runs = cv_arena_array(&roster->arena, runs, sizeof *roster->runs);
    roster->parts = cv_arena_array(&roster->arena, count, sizeof *roster->parts);
    convoy_status status = roster->arena.failed ? cv_out_of_memory(error) : CONVOY_OK;
    for (size_t i = 0; i < count && status == CONVOY_OK; i++)
        status = enrol(&parts[i], roster, error);
    if (status != CONVOY_OK)
        return status;
    qsort(roster->runs, runs, sizeof *roster->runs, by_seed);
    for (const cv_member *run = roster->runs; run < roster->runs + runs; run++) {
        if (run > roster->runs && run->seed == run[-1].seed)
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "%s and %s share the seed %" PRId64
                           ", and so their histories; leave one out, "
                           "and give each run a --seed of its own",
                           run[-1].part->name, run->part->name, run->seed);
        if (run->row == 0)
            roster->parts[roster->part_count++] = *run->part;
    }
    return CONVOY_OK;
}

static void add_column(const cv_roster *roster, int which, convoy_result *merged)
{
    const column *c = &columns[which];
    void *data =
        cv_result_add(merged, cv_vector(c->array, c->type, "run", roster->run_count, NULL, NULL,
                                        cv_suffixed("each run's ", c->attribute).text));
    for (size_t i = 0; data && i < roster->run_count; i++) {
        if (c->type == CONVOY_INTEGER)
            ((int64_t *)data)[i] = integer_of(&roster->runs[i], which);
        else
            ((const char **)data)[i] =
                cv_arena_text(&merged->arena, text_of(&roster->runs[i], which));
    }
}

void cv_report_roster(const cv_roster *roster, convoy_result *merged)
{
    cv_result_add_index(merged, "run", roster->run_count, "merged run, in order of seed");
    for (int which = 0; which < COLUMNS; which++)
        add_column(roster, which, merged);
    const cv_member *first_warned = NULL;
    size_t warned = 0;
    bool is_complete = true;
    for (const cv_member *run = roster->runs; run < roster->runs + roster->run_count; run++) {
        is_complete &= strcmp(text_of(run, STATUS), "complete") == 0;
        if (text_of(run, WARNINGS)[0] && warned++ == 0)
            first_warned = run;
    }
    cv_result_set_text(merged, "status", is_complete ? "complete" : "partial");
    cv_result_set_integer(merged, "seed", roster->runs->seed);
    cv_result_set_integer(merged, "histories", roster->histories);
    cv_result_set_integer(merged, "batches", (int64_t)roster->batches);
    cv_result_set_integer(merged, "merged_runs", (int64_t)roster->run_count);
    if (first_warned)
        cv_result_set_text(
            merged, "warnings",
            cv_arena_format(
                &merged->arena,
                "%zu of %zu runs had warnings before merging, in run_warnings; with seed %" PRId64
                ": %s",
                warned, roster->run_count, first_warned->seed, text_of(first_warned, WARNINGS)));
}

#include "studies/shard.h"

#include <inttypes.h>
#include <string.h>

#include "core/checkpoint/archive.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/output/rows.h"
#include "studies/merge.h"
#include "studies/stack.h"
#include "studies/sweep_report.h"

enum {
    MOST_NAMED = 20 /* missing shards */
};

typedef struct {
    cv_shard shard;
    uint64_t fingerprint, points;
} heading;

convoy_status cv_shard_parse(const char *text, cv_shard *shard, convoy_error *error)
{
    *shard = (cv_shard){0, 0};
    if (!text)
        return CONVOY_OK;
    cv_phrase copy = cv_suffixed(text, "");
    char *slash = strchr(copy.text, '/');
    uint64_t number = 0, count = 0;
    if (slash)
        *slash = '\0';
    if (!slash || !cv_parse_count(copy.text, &number) || !cv_parse_count(slash + 1, &count) ||
        count < 1 || count > CV_MAX_POINTS || number > count)
        return cv_fail(
            error, CONVOY_BAD_INPUT,
            "shard is '%.60s', but must be I/N, as in 3/10, with I at most N, and N from 1 to %d",
            text, CV_MAX_POINTS);
    *shard = (cv_shard){(number + count - 1) % count, count};
    return CONVOY_OK;
}

uint64_t cv_shard_fingerprint(cv_shard shard, uint64_t of_sweep)
{
    return shard.count ? cv_hash_word(cv_hash_word(of_sweep, shard.first), shard.count) : of_sweep;
}

static cv_word name_of(cv_shard shard)
{
    cv_word name;
    snprintf(name.text, sizeof name.text, "%" PRIu64 "/%" PRIu64, shard.first + 1, shard.count);
    return name;
}

static size_t words_for(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Each of its points has a word for the size of its record, and then the record. */
void cv_shard_keep(cv_shard shard, uint64_t fingerprint, const cv_bytes *records, size_t points,
                   const char *warned, convoy_result *result)
{
    cv_result_set_text(result, "shard", name_of(shard).text);
    cv_archive archive = cv_archive_write(result);
    heading h = {shard, fingerprint, points};
    cv_archive_copy(&archive, "shard", CONVOY_INTEGER, &h, words_for(sizeof h));
    size_t size = 0;
    for (size_t point = shard.first; point < points; point += shard.count)
        size += 1 + words_for(records[point].size);
    uint64_t *words = cv_archive_words(&archive, "records", CONVOY_INTEGER, size);
    for (size_t point = shard.first; words && point < points; point += shard.count) {
        *words++ = records[point].size;
        if (records[point].data)
            memcpy(words, records[point].data, records[point].size);
        words += words_for(records[point].size);
    }
    cv_result_set_text(archive.state, "warned_point", warned);
    cv_seal_state(result);
}

typedef struct {
    cv_arena arena;
    const cv_part *first;  /* as given */
    heading whole;         /* its heading */
    const cv_part **parts; /* by shard */
    cv_bytes *records;     /* by point; they lie in the parts */
} joint;

static convoy_status read_heading(const cv_part *part, heading *h, convoy_error *error)
{
    if (!convoy_result_text(part->result, "shard") || !part->result->state)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: this is a whole sweep; only those run with --shard can be joined",
                       part->name);
    const convoy_status status = cv_check_state(part->result, part->name, error);
    cv_archive archive = cv_archive_read(part->result);
    if (status == CONVOY_OK)
        cv_archive_copy(&archive, "shard", CONVOY_INTEGER, h, words_for(sizeof *h));
    if (status == CONVOY_OK &&
        (h->shard.first >= h->shard.count || h->points != cv_row_frame(part->result).size))
        return cv_fail(error, CONVOY_BAD_INPUT, "%s: the file is damaged, or has been edited",
                       part->name);
    return status;
}

/* False if a point is still to be run. */
static bool take_records(joint *j, const cv_part *part, cv_shard shard)
{
    cv_archive archive = cv_archive_read(part->result);
    size_t left = cv_archive_size(&archive, "records");
    uint64_t *words = cv_archive_words(&archive, "records", CONVOY_INTEGER, left);
    for (size_t point = shard.first; point < j->whole.points; point += shard.count) {
        const size_t size = words && left ? *words : 0, used = 1 + words_for(size);
        if (size == 0 || used > left)
            return false;
        j->records[point] = (cv_bytes){(char *)(words + 1), size};
        words += used;
        left -= used;
    }
    return true;
}

static convoy_status take_part(joint *j, const cv_part *part, convoy_error *error)
{
    heading h = {0};
    const convoy_status status = read_heading(part, &h, error);
    if (status != CONVOY_OK)
        return status;
    if (h.fingerprint != j->whole.fingerprint || h.points != j->whole.points)
        return cv_fail(
            error, CONVOY_BAD_INPUT,
            "%s and %s are shards of different sweeps: their inputs, data or points differ",
            j->first->name, part->name);
    if (h.shard.count != j->whole.shard.count)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s is shard %s, but %s is shard %s; give all the same N", j->first->name,
                       name_of(j->whole.shard).text, part->name, name_of(h.shard).text);
    if (j->parts[h.shard.first])
        return cv_fail(error, CONVOY_BAD_INPUT, "%s and %s are both shard %s; leave one out",
                       j->parts[h.shard.first]->name, part->name, name_of(h.shard).text);
    j->parts[h.shard.first] = part;
    if (!take_records(j, part, h.shard))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: shard %s has not finished; run it again to resume it", part->name,
                       name_of(h.shard).text);
    return CONVOY_OK;
}

static convoy_status check_all_there(const joint *j, convoy_error *error)
{
    cv_phrase names = {""};
    size_t missing = 0;
    for (cv_shard shard = {0, j->whole.shard.count}; shard.first < shard.count; shard.first++)
        if (!j->parts[shard.first] && missing++ < MOST_NAMED)
            names = cv_suffixed(cv_suffixed(names.text, missing > 1 ? ", " : "").text,
                                name_of(shard).text);
    if (missing == 0)
        return CONVOY_OK;
    return cv_fail(error, CONVOY_BAD_INPUT,
                   "%zu of the sweep's %" PRIu64 " shards %s missing: %s%s", missing,
                   j->whole.shard.count, missing == 1 ? "is" : "are", names.text,
                   missing > MOST_NAMED ? " ..." : "");
}

static void copy_attributes(const convoy_result *from, const char *names, convoy_result *to)
{
    for (int i = 0; cv_word_at(names, i).text[0]; i++) {
        const convoy_array *attribute = cv_find_in(&from->attributes, cv_word_at(names, i).text);
        if (attribute)
            cv_result_add_attribute(to, *attribute);
    }
}

static void stack_shards(const joint *j, convoy_result *joined)
{
    const convoy_result *model = j->parts[0]->result;
    copy_attributes(
        model, "problem title input parameters dimensions independent_seeds threads ranks", joined);
    convoy_array frame = cv_row_frame(model);
    const convoy_array *point = cv_find_in(&model->arrays, "point");
    const convoy_array *statuses = cv_find_in(&model->arrays, "point_status");
    frame.coordinates = statuses ? statuses->coordinates : NULL;
    if (point)
        cv_result_add(joined, *point);
    for (size_t i = 0; cv_row_parameter(model, i); i++)
        cv_result_add(joined, *cv_row_parameter(model, i));
    cv_survey survey = cv_survey_records(j->records, j->whole.points);
    cv_stack(&survey, &frame, j->records, joined);
    cv_survey_free(&survey);
    if (joined->arena.failed)
        return;
    const cv_part *warned = j->parts[cv_first_warned_point(joined) % j->whole.shard.count];
    cv_summarise_sweep(joined, (cv_shard){0, 0},
                       cv_result_value(warned->result->state, "warned_point").text);
    double seconds = 0;
    for (size_t i = 0; i < j->whole.shard.count; i++)
        seconds += convoy_result_number(j->parts[i]->result, "wall_seconds");
    cv_result_set_number(joined, "wall_seconds", seconds);
}

convoy_status cv_join_shards(const cv_part *parts, size_t count, convoy_result *joined,
                             convoy_error *error)
{
    joint j = {.first = parts};
    convoy_status status = read_heading(parts, &j.whole, error);
    if (status != CONVOY_OK)
        return status;
    j.parts = cv_arena_array(&j.arena, j.whole.shard.count, sizeof(cv_part *));
    j.records = cv_arena_array(&j.arena, j.whole.points, sizeof *j.records);
    status = j.arena.failed ? cv_out_of_memory(error) : CONVOY_OK;
    for (size_t i = 0; i < count && status == CONVOY_OK; i++)
        status = take_part(&j, &parts[i], error);
    if (status == CONVOY_OK)
        status = check_all_there(&j, error);
    if (status == CONVOY_OK)
        stack_shards(&j, joined);
    cv_arena_free(&j.arena);
    return status;
}

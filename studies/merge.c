/* merge.c - decide whether results belong together. */
#include "studies/merge.h"

#include <string.h>

#include "core/checkpoint/data_files.h"
#include "core/error.h"
#include "core/output/print.h"

static const char free_keys[] =
    "seed title histories particles batches inactive precision max_histories keep_batch_size";

/* The first node that one tree has and the other lacks, or that differs. */
static const cv_node *difference(const cv_node *a, const cv_node *b)
{
    if (a->kind != b->kind || (a->kind == CV_LIST && a->count != b->count))
        return a;
    if (a->kind == CV_SCALAR)
        return strcmp(a->text, b->text) == 0 ? NULL : a;
    const cv_node *next = b->first;
    for (const cv_node *child = a->first; child; child = child->next) {
        const cv_node *other = a->kind == CV_LIST ? next : cv_node_child(b, child->key);
        const cv_node *found = other ? difference(child, other) : child;
        if (found)
            return found;
        next = other->next;
    }
    for (const cv_node *child = b->first; child && a->count != b->count; child = child->next)
        if (!cv_node_child(a, child->key))
            return child;
    return NULL;
}

static convoy_status read_problem(const cv_part *part, bool has_hashes, convoy_input **input,
                                  convoy_error *error)
{
    const char *text = convoy_result_text(part->result, "input");
    const convoy_status status = convoy_input_parse(text ? text : "", part->name, input, error);
    if (status != CONVOY_OK)
        return status;
    for (cv_node *node = (*input)->root->first, *next; node; node = next) {
        next = node->next;
        if (cv_word_index(free_keys, node->key) >= 0 ||
            (has_hashes && cv_same_name(node->key, "cross_sections")))
            cv_node_remove(node);
    }
    return CONVOY_OK;
}

/* Against the first part that has hashes, since a file from an earlier release has none. */
static convoy_status check_data(const cv_part *parts, size_t count, bool *all_have_hashes,
                                convoy_error *error)
{
    const cv_part *first = NULL;
    *all_have_hashes = true;
    for (const cv_part *part = parts; part < parts + count; part++) {
        const char *list = convoy_result_text(part->result, "data_files");
        *all_have_hashes &= list != NULL;
        if (!list)
            continue;
        first = first ? first : part;
        const cv_phrase changed =
            cv_changed_data_file(list, convoy_result_text(first->result, "data_files"));
        if (changed.text[0])
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "%s and %s are different problems: their data differ, in %s",
                           first->name, part->name, changed.text);
    }
    return CONVOY_OK;
}

convoy_status cv_check_one_problem(const cv_part *parts, size_t count, convoy_error *error)
{
    convoy_input *first = NULL;
    bool has_hashes;
    convoy_status status = check_data(parts, count, &has_hashes, error);
    if (status == CONVOY_OK)
        status = read_problem(parts, has_hashes, &first, error);
    for (const cv_part *part = parts + 1; part < parts + count && status == CONVOY_OK; part++) {
        convoy_input *input = NULL;
        status = read_problem(part, has_hashes, &input, error);
        const cv_node *node = status == CONVOY_OK ? difference(first->root, input->root) : NULL;
        if (node)
            status = cv_fail(error, CONVOY_BAD_INPUT,
                             "%s and %s are different problems: their inputs differ at '%s'",
                             parts->name, part->name, cv_node_path(node).text);
        convoy_input_free(input);
    }
    convoy_input_free(first);
    return status;
}

static convoy_status check_kinds(const cv_part *parts, size_t count, convoy_error *error)
{
    const cv_phrase first = cv_result_value(parts->result, "kind");
    for (const cv_part *part = parts; part < parts + count; part++) {
        const cv_phrase kind = cv_result_value(part->result, "kind");
        if (cv_word_index("run sweep", kind.text) < 0)
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "%s: this is a result of '%.40s'; only runs, or the shards of a sweep, "
                           "can be merged",
                           part->name, kind.text);
        if (strcmp(kind.text, first.text) != 0)
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "%s is a %s and %s is a %s; merge results of one kind", parts->name,
                           first.text, part->name, kind.text);
    }
    return CONVOY_OK;
}

convoy_status convoy_merge(const convoy_result *const *results, const char *const *names,
                           size_t count, convoy_result **result, convoy_error *error)
{
    *result = NULL;
    if (count == 0)
        return cv_fail(error, CONVOY_BAD_INPUT, "there is nothing to merge");
    cv_arena arena = {0};
    cv_part *parts = cv_arena_array(&arena, count, sizeof *parts);
    for (size_t i = 0; parts && i < count; i++)
        parts[i] =
            (cv_part){results[i],
                      names && names[i] ? names[i] : cv_arena_format(&arena, "result %zu", i + 1)};
    const bool is_sweep = strcmp(cv_result_value(results[0], "kind").text, "sweep") == 0;
    convoy_result *built = cv_result_new(is_sweep ? "sweep" : "run");
    convoy_status status = parts && built && !arena.failed ? check_kinds(parts, count, error)
                                                           : cv_out_of_memory(error);
    if (status == CONVOY_OK)
        status = (is_sweep ? cv_join_shards : cv_merge_runs)(parts, count, built, error);
    cv_arena_free(&arena);
    if (status == CONVOY_OK)
        return cv_result_finish(built, result, error);
    convoy_result_free(built);
    return status;
}

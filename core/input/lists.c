/* lists.c - the lists of reader.h that may be written as one text. */
#include <string.h>

#include "core/error.h"
#include "core/input/reader.h"

void *cv_reader_array(cv_reader *reader, size_t count, size_t element_size)
{
    void *array = cv_is_reading(reader) ? cv_arena_array(reader->arena, count, element_size) : NULL;
    return cv_is_reading(reader) ? array : NULL;
}

size_t cv_count_words(const char *text)
{
    size_t count = 0;
    for (text += strspn(text, CV_BLANKS); *text; text += strspn(text, CV_BLANKS), count++)
        text += strcspn(text, CV_BLANKS);
    return count;
}

const char **cv_split_words(cv_arena *arena, const char *text, size_t *count)
{
    *count = cv_count_words(text);
    const char **words = cv_arena_array(arena, *count, sizeof *words);
    char *copy = cv_arena_text(arena, text), *rest = NULL;
    for (size_t i = 0; words && copy && i < *count; i++)
        words[i] = strtok_r(i ? NULL : copy, CV_BLANKS, &rest);
    return copy ? words : NULL;
}

static cv_node *find_list(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                          size_t most, const char *meaning)
{
    cv_node *node = cv_is_reading(reader) ? cv_node_child(mapping, key) : NULL;
    if (!node) {
        if (least > 0)
            cv_reject_missing(reader, mapping, key, meaning);
        return NULL;
    }
    bool is_flat = node->kind != CV_MAPPING;
    for (const cv_node *entry = node->first; entry; entry = entry->next)
        is_flat &= entry->kind == CV_SCALAR;
    if (!is_flat)
        cv_reject(reader, node, "%s must be values with spaces between: %s",
                  cv_node_path(node).text, meaning);
    const size_t count = node->kind == CV_LIST ? node->count : cv_count_words(node->text);
    if (count < least || count > most)
        cv_reject_length(reader, node, count, least, most,
                         strchr(node->text, ',') ? "put spaces between them, not commas" : meaning);
    return cv_is_reading(reader) ? node : NULL;
}

/* Split into `arena`, which need not be the reader's. */
static cv_words split_list(cv_reader *reader, cv_arena *arena, cv_node *node)
{
    cv_words words = {node, NULL, node->count};
    if (node->kind == CV_SCALAR)
        words.items = cv_split_words(arena, node->text, &words.count);
    else
        words.items = cv_arena_array(arena, node->count, sizeof *words.items);
    if (!words.items) {
        reader->status = cv_out_of_memory(reader->error);
        return (cv_words){NULL, NULL, 0};
    }
    size_t i = 0;
    for (const cv_node *entry = node->first; entry; entry = entry->next)
        words.items[i++] = entry->text;
    return words;
}

cv_words cv_read_words(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                       size_t most, const char *meaning)
{
    cv_node *node = find_list(reader, mapping, key, least, most, meaning);
    return node ? split_list(reader, reader->arena, node) : (cv_words){NULL, NULL, 0};
}

cv_numbers cv_read_numbers(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                           size_t most, cv_number_rule rule)
{
    cv_node *node = find_list(reader, mapping, key, least, most, rule.meaning);
    cv_arena scratch = {0};
    const cv_words words = node ? split_list(reader, &scratch, node) : (cv_words){NULL, NULL, 0};
    double *values = node ? cv_reader_array(reader, words.count, sizeof *values) : NULL;
    cv_node *entry = node ? node->first : NULL;
    for (size_t i = 0; values && i < words.count && reader->status == CONVOY_OK; i++) {
        if (entry) {
            values[i] = cv_read_entry(reader, entry, rule);
            entry = entry->next;
        } else if (!cv_parse_number(words.items[i], &values[i]) ||
                   !(values[i] >= rule.low && values[i] <= rule.high)) {
            cv_reject(reader, node, "%s has '%.60s', but must be numbers from %g to %g%s (%s)",
                      cv_node_path(node).text, words.items[i], rule.low, rule.high,
                      strchr(words.items[i], ',') ? ", with no commas" : "", rule.meaning);
        }
    }
    /* A lone number is stored as a number, so that a sweep over it has a numeric axis. */
    if (values && words.count == 1 && node->kind == CV_SCALAR && node->line == CV_OVERRIDDEN)
        cv_read_entry(reader, node, rule);
    cv_arena_free(&scratch);
    return cv_is_reading(reader) ? (cv_numbers){node, values, words.count}
                                 : (cv_numbers){NULL, NULL, 0};
}

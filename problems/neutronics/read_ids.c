/* read_ids.c - things that have IDs, and references to them. */
#include <inttypes.h>
#include <stdlib.h>

#include "problems/neutronics/read.h"

static int compare_entries(const void *first, const void *second)
{
    const cv_id_entry *a = first, *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void cv_sort_ids(cv_id_entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, compare_entries);
}

static bool parse_id(const char *text, int64_t *id)
{
    uint64_t value = 0;
    const bool is_id = cv_parse_count(text, &value) && value <= CV_MAX_ID;
    *id = is_id ? (int64_t)value : 0;
    return is_id;
}

static void reject_repeated_ids(cv_reader *reader, const cv_catalogue *catalogue)
{
    for (size_t i = 1; i < catalogue->count; i++) {
        const cv_id_entry *entry = &catalogue->by_id[i];
        if (entry->id != entry[-1].id)
            continue;
        const cv_node *first = catalogue->nodes[entry[-1].index];
        cv_reject(reader, catalogue->nodes[entry->index],
                  "the ID %" PRId64 " is already that of the %s at %s:%d; give each its own",
                  entry->id, catalogue->noun, first->file ? first->file : reader->name,
                  first->line);
        return;
    }
}

cv_catalogue cv_read_catalogue(cv_reader *reader, cv_node *root, const char *keys, const char *noun)
{
    size_t count = 0;
    for (const cv_node *group = root->first; group; group = group->next) {
        const bool is_wanted = cv_word_index(keys, group->key) >= 0;
        if (is_wanted && group->kind != CV_MAPPING)
            cv_reject(reader, group, "%s must be a mapping from IDs, as in {1: {...}}", group->key);
        count += is_wanted ? group->count : 0;
    }
    cv_catalogue catalogue = {.noun = noun,
                              .nodes = cv_reader_array(reader, count, sizeof(cv_node *)),
                              .ids = cv_reader_array(reader, count, sizeof(int64_t)),
                              .by_id = cv_reader_array(reader, count, sizeof(cv_id_entry))};
    if (!cv_is_reading(reader))
        return (cv_catalogue){.noun = noun};
    for (const cv_node *group = root->first; group; group = group->next) {
        cv_node *node = cv_word_index(keys, group->key) >= 0 ? group->first : NULL;
        for (; node; node = node->next) {
            const size_t i = catalogue.count++;
            if (!parse_id(node->key, &catalogue.ids[i]))
                cv_reject(reader, node,
                          "a %s has the ID '%.60s', but IDs are whole numbers from 0 to %d", noun,
                          node->key, CV_MAX_ID);
            catalogue.nodes[i] = node;
            catalogue.by_id[i] = (cv_id_entry){catalogue.ids[i], (uint32_t)i};
        }
    }
    cv_sort_ids(catalogue.by_id, count);
    reject_repeated_ids(reader, &catalogue);
    return cv_is_reading(reader) ? catalogue : (cv_catalogue){.noun = noun};
}

uint32_t cv_catalogue_find(const cv_catalogue *catalogue, int64_t id)
{
    size_t low = 0, high = catalogue->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (catalogue->by_id[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < catalogue->count && catalogue->by_id[low].id == id ? catalogue->by_id[low].index
                                                                    : CV_NONE;
}

uint32_t cv_description_find(const cv_description *description, cv_filter_kind kind, int64_t id)
{
    return cv_catalogue_find(kind == CV_FILTER_MATERIAL   ? &description->catalogues.materials
                             : kind == CV_FILTER_UNIVERSE ? &description->catalogues.universes
                                                          : &description->catalogues.cells,
                             id);
}

uint32_t cv_look_up(cv_reader *reader, const cv_node *node, const cv_catalogue *catalogue,
                    const char *id)
{
    int64_t value;
    const bool is_id = parse_id(id, &value);
    const uint32_t index = is_id ? cv_catalogue_find(catalogue, value) : CV_NONE;
    if (index != CV_NONE || !cv_is_reading(reader))
        return index;
    if (is_id)
        cv_reject(reader, node, "%s names %s %s, but the model has none with that ID",
                  cv_node_path(node).text, catalogue->noun, id);
    else
        cv_reject(reader, node, "%s has '%.60s' where the ID of a %s should be",
                  cv_node_path(node).text, id, catalogue->noun);
    return CV_NONE;
}

int64_t cv_read_id(cv_reader *reader, cv_node *mapping, const char *key, const char *meaning)
{
    return (int64_t)cv_read_count(reader, mapping, key,
                                  (cv_number_rule){0, CV_MAX_ID, CV_REQUIRED, meaning});
}

cv_references cv_read_references(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                                 size_t most, const cv_catalogue *catalogue)
{
    const cv_words words =
        cv_read_words(reader, mapping, key, least, most, cv_suffixed(catalogue->noun, " IDs").text);
    uint32_t *indices = cv_reader_array(reader, words.count, sizeof *indices);
    for (size_t i = 0; i < words.count && cv_is_reading(reader); i++)
        indices[i] = cv_look_up(reader, words.node, catalogue, words.items[i]);
    return cv_is_reading(reader) ? (cv_references){words.node, indices, words.count}
                                 : (cv_references){NULL, NULL, 0};
}

uint32_t cv_read_reference(cv_reader *reader, cv_node *mapping, const char *key,
                           const cv_catalogue *catalogue)
{
    const cv_references one = cv_read_references(reader, mapping, key, 1, 1, catalogue);
    return one.count ? one.indices[0] : CV_NONE;
}

#include "problems/continuous/library.h"

#include <stdlib.h>

#include "core/error.h"
#include "core/input/xml_tree.h"

enum {
    FORMAT_VERSION = 3,
    MOST_TEMPERATURES = 10000
};

static const double BOLTZMANN = 8.617333262e-5; /* eV/K */

static bool is_fine(cv_library *library)
{
    library->builder->scratch.failed |= library->arena.failed;
    return cv_is_building(library->builder);
}

static const char *text_of(const cv_node *element, const char *key)
{
    const cv_node *node = element->kind == CV_MAPPING ? cv_node_child(element, key) : NULL;
    return node && node->kind == CV_SCALAR && node->text && node->text[0] ? node->text : NULL;
}

static cv_node *parse_list(cv_library *library)
{
    cv_reader *reader = library->builder->reader;
    convoy_error problem;
    cv_bytes bytes = {0};
    cv_node *root = NULL;
    convoy_status status = cv_read_file(library->path, CV_MAX_INPUT_BYTES, &bytes, &problem);
    if (status == CONVOY_OK && !cv_is_xml(bytes))
        status =
            cv_fail(&problem, CONVOY_BAD_INPUT,
                    "%s is not XML; continuous energy needs a library's cross_sections.xml, and "
                    "multigroup data need <energy_mode>multi-group</energy_mode>",
                    library->path);
    if (status == CONVOY_OK)
        status = cv_parse_xml(&library->arena, library->path, bytes, &root, &problem);
    free(bytes.data);
    if (status != CONVOY_OK)
        cv_reject(reader, library->builder->blame, "%s", problem.message);
    cv_note_data_file(reader, library->path);
    return status == CONVOY_OK ? root : NULL;
}

/* A path from the list, which if it is relative starts from the `length` bytes of `folder`. */
static const char *joined(cv_library *library, const char *folder, size_t length, const char *path)
{
    if (path[0] == '/' || !length)
        return path;
    return cv_arena_format(&library->arena, "%.*s%s%s", (int)length, folder,
                           folder[length - 1] == '/' ? "" : "/", path);
}

/* Count an element's entries, and store them too once there is room. */
static void list_entries(cv_library *library, const cv_node *element, const char *folder,
                         size_t folder_length)
{
    const char *type = text_of(element, "type"), *path = text_of(element, "path");
    const char *materials = text_of(element, "materials");
    if (!type || !path) {
        cv_reject(library->builder->reader, element, "a library needs a 'type' and a 'path'");
        return;
    }
    const int kind = cv_word_index("neutron thermal", type);
    if (kind < 0 || !materials)
        return;
    size_t count = 0;
    const char **names = cv_split_words(&library->arena, materials, &count);
    path = joined(library, folder, folder_length, path);
    for (size_t i = 0; names && i < count; i++, library->count++)
        if (library->entries)
            library->entries[library->count] = (cv_library_entry){.name = names[i],
                                                                  .path = path,
                                                                  .is_thermal = kind == 1,
                                                                  .order = library->count,
                                                                  .species = CV_ABSENT,
                                                                  .first_loaded = CV_ABSENT,
                                                                  .ingredients = CV_ABSENT};
}

static void list_all(cv_library *library, const cv_node *root)
{
    const char *folder = library->path, *directory = text_of(root, "directory");
    size_t length = cv_folder_length(folder);
    if (directory) {
        folder = joined(library, folder, length, directory);
        length = folder ? strlen(folder) : 0;
    }
    library->count = 0;
    for (const cv_node *node = root->first; node && is_fine(library); node = node->next)
        if (cv_same_name(node->key, "library"))
            list_entries(library, node, folder, length);
}

static int by_name(const void *first, const void *second)
{
    const cv_library_entry *a = first, *b = second;
    return a->is_thermal != b->is_thermal ? a->is_thermal - b->is_thermal
                                          : strcmp(a->name, b->name);
}

static int by_name_and_order(const void *first, const void *second)
{
    const cv_library_entry *a = first, *b = second;
    const int names = by_name(a, b);
    return names ? names : (a->order > b->order) - (a->order < b->order);
}

void cv_library_read(cv_library *library, cv_table_builder *builder, const char *path)
{
    *library = (cv_library){.builder = builder, .path = path};
    const cv_node *root = is_fine(library) ? parse_list(library) : NULL;
    if (!root)
        return;
    list_all(library, root);
    library->entries = cv_arena_array(&library->arena, library->count, sizeof *library->entries);
    list_all(library, root);
    if (!library->count)
        cv_reject(builder->reader, root,
                  "no neutron data are listed; is this a cross_sections.xml?");
    if (is_fine(library))
        qsort(library->entries, library->count, sizeof *library->entries, by_name_and_order);
}

cv_library_entry *cv_library_find(cv_library *library, const cv_node *blame, const char *name,
                                  bool is_thermal)
{
    if (!is_fine(library))
        return NULL;
    const cv_library_entry key = {.name = name, .is_thermal = is_thermal};
    cv_library_entry *entry = bsearch(&key, library->entries, library->count, sizeof key, by_name);
    while (entry && entry > library->entries && !by_name(entry - 1, &key))
        entry--;
    if (entry)
        return entry;
    cv_phrase advice = {"use a library that has it"};
    for (size_t i = 0; i < library->count; i++)
        if (library->entries[i].is_thermal == is_thermal &&
            cv_same_name(library->entries[i].name, name))
            snprintf(advice.text, sizeof advice.text, "did you mean '%s'?",
                     library->entries[i].name);
    cv_reject(library->builder->reader, blame, "the %s '%s' is not in %s; %s",
              is_thermal ? "thermal scattering table" : "nuclide", name, library->path,
              advice.text);
    return NULL;
}

cv_hdf5 cv_library_open(cv_library *library, const cv_node *blame, const cv_library_entry *entry)
{
    cv_hdf5 root = cv_hdf5_open(library->builder->reader, blame, entry->path);
    root.arena = &library->builder->scratch;
    const cv_hdf5_array version = cv_hdf5_attribute_numbers(&root, "version");
    if (!version.count || version.values[0] != FORMAT_VERSION)
        cv_hdf5_reject(&root, NULL, "is not in version 3 of OpenMC's format for nuclear data");
    if (!cv_hdf5_has(&root, entry->name))
        cv_hdf5_reject(&root, NULL, "holds no data for %s", entry->name);
    return cv_hdf5_child(&root, entry->name);
}

void cv_library_close(cv_library *library, const cv_hdf5 *group)
{
    cv_hdf5_close(group);
    if (is_fine(library))
        cv_arena_free(&library->builder->scratch);
}

static void read_contents(cv_library *library, const cv_node *blame, cv_library_entry *entry)
{
    cv_hdf5 group = cv_library_open(library, blame, entry);
    group.arena = &library->arena;
    const cv_hdf5 all = cv_hdf5_child(&group, "kTs");
    const cv_hdf5_names names = cv_hdf5_members(&all);
    if (!names.count || names.count > MOST_TEMPERATURES)
        cv_hdf5_reject(&all, NULL, "must hold 1 to 10,000 temperatures");
    entry->temperatures = cv_arena_array(&library->arena, names.count, sizeof *entry->temperatures);
    entry->temperature_count = names.count;
    for (size_t i = 0; i < names.count && is_fine(library); i++)
        entry->temperatures[i] = (cv_library_temperature){
            names.names[i], round(cv_hdf5_number(&all, names.names[i]) / BOLTZMANN), CV_ABSENT};
    if (entry->is_thermal) {
        entry->binds = cv_hdf5_attribute_texts(&group, "nuclides");
        entry->limit = cv_hdf5_attribute_number(&group, "energy_max");
    }
    cv_library_close(library, &group);
}

static void refuse_temperature(cv_library *library, const cv_node *blame,
                               const cv_library_entry *entry, double kelvin, double tolerance)
{
    cv_phrase listed = {""};
    for (size_t i = 0; i < entry->temperature_count; i++) {
        listed = cv_suffixed(listed.text, i ? ", " : "");
        listed = cv_suffixed(listed.text, cv_format_number(entry->temperatures[i].kelvin).text);
    }
    cv_reject(library->builder->reader, blame,
              "%s has no data within %g K of the temperature %g K, but only at %s K; change the "
              "temperature, or raise temperature_tolerance",
              entry->name, tolerance, kelvin, listed.text);
}

cv_library_temperature *cv_library_nearest(cv_library *library, const cv_node *blame,
                                           cv_library_entry *entry, double kelvin, double tolerance)
{
    if (entry && !entry->temperatures)
        read_contents(library, blame, entry);
    if (!entry || !is_fine(library))
        return NULL;
    cv_library_temperature *best = entry->temperatures;
    for (size_t i = 1; i < entry->temperature_count; i++) {
        cv_library_temperature *other = &entry->temperatures[i];
        const double gain = fabs(best->kelvin - kelvin) - fabs(other->kelvin - kelvin);
        if (gain > 0 || (gain == 0 && other->kelvin < best->kelvin))
            best = other;
    }
    if (fabs(best->kelvin - kelvin) <= tolerance)
        return best;
    refuse_temperature(library, blame, entry, kelvin, tolerance);
    return NULL;
}

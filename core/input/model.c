#include "core/input/model.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"
#include "core/input/reader.h"
#include "core/input/xml_tree.h"

#define SECTIONS "settings materials geometry tallies"

enum {
    SETTINGS,
    TALLIES = 3,
    SECTION_COUNT,
    MOST_SHARED_MESHES = 1000
};

/* What each section may hold. The family judges the settings. */
static const char *const contents[SECTION_COUNT] = {
    NULL, "material cross_sections", "cell surface lattice hex_lattice dagmc_universe",
    "tally filter mesh derivative assume_separate"};

/* Elements that may repeat, and the lists that gather them. */
#define REPEATED "source nuclide sab pair weight_windows volume_calc derivative dagmc_universe"
#define LISTS "sources nuclides sab pair weight_windows volume_calc derivative dagmc_universe"

/* The child that gathers others, which is added at the first of them. */
static cv_node *gatherer(cv_reader *reader, cv_node *parent, cv_node_kind kind, cv_word key,
                         const cv_node *first)
{
    cv_node *node = cv_node_child(parent, key.text);
    if (node && node->kind == kind)
        return node;
    node = cv_node_add(reader->arena, parent, kind, cv_arena_text(reader->arena, key.text),
                       first->line);
    if (node)
        node->file = first->file;
    if (reader->arena->failed)
        reader->status = cv_out_of_memory(reader->error);
    return reader->status == CONVOY_OK ? node : NULL;
}

static void gather_lists(cv_reader *reader, cv_node *element);

static void place_child(cv_reader *reader, cv_node *parent, cv_node *child)
{
    gather_lists(reader, child);
    const bool is_tally_trigger = parent->parent && cv_same_name(child->key, "trigger");
    const int repeated = cv_word_index(REPEATED, child->key);
    if (repeated < 0 && !is_tally_trigger) {
        cv_node_adopt(parent, child->key, child);
        return;
    }
    child->kind = child->text[0] ? child->kind : CV_MAPPING;
    cv_node *list =
        gatherer(reader, parent, CV_LIST,
                 is_tally_trigger ? (cv_word){"trigger"} : cv_word_at(LISTS, repeated), child);
    if (list)
        cv_node_adopt(list, NULL, child);
    if (parent->count > CV_MAX_KEYS)
        cv_reject(reader, child, "<%.60s> has too many kinds of thing in it", child->key);
}

static void gather_lists(cv_reader *reader, cv_node *element)
{
    for (cv_node *child = cv_node_release(element), *next; child && !reader->status; child = next) {
        next = child->next;
        place_child(reader, element, child);
    }
}

static bool is_same_tree(const cv_node *a, const cv_node *b)
{
    if (a->count != b->count || strcmp(a->text, b->text) != 0)
        return false;
    for (a = a->first, b = b->first; a; a = a->next, b = b->next)
        if (!a->key != !b->key || (a->key && strcmp(a->key, b->key) != 0) || !is_same_tree(a, b))
            return false;
    return true;
}

/* OpenMC writes a mesh in both settings.xml and tallies.xml if both use it. */
static bool is_shared_mesh(const cv_node *meshes, const char *id, const cv_node *mesh)
{
    const cv_node *other = meshes->first;
    for (int i = 0; other && i < MOST_SHARED_MESHES; other = other->next, i++)
        if (strcmp(other->key, id) == 0)
            return is_same_tree(other, mesh);
    return false;
}

static void place_by_id(cv_reader *reader, cv_node *root, cv_node *element, int kind)
{
    cv_node *id = cv_node_child(element, "id");
    if (!id || !id->text[0]) {
        cv_reject(reader, element, "this <%s> has no ID; add one, as in id=\"1\"", element->key);
        return;
    }
    cv_node_remove(id);
    gather_lists(reader, element);
    cv_node *collection =
        gatherer(reader, root, CV_MAPPING, cv_word_at(CV_MODEL_COLLECTIONS, kind), element);
    if (collection &&
        !(cv_same_name(element->key, "mesh") && is_shared_mesh(collection, id->text, element)))
        cv_node_adopt(collection, id->text, element);
}

static void place_section(cv_reader *reader, cv_node *root, cv_node *section, int which)
{
    for (cv_node *child = cv_node_release(section), *next; child && !reader->status; child = next) {
        next = child->next;
        const int kind = cv_word_index(CV_MODEL_ELEMENTS, child->key);
        if (which != SETTINGS && cv_word_index(contents[which], child->key) < 0) {
            cv_reject(reader, child, "<%.60s> does not belong in <%s>; %s", child->key,
                      section->key, cv_suggest(contents[which], child->key).text);
        } else if (kind >= 0 && (which != SETTINGS || cv_same_name(child->key, "mesh"))) {
            place_by_id(reader, root, child, kind);
        } else if (cv_word_index("eigenvalue fixed_source", child->key) >= 0 &&
                   cv_same_name(section->key, "settings")) {
            /* The old way to give the run mode, with the numbers of particles inside. */
            cv_node *mode = gatherer(reader, root, CV_SCALAR, (cv_word){"run_mode"}, child);
            if (mode && !mode->text[0])
                mode->text = child->key;
            place_section(reader, root, child, SETTINGS);
        } else {
            place_child(reader, root, child);
        }
        if (root->count > CV_MAX_KEYS)
            cv_reject(reader, child, "<%s> has more than %d settings", section->key, CV_MAX_KEYS);
    }
}

static convoy_status assemble(convoy_input *input, cv_node *const sections[SECTION_COUNT],
                              convoy_error *error)
{
    cv_reader reader = {&input->arena, input->name, error, CONVOY_OK, NULL};
    cv_node *root = cv_node_add(&input->arena, NULL, CV_MAPPING, NULL, sections[SETTINGS]->line);
    cv_node *problem = root ? cv_node_add(&input->arena, root, CV_SCALAR, "problem", 1) : NULL;
    if (!problem)
        return cv_out_of_memory(error);
    problem->text = CV_MODEL_FAMILY;
    root->file = sections[SETTINGS]->file;
    input->root = root;
    for (int s = 0; s < SECTION_COUNT; s++)
        if (sections[s])
            place_section(&reader, root, sections[s], s);
    return reader.status;
}

static convoy_status read_whole_model(convoy_input *input, cv_node *model, convoy_error *error)
{
    input->name = model->file;
    cv_reader reader = {&input->arena, input->name, error, CONVOY_OK, NULL};
    if (!cv_same_name(model->key, "model"))
        cv_reject(&reader, model,
                  "the root element is <%.60s>; give a <model>, or a folder that has geometry.xml, "
                  "materials.xml and settings.xml",
                  model->key);
    model->kind = CV_MAPPING;
    cv_expect_keys(&reader, model, SECTIONS " plots");
    cv_node *sections[SECTION_COUNT];
    for (int s = 0; s < SECTION_COUNT; s++) {
        sections[s] = cv_node_child(model, cv_word_at(SECTIONS, s).text);
        if (!sections[s] && s != TALLIES)
            cv_reject(&reader, model, "the model has no <%s>; add it",
                      cv_word_at(SECTIONS, s).text);
    }
    return reader.status == CONVOY_OK ? assemble(input, sections, error) : reader.status;
}

static convoy_status read_xml(convoy_input *input, const char *path, cv_node **root,
                              convoy_error *error)
{
    cv_bytes bytes;
    convoy_status status = cv_read_file(path, CV_MAX_INPUT_BYTES, &bytes, error);
    if (status == CONVOY_OK)
        status = cv_parse_xml(&input->arena, path, bytes, root, error);
    free(bytes.data);
    return status;
}

/* The input's name is the folder, with its closing slash. */
static convoy_status read_separate_files(convoy_input *input, convoy_error *error)
{
    cv_node *sections[SECTION_COUNT] = {NULL};
    for (int s = 0; s < SECTION_COUNT; s++) {
        const cv_word tag = cv_word_at(SECTIONS, s);
        const char *path = cv_arena_format(&input->arena, "%s%s.xml", input->name, tag.text);
        if (!path)
            return cv_out_of_memory(error);
        const bool is_missing = access(path, F_OK) != 0;
        if (is_missing && s == TALLIES)
            break;
        if (is_missing)
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "%s: the folder has no %s.xml; a model is either model.xml, or "
                           "geometry.xml, materials.xml and settings.xml",
                           input->name, tag.text);
        const convoy_status status = read_xml(input, path, &sections[s], error);
        if (status != CONVOY_OK)
            return status;
        if (!cv_same_name(sections[s]->key, tag.text))
            return cv_fail(error, CONVOY_BAD_INPUT, "%s:%d: the root element must be <%s>", path,
                           sections[s]->line, tag.text);
    }
    return assemble(input, sections, error);
}

convoy_status cv_read_model_folder(convoy_input *input, const char *folder, convoy_error *error)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    input->name = cv_arena_format(&input->arena, "%s%s", folder, slash);
    const char *path = cv_arena_format(&input->arena, "%s%smodel.xml", folder, slash);
    if (input->arena.failed)
        return cv_out_of_memory(error);
    if (access(path, F_OK) != 0)
        return read_separate_files(input, error);
    cv_node *model = NULL;
    const convoy_status status = read_xml(input, path, &model, error);
    return status == CONVOY_OK ? read_whole_model(input, model, error) : status;
}

convoy_status cv_read_model_file(convoy_input *input, const char *path, cv_bytes bytes,
                                 convoy_error *error)
{
    cv_node *root = NULL;
    const convoy_status status = cv_parse_xml(&input->arena, path, bytes, &root, error);
    if (status != CONVOY_OK)
        return status;
    const int folder = (int)cv_folder_length(path);
    if (!cv_is_model_file_name(path + folder) || cv_same_name(root->key, "model") ||
        strcmp(path + folder, "model.xml") == 0)
        return read_whole_model(input, root, error);
    input->name = folder ? cv_arena_format(&input->arena, "%.*s", folder, path) : "./";
    return input->name ? read_separate_files(input, error) : cv_out_of_memory(error);
}

bool cv_model_uses_file(const convoy_input *input, const char *path)
{
    for (const cv_node *node = input->root->first; node; node = node->next)
        if (node->file && cv_is_same_file(node->file, path))
            return true;
    const cv_node *library = cv_node_child(input->root, "cross_sections");
    return library && cv_is_same_file(cv_path_beside(input->name, library->text).text, path);
}

bool cv_is_model_file_name(const char *name)
{
    for (int i = 0; i <= SECTION_COUNT; i++)
        if (strcmp(name, cv_suffixed(cv_word_at(SECTIONS " model", i).text, ".xml").text) == 0)
            return true;
    return false;
}

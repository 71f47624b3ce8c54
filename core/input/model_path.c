/* model_path.c - the paths that people type for the values of a model. */
#include <stdarg.h>
#include <string.h>

#include "core/input/model.h"
#include "core/input/reader.h"

enum {
    LISTED_IDS = 8
};

typedef struct {
    const cv_node *node; /* where the path has led; NULL once it leaves the tree */
    cv_model_path result;
} walk;

const char *cv_coefficient_names(int type)
{
    static const char *const names[] = {"x0",          "y0",          "z0",
                                        "y0 z0 r",     "x0 z0 r",     "x0 y0 r",
                                        "x0 y0 z0 r2", "x0 y0 z0 r2", "x0 y0 z0 r2",
                                        "a b c d",     "x0 y0 z0 r",  "a b c d e f g h j k"};
    return names[type];
}

bool cv_is_model(const cv_node *root)
{
    const cv_node *problem = cv_node_child(root, "problem");
    return problem && cv_same_name(problem->text, CV_MODEL_FAMILY);
}

__attribute__((format(printf, 2, 3))) static void fail(walk *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(w->result.fault.text, sizeof w->result.fault.text, format, arguments);
    va_end(arguments);
}

static void step(walk *w, const char *part, const cv_node *child)
{
    cv_phrase *path = &w->result.path;
    *path = cv_suffixed(cv_suffixed(path->text, path->text[0] ? "." : "").text, part);
    w->node = child;
}

static void step_to_key(walk *w, const char *key)
{
    step(w, key, cv_node_child(w->node, key));
}

static void step_to_index(walk *w, size_t index)
{
    const cv_node *child = w->node ? w->node->first : NULL;
    for (size_t i = 0; child && i < index; i++)
        child = child->next;
    cv_word digits;
    snprintf(digits.text, sizeof digits.text, "%zu", index);
    step(w, digits.text, child);
}

/* The one child that has a name; NULL if none has, or if several have, which is a fault. */
static const cv_node *find_named(walk *w, const char *name, size_t *index)
{
    const cv_node *found = NULL;
    size_t i = 0;
    for (const cv_node *child = w->node ? w->node->first : NULL; child; child = child->next, i++) {
        const cv_node *own = cv_node_child(child, "name");
        if (!own || strcmp(own->text, name) != 0)
            continue;
        if (found) {
            fail(w, "several of the %s are called '%.60s', so give a number", w->result.path.text,
                 name);
            return NULL;
        }
        found = child;
        *index = i;
    }
    return found;
}

static void fail_for_id(walk *w, const char *part)
{
    cv_phrase ids = {""};
    const cv_node *child = w->node ? w->node->first : NULL;
    for (int i = 0; child && i < LISTED_IDS; child = child->next, i++)
        ids = cv_suffixed(cv_suffixed(ids.text, i ? ", " : "").text, child->key);
    const char *collection = w->result.path.text;
    if (ids.text[0])
        fail(w, "none of the %s has the ID or name '%.60s'; their IDs are %s%s, as in %s.%s",
             collection, part, ids.text, child ? " and so on" : "", collection,
             w->node->first->key);
    else
        fail(w, "the model has no %s", collection);
}

static void step_in_collection(walk *w, const char *part, bool may_add)
{
    size_t index;
    const bool is_id = cv_parse_count(part, &(uint64_t){0});
    const cv_node *child = is_id ? cv_node_child(w->node, part) : find_named(w, part, &index);
    if (child || (is_id && may_add))
        step(w, child ? child->key : part, child);
    else if (!w->result.fault.text[0])
        fail_for_id(w, part);
}

static void step_in_mapping(walk *w, const char *part)
{
    const cv_node *type = cv_node_child(w->node, "type");
    const bool is_surface = type && cv_node_child(w->node, "coeffs");
    const int shape = is_surface ? cv_word_index(CV_SURFACE_TYPES, type->text) : -1;
    const int coefficient = shape < 0 ? -1
                                      : cv_word_index(cv_coefficient_names(shape),
                                                      cv_same_name(part, "radius") ? "r" : part);
    if (coefficient >= 0) {
        step_to_key(w, "coeffs");
        step_to_index(w, (size_t)coefficient);
    } else {
        step_to_key(w, cv_same_name(part, "nuclide") ? "nuclides" : part);
    }
}

/* A list, or a text that stands for one. */
static void step_in_list(walk *w, const char *part, bool may_add)
{
    const bool is_text = w->node->kind == CV_SCALAR;
    const size_t count = is_text ? cv_count_words(w->node->text) : w->node->count;
    uint64_t number;
    size_t index;
    if (cv_parse_count(part, &number) && number < count + (may_add && !is_text)) {
        step_to_index(w, number);
    } else if (cv_parse_count(part, &number) || is_text || count == 0) {
        fail(w, "%s is a list of %zu, so in place of '%.60s' give an index, counting from 0",
             w->result.path.text, count, part);
    } else if (find_named(w, part, &index)) {
        step_to_index(w, index);
    } else if (count == 1 && w->node->first->kind == CV_MAPPING &&
               (cv_node_child(w->node->first, part) || !cv_node_child(w->node->first, "name"))) {
        step_to_index(w, 0); /* as in source.strength, when there is only one */
        step_to_key(w, part);
    } else if (!w->result.fault.text[0]) {
        fail(w, "%s is a list of %zu, and none is called '%.60s'; give an index, from 0",
             w->result.path.text, count, part);
    }
}

/* Whether a part is only an XML element around the next, which the tree does without. */
static bool is_wrapper(const char *part, const char *next)
{
    if (cv_same_name(part, "materials"))
        return cv_word_index("material materials cross_sections", next) >= 0;
    if (cv_same_name(part, "tallies"))
        return cv_word_index("tally tallies filter filters mesh meshes", next) >= 0;
    return cv_word_index("model geometry settings", part) >= 0;
}

static cv_word top_key(const cv_node *root, const char *part, const char *next)
{
    const int singular = cv_word_index(CV_MODEL_ELEMENTS " source", part);
    cv_word key = cv_word_at(CV_MODEL_COLLECTIONS " sources", singular);
    if (singular < 0)
        snprintf(key.text, sizeof key.text, "%s", part);
    if (next && cv_same_name(key.text, "lattices") &&
        cv_node_child(cv_node_child(root, "hex_lattices"), next))
        return (cv_word){"hex_lattices"};
    return key;
}

cv_model_path cv_resolve_model_path(const cv_node *root, const char *path, cv_node_kind value)
{
    const char *const separators = ".[]";
    cv_phrase parts = cv_suffixed(path, "");
    char *rest = NULL;
    const char *part = strtok_r(parts.text, separators, &rest);
    const char *next = part ? strtok_r(NULL, separators, &rest) : NULL;
    for (; next && is_wrapper(part, next); next = strtok_r(NULL, separators, &rest))
        part = next;
    const cv_word top = top_key(root, part ? part : path, next);
    walk w = {.node = root};
    step_to_key(&w, top.text);
    bool is_in_collection = cv_word_index(CV_MODEL_COLLECTIONS, top.text) >= 0;
    for (part = next; part && !w.result.fault.text[0]; part = next, is_in_collection = false) {
        next = strtok_r(NULL, separators, &rest);
        const bool may_add = !next && value == CV_MAPPING;
        if (is_in_collection)
            step_in_collection(&w, part, may_add);
        else if (!w.node || w.node->kind == CV_MAPPING)
            step_in_mapping(&w, part);
        else if (w.node->kind == CV_SCALAR && !w.node->text[0])
            step(&w, part, NULL); /* an empty element */
        else
            step_in_list(&w, part, may_add);
    }
    if (w.node && w.node->key && w.node->kind == CV_MAPPING && value == CV_SCALAR &&
        cv_same_name(w.node->key, "density"))
        step_to_key(&w, "value");
    return w.result;
}

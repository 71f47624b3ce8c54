/* read_region.c - a cell's region: half-spaces joined by blanks and '|', with '~' and brackets.
 *
 * A complement binds tightest, and a union loosest. Complements are pushed down to the half-spaces
 * on the way in, by De Morgan's laws.
 */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "problems/neutronics/read.h"

enum {
    MAX_BRACKET_DEPTH = 200,
    MOST_MERGED_PARTS = 64 /* so that a long list is not copied at each level of brackets */
};

typedef struct {
    cv_reader *reader;
    const cv_node *node;
    const cv_catalogue *surfaces;
    const char *at;
    int depth;
    cv_csg_region *stack; /* the parts of every list that is still open */
    size_t height;
} parser;

static const cv_csg_region everywhere = {.kind = CV_INTERSECTION};

/* The next character that is not a blank; the end, once reading has failed. */
static char peek(parser *p)
{
    p->at += strspn(p->at, CV_BLANKS);
    return (char)(cv_is_reading(p->reader) ? *p->at : '\0');
}

static bool take(parser *p, char wanted)
{
    const bool is_next = peek(p) == wanted;
    p->at += is_next;
    return is_next;
}

static void expected(parser *p, const char *what)
{
    if (!cv_is_reading(p->reader))
        return;
    if (*p->at)
        cv_reject(p->reader, p->node, "%s needs %s where it has '%.20s'",
                  cv_node_path(p->node).text, what, p->at);
    else
        cv_reject(p->reader, p->node, "%s ends too soon, and needs %s", cv_node_path(p->node).text,
                  what);
}

static cv_csg_region parse_half_space(parser *p, bool is_negated)
{
    const bool is_positive = *p->at != '-';
    const char *digits = p->at + (*p->at == '-' || *p->at == '+');
    const size_t length = strspn(digits, "0123456789");
    cv_word id = {""};
    if (length == 0 || length >= sizeof id.text) {
        expected(p, "a surface's ID");
        return everywhere;
    }
    memcpy(id.text, digits, length);
    p->at = digits + length;
    return (cv_csg_region){.kind = CV_HALF_SPACE,
                           .surface = cv_look_up(p->reader, p->node, p->surfaces, id.text),
                           .is_positive = is_positive != is_negated};
}

/* A part of the list's own kind gives up its parts to the list. */
static void push(parser *p, cv_region_kind kind, cv_csg_region part)
{
    const bool is_merged = part.kind == kind && part.count <= MOST_MERGED_PARTS;
    if (!is_merged)
        p->stack[p->height++] = part;
    for (size_t i = 0; is_merged && i < part.count; i++)
        p->stack[p->height++] = part.parts[i];
}

static cv_csg_region pop(parser *p, cv_region_kind kind, size_t base)
{
    const size_t count = p->height - base;
    p->height = base;
    if (count == 1)
        return p->stack[base];
    cv_csg_region *parts = cv_reader_array(p->reader, count, sizeof *parts);
    if (!parts)
        return everywhere;
    memcpy(parts, p->stack + base, count * sizeof *parts);
    return (cv_csg_region){.kind = kind, .count = count, .parts = parts};
}

static cv_csg_region parse_union(parser *p, bool is_negated);

static cv_csg_region parse_factor(parser *p, bool is_negated)
{
    while (take(p, '~'))
        is_negated = !is_negated;
    if (!take(p, '('))
        return parse_half_space(p, is_negated);
    if (++p->depth > MAX_BRACKET_DEPTH) {
        cv_reject(p->reader, p->node, "%s has brackets past the limit of %d deep",
                  cv_node_path(p->node).text, MAX_BRACKET_DEPTH);
        return everywhere;
    }
    const cv_csg_region inside = parse_union(p, is_negated);
    if (!take(p, ')'))
        expected(p, "a ')'");
    p->depth--;
    return inside;
}

static bool ends_intersection(parser *p)
{
    return strchr("|)", peek(p)); /* which also finds the end of the text */
}

static cv_csg_region parse_intersection(parser *p, bool is_negated)
{
    const cv_region_kind kind = is_negated ? CV_UNION : CV_INTERSECTION;
    const size_t base = p->height;
    const cv_csg_region first = parse_factor(p, is_negated);
    if (ends_intersection(p))
        return first;
    push(p, kind, first);
    while (!ends_intersection(p))
        push(p, kind, parse_factor(p, is_negated));
    return pop(p, kind, base);
}

static cv_csg_region parse_union(parser *p, bool is_negated)
{
    const cv_region_kind kind = is_negated ? CV_INTERSECTION : CV_UNION;
    const size_t base = p->height;
    const cv_csg_region first = parse_intersection(p, is_negated);
    if (peek(p) != '|')
        return first;
    push(p, kind, first);
    while (take(p, '|'))
        push(p, kind, parse_intersection(p, is_negated));
    return pop(p, kind, base);
}

cv_csg_region cv_read_region(cv_reader *reader, cv_node *cell, const cv_catalogue *surfaces)
{
    const cv_node *node = cv_node_child(cell, "region");
    if (node && node->kind != CV_SCALAR)
        cv_reject(reader, node, "%s must be one text, as in \"-1 (2 | 3)\"",
                  cv_node_path(node).text);
    parser p = {.reader = reader, .node = node, .surfaces = surfaces, .at = node ? node->text : ""};
    if (!peek(&p))
        return everywhere;
    /* No part is shorter than one character. */
    p.stack = malloc((strlen(p.at) + 2) * sizeof *p.stack);
    if (!p.stack) {
        reader->status = cv_out_of_memory(reader->error);
        return everywhere;
    }
    const cv_csg_region region = parse_union(&p, false);
    if (peek(&p))
        expected(&p, "a '(' somewhere before");
    free(p.stack);
    return region;
}

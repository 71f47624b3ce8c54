/* read_cells.c - cells, the universes that they make up, and how those nest. */
#include <inttypes.h>

#include "problems/neutronics/read.h"

enum {
    MAX_NESTING = 100 /* universes and lattices, one within another */
};

static int64_t read_universe_id(cv_reader *reader, cv_node *cell)
{
    cv_expect_keys(reader, cell,
                   "material region universe fill name temperature density translation rotation "
                   "volume");
    return cv_node_child(cell, "universe")
               ? cv_read_id(reader, cell, "universe", "the ID of the universe that it is a part of")
               : 0;
}

/* A universe exists by having cells. They come in the order of their IDs. */
void cv_read_universes(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue cells = cv_read_catalogue(reader, root, "cells", "cell");
    if (cells.count == 0)
        cv_reject(reader, root, "the geometry has no <cell>; add one");
    cv_csg *csg = &description->csg;
    csg->cells = cv_reader_array(reader, cells.count, sizeof *csg->cells);
    csg->universes = cv_reader_array(reader, cells.count, sizeof *csg->universes);
    cv_id_entry *entries = cv_reader_array(reader, cells.count, sizeof *entries);
    uint32_t *members = cv_reader_array(reader, cells.count, sizeof *members);
    for (uint32_t c = 0; c < cells.count && cv_is_reading(reader); c++)
        entries[c] = (cv_id_entry){read_universe_id(reader, cells.nodes[c]), c};
    if (!cv_is_reading(reader))
        return;
    cv_sort_ids(entries, cells.count);
    uint32_t count = 0;
    for (size_t i = 0; i < cells.count; i++) {
        const cv_id_entry entry = entries[i];
        if (count == 0 || entry.id != csg->universes[count - 1].id) {
            csg->universes[count] = (cv_universe){entry.id, &members[i], 0};
            entries[count] = (cv_id_entry){entry.id, count}; /* over one that is done with */
            count++;
        }
        members[i] = entry.index;
        csg->universes[count - 1].cell_count++;
        csg->cells[entry.index] = (cv_cell){
            .node = cells.nodes[entry.index], .id = cells.ids[entry.index], .universe = count - 1};
    }
    csg->cell_count = cells.count;
    csg->universe_count = count;
    description->catalogues.cells = cells;
    description->catalogues.universes =
        (cv_catalogue){.noun = "universe", .by_id = entries, .count = count};
}

static void read_fill(cv_reader *reader, cv_node *node, const cv_description *description,
                      cv_cell *cell)
{
    const int64_t id = cv_read_id(reader, node, "fill", "the ID of a universe or a lattice");
    cell->fill_kind = CV_FILL_UNIVERSE; /* which OpenMC prefers, if a lattice has the same ID */
    cell->fill = cv_catalogue_find(&description->catalogues.universes, id);
    if (cell->fill == CV_NONE) {
        cell->fill_kind = CV_FILL_LATTICE;
        cell->fill = cv_catalogue_find(&description->catalogues.lattices, id);
    }
    if (cell->fill == CV_NONE)
        cv_reject(reader, cv_node_child(node, "fill"),
                  "cell %" PRId64 " has the fill %" PRId64
                  ", but no universe or lattice has that ID",
                  cell->id, id);
    cell->to_fill = cv_read_motion(reader, node);
    cell->is_moved = !cv_is_translation(&cell->to_fill) ||
                     cv_dot(cell->to_fill.origin, cell->to_fill.origin) > 0;
}

void cv_read_cells(cv_reader *reader, cv_description *description)
{
    for (size_t c = 0; c < description->csg.cell_count && cv_is_reading(reader); c++) {
        cv_cell *cell = &description->csg.cells[c];
        cv_node *node = description->catalogues.cells.nodes[c];
        const bool is_filled = cv_node_child(node, "fill");
        if (is_filled == (cv_node_child(node, "material") != NULL))
            cv_reject(reader, node, "cell %" PRId64 " needs either a material or a fill, not %s",
                      cell->id, is_filled ? "both" : "neither");
        const char *foreign = is_filled ? "temperature density" : "translation rotation";
        for (const cv_node *child = node->first; child; child = child->next)
            if (cv_word_index(foreign, child->key) >= 0)
                cv_reject(reader, child, "%s applies only to a cell that has a %s; remove it",
                          cv_node_path(child).text, is_filled ? "material" : "fill");
        cell->region = cv_read_region(reader, node, &description->catalogues.surfaces);
        if (is_filled)
            read_fill(reader, node, description, cell);
    }
}

/* Universes and then lattices, as the vertices of one graph. */
typedef struct {
    cv_reader *reader;
    const cv_csg *csg;
    int *heights; /* 0 until visited, and -1 while it is on the path */
    bool *is_used;
} nesting;

static int visit(nesting *n, size_t vertex, int depth);

/* `user` holds the vertex. Returns the greater of `height` and the vertex's. */
static int descend(nesting *n, const cv_node *user, size_t vertex, int depth, int height)
{
    n->is_used[vertex] = true;
    if (n->heights[vertex] < 0)
        cv_reject(n->reader, user, "%s is filled with something that holds it; break the circle",
                  cv_node_path(user).text);
    const int below = visit(n, vertex, depth + 1);
    if (depth + below > MAX_NESTING && cv_is_reading(n->reader))
        cv_reject(n->reader, user, "%s nests universes and lattices past the limit of %d deep",
                  cv_node_path(user).text, MAX_NESTING);
    return below > height ? below : height;
}

static int visit(nesting *n, size_t vertex, int depth)
{
    const cv_csg *csg = n->csg;
    if (n->heights[vertex] > 0)
        return n->heights[vertex];
    if (depth > MAX_NESTING || !cv_is_reading(n->reader))
        return 1;
    n->heights[vertex] = -1;
    int height = 0;
    if (vertex < csg->universe_count) {
        const cv_universe *universe = &csg->universes[vertex];
        for (size_t i = 0; i < universe->cell_count && cv_is_reading(n->reader); i++) {
            const cv_cell *cell = &csg->cells[universe->cells[i]];
            const size_t first = cell->fill_kind == CV_FILL_LATTICE ? csg->universe_count : 0;
            if (cell->fill_kind != CV_FILL_MEDIUM)
                height = descend(n, cell->node, first + cell->fill, depth, height);
        }
    } else {
        const cv_lattice *lattice = &csg->lattices[vertex - csg->universe_count];
        for (size_t i = 0; i < lattice->order_count && cv_is_reading(n->reader); i++)
            height =
                descend(n, lattice->node, lattice->universes[lattice->order[i]], depth, height);
        if (lattice->outer != CV_NONE)
            height = descend(n, lattice->node, lattice->outer, depth, height);
    }
    return n->heights[vertex] = height + 1;
}

/* The root is the one universe that fills nothing. With no circle, there is at least one, unless
 * it is held by a lattice that is itself unused. */
void cv_find_root_universe(cv_reader *reader, cv_csg *csg)
{
    const size_t count = csg->universe_count + csg->lattice_count;
    nesting n = {reader, csg, cv_reader_array(reader, count, sizeof(int)),
                 cv_reader_array(reader, count, sizeof(bool))};
    for (size_t vertex = 0; vertex < count && cv_is_reading(reader); vertex++)
        visit(&n, vertex, 1);
    csg->root = CV_NONE;
    for (uint32_t u = 0; u < csg->universe_count && cv_is_reading(reader); u++) {
        if (!n.is_used[u] && csg->root != CV_NONE)
            cv_reject(reader, csg->cells[csg->universes[u].cells[0]].node,
                      "neither universe %" PRId64 " nor universe %" PRId64
                      " fills anything, so either could be the root; use or remove one",
                      csg->universes[csg->root].id, csg->universes[u].id);
        csg->root = n.is_used[u] ? csg->root : u;
    }
    if (csg->root == CV_NONE && cv_is_reading(reader))
        cv_reject(reader, csg->cells[0].node,
                  "every universe fills something, so none is the root; add a cell that holds the "
                  "outermost lattice");
}

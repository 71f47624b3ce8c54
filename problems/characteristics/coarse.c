/* coarse.c - the cells of the acceleration, and the faces between them.
 *
 * A column belongs to the box of the coarse grid that holds its centroid, so the grid cuts nothing.
 * Two coarse columns have a face if some track passes from one into the other.
 */
#include "problems/characteristics/layout.h"

typedef struct {
    double area;
    cv_heading centroid;
    uint32_t members, faces;
} coarse_column;

typedef struct {
    cv_layout *layout;
    cv_numbering columns; /* by box, each with a coarse_column */
    cv_numbering faces;   /* by their two columns, each with whether it is periodic */
    uint32_t *coarse;
    cv_coupling *couplings;
    uint32_t *neighbours, *next; /* the second by cell: its next free coupling */
} grouping;

static coarse_column *coarse_of(const grouping *g, size_t number)
{
    return cv_note(&g->columns, number);
}

static void assign_columns(grouping *g)
{
    cv_layout *layout = g->layout;
    const cv_grid *grid = &layout->plan->coarse_grid;
    for (size_t c = 0; c < layout->tables.columns; c++) {
        const cv_column *column = cv_column_of(layout, c);
        /* The nudge settles a centroid that symmetry puts on a line. */
        const int64_t box[2] = {
            (int64_t)floor((column->centroid.x - grid->origin[0]) / grid->width[0] + 0.0271),
            (int64_t)floor((column->centroid.y - grid->origin[1]) / grid->width[1] + 0.0271)};
        g->coarse[c] = cv_number_of(layout->shop, &g->columns, box, sizeof box);
        coarse_column *whole = coarse_of(g, g->coarse[c]);
        whole->area += column->area;
        whole->centroid.x += (column->centroid.x - whole->centroid.x) * column->area / whole->area;
        whole->centroid.y += (column->centroid.y - whole->centroid.y) * column->area / whole->area;
        whole->members++;
    }
    layout->tables.coarse_columns = (uint32_t)g->columns.count;
    layout->tables.cells = g->columns.count * layout->tables.layers;
}

static void list_members(const grouping *g)
{
    cv_workshop *shop = g->layout->shop;
    cv_moc *m = &g->layout->tables;
    uint32_t *first = cv_product(shop, m->coarse_columns + 2, sizeof *first);
    uint32_t *members = cv_product(shop, m->columns, sizeof *members);
    float *arm = cv_product(shop, 2 * (size_t)m->columns, sizeof *arm);
    for (size_t c = 0; c < m->coarse_columns; c++)
        first[c + 2] = first[c + 1] + coarse_of(g, c)->members;
    for (size_t c = 0; c < m->columns; c++) {
        const cv_heading own = cv_column_of(g->layout, c)->centroid;
        members[first[g->coarse[c] + 1]++] = (uint32_t)c;
        arm[2 * c] = (float)(own.x - coarse_of(g, g->coarse[c])->centroid.x);
        arm[2 * c + 1] = (float)(own.y - coarse_of(g, g->coarse[c])->centroid.y);
    }
    m->first_member = first;
    m->members = members;
    m->arm = arm;
}

/* It is even, and the next slot is for the opposite way. */
static uint32_t slot_of_face(const grouping *g, size_t face)
{
    return (uint32_t)(2 * ((g->columns.count * CV_OWN_SLOTS + 1) / 2 + face));
}

static void mark_face(grouping *g, cv_segment *segment, const cv_segment *next, bool jumps)
{
    const uint32_t from = g->coarse[segment->column], to = g->coarse[next->column];
    if (from == to)
        return;
    const uint32_t pair[2] = {from < to ? from : to, from < to ? to : from};
    const size_t known = g->faces.count;
    const uint32_t face = cv_number_of(g->layout->shop, &g->faces, pair, sizeof pair);
    *(bool *)cv_note(&g->faces, face) |= jumps;
    segment->face = slot_of_face(g, face) + (from > to);
    coarse_of(g, from)->faces += face == known;
    coarse_of(g, to)->faces += face == known;
}

static void mark_faces(grouping *g)
{
    const cv_layout *layout = g->layout;
    const cv_segment *chain = layout->segments;
    for (size_t t = 0; t < layout->tables.track_count; t++) {
        const cv_chord *chord = &layout->chords[t];
        cv_segment *s = layout->segments + layout->tables.tracks[t].first_segment;
        for (size_t left = layout->tables.tracks[t].segment_count; left > 1; left--, s++)
            mark_face(g, s, s + 1, false);
        if (!chord->ends_chain || chord->closes)
            mark_face(g, s, chord->closes ? chain : s + 1, chord->jumps);
        chain = chord->ends_chain ? s + 1 : chain;
    }
}

static void add_coupling(const grouping *g, size_t cell, size_t other, cv_coupling coupling)
{
    g->neighbours[g->next[cell]] = (uint32_t)other;
    g->couplings[g->next[cell]++] = coupling;
}

/* `coupling` is from the first cell. The second gets its opposite. */
static void couple_both(const grouping *g, size_t cell, size_t other, cv_coupling coupling)
{
    const float *n = coupling.normal;
    add_coupling(g, cell, other, coupling);
    add_coupling(
        g, other, cell,
        (cv_coupling){coupling.in, coupling.out, coupling.per_distance, {-n[0], -n[1], -n[2]}, 0});
}

static void couple_across(const grouping *g, size_t face)
{
    const uint32_t layers = g->layout->tables.layers, *pair = cv_key(&g->faces, face);
    const cv_heading a = coarse_of(g, pair[0])->centroid, b = coarse_of(g, pair[1])->centroid;
    const double dx = b.x - a.x, dy = b.y - a.y, width = g->layout->plan->coarse_grid.width[0];
    const bool jumps = *(bool *)cv_note(&g->faces, face);
    const double per_distance = 1 / (jumps ? width : fmax(sqrt(dx * dx + dy * dy), width / 4));
    const double to_normal = jumps ? 0 : per_distance;
    for (uint32_t layer = 0; layer < layers; layer++) {
        const uint32_t out = slot_of_face(g, face) * layers + layer;
        couple_both(g, (size_t)pair[0] * layers + layer, (size_t)pair[1] * layers + layer,
                    (cv_coupling){out,
                                  out + layers,
                                  (float)per_distance,
                                  {(float)(dx * to_normal), (float)(dy * to_normal), 0},
                                  0});
    }
}

static void couple_upward(const grouping *g, size_t cell)
{
    const cv_moc *m = &g->layout->tables;
    const size_t layer = cell % m->layers, next = (layer + 1) % m->layers,
                 above = cell - layer + next;
    const double *z = m->z_edges, distance = (z[layer + 1] - z[layer] + z[next + 1] - z[next]) / 2;
    if (next > 0 || m->is_periodic_in_z)
        couple_both(g, cell, above,
                    (cv_coupling){(uint32_t)cv_own_place(m, cell, CV_SLOT_UP),
                                  (uint32_t)cv_own_place(m, above, CV_SLOT_DOWN),
                                  (float)(1 / distance),
                                  {0, 0, 1},
                                  0});
}

static void couple_cells(grouping *g)
{
    cv_workshop *shop = g->layout->shop;
    cv_moc *m = &g->layout->tables;
    uint32_t *first = cv_product(shop, m->cells + 2, sizeof *first);
    for (size_t cell = 0; cell < m->cells; cell++) {
        const size_t layer = cell % m->layers;
        m->coupling_count +=
            coarse_of(g, cell / m->layers)->faces +
            (m->is_periodic_in_z ? 2u : 0u + (layer > 0) + (layer + 1 < m->layers));
        first[cell + 2] = (uint32_t)m->coupling_count;
    }
    g->next = first + 1;
    m->first_coupling = first;
    m->couplings = g->couplings = cv_product(shop, m->coupling_count, sizeof *g->couplings);
    m->neighbour = g->neighbours = cv_product(shop, m->coupling_count, sizeof *g->neighbours);
    for (size_t face = 0; face < g->faces.count; face++)
        couple_across(g, face);
    for (size_t cell = 0; cell < m->cells; cell++)
        couple_upward(g, cell);
}

void cv_group_columns(cv_layout *layout)
{
    cv_moc *m = &layout->tables;
    grouping g = {.layout = layout,
                  .columns.note_size = sizeof(coarse_column),
                  .faces.note_size = sizeof(uint64_t),
                  .coarse = cv_product(layout->shop, m->columns, sizeof(uint32_t))};
    m->coarse = g.coarse;
    assign_columns(&g);
    list_members(&g);
    mark_faces(&g);
    m->slots = slot_of_face(&g, g.faces.count);
    couple_cells(&g);
}

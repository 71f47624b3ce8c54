#include "core/geometry/draft.h"

cv_link cv_draft_test(cv_draft *draft, cv_claim inside, cv_link within, cv_link beyond)
{
    const uint32_t key[] = {inside, within, beyond};
    return within == beyond ? within
                            : 2 * cv_number_of(draft->claims->shop, &draft->nodes, key, sizeof key);
}

cv_link cv_draft_move(cv_draft *draft, const cv_walk_stage *shape, uint32_t *words, size_t count)
{
    size_t alike = 1;
    while (alike < count && words[1 + alike] == words[1])
        alike++;
    if (alike == count && words[1] & 1)
        return words[1];
    words[0] = 2 * cv_number_of(draft->claims->shop, &draft->shapes, shape, sizeof *shape) + 1;
    return 2 * cv_number_of(draft->claims->shop, &draft->nodes, words, (count + 1) * sizeof *words);
}

typedef struct {
    const cv_link *links;
    size_t count;
    uint32_t shape;
    const cv_quadric *surface; /* of a test */
} node_view;

typedef struct {
    uint32_t waiting; /* for how many links to it, from nodes that have no stage yet */
    uint32_t height;  /* the most nodes on a path from it */
    uint32_t next_ready;
    uint32_t stage, word; /* the stage is CV_NONE until it has one */
} node_state;

typedef struct {
    uint32_t unready; /* how many of its nodes are waiting */
    uint32_t ready;   /* the head of a list, which ends in CV_NONE */
} shape_state;

typedef struct {
    const cv_draft *draft;
    cv_workshop *shop;
    node_state *nodes;
    shape_state *shapes;
    cv_indices complete; /* shapes with every node ready */
    cv_indices placed;   /* nodes, in the order of their stages */
    uint32_t stage_count;
    size_t word_count, widest;
} layout;

static node_view view(const cv_draft *draft, size_t node)
{
    const uint32_t *key = cv_key(&draft->nodes, node);
    const size_t count = draft->nodes.records[node].key_size / sizeof *key - 1;
    if (key[0] & 1)
        return (node_view){key + 1, count, (uint32_t)draft->claims->forms.count + key[0] / 2, NULL};
    const cv_term *term = cv_term_of(draft->claims, key[0]);
    return (node_view){key + 1, count, term->form, &term->surface};
}

static void hold(layout *l, const cv_link *links, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(links[i] & 1))
            l->nodes[links[i] / 2].waiting++;
}

static void release(layout *l, const cv_link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = links[i] / 2;
        if (links[i] & 1 || --l->nodes[node].waiting > 0)
            continue;
        const uint32_t shape = view(l->draft, node).shape;
        l->nodes[node].next_ready = l->shapes[shape].ready;
        l->shapes[shape].ready = node;
        if (--l->shapes[shape].unready == 0)
            cv_append(l->shop, &l->complete, shape);
    }
}

/* A stage for all the nodes of a shape that are ready. */
static void open_stage(layout *l, uint32_t shape)
{
    uint32_t node = l->shapes[shape].ready;
    l->shapes[shape].ready = CV_NONE;
    const uint32_t stage = l->stage_count;
    l->stage_count += node != CV_NONE;
    for (; node != CV_NONE; node = l->nodes[node].next_ready) {
        const node_view v = view(l->draft, node);
        const size_t words = v.count + (v.surface != NULL);
        l->nodes[node].stage = stage;
        l->nodes[node].word = (uint32_t)l->word_count;
        l->word_count += words;
        l->widest = words > l->widest ? words : l->widest;
        cv_append(l->shop, &l->placed, node);
        release(l, v.links, v.count);
    }
}

/* The nodes that a walk can reach, highest first. */
static cv_indices reached_by_height(layout *l)
{
    const size_t count = l->draft->nodes.count;
    for (size_t node = count; node-- > 0;) {
        const node_view v = view(l->draft, node);
        l->nodes[node].stage = CV_NONE;
        if (l->nodes[node].waiting > 0) {
            hold(l, v.links, v.count);
            l->shapes[v.shape].unready++;
        }
    }
    uint32_t *ends = cv_scratch(l->shop, count + 1, sizeof *ends); /* a counting sort */
    for (size_t node = 0; node < count; node++) {
        const node_view v = view(l->draft, node);
        uint32_t *height = &l->nodes[node].height;
        for (size_t i = 0; i < v.count; i++)
            if (!(v.links[i] & 1) && l->nodes[v.links[i] / 2].height >= *height)
                *height = l->nodes[v.links[i] / 2].height + 1;
        ends[*height] += l->nodes[node].waiting > 0;
    }
    for (size_t height = count; height-- > 0;)
        ends[height] += ends[height + 1];
    const cv_indices sorted = {cv_scratch(l->shop, ends[0], sizeof(uint32_t)), ends[0], ends[0]};
    for (size_t node = count; node-- > 0;)
        if (l->nodes[node].waiting > 0)
            sorted.items[--ends[l->nodes[node].height]] = (uint32_t)node;
    return sorted;
}

/* The stages are a common supersequence of the paths, and finding the shortest is NP-hard. A shape
 * whose nodes are all ready loses nothing by going next. Failing that, the longest path goes on. */
static void assign_stages(layout *l, const cv_indices *starts)
{
    hold(l, starts->items, starts->count);
    const cv_indices sorted = reached_by_height(l);
    release(l, starts->items, starts->count);
    size_t done = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        while (done < l->complete.count)
            open_stage(l, l->complete.items[done++]);
        if (l->nodes[sorted.items[i]].stage == CV_NONE)
            open_stage(l, view(l->draft, sorted.items[i]).shape);
    }
}

/* A margin that covered the rounding at a cone's far end would blunt its apex. Out there, the
 * overshoot along the ray (walk.h) takes over. */
static double margin_of(const cv_quadric *surface, cv_xyz extent)
{
    if (surface->kind == CV_FORM_ROUND && surface->level == 0)
        extent = cv_scaled(extent, 1.0 / 16);
    return surface->gradient * (CV_OVERSHOOT + cv_blur(surface, extent));
}

static const cv_quadric *surface_tested(const layout *l, uint32_t node)
{
    return &cv_term_of(l->draft->claims, *(const cv_claim *)cv_key(&l->draft->nodes, node))
                ->surface;
}

/* A stage has one line for its margin, which must cover each level's. That of a sphere or cylinder
 * grows as the root of its level, so the slope is the tangent's at the geometric mean. */
static cv_walk_stage test_stage(const layout *l, const uint32_t *nodes, size_t count, cv_xyz extent)
{
    const cv_quadric *highest = surface_tested(l, nodes[0]);
    double least = CV_FAR, margin = 0, slope = 0;
    for (size_t i = 0; i < count; i++) {
        const cv_quadric *surface = surface_tested(l, nodes[i]);
        highest = fabs(surface->level) > fabs(highest->level) ? surface : highest;
        least = cv_min(least, fabs(surface->level));
    }
    const double most = fabs(highest->level);
    if (highest->radius > 0 && least > 0 && least < most)
        slope = margin_of(highest, extent) / (2 * sqrt(most * sqrt(least * most)));
    for (size_t i = 0; i < count; i++) {
        const cv_quadric *surface = surface_tested(l, nodes[i]);
        margin = cv_max(margin, margin_of(surface, extent) - slope * fabs(surface->level));
    }
    return (cv_walk_stage){highest->kind, .shape.test = {*highest->form, margin, slope}};
}

static const cv_walk_stage *write_stages(const layout *l, cv_xyz extent)
{
    cv_walk_stage *stages = cv_product(l->shop, l->stage_count, sizeof *stages);
    const uint32_t *placed = l->placed.items;
    for (size_t first = 0, end = 0, stage = 0; first < l->placed.count; first = end, stage++) {
        while (end < l->placed.count && l->nodes[placed[end]].stage == stage)
            end++;
        const node_view v = view(l->draft, placed[first]);
        stages[stage] = v.surface ? test_stage(l, placed + first, end - first, extent)
                                  : *(const cv_walk_stage *)cv_key(
                                        &l->draft->shapes, v.shape - l->draft->claims->forms.count);
    }
    return stages;
}

static uint64_t edge_of(const layout *l, const cv_region *regions, cv_link link)
{
    if (link == CV_LINK_ACTS)
        return cv_edge(l->stage_count + CV_VOID, CV_NO_CELL);
    return link & 1 ? cv_edge(l->stage_count + regions[link / 2].medium, link / 2)
                    : cv_edge(l->nodes[link / 2].stage, l->nodes[link / 2].word);
}

void cv_lay_out(const cv_draft *draft, const cv_indices *starts, cv_xyz extent,
                cv_geometry *geometry, uint64_t *edges)
{
    layout l = {.draft = draft, .shop = draft->claims->shop, .widest = 3};
    const size_t shape_count = draft->claims->forms.count + draft->shapes.count;
    l.nodes = cv_scratch(l.shop, draft->nodes.count, sizeof *l.nodes);
    l.shapes = cv_scratch(l.shop, shape_count, sizeof *l.shapes);
    for (size_t shape = 0; shape < shape_count; shape++)
        l.shapes[shape].ready = CV_NONE;
    assign_stages(&l, starts);

    geometry->word_count =
        l.widest + (l.word_count > geometry->region_count ? l.word_count : geometry->region_count);
    uint64_t *words = cv_product(l.shop, geometry->word_count, sizeof *words), *word = words;
    for (size_t i = 0; i < l.placed.count; i++) {
        const node_view v = view(draft, l.placed.items[i]);
        if (v.surface)
            *word++ = cv_bits(v.surface->level);
        for (size_t j = 0; j < v.count; j++)
            *word++ = edge_of(&l, geometry->regions, v.links[j]);
    }
    for (size_t i = 0; i < starts->count; i++)
        edges[i] = edge_of(&l, geometry->regions, starts->items[i]);
    geometry->graph = (cv_graph){write_stages(&l, extent), words, edges[0], l.stage_count};
}

/* chords.c - cut each azimuth's lines at the boundaries, and join the pieces into chains. */
#include <inttypes.h>

#include "problems/characteristics/layout.h"

typedef struct {
    double at;
    uint32_t wall;
} crossing;

/* An end is 2 x piece + side, where side 0 is the start. */
typedef struct {
    cv_heading ends[2];
    uint32_t walls[2], links[2]; /* CV_NONE at a vacuum */
    uint32_t azimuth;
    bool is_chained;
} piece;

typedef struct {
    cv_workshop *shop;
    const cv_moc_plan *plan;
    cv_growing pieces;
    cv_indices first_piece; /* by line, and one more */
    size_t *first_line;     /* by azimuth, and one more */
    double *first_crest;
    crossing *crossings;
} cutter;

static double dot(cv_heading a, cv_heading b)
{
    return a.x * b.x + a.y * b.y;
}

static cv_heading along(cv_heading from, cv_heading way, double distance)
{
    return (cv_heading){from.x + way.x * distance, from.y + way.y * distance};
}

static cv_xyz lifted(const cv_frame *frame, cv_heading r)
{
    return cv_in_model(frame, r.x, r.y, cv_middle_of(frame->planes, 0));
}

static cv_heading way_of(const cv_moc_plan *plan, size_t azimuth)
{
    const cv_heading heading = plan->azimuths[azimuth].heading;
    return plan->frame.rank == 1 ? (cv_heading){copysign(1, heading.x), 0} : heading;
}

static double crest_at(const cv_moc_plan *plan, size_t azimuth, cv_heading r)
{
    return dot(plan->azimuths[azimuth].wave, along(r, plan->origin, -1)) - 0.5;
}

static bool acts_at(const cv_moc_plan *plan, const cv_boundary *wall, cv_xyz r, cv_xyz u)
{
    const cv_graph *graph = &plan->neutronics->geometry.graph;
    const cv_xyz step = cv_scaled(cv_form_normal(&wall->form, r), 4 * wall->step);
    return wall->side != 0 ||
           cv_locate(graph, wall->gate, cv_along(r, step, 1), u).medium == CV_VOID ||
           cv_locate(graph, wall->gate, cv_along(r, step, -1), u).medium == CV_VOID;
}

/* Where a whole line meets boundaries that act, in order. */
static size_t find_crossings(const cutter *c, cv_xyz r, cv_xyz u)
{
    const cv_boundaries *walls = &c->plan->frame.walls;
    size_t count = 0;
    for (uint32_t w = 0; w < walls->count; w++) {
        const cv_boundary *wall = &walls->list[w];
        const cv_parabola f = cv_form_along(&wall->form, CV_FORM_GENERAL, r, u);
        const double excess = f.value - wall->level;
        const double discriminant = f.half_slope * f.half_slope - f.curvature * excess;
        if (wall->condition == CV_TRANSMISSION || !(discriminant > 0))
            continue;
        const double q = -f.half_slope - copysign(sqrt(discriminant), f.half_slope);
        for (int root = 0; root < 1 + (f.curvature != 0); root++) {
            const crossing found = {root ? q / f.curvature : excess / q, w};
            if (!acts_at(c->plan, wall, cv_along(r, u, found.at), u))
                continue;
            size_t place = count++;
            for (; place > 0 && c->crossings[place - 1].at > found.at; place--)
                c->crossings[place] = c->crossings[place - 1];
            c->crossings[place] = found;
        }
    }
    return count;
}

static bool is_inside(const cv_moc_plan *plan, cv_xyz r, cv_xyz u)
{
    const cv_graph *graph = &plan->neutronics->geometry.graph;
    return cv_is_within_walls(&plan->frame.walls, r) &&
           !(plan->frame.has_gates && cv_locate(graph, graph->root, r, u).medium == CV_NO_CELL);
}

static void cut_line(cutter *c, uint32_t azimuth, cv_heading through)
{
    const cv_frame *frame = &c->plan->frame;
    const cv_heading way = way_of(c->plan, azimuth);
    const cv_xyz r = lifted(frame, through), u = cv_in_model(frame, way.x, way.y, 0);
    const size_t count = find_crossings(c, r, u);
    cv_append(c->shop, &c->first_piece, (uint32_t)c->pieces.count);
    for (const crossing *x = c->crossings; x + 1 < c->crossings + count; x++) {
        if (x[1].at - x[0].at < 2 * CV_THINNEST ||
            !is_inside(c->plan, cv_along(r, u, (x[0].at + x[1].at) / 2), u))
            continue;
        const piece found = {{along(through, way, x[0].at), along(through, way, x[1].at)},
                             {x[0].wall, x[1].wall},
                             {CV_NONE, CV_NONE},
                             azimuth,
                             false};
        cv_push(&c->shop->arena, &c->pieces, &found, sizeof found);
    }
}

static void cut_azimuth(cutter *c, uint32_t azimuth)
{
    const cv_frame *f = &c->plan->frame;
    const cv_heading wave = c->plan->azimuths[azimuth].wave;
    const cv_heading centre = {(f->low[0] + f->high[0]) / 2, (f->low[1] + f->high[1]) / 2};
    const double middle = crest_at(c->plan, azimuth, centre);
    const double reach =
        fabs(wave.x) * (centre.x - f->low[0]) + fabs(wave.y) * (centre.y - f->low[1]);
    const double first = c->first_crest[azimuth] = f->rank == 1 ? middle : ceil(middle - reach);
    for (int line = 0; first + line <= middle + reach; line++)
        cut_line(c, azimuth, along(centre, wave, (first + line - middle) / dot(wave, wave)));
    c->first_line[azimuth + 1] = c->first_piece.count;
}

static size_t nearest_azimuth(const cv_moc_plan *plan, cv_heading way)
{
    size_t best = 0;
    for (size_t a = 1; a < plan->azimuth_count / 2; a++)
        if (fabs(dot(plan->azimuths[a].heading, way)) >
            fabs(dot(plan->azimuths[best].heading, way)))
            best = a;
    return best;
}

/* The end at which a neutron that leaves by this one comes back in, or CV_NONE if there is none. */
static uint32_t find_link(const cutter *c, const piece *from, int side)
{
    const cv_moc_plan *plan = c->plan;
    const cv_frame *frame = &plan->frame;
    const cv_boundary *wall = &frame->walls.list[from->walls[side]];
    const cv_heading out = along((cv_heading){0, 0}, way_of(plan, from->azimuth), side ? 1 : -1);
    const cv_xyz r = lifted(frame, from->ends[side]), u = cv_in_model(frame, out.x, out.y, 0);
    const bool jumps = wall->condition == CV_PERIODIC;
    const cv_heading at = cv_in_plane(frame, jumps ? cv_moved(&wall->to_partner, r) : r);
    const cv_heading way =
        cv_in_plane(frame, jumps ? cv_rotated(&wall->to_partner, u)
                                 : cv_along(u, wall->form.slope, -2 * cv_dot(u, wall->form.slope)));
    const size_t azimuth = frame->rank > 1 ? nearest_azimuth(plan, way)
                           : jumps         ? from->azimuth
                                           : plan->azimuth_count / 2 - 1 - from->azimuth;
    const double crest = crest_at(plan, azimuth, at) - c->first_crest[azimuth];
    const double line = (double)c->first_line[azimuth] + round(crest);
    if (fabs(crest - round(crest)) > 0.2 || crest < -0.5 ||
        line >= (double)c->first_line[azimuth + 1])
        return CV_NONE;
    const uint32_t *range = c->first_piece.items + (size_t)line;
    const uint32_t entry = dot(way, way_of(plan, azimuth)) < 0;
    uint32_t link = CV_NONE;
    double least = INFINITY;
    for (uint32_t p = range[0]; p < range[1]; p++) {
        const cv_heading gap = along(((piece *)c->pieces.items)[p].ends[entry], at, -1);
        link = dot(gap, gap) < least ? 2 * p + entry : link;
        least = fmin(least, dot(gap, gap));
    }
    return link;
}

static void link_pieces(const cutter *c)
{
    piece *pieces = c->pieces.items;
    const cv_boundary *walls = c->plan->frame.walls.list;
    for (size_t end = 0; end < 2 * c->pieces.count; end++)
        if (walls[pieces[end / 2].walls[end % 2]].condition > CV_VACUUM)
            pieces[end / 2].links[end % 2] = find_link(c, &pieces[end / 2], end % 2);
    for (size_t end = 0; end < 2 * c->pieces.count; end++) {
        const cv_boundary *wall = &walls[pieces[end / 2].walls[end % 2]];
        const uint32_t link = pieces[end / 2].links[end % 2];
        if (wall->condition == CV_VACUUM ||
            (link != CV_NONE && pieces[link / 2].links[link % 2] == end))
            continue;
        const cv_surface *surface = &c->plan->neutronics->description.csg.surfaces[wall->surface];
        cv_give_up(c->shop, surface->node,
                   "surface %" PRId64 ": tracks are not cyclic here. Method moc needs reflective "
                   "and periodic planes whose images tile the plane, given to 8 digits or more",
                   surface->id);
    }
}

static float albedo_at(const cutter *c, const piece *p, uint32_t side)
{
    return p->links[side] == CV_NONE ? 0 : (float)c->plan->frame.walls.list[p->walls[side]].albedo;
}

/* Append the chain that is entered at an end. */
static cv_chord *follow_chain(const cutter *c, uint32_t end, cv_chord *chord)
{
    for (;; chord++) {
        piece *p = (piece *)c->pieces.items + end / 2;
        const uint32_t in = end % 2, out = 1 - in;
        const cv_azimuth *azimuth = &c->plan->azimuths[p->azimuth];
        const cv_heading way = along((cv_heading){0, 0}, way_of(c->plan, p->azimuth), in ? -1 : 1);
        p->is_chained = true;
        end = p->links[out];
        *chord =
            (cv_chord){.start = p->ends[in],
                       .way = way,
                       .length = dot(way, along(p->ends[out], p->ends[in], -1)),
                       .stretch = c->plan->frame.rank == 1 ? azimuth->wave.y : 1,
                       .weight = azimuth->share / (2 * sqrt(dot(azimuth->wave, azimuth->wave))),
                       .albedo = {albedo_at(c, p, out), albedo_at(c, p, in)},
                       .closes = end != CV_NONE && ((piece *)c->pieces.items)[end / 2].is_chained,
                       .jumps = c->plan->frame.walls.list[p->walls[out]].condition == CV_PERIODIC};
        chord->ends_chain = end == CV_NONE || chord->closes;
        if (chord->ends_chain)
            return chord + 1;
    }
}

void cv_lay_chords(cv_layout *layout)
{
    cv_workshop *shop = layout->shop;
    const size_t azimuths = layout->plan->azimuth_count / 2;
    cutter c = {.shop = shop,
                .plan = layout->plan,
                .first_line = cv_scratch(shop, azimuths + 1, sizeof(size_t)),
                .first_crest = cv_scratch(shop, azimuths, sizeof(double)),
                .crossings =
                    cv_scratch(shop, 2 * layout->plan->frame.walls.count, sizeof(crossing))};
    for (uint32_t azimuth = 0; azimuth < azimuths; azimuth++)
        cut_azimuth(&c, azimuth);
    cv_append(shop, &c.first_piece, (uint32_t)c.pieces.count);
    if (c.pieces.count == 0 || shop->arena.failed)
        cv_give_up(
            shop, shop->blame,
            "no tracks could be laid; check that the model has boundary conditions all round");
    link_pieces(&c);
    cv_chord *next = layout->chords = cv_scratch(shop, c.pieces.count, sizeof *next);
    layout->tables.track_count = c.pieces.count;
    for (int is_closed = 0; is_closed < 2; is_closed++)
        for (uint32_t end = 0; end < 2 * c.pieces.count; end++) {
            const piece *p = (piece *)c.pieces.items + end / 2;
            if (!p->is_chained && (is_closed || p->links[end % 2] == CV_NONE))
                next = follow_chain(&c, end, next);
        }
}

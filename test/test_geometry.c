/* The compiled graph against the geometry as it was written. */
#include "core/geometry/direct.h"
#include "core/geometry/outline.h"
#include "core/geometry/slice.h"
#include "core/geometry/survey.h"
#include "test/geometry_support.h"

static const cv_distinctions NO_DISTINCTIONS = {0};

static cv_geometry compiled(model *m, cv_distinctions distinctions)
{
    const cv_geometry geometry = cv_geometry_compile(&m->reader, finished(m), distinctions);
    if (m->reader.status != CONVOY_OK)
        fail_msg("%s", m->error.message);
    return geometry;
}

static void expect_message(model *m, const char *part)
{
    if (m->reader.status != CONVOY_BAD_INPUT || !strstr(m->error.message, part))
        fail_msg("expected \"%s\", not \"%s\"", part, m->error.message);
    free_model(m);
}

static void expect_refusal(model *m, cv_distinctions distinctions, const char *part)
{
    cv_geometry_compile(&m->reader, finished(m), distinctions);
    expect_message(m, part);
}

/* The cells that hold a point, from the root down, and the tile within each. */
typedef struct {
    uint32_t cells[8];
    size_t tiles[8];
    size_t depth; /* 0 in no cell */
} path;

static path path_to(const cv_csg *csg, cv_xyz r)
{
    path p = {0};
    for (uint32_t u = csg->root; u != CV_NONE;) {
        const cv_universe *universe = &csg->universes[u];
        size_t i = 0;
        while (i < universe->cell_count &&
               !cv_region_holds(csg, &csg->cells[universe->cells[i]].region, r))
            i++;
        if (i == universe->cell_count)
            break;
        const cv_cell *cell = &csg->cells[universe->cells[i]];
        p.cells[p.depth++] = universe->cells[i];
        if (cell->fill_kind == CV_FILL_MEDIUM)
            return p;
        r = cell->is_moved ? cv_moved(&cell->to_fill, r) : r;
        u = cell->fill;
        if (cell->fill_kind == CV_FILL_LATTICE) {
            const cv_lattice_tile tile = cv_tile_at(&csg->lattices[cell->fill], r);
            r = cv_minus(r, tile.centre);
            u = tile.universe;
            p.tiles[p.depth - 1] = tile.number;
        }
    }
    return (path){0};
}

static uint64_t copies_in(const cv_csg *csg, uint32_t universe, uint32_t target);

/* The copies of a universe in a cell's fill, in the tiles that come before `tile`. `is_found` is
 * cleared if the tile is none of them. */
static uint64_t copies_before(const cv_csg *csg, const cv_cell *cell, size_t tile, uint32_t target,
                              bool *is_found)
{
    if (cell->fill_kind != CV_FILL_LATTICE)
        return cell->fill_kind == CV_FILL_UNIVERSE && tile == SIZE_MAX
                   ? copies_in(csg, cell->fill, target)
                   : 0;
    const cv_lattice *lattice = &csg->lattices[cell->fill];
    uint64_t count = 0, each[RANDOM_UNIVERSES] = {0}; /* one more than the copies, once known */
    for (size_t i = 0; i < lattice->order_count; i++) {
        if (lattice->order[i] == tile)
            return count;
        const uint32_t u = lattice->universes[lattice->order[i]];
        each[u] = each[u] ? each[u] : 1 + copies_in(csg, u, target);
        count += each[u] - 1;
    }
    *is_found = false;
    return count;
}

static uint64_t copies_among(const cv_csg *csg, uint32_t universe, uint32_t end_cell,
                             uint32_t target)
{
    const uint32_t *cells = csg->universes[universe].cells;
    uint64_t count = 0;
    for (size_t i = 0; i < csg->universes[universe].cell_count && cells[i] != end_cell; i++)
        count += copies_before(csg, &csg->cells[cells[i]], SIZE_MAX, target, &(bool){true});
    return count;
}

static uint64_t copies_in(const cv_csg *csg, uint32_t universe, uint32_t target)
{
    return universe >= target ? universe == target : copies_among(csg, universe, CV_NONE, target);
}

/* By sums of offsets, where the compiler counts its visits. */
static uint32_t instance_at(const cv_csg *csg, const path *p, size_t level)
{
    const uint32_t target = csg->cells[p->cells[level]].universe;
    uint64_t instance = 0;
    bool is_found = true;
    for (size_t i = 0; i < level; i++) {
        const cv_cell *cell = &csg->cells[p->cells[i]];
        instance += copies_among(csg, cell->universe, p->cells[i], target) +
                    copies_before(csg, cell, p->tiles[i], target, &is_found);
    }
    return is_found ? (uint32_t)instance : CV_NONE;
}

static void expect_region(const cv_csg *csg, cv_distinctions told, const cv_region *region,
                          cv_xyz r)
{
    const path p = path_to(csg, r);
    assert_int_equal(region->nesting.cell, p.depth ? p.cells[p.depth - 1] : CV_NONE);
    const cv_nesting *nesting = &region->nesting;
    for (size_t level = p.depth; level-- > 0;) {
        const uint32_t c = p.cells[level];
        const cv_cell *cell = &csg->cells[c];
        const bool is_own = level + 1 == p.depth, by_instance = told.instances && told.instances[c];
        const uint32_t instance =
            by_instance || cell->medium_count > 1 ? instance_at(csg, &p, level) : CV_NONE;
        if (is_own)
            assert_int_equal(region->medium,
                             cell->media[instance < cell->medium_count ? instance : 0]);
        if (!is_own && !by_instance &&
            !(told.cells && (told.cells[c] || told.universes[cell->universe])))
            continue;
        assert_non_null(nesting);
        assert_int_equal(nesting->cell, c);
        assert_int_equal(nesting->instance, by_instance ? instance : CV_NONE);
        nesting = nesting->outer;
    }
    assert_true(p.depth == 0 || !nesting);
}

static void expect_same_regions(model *m, const cv_geometry *g, cv_distinctions told, double size,
                                int points)
{
    for (int i = 0; i < points; i++) {
        const cv_xyz r = random_point(m, size);
        const cv_place place = cv_locate_anywhere(&g->graph, &g->boundaries, r, cv_xyz_of(0, 0, 0));
        assert_int_equal(place.medium, g->regions[place.region].medium);
        expect_region(&m->csg, told, &g->regions[place.region], r);
        const cv_xyz over = cv_minus(r, g->high), under = cv_minus(g->low, r);
        for (int axis = 0; axis < 3 && place.region != CV_NO_CELL; axis++)
            assert_true(cv_component(over, axis) <= 0 && cv_component(under, axis) <= 0);
    }
}

/* The most nodes on any of many walks. Each edge must lead to a later stage. */
static size_t depth_of(model *m, const cv_graph *graph, double size)
{
    size_t most = 0;
    for (int i = 0; i < 1000; i++) {
        cv_walker w = {random_point(m, size), {1, 0, 0}, CV_FAR, graph->root};
        for (size_t depth = 1; cv_edge_stage(w.edge) < graph->stage_count; depth++) {
            const uint64_t stage = cv_edge_stage(w.edge);
            cv_walk_node(graph, &graph->stages[stage], (int)graph->stages[stage].kind, &w);
            assert_true(cv_edge_stage(w.edge) > stage);
            most = depth > most ? depth : most;
        }
    }
    return most;
}

static const bool *random_flags(model *m, size_t count, uint32_t one_in)
{
    bool *flags = room(m, count, sizeof *flags);
    for (size_t i = 0; i < count; i++)
        flags[i] = next_below(&m->draws, one_in) == 0;
    return flags;
}

static void give_own_media(model *m, cv_cell *cell)
{
    const size_t count = copies_in(&m->csg, 0, cell->universe);
    if (cell->fill_kind != CV_FILL_MEDIUM || count < 2 || count > 3000)
        return;
    uint32_t *media = room(m, count, sizeof *media);
    for (size_t i = 0; i < count; i++)
        media[i] = CV_VOID + next_below(&m->draws, 20);
    cell->media = media;
    cell->medium_count = count;
}

#ifndef MODELS
#define MODELS 150
#endif

TEST(points_are_found_in_the_same_cells_and_instances)
{
    for (uint64_t seed = 0; seed < MODELS; seed++) {
        model *m = random_model(seed, 10, seed % 2);
        const size_t cells = m->csg.cell_count;
        give_own_media(m, &m->csg.cells[next_below(&m->draws, cells)]);
        bool *instances = room(m, cells, sizeof *instances);
        for (size_t c = 0; c < cells; c++)
            instances[c] = next_below(&m->draws, 6) == 0 &&
                           copies_in(&m->csg, 0, m->csg.cells[c].universe) < 3000;
        cv_distinctions told = {random_flags(m, cells, 4), .instances = instances};
        told.universes = random_flags(m, RANDOM_UNIVERSES, 4);
        const cv_geometry g = compiled(m, told);
        for (size_t c = 0; c < cells; c++)
            assert_int_equal(g.instance_counts[c], copies_in(&m->csg, 0, m->csg.cells[c].universe));
        expect_same_regions(m, &g, told, 11, 300);
        depth_of(m, &g.graph, 10);
        free_model(m);
    }
}

/* Step as surface tracking does. The region must hold to within `blur` of each step's end. */
static void follow_ray(model *m, const cv_geometry *g, double size, double blur)
{
    cv_xyz r = random_point(m, 0.5 * size);
    const cv_xyz u = random_direction(m);
    int short_steps = 0;
    for (int step = 0; step < 40 && cv_is_within_walls(&g->boundaries, r); step++) {
        const cv_place place = cv_locate(&g->graph, g->graph.root, r, u);
        const double distance = cv_min(place.distance, size);
        short_steps = distance < blur ? short_steps + 1 : 0;
        assert_true(distance > 0 && short_steps < 16);
        const double checks[] = {between(m, 0, distance), distance - blur};
        for (size_t i = 0; i < COUNT(checks) && distance > 3 * blur; i++) {
            const cv_xyz at = cv_along(r, u, cv_max(blur, cv_min(checks[i], distance - blur)));
            if (cv_is_within_walls(&g->boundaries, at))
                expect_region(&m->csg, NO_DISTINCTIONS, &g->regions[place.region], at);
        }
        r = cv_along(r, u, distance);
    }
}

TEST(rays_make_progress_and_skip_nothing_at_any_scale)
{
    const double sizes[] = {10, 0.1, 1e3, 1e6};
    for (uint64_t seed = 0; seed < MODELS; seed++) {
        const double size = sizes[seed / 2 % COUNT(sizes)];
        model *m = random_model(1000 + seed, size, seed % 2);
        const cv_geometry g = compiled(m, NO_DISTINCTIONS);
        for (int ray = 0; ray < 40; ray++)
            follow_ray(m, &g, size, 1e-5 + 1e-8 * size);
        free_model(m);
    }
}

static const cv_xyz ORIGIN = {0, 0, 0};

static void add_pin(model *m, uint32_t universe, uint32_t surface)
{
    matter(m, universe, below(surface));
    matter(m, universe, above(surface));
}

/* Cell 0 is the fuel of universe 2, which is one of two kinds of pin. */
static model *core_model(size_t assemblies, size_t pins)
{
    model *m = new_model(20);
    const uint32_t surface = cylinder(m, 0, 0, 0.54);
    add_pin(m, 2, surface);
    add_pin(m, 3, cylinder(m, 0, 0, 0.4));
    const double width = 1.26 * (double)pins, half = 0.5 * width * (double)assemblies;
    add_cell(m, 1, EVERYWHERE, CV_FILL_LATTICE, add_lattice(m, false, pins, 1.26, false, 2, 2));
    add_cell(m, 0, cube(m, 2, -half, half, CV_REFLECTIVE), CV_FILL_LATTICE,
             add_lattice(m, false, assemblies, width, false, 1, 1));
    return m;
}

static size_t stage_count(model *m)
{
    const size_t count = compiled(m, NO_DISTINCTIONS).graph.stage_count;
    free_model(m);
    return count;
}

TEST(common_models_take_the_fewest_stages)
{
    assert_int_equal(stage_count(core_model(3, 17)), 3);

    model *m = new_model(30);
    for (uint32_t i = 0; i < 22; i++)
        with(m, i % 21 ? CV_TRANSMISSION : CV_VACUUM, axis_plane(m, 0, i * i));
    for (uint32_t i = 0; i < 21; i++)
        matter(m, 0, ALL(m, above(i), below(i + 1)));
    assert_int_equal(stage_count(m), 5);

    m = new_model(1);
    matter(m, 0, below(with(m, CV_VACUUM, sphere(m, ORIGIN, 6))));
    assert_int_equal(stage_count(m), 0);
}

TEST(a_ray_lands_just_past_a_surface)
{
    const double radii[] = {1e-3, 0.5, 30};
    model *m = new_model(10);
    for (size_t i = 0; i < COUNT(radii); i++) {
        /* One stage for all three, and a fourth that is scaled. */
        add_pin(m, 1 + (uint32_t)i, sphere(m, ORIGIN, radii[i]));
    }
    add_pin(m, 4,
            add_surface(m, CV_FORM_GENERAL,
                        (cv_form){.square = {1e-8, 1e-8, 1e-8}, .slope = {-2e-8, 0, 0}}, 3e-8));
    const uint32_t lattice = add_lattice(m, false, 2, 100, false, 1, 1);
    m->csg.lattices[lattice].universes = (uint32_t[]){1, 2, 3, 4};
    add_cell(m, 0, cube(m, 3, -100, 100, CV_VACUUM), CV_FILL_LATTICE, lattice);
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    for (size_t i = 0; i < 4; i++) {
        const cv_xyz centre = {i % 2 ? 50 : -50, i / 2 ? 50 : -50, 0};
        const double past = cv_locate(&g.graph, g.graph.root, centre, cv_axis_vector(0)).distance -
                            (i < 3 ? radii[i] : 3);
        assert_true(past > 0.9 * CV_OVERSHOOT && past < (i % 2 ? 10 : 100) * CV_OVERSHOOT);
    }
    free_model(m);
}

TEST(size_follows_what_is_told_apart)
{
    model *m = core_model(16, 17);
    const cv_distinctions told = {.instances = (bool[6]){true}};
    cv_geometry g = compiled(m, told);
    assert_int_equal(g.graph.stage_count, 3);
    assert_in_range(g.instance_counts[0], 30000, 45000);
    assert_int_equal(g.region_count, g.instance_counts[0] + 4);
    assert_true(g.word_count < 6 * g.region_count);
    expect_same_regions(m, &g, told, 170, 300);
    free_model(m);

    m = new_model(10);
    add_pin(m, 3, sphere(m, ORIGIN, 0.4));
    add_cell(m, 2, EVERYWHERE, CV_FILL_LATTICE, add_lattice(m, false, 10, 1, true, 3, 1));
    add_cell(m, 1, EVERYWHERE, CV_FILL_LATTICE, add_lattice(m, false, 10, 10, true, 2, 1));
    add_cell(m, 0, cube(m, 3, -500, 500, CV_WHITE), CV_FILL_LATTICE,
             add_lattice(m, false, 10, 100, true, 1, 1));
    g = compiled(m, NO_DISTINCTIONS);
    assert_int_equal(g.instance_counts[0], 1000000000);
    assert_true(g.word_count < 5000);
    expect_refusal(m, told, "model.xml:1: cell 0 has 1000000000 instances");
}

typedef enum {
    SPHERES,
    PRISMS,
    TURNED_BOXES
} body_kind;

static cv_csg_region body(model *m, body_kind kind, cv_xyz centre)
{
    if (kind != TURNED_BOXES)
        return kind == SPHERES ? below(sphere(m, centre, 0.35))
                               : hexagon(m, centre.x, centre.y, 0.3, CV_TRANSMISSION);
    const cv_motion frame = random_motion(m, 0);
    cv_csg_region faces[6];
    for (int i = 0; i < 6; i++) {
        const cv_xyz normal = cv_scaled(i < 2   ? frame.x
                                        : i < 4 ? frame.y
                                                : frame.z,
                                        i % 2 ? 1 : -1);
        faces[i] = below(plane(m, normal, cv_dot(normal, centre) + 0.2));
    }
    return joined(m, CV_INTERSECTION, faces, 6);
}

/* Shaken about the points of a grid, in a matrix that names them all. */
static model *bodies_model(body_kind kind, size_t side)
{
    const size_t count = side * side * (kind == PRISMS ? 1 : side);
    model *m = new_model(6 * count + 6);
    cv_csg_region *matrix = room(m, count + 1, sizeof *matrix);
    const double half = 0.5 * (double)side;
    for (size_t i = 0; i < count; i++) {
        const size_t row = i / side % side, layer = i / side / side;
        const cv_xyz at = {(double)(i % side), (double)row, (double)layer};
        const cv_xyz centre =
            cv_along(cv_along(at, cv_xyz_of(1, 1, 1), 0.5 - half), random_point(m, 0.14), 1);
        matrix[i] = outside(m, matter(m, 0, body(m, kind, centre))->region);
    }
    matrix[count] = cube(m, kind == PRISMS ? 2 : 3, -half, half, CV_REFLECTIVE);
    matter(m, 0, joined(m, CV_INTERSECTION, matrix, count + 1));
    return m;
}

TEST(many_bodies_make_a_small_and_shallow_graph)
{
    for (body_kind kind = SPHERES; kind <= TURNED_BOXES; kind++) {
        const size_t side = kind == PRISMS ? 40 : 12;
        model *m = bodies_model(kind, side);
        const cv_geometry g = compiled(m, NO_DISTINCTIONS);
        assert_true(g.word_count < 6 * m->csg.surface_count); /* two tests of each */
        assert_in_range(depth_of(m, &g.graph, 0.5 * (double)side), 10, 22);
        expect_same_regions(m, &g, NO_DISTINCTIONS, 0.5 * (double)side, 500);
        free_model(m);
    }
}

TEST(a_tangle_makes_a_graph_of_linear_size)
{
    model *m = new_model(2000);
    for (int i = 0; i < 300; i++) {
        cv_csg_region faces[6];
        for (size_t j = 0; j < COUNT(faces); j++) {
            const cv_xyz normal = random_direction(m);
            faces[j] = below(plane(m, normal, between(m, -1, 1)));
        }
        matter(m, 0, joined(m, CV_INTERSECTION, faces, COUNT(faces)));
    }
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    assert_true(g.word_count < 50 * m->csg.surface_count);
    expect_same_regions(m, &g, NO_DISTINCTIONS, 3, 1000);
    free_model(m);
}

static const cv_boundary *boundary_for(const cv_geometry *g, uint32_t surface)
{
    for (size_t b = 0; b < g->boundaries.count; b++)
        if (g->boundaries.list[b].step > 0 && g->boundaries.list[b].surface == surface)
            return &g->boundaries.list[b];
    fail_msg("surface %u has no boundary", surface);
    abort();
}

static void expect_walls(model *m, size_t count, size_t stages)
{
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    for (size_t b = 0; b < g.boundaries.count; b++)
        count -= g.boundaries.list[b].side != 0;
    assert_int_equal(count, 0);
    assert_int_equal(g.graph.stage_count, stages);
    expect_same_regions(m, &g, NO_DISTINCTIONS, 3, 300);
    free_model(m);
}

TEST(boundaries_round_all_the_cells_are_walls)
{
    model *m = new_model(10); /* a pin that touches planes that only the water names */
    matter(m, 1, below(cylinder(m, 0, 0, 1)));
    matter(m, 1, ALL(m, above(0), cube(m, 2, -1, 1, CV_REFLECTIVE)));
    add_cell(m, 0, EVERYWHERE, CV_FILL_UNIVERSE, 1);
    expect_walls(m, 4, 1);

    m = new_model(10);
    matter(m, 0, below(sphere(m, cv_xyz_of(0.9, 0.9, 0.9), 1)));
    matter(m, 0, ALL(m, above(0), below(with(m, CV_VACUUM, sphere(m, ORIGIN, 2.6)))));
    expect_walls(m, 1, 1);

    m = new_model(10);
    matter(m, 0, below(cylinder(m, 0, 0, 1.9)));
    matter(m, 0, ALL(m, above(0), hexagon(m, 0, 0, 2, CV_WHITE)));
    expect_walls(m, 6, 1);
}

TEST(a_face_of_the_box_may_face_either_way)
{
    model *m = new_model(10);
    const uint32_t low = with(m, CV_VACUUM, plane(m, cv_xyz_of(0, -1, 0), 2));
    const uint32_t high = with(m, CV_REFLECTIVE, plane(m, cv_xyz_of(0, -1, 0), -3));
    matter(m, 0, ALL(m, below(low), above(high)));
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    assert_true(g.boundaries.low.y == -2 && g.boundaries.high.y == 3 &&
                g.boundaries.high.x == CV_FAR);
    assert_true(g.boundaries.list[2].side == -1 && g.boundaries.list[3].side == 1);
    const cv_hit hit = cv_hit_box(&g.boundaries, ORIGIN, cv_xyz_of(0.6, 0.8, 0));
    assert_int_equal(g.boundaries.list[hit.boundary].surface, high);
    assert_close(hit.distance, 3.75, 1e-14);
    assert_true(g.view_high.x - g.view_low.x == 5 && g.view_low.y == -2);
    free_model(m);
}

static bool acts_at(const cv_geometry *g, uint32_t surface, cv_xyz r)
{
    const cv_boundary *gate = boundary_for(g, surface);
    assert_true(gate->side == 0);
    return cv_locate(&g->graph, gate->gate, r, ORIGIN).medium == CV_VOID;
}

/* An L: [0, 2] x [0, 1] and [0, 1] x [1, 2]. Surface 4 is x = 1; 5 and 6 are both y = 1. */
static model *ell_model(void)
{
    model *m = new_model(10);
    cube(m, 2, 0, 2, CV_VACUUM);
    with(m, CV_VACUUM, axis_plane(m, 0, 1));
    with(m, CV_REFLECTIVE, axis_plane(m, 1, 1));
    m->csg.surfaces[axis_plane(m, 1, 1)].is_tallied = true;
    axis_plane(m, 0, 1);
    matter(m, 0, ALL(m, above(0), below(7), above(2), below(6)));
    matter(m, 0, ALL(m, above(7), below(1), above(2), below(5)));
    matter(m, 0, ALL(m, above(0), below(4), above(6), below(3)));
    return m;
}

TEST(a_gate_acts_only_in_the_cells_that_name_it)
{
    model *m = ell_model();
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    const double near = 1 - 1e-10, past = 1 + 1e-10;
    assert_true(boundary_for(&g, 1)->side == -1);
    assert_true(acts_at(&g, 4, cv_xyz_of(near, 1.5, 0)) &&
                !acts_at(&g, 4, cv_xyz_of(near, 0.5, 0)));
    assert_true(acts_at(&g, 5, cv_xyz_of(1.5, near, 0)) &&
                !acts_at(&g, 5, cv_xyz_of(0.5, near, 0)));
    assert_true(acts_at(&g, 6, cv_xyz_of(0.5, near, 0)) && acts_at(&g, 6, cv_xyz_of(0.5, past, 0)));
    assert_false(acts_at(&g, 6, cv_xyz_of(1.5, near, 0)));
    cv_geometry_survey(&m->reader, &m->csg, &g);
    assert_int_equal(m->reader.status, CONVOY_OK);
    free_model(m);
}

static bool leaves_by(const cv_csg *csg, uint32_t surface, cv_xyz r, cv_xyz after)
{
    const cv_universe *root = &csg->universes[csg->root];
    for (size_t c = 0; c < root->cell_count; c++) {
        const cv_csg_region *region = &csg->cells[root->cells[c]].region;
        if (cv_region_names(region, surface) && cv_region_holds(csg, region, r) &&
            !cv_region_holds(csg, region, after))
            return true;
    }
    return false;
}

/* Just before a ray meets a boundary: a gate must know if it acts, and a wall always does. */
static void approach(model *m, const cv_geometry *g, const cv_boundary *b)
{
    const cv_xyz r = random_point(m, 10), u = random_direction(m);
    const double distance = cv_distance_to_boundary(b, CV_FORM_GENERAL, r, u);
    const cv_xyz at = cv_along(r, u, distance - 1e-8);
    if (distance > 30 || distance < 1e-6 || !cv_is_within_walls(&g->boundaries, at))
        return;
    const bool leaves = leaves_by(&m->csg, b->surface, at, cv_along(at, u, 2e-8));
    if (b->side == 0)
        assert_int_equal(acts_at(g, b->surface, at), leaves);
    else
        assert_true(leaves || path_to(&m->csg, at).depth == 0);
}

TEST(any_surface_of_the_root_may_be_a_boundary)
{
    for (uint64_t seed = 0; seed < MODELS; seed++) {
        model *m = random_model(3000 + seed, 10, seed % 2);
        for (uint32_t s = 0; s < m->csg.surface_count; s++)
            if (cv_region_names(&m->csg.cells[0].region, s) && next_below(&m->draws, 2))
                with(m, CV_REFLECTIVE, s);
        const cv_geometry g = compiled(m, NO_DISTINCTIONS);
        expect_same_regions(m, &g, NO_DISTINCTIONS, 11, 100);
        for (size_t i = 0; i < 50 * g.boundaries.count; i++)
            if (g.boundaries.list[i / 50].step > 0)
                approach(m, &g, &g.boundaries.list[i / 50]);
        free_model(m);
    }
}

TEST(a_gate_does_not_act_within_a_union)
{
    model *m = new_model(10);
    const cv_csg_region square = cube(m, 2, 0, 2, CV_VACUUM);
    const uint32_t x = with(m, CV_VACUUM, axis_plane(m, 0, 1));
    matter(m, 0, ALL(m, square, ANY(m, below(x), below(axis_plane(m, 1, 1)))));
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    assert_true(acts_at(&g, x, cv_xyz_of(1 - 1e-10, 1.5, 0)));
    assert_false(acts_at(&g, x, cv_xyz_of(1 - 1e-10, 0.5, 0)) ||
                 acts_at(&g, x, cv_xyz_of(1 + 1e-10, 0.5, 0)));
    cv_geometry_survey(&m->reader, &m->csg, &g);
    expect_message(m, "there is a gap"); /* through y = 1, which has no condition */
}

TEST(two_conditions_may_share_a_face)
{
    model *m = new_model(10);
    const uint32_t middle = axis_plane(m, 1, 0);
    matter(m, 0, ALL(m, below(middle), below(with(m, CV_VACUUM, axis_plane(m, 0, 1)))));
    matter(m, 0, ALL(m, above(middle), below(with(m, CV_REFLECTIVE, axis_plane(m, 0, 1)))));
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    const cv_xyz r = {1 - 1e-10, 1, 0};
    assert_true(!acts_at(&g, 1, r) && acts_at(&g, 2, r));
    free_model(m);
}

static void pair_up(model *m, uint32_t a, uint32_t b)
{
    m->csg.surfaces[with(m, CV_PERIODIC, a)].partner = b;
    m->csg.surfaces[with(m, CV_PERIODIC, b)].partner = a;
}

/* In any frame: a wedge of 50 degrees about its z axis, between z = -1 and z = 2. */
TEST(periodic_planes_turn_and_shift)
{
    const double c = cos(M_PI / 3.6), s = sin(M_PI / 3.6);
    for (uint64_t seed = 0; seed < 8; seed++) {
        model *m = new_model(10);
        m->draws = seed << 32;
        const cv_motion f = random_motion(m, 5);
        const cv_xyz edge = cv_along(cv_scaled(f.x, c), f.y, s), across = cv_cross(f.z, edge);
        plane(m, f.y, cv_dot(f.y, f.origin));
        plane(m, across, cv_dot(across, f.origin));
        plane(m, f.z, cv_dot(f.z, f.origin) + 2);
        plane(m, cv_scaled(f.z, -1), 1 - cv_dot(f.z, f.origin));
        pair_up(m, 0, 1);
        pair_up(m, 2, 3);
        matter(m, 0, ALL(m, above(0), below(1), below(2), below(3)));
        const cv_geometry g = compiled(m, NO_DISTINCTIONS);
        const cv_xyz up = cv_along(f.origin, f.z, 0.3), out = cv_along(f.origin, edge, 1);
        const cv_xyz points[] = {cv_along(up, f.x, 3), cv_along(up, edge, 3), cv_along(out, f.z, 2),
                                 cv_along(out, f.z, -1)};
        for (uint32_t i = 0; i < 4; i++) {
            const cv_boundary *b = boundary_for(&g, i);
            const cv_xyz miss = cv_minus(cv_moved(&b->to_partner, points[i]), points[i ^ 1]);
            assert_close(sqrt(cv_dot(miss, miss)), 0, 1e-13);
            assert_int_equal(g.boundaries.list[b->partner].surface, i ^ 1);
        }
        free_model(m);
    }
}

TEST(what_cannot_be_compiled_is_refused_by_name)
{
    model *m = core_model(2, 2);
    m->csg.surfaces[0].is_tallied = true;
    expect_refusal(m, NO_DISTINCTIONS, "model.xml:1000: surface 0 has a tally, and bounds cell 0");

    m = core_model(2, 2);
    add_cell(m, 3, EVERYWHERE, CV_FILL_UNIVERSE, 1);
    expect_refusal(m, NO_DISTINCTIONS, "cell 6 puts universe 1 inside itself");

    m = core_model(2, 2);
    m->csg.cells[0].medium_count = 77;
    expect_refusal(m, NO_DISTINCTIONS, "cell 0 has 77 materials but");

    m = new_model(10);
    matter(m, 0, ALL(m, above(0), below(1)));
    sphere(m, ORIGIN, 1);
    pair_up(m, 0, sphere(m, ORIGIN, 2));
    expect_refusal(m, NO_DISTINCTIONS, "only planes can be periodic");

    m = new_model(200);
    for (uint32_t u = 0; u < 150; u++)
        add_cell(m, u, EVERYWHERE, CV_FILL_UNIVERSE, u + 1);
    matter(m, 150, EVERYWHERE);
    expect_refusal(m, NO_DISTINCTIONS, "more than 100 deep");
}

TEST(a_wall_may_also_bound_the_cells_of_a_lattice)
{
    model *m = core_model(2, 2);
    const cv_csg_region under = below(with(m, CV_VACUUM, axis_plane(m, 2, 1)));
    for (size_t c = 0; c < m->csg.cell_count; c++)
        m->csg.cells[c].region = ALL(m, m->csg.cells[c].region, under);
    expect_walls(m, 5, 3);
}

static model *surveyed(model *m)
{
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    cv_geometry_survey(&m->reader, &m->csg, &g);
    return m;
}

static void expect_sound(model *m)
{
    if (surveyed(m)->reader.status != CONVOY_OK)
        fail_msg("%s", m->error.message);
    free_model(m);
}

/* The water of one kind of pin starts at a radius of its own. */
static model *core_with_water_from(double radius)
{
    model *m = core_model(5, 17);
    m->csg.cells[1].region = above(cylinder(m, 0, 0, radius));
    return m;
}

TEST(a_survey_finds_slivers_and_passes_rounding)
{
    expect_message(surveyed(core_with_water_from(0.540001)), "no cell of universe 2 holds");
    expect_message(surveyed(core_with_water_from(0.539999)), " overlaps cell ");
    expect_sound(core_with_water_from(0.54 + 1e-13));
}

TEST(a_survey_finds_one_overlap_among_many_bodies)
{
    model *m = bodies_model(SPHERES, 30);
    m->csg.surfaces[12345].form.centre =
        cv_along(m->csg.surfaces[12344].form.centre, cv_axis_vector(0), 0.3);
    expect_message(surveyed(m), " overlaps cell 1234");
}

TEST(a_survey_finds_the_ways_out)
{
    model *m = core_model(3, 17);
    m->csg.surfaces[3].condition = CV_TRANSMISSION;
    expect_message(surveyed(m), "model.xml:6: there is a gap beside cell 5");

    m = core_model(3, 17);
    m->csg.surfaces[3].level += 1e-5;
    expect_message(surveyed(m), "cell 5 reaches past the tiles of lattice 1 at (32.1300");

    m = ell_model();
    m->csg.cells[1].region = ALL(m, above(7), below(1), above(2), below(6));
    expect_message(surveyed(m), "there is a gap beside cell 1");
}

TEST(a_survey_passes_sound_models)
{
    for (uint64_t seed = 0; seed < MODELS / 40; seed++)
        expect_sound(random_model(2000 + seed, seed % 2 ? 10 : 1e4, true));
}

TEST(a_slice_runs_along_rows_and_upwards)
{
    model *m = ell_model();
    const cv_geometry g = compiled(m, NO_DISTINCTIONS);
    uint32_t regions[8];
    const uint32_t cells[] = {0, 0, 1, 1, 2, 2, CV_NONE, CV_NONE};
    cv_geometry_slice(&g, 2, 0, g.view_low, g.view_high, 4, 2, regions);
    for (size_t i = 0; i < COUNT(regions); i++)
        assert_int_equal(g.regions[regions[i]].nesting.cell, cells[i]);
    cv_geometry_slice(&g, 0, 2, g.view_low, g.view_high, 2, 1, regions);
    assert_true(g.regions[regions[0]].nesting.cell == 1 && regions[1] == CV_NO_CELL);
    free_model(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_are_found_in_the_same_cells_and_instances),
        cmocka_unit_test(rays_make_progress_and_skip_nothing_at_any_scale),
        cmocka_unit_test(common_models_take_the_fewest_stages),
        cmocka_unit_test(a_ray_lands_just_past_a_surface),
        cmocka_unit_test(size_follows_what_is_told_apart),
        cmocka_unit_test(many_bodies_make_a_small_and_shallow_graph),
        cmocka_unit_test(a_tangle_makes_a_graph_of_linear_size),
        cmocka_unit_test(boundaries_round_all_the_cells_are_walls),
        cmocka_unit_test(a_face_of_the_box_may_face_either_way),
        cmocka_unit_test(a_gate_acts_only_in_the_cells_that_name_it),
        cmocka_unit_test(any_surface_of_the_root_may_be_a_boundary),
        cmocka_unit_test(a_gate_does_not_act_within_a_union),
        cmocka_unit_test(two_conditions_may_share_a_face),
        cmocka_unit_test(periodic_planes_turn_and_shift),
        cmocka_unit_test(what_cannot_be_compiled_is_refused_by_name),
        cmocka_unit_test(a_wall_may_also_bound_the_cells_of_a_lattice),
        cmocka_unit_test(a_survey_finds_slivers_and_passes_rounding),
        cmocka_unit_test(a_survey_finds_one_overlap_among_many_bodies),
        cmocka_unit_test(a_survey_finds_the_ways_out),
        cmocka_unit_test(a_survey_passes_sound_models),
        cmocka_unit_test(a_slice_runs_along_rows_and_upwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

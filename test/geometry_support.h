/* geometry_support.h - build a cv_csg in a test, by hand or at random. Indices serve as IDs. */
#ifndef CV_TEST_GEOMETRY_SUPPORT_H
#define CV_TEST_GEOMETRY_SUPPORT_H

#include "core/geometry/box.h"
#include "core/geometry/compile.h"
#include "test/testing.h"

typedef struct {
    cv_arena arena;
    convoy_error error;
    cv_reader reader;
    cv_csg csg;
    uint64_t draws;
} model;

static inline void *room(model *m, size_t count, size_t size)
{
    void *memory = cv_arena_array(&m->arena, count, size);
    assert_non_null(memory);
    return memory;
}

/* With room for `most` of each thing. Universe 0 is the root. */
static inline model *new_model(size_t most)
{
    model *m = calloc(1, sizeof *m);
    m->reader = (cv_reader){&m->arena, "model.xml", &m->error, CONVOY_OK, NULL};
    m->csg.surfaces = room(m, most, sizeof(cv_surface));
    m->csg.cells = room(m, most, sizeof(cv_cell));
    m->csg.universes = room(m, most, sizeof(cv_universe));
    m->csg.lattices = room(m, most, sizeof(cv_lattice));
    return m;
}

static inline void free_model(model *m)
{
    cv_arena_free(&m->arena);
    free(m);
}

static inline const cv_node *at_line(model *m, size_t line)
{
    return cv_node_add(&m->arena, NULL, CV_MAPPING, NULL, (int)line);
}

static inline uint32_t add_surface(model *m, cv_form_kind kind, cv_form form, double level)
{
    const size_t s = m->csg.surface_count++;
    m->csg.surfaces[s] = (cv_surface){at_line(m, 1000 + s), (int64_t)s,        kind, form, level,
                                      .albedo = 1,          .partner = CV_NONE};
    return (uint32_t)s;
}

static inline uint32_t plane(model *m, cv_xyz normal, double level)
{
    return add_surface(m, CV_FORM_PLANE, (cv_form){.slope = normal}, level);
}

static inline uint32_t axis_plane(model *m, int axis, double level)
{
    return plane(m, cv_axis_vector(axis), level);
}

static inline uint32_t sphere(model *m, cv_xyz centre, double radius)
{
    return add_surface(m, CV_FORM_ROUND, (cv_form){centre, .square = {1, 1, 1}}, radius * radius);
}

static inline uint32_t cylinder(model *m, double x, double y, double radius)
{
    return add_surface(m, CV_FORM_ROUND, (cv_form){{x, y, 0}, .square = {1, 1, 0}},
                       radius * radius);
}

static inline uint32_t with(model *m, cv_condition condition, uint32_t surface)
{
    m->csg.surfaces[surface].condition = condition;
    return surface;
}

static inline cv_csg_region below(uint32_t surface)
{
    return (cv_csg_region){.kind = CV_HALF_SPACE, .surface = surface};
}

static inline cv_csg_region above(uint32_t surface)
{
    return (cv_csg_region){.kind = CV_HALF_SPACE, .surface = surface, .is_positive = true};
}

static inline cv_csg_region joined(model *m, cv_region_kind kind, const cv_csg_region *parts,
                                   size_t count)
{
    cv_csg_region *copy = room(m, count, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = parts[i];
    return (cv_csg_region){.kind = kind, .count = count, .parts = copy};
}

#define PARTS(...) (cv_csg_region[]){__VA_ARGS__}, COUNT(((cv_csg_region[]){__VA_ARGS__}))
#define ALL(m, ...) joined(m, CV_INTERSECTION, PARTS(__VA_ARGS__))
#define ANY(m, ...) joined(m, CV_UNION, PARTS(__VA_ARGS__))
#define EVERYWHERE ((cv_csg_region){.kind = CV_INTERSECTION})

static inline cv_csg_region outside(model *m, cv_csg_region region)
{
    if (region.kind == CV_HALF_SPACE)
        return region.is_positive ? below(region.surface) : above(region.surface);
    cv_csg_region *parts = room(m, region.count, sizeof *parts);
    for (size_t i = 0; i < region.count; i++)
        parts[i] = outside(m, region.parts[i]);
    return (cv_csg_region){region.kind == CV_UNION ? CV_INTERSECTION : CV_UNION,
                           .count = region.count, .parts = parts};
}

/* Between two new planes for each of the first `axes` axes. */
static inline cv_csg_region cube(model *m, int axes, double low, double high,
                                 cv_condition condition)
{
    cv_csg_region faces[6];
    for (int i = 0; i < 2 * axes; i++) {
        const uint32_t face = with(m, condition, axis_plane(m, i / 2, i % 2 ? high : low));
        faces[i] = i % 2 ? below(face) : above(face);
    }
    return joined(m, CV_INTERSECTION, faces, 2 * (size_t)axes);
}

static inline cv_csg_region hexagon(model *m, double x, double y, double apothem,
                                    cv_condition condition)
{
    const cv_xyz normals[] = {{1, 0, 0}, {0.5, sqrt(0.75), 0}, {-0.5, sqrt(0.75), 0}};
    cv_csg_region faces[6];
    for (int i = 0; i < 6; i++) {
        const cv_xyz n = normals[i / 2];
        const uint32_t face = plane(m, n, n.x * x + n.y * y + (i % 2 ? apothem : -apothem));
        faces[i] = i % 2 ? below(with(m, condition, face)) : above(with(m, condition, face));
    }
    return joined(m, CV_INTERSECTION, faces, 6);
}

static inline cv_cell *add_cell(model *m, uint32_t universe, cv_csg_region region,
                                cv_fill_kind kind, uint32_t fill)
{
    const size_t c = m->csg.cell_count++;
    uint32_t *medium = room(m, 1, sizeof *medium);
    *medium = fill;
    m->csg.cells[c] = (cv_cell){at_line(m, 1 + c),
                                (int64_t)c,
                                universe,
                                region,
                                kind,
                                fill,
                                medium,
                                .medium_count = kind == CV_FILL_MEDIUM};
    m->csg.universes[universe].cell_count++;
    if (universe >= m->csg.universe_count)
        m->csg.universe_count = universe + 1;
    return &m->csg.cells[c];
}

static inline cv_cell *matter(model *m, uint32_t universe, cv_csg_region region)
{
    return add_cell(m, universe, region, CV_FILL_MEDIUM, CV_VOID + (uint32_t)m->csg.cell_count % 5);
}

static inline void move_fill(cv_cell *cell, cv_motion motion)
{
    cell->is_moved = true;
    cell->to_fill = motion;
}

/* Centred on the origin, with n tiles each way, and in z too if `is_deep`. The tiles take their
 * universes from `first` to `first + kinds - 1` at random, and are numbered backwards. */
static inline uint32_t add_lattice(model *m, bool is_hexagonal, size_t n, double pitch,
                                   bool is_deep, uint32_t first, uint32_t kinds)
{
    const size_t count = n * n * (is_deep ? n : 1);
    const double last = (double)n - 1, half = 0.5 * last * pitch, z = is_deep;
    cv_tiling tiling = {{-half, -half, -half * z},
                        {pitch, pitch, pitch * z},
                        {1 / pitch, 1 / pitch, z / pitch},
                        {last, last, last * z},
                        {1, 0},
                        0};
    if (is_hexagonal && next_below(&m->draws, 2)) {
        tiling.first = cv_xyz_of(-1.5 * half, -sqrt(0.75) * half, tiling.first.z);
    } else if (is_hexagonal) {
        tiling.first = cv_xyz_of(-sqrt(0.75) * half, -1.5 * half, tiling.first.z);
        tiling.across = (cv_heading){sqrt(0.75), 0.5};
    }
    uint32_t *universes = room(m, count, sizeof *universes), *order = room(m, count, sizeof *order);
    size_t used = 0;
    for (size_t t = count; t-- > 0;) {
        const size_t diagonal = t % n + t / n % n;
        const bool is_corner = is_hexagonal && (2 * diagonal < n - 1 || 2 * diagonal > 3 * (n - 1));
        universes[t] = is_corner ? CV_NONE : first + next_below(&m->draws, kinds);
        if (!is_corner)
            order[used++] = (uint32_t)t;
    }
    const size_t l = m->csg.lattice_count++;
    m->csg.lattices[l] = (cv_lattice){at_line(m, 2000 + l),
                                      (int64_t)l,
                                      is_hexagonal,
                                      tiling,
                                      universes,
                                      order,
                                      count,
                                      used,
                                      CV_NONE};
    return (uint32_t)l;
}

/* List each universe's cells. */
static inline const cv_csg *finished(model *m)
{
    for (size_t u = 0; u < m->csg.universe_count; u++) {
        cv_universe *universe = &m->csg.universes[u];
        uint32_t *cells = room(m, universe->cell_count, sizeof *cells), *next = cells;
        for (uint32_t c = 0; c < m->csg.cell_count; c++)
            if (m->csg.cells[c].universe == u)
                *next++ = c;
        *universe = (cv_universe){(int64_t)u, cells, universe->cell_count};
    }
    return &m->csg;
}

static inline double between(model *m, double low, double high)
{
    return low + (high - low) * next_uniform(&m->draws);
}

static inline cv_xyz random_point(model *m, double size)
{
    double r[3];
    for (int i = 0; i < 3; i++)
        r[i] = between(m, -size, size);
    return cv_xyz_from(r);
}

static inline cv_xyz random_direction(model *m)
{
    return cv_unit(random_point(m, 1));
}

static inline cv_motion random_motion(model *m, double size)
{
    cv_motion motion = cv_translation(random_point(m, size));
    if (next_below(&m->draws, 2)) {
        motion.x = random_direction(m);
        motion.y = cv_unit(cv_cross(motion.x, random_direction(m)));
        motion.z = cv_cross(motion.x, motion.y);
    }
    return motion;
}

/* Half of the numbers are round, so that surfaces often coincide, touch or share a form. */
static inline double random_length(model *m, double size)
{
    const double share = next_uniform(&m->draws);
    return size * (next_below(&m->draws, 2) ? share : floor(4 * share) / 4);
}

/* An ellipsoid, a cylinder, a cone or a hyperboloid at any angle, multiplied out at any scale. */
static inline uint32_t random_quadric(model *m, double size)
{
    const cv_motion frame = random_motion(m, 0.5 * size);
    const double scales[] = {1, -1, 1e-7, 1e6}, scale = scales[next_below(&m->draws, 4)];
    const double thirds[] = {1.7, 0, -0.6}, third = thirds[next_below(&m->draws, 3)];
    const double radius = random_length(m, size) + (third < 0 ? 0 : 0.1 * size);
    const cv_xyz rows[] = {frame.x, frame.y, frame.z};
    cv_form form = {0};
    double level = scale * radius * radius;
    for (int i = 0; i < 3; i++) {
        const cv_xyz a = rows[i];
        const double weight = scale * (i == 2 ? third : 1), offset = cv_dot(a, frame.origin);
        form.square = cv_along(form.square, cv_times(a, a), weight);
        form.cross = cv_along(form.cross, cv_xyz_of(a.y * a.z, a.z * a.x, a.x * a.y), 2 * weight);
        form.slope = cv_along(form.slope, a, -2 * weight * offset);
        level -= weight * offset * offset;
    }
    return add_surface(m, CV_FORM_GENERAL, form, level);
}

static inline uint32_t random_surface(model *m, double size)
{
    const uint32_t kind = next_below(&m->draws, 9);
    const cv_xyz axis = cv_axis_vector((int)next_below(&m->draws, 3)), ones = {1, 1, 1};
    const double length = random_length(m, size), radius = length + 0.125 * size;
    const cv_xyz centre = cv_scaled(random_point(m, size), 0.5 * next_below(&m->draws, 2));
    const cv_xyz across = cv_minus(ones, axis);
    switch (kind) {
    case 0:
    case 1:
    case 2:
        return plane(m, cv_scaled(axis, kind ? 1 : -1), length - 0.5 * size);
    case 3:
        return plane(m, random_direction(m), length);
    case 4:
    case 5:
        return sphere(m, centre, radius);
    case 6:
        return add_surface(m, CV_FORM_ROUND, (cv_form){cv_times(centre, across), .square = across},
                           radius * radius);
    case 7:
        return add_surface(m, CV_FORM_ROUND,
                           (cv_form){centre, .square = cv_along(across, axis, -0.4)}, 0);
    default:
        return random_quadric(m, size);
    }
}

/* Of the surfaces from `first` on. */
static inline cv_csg_region random_region(model *m, size_t first, int depth)
{
    if (depth == 0 || next_below(&m->draws, 4) == 0) {
        const uint32_t surface =
            (uint32_t)first + next_below(&m->draws, m->csg.surface_count - first);
        return next_below(&m->draws, 3) ? below(surface) : above(surface);
    }
    cv_csg_region parts[4];
    const size_t count = 2 + next_below(&m->draws, 3);
    for (size_t i = 0; i < count; i++)
        parts[i] = random_region(m, first, depth - 1);
    return joined(m, next_below(&m->draws, 3) ? CV_INTERSECTION : CV_UNION, parts, count);
}

enum {
    RANDOM_UNIVERSES = 5
};

static inline void add_random_cell(model *m, uint32_t universe, cv_csg_region region, double size,
                                   bool is_sound)
{
    const uint32_t later = RANDOM_UNIVERSES - 1 - universe,
                   kind = next_below(&m->draws, later ? 4 : 1);
    cv_cell *cell;
    if (kind < 2) {
        matter(m, universe, region);
        return;
    }
    const uint32_t inner = universe + 1 + next_below(&m->draws, later);
    if (kind == 2) {
        cell = add_cell(m, universe, region, CV_FILL_UNIVERSE, inner);
    } else {
        const uint32_t flags = next_below(&m->draws, 8);
        const uint32_t lattice =
            add_lattice(m, flags & 1, 3, 0.5 * size, flags & 2, universe + 1, later);
        m->csg.lattices[lattice].outer = is_sound || flags & 4 ? inner : CV_NONE;
        cell = add_cell(m, universe, region, CV_FILL_LATTICE, lattice);
    }
    if (next_below(&m->draws, 2))
        move_fill(cell, random_motion(m, 0.3 * size));
}

/* A sound model has no overlaps and no gaps. The root's cells lie within a vacuum boundary. */
static inline model *random_model(uint64_t seed, double size, bool is_sound)
{
    model *m = new_model(200);
    m->draws = seed << 32;
    const cv_csg_region world = seed % 3 == 0 ? cube(m, 3, -size, size, CV_VACUUM)
                                : seed % 3 == 1
                                    ? below(with(m, CV_VACUUM, sphere(m, cv_xyz_of(0, 0, 0), size)))
                                    : hexagon(m, 0, 0, size, CV_VACUUM);
    for (uint32_t u = 0; u < RANDOM_UNIVERSES; u++) {
        const size_t first = m->csg.surface_count, cells = 1 + next_below(&m->draws, 6);
        for (uint32_t s = next_below(&m->draws, 14); s < 14; s++)
            random_surface(m, size);
        cv_csg_region left = u == 0 ? world : EVERYWHERE;
        for (size_t c = 0; c < cells; c++) {
            const bool is_rest = c + 1 == cells && (is_sound || next_below(&m->draws, 4));
            const cv_csg_region own = is_rest ? EVERYWHERE : random_region(m, first, 2);
            add_random_cell(m, u, ALL(m, left, own), size, is_sound);
            if (is_sound || next_below(&m->draws, 2))
                left = ALL(m, left, outside(m, own));
        }
        size *= 0.7;
    }
    finished(m);
    return m;
}

#endif

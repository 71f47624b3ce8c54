/* sources_space.c - read where a source's neutrons start, and which way they fly. */
#include "problems/neutronics/sources_draft.h"

#define SPACES "cartesian cylindrical spherical point box fission mesh cloud"
enum {
    POINT = CV_SPHERICAL + 1,
    BOX,
    FISSION,
    MESH,
    CLOUD
};

static const cv_triad usual_axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static cv_numbers read_lengths(cv_reader *reader, cv_node *node, const char *key, size_t least,
                               size_t most, const char *meaning)
{
    return cv_read_numbers(reader, node, key, least, most,
                           (cv_number_rule){-CV_HUGE, CV_HUGE, CV_REQUIRED, meaning});
}

static cv_xyz read_vector(cv_reader *reader, cv_node *node, const char *key, cv_xyz otherwise)
{
    const double *v = cv_node_child(node, key)
                          ? read_lengths(reader, node, key, 3, 3, "x, y and z").values
                          : NULL;
    return v ? cv_xyz_of(v[0], v[1], v[2]) : otherwise;
}

static cv_xyz read_direction(cv_reader *reader, cv_node *node, const char *key, cv_xyz otherwise)
{
    const cv_xyz v = read_vector(reader, node, key, otherwise);
    if (cv_dot(v, v) > 1e-200)
        return cv_unit(v);
    cv_reject(reader, node, "%s.%s has no length, so it gives no direction",
              cv_node_path(node).text, key);
    return otherwise;
}

/* The x axis is brought to a right angle with z. If it has no part in the answer, any will do. */
static cv_triad read_triad(cv_reader *reader, cv_node *node, const char *z_key, const char *x_key,
                           bool needs_x)
{
    const cv_xyz z = read_direction(reader, node, z_key, usual_axes.z);
    cv_xyz x = read_direction(reader, node, x_key, usual_axes.x);
    if (fabs(cv_dot(x, z)) > 1 - 1e-12) {
        if (needs_x)
            cv_reject(reader, node, "%s needs a %s that is not parallel to its %s",
                      cv_node_path(node).text, x_key, z_key);
        x = fabs(z.y) < 0.5 ? usual_axes.y : usual_axes.z;
        x = fabs(cv_dot(x, z)) < 0.9 ? x : usual_axes.x;
    }
    x = cv_unit(cv_along(x, z, -cv_dot(x, z)));
    return (cv_triad){x, {z.y * x.z - z.z * x.y, z.z * x.x - z.x * x.z, z.x * x.y - z.y * x.x}, z};
}

static void expect_cosine(const cv_piece_pool *pool, const cv_node *node, const char *key,
                          cv_mixed_law law)
{
    for (int32_t i = law.first; i < law.first + law.count; i++)
        if (pool->pieces[i].low < -1 - 1e-12 || pool->pieces[i].high > 1 + 1e-12)
            cv_reject(pool->reader, node, "%s.%s is a cosine, so it must stay from -1 to 1",
                      cv_node_path(node).text, key);
}

static bool is_full_turn(const cv_piece_pool *pool, cv_mixed_law law)
{
    const cv_source_piece *piece = law.count == 1 ? &pool->pieces[law.first] : NULL;
    return piece && piece->kind == CV_PIECE_FLAT &&
           fabs(piece->high - piece->low - 2 * M_PI) < 1e-4;
}

static void read_coordinates(cv_piece_pool *pool, cv_node *node, cv_coordinates coordinates,
                             cv_source *source)
{
    static const char *const keys[] = {"x y z type", "r phi z type origin r_dir z_dir",
                                       "r cos_theta phi type origin"};
    cv_expect_keys(pool->reader, node, keys[coordinates]);
    source->coordinates = coordinates;
    for (int axis = 0; axis < 3; axis++)
        source->position[axis] = cv_read_mixed_law(
            pool, node, cv_word_at(keys[coordinates], axis).text, cv_flat_piece(0, 0));
    source->origin = read_vector(pool->reader, node, "origin", source->origin);
    source->axes =
        read_triad(pool->reader, node, "z_dir", "r_dir", !is_full_turn(pool, source->position[1]));
    if (coordinates == CV_SPHERICAL)
        expect_cosine(pool, node, "cos_theta", source->position[1]);
}

/* A point is a box of no size. */
static void read_box(cv_piece_pool *pool, cv_node *node, bool is_point, cv_source *source)
{
    cv_expect_keys(pool->reader, node, "type parameters");
    const size_t count = is_point ? 3 : 6;
    const double *p = read_lengths(pool->reader, node, "parameters", count, count,
                                   is_point ? "x, y and z" : "x, y and z of two opposite corners")
                          .values;
    for (size_t axis = 0; p && axis < 3; axis++)
        source->position[axis] =
            cv_law_of_piece(pool, node, cv_flat_piece(p[axis], p[count - 3 + axis]));
}

/* NULL if all are alike. */
static const double *read_strengths(cv_reader *reader, cv_node *node, size_t count)
{
    const cv_number_rule rule = {0, CV_HUGE, CV_REQUIRED, "one for each point or mesh element"};
    return cv_node_child(node, "strengths")
               ? cv_read_numbers(reader, node, "strengths", count, count, rule).values
               : NULL;
}

static void read_cloud(cv_piece_pool *pool, cv_node *node, cv_source *source)
{
    cv_reader *reader = pool->reader;
    cv_expect_keys(reader, node, "type coords strengths");
    const cv_numbers points =
        read_lengths(reader, node, "coords", 3, SIZE_MAX, "x, y and z of each point");
    if (points.count % 3 != 0)
        cv_reject(reader, node, "%s.coords needs three numbers for each point",
                  cv_node_path(node).text);
    const double *strengths = read_strengths(reader, node, points.count / 3);
    for (size_t axis = 0; axis < 3 && cv_is_reading(reader); axis++) {
        const size_t first = pool->count;
        for (size_t i = 0; i < points.count / 3; i++) {
            const double x = points.values[3 * i + axis];
            cv_add_piece(pool, node, cv_flat_piece(x, x), strengths ? strengths[i] : 1);
        }
        source->position[axis] = cv_law_since(pool, node, first);
    }
}

/* An element's extent along one axis, as a law that is even in volume. `measure` is multiplied by
 * that axis's factor in the volume. */
static cv_source_piece element_piece(const cv_mesh *mesh, int axis, size_t element, double *measure)
{
    if (axis >= mesh->rank)
        return cv_flat_piece(0, 0);
    for (int before = 0; before < axis; before++)
        element /= mesh->size[before];
    const double *edges = mesh->edges[axis] + element % mesh->size[axis];
    const double low = edges[0], high = edges[1];
    const bool is_sphere = mesh->kind == CV_MESH_SPHERICAL;
    if (axis == 0 && (is_sphere || mesh->kind == CV_MESH_CYLINDRICAL)) {
        *measure *= (high - low) * (is_sphere ? high * high + high * low + low * low : high + low);
        return cv_power_piece(low, high, is_sphere ? 2 : 1);
    }
    const cv_source_piece piece = axis == 1 && is_sphere
                                      ? cv_flat_piece(cv_heading_at(low).x, cv_heading_at(high).x)
                                      : cv_flat_piece(low, high);
    *measure *= piece.high - piece.low;
    return piece;
}

static const cv_mesh *find_mesh(cv_reader *reader, const cv_description *description, cv_node *node)
{
    const cv_number_rule rule = {0, 0x1p63, CV_REQUIRED, "the ID of a mesh"};
    const int64_t id = (int64_t)cv_read_count(reader, node, "mesh_id", rule);
    for (size_t m = 0; m < description->mesh_count; m++)
        if (description->meshes[m].id == id)
            return &description->meshes[m].mesh;
    cv_reject(reader, node, "%s names mesh %lld, but there is none with that ID",
              cv_node_path(node).text, (long long)id);
    return NULL;
}

static void read_mesh(struct cv_source_drafts *drafts, cv_node *node, cv_source *source)
{
    cv_piece_pool *pool = &drafts->pool;
    cv_reader *reader = pool->reader;
    cv_expect_keys(reader, node, "type mesh_id volume_normalized strengths");
    const cv_mesh *mesh = find_mesh(reader, drafts->description, node);
    if (!mesh)
        return;
    const size_t count = (size_t)mesh->size[0] * mesh->size[1] * mesh->size[2];
    const double *strengths = read_strengths(reader, node, count);
    const bool by_volume = cv_read_flag(reader, node, "volume_normalized", true);
    for (int axis = 0; axis < 3; axis++) {
        const size_t first = pool->count;
        for (size_t i = 0; i < count && cv_is_reading(reader); i++) {
            double volume = 1;
            const cv_source_piece x = element_piece(mesh, 0, i, &volume);
            const cv_source_piece y = element_piece(mesh, 1, i, &volume);
            const cv_source_piece z = element_piece(mesh, 2, i, &volume);
            cv_add_piece(pool, node,
                         axis == 0   ? x
                         : axis == 1 ? y
                                     : z,
                         (strengths ? strengths[i] : 1) * (by_volume ? volume : 1));
        }
        source->position[axis] = cv_law_since(pool, node, first);
    }
    source->origin = mesh->origin;
    source->coordinates = mesh->kind == CV_MESH_SPHERICAL     ? CV_SPHERICAL
                          : mesh->kind == CV_MESH_CYLINDRICAL ? CV_CYLINDRICAL
                                                              : CV_CARTESIAN;
}

static void read_space(struct cv_source_drafts *drafts, cv_node *node, cv_source *source)
{
    cv_piece_pool *pool = &drafts->pool;
    const int type = cv_read_distribution_type(pool->reader, node, SPACES);
    source->needs_fissile |= type == FISSION;
    source->is_joint = type == MESH || type == CLOUD;
    if (type == MESH)
        read_mesh(drafts, node, source);
    else if (type == CLOUD)
        read_cloud(pool, node, source);
    else if (type >= POINT)
        read_box(pool, node, type == POINT, source);
    else
        read_coordinates(pool, node, (cv_coordinates)type, source);
}

void cv_read_source_space(struct cv_source_drafts *drafts, cv_node *node, cv_source *source)
{
    cv_piece_pool *pool = &drafts->pool;
    cv_node *space = cv_node_child(node, "space");
    const size_t first = pool->count;
    source->axes = usual_axes;
    if (space)
        read_space(drafts, space, source);
    for (int axis = 0; !space && axis < 3; axis++)
        source->position[axis] = cv_law_of_piece(pool, node, cv_flat_piece(0, 0));
    for (size_t i = first; i < pool->count; i++)
        source->is_thin |= pool->pieces[i].low == pool->pieces[i].high;
}

void cv_read_source_angle(cv_piece_pool *pool, cv_node *node, cv_source *source)
{
    cv_reader *reader = pool->reader;
    cv_node *angle = cv_node_child(node, "angle");
    if (!angle)
        return;
    source->angle =
        (uint32_t)cv_read_distribution_type(reader, angle, "isotropic monodirectional mu-phi");
    const bool has_laws = source->angle == CV_MU_PHI;
    cv_expect_keys(reader, angle,
                   has_laws ? "type reference_uvw reference_vwu mu phi" : "type reference_uvw");
    if (has_laws) {
        source->mu = cv_read_mixed_law(pool, angle, "mu", cv_flat_piece(-1, 1));
        source->phi = cv_read_mixed_law(pool, angle, "phi", cv_flat_piece(0, 2 * M_PI));
        expect_cosine(pool, angle, "mu", source->mu);
    }
    source->heading = read_triad(reader, angle, "reference_uvw", "reference_vwu",
                                 has_laws && !is_full_turn(pool, source->phi));
}

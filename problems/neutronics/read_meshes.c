/* read_meshes.c - structured meshes, and the shapes and edges of other grids. */
#include "problems/neutronics/read.h"

static const double max_bins = 1e9, max_edges = 2e7;
static const double max_coordinate = 1e99; /* cm; people write 1e50 or so for "endless" */

cv_dimension cv_read_dimension(cv_reader *reader, cv_node *mapping, size_t least_rank)
{
    const cv_numbers numbers = cv_read_numbers(
        reader, mapping, "dimension", least_rank, 3,
        (cv_number_rule){1, CV_MAX_ALONG_AXIS, CV_REQUIRED, "how many there are along x, y and z"});
    cv_dimension dimension = {(int)numbers.count, {1, 1, 1}};
    for (size_t axis = 0; axis < numbers.count; axis++) {
        dimension.along[axis] = (uint32_t)numbers.values[axis];
        if (dimension.along[axis] != numbers.values[axis])
            cv_reject(reader, numbers.node, "%s must be whole numbers",
                      cv_node_path(numbers.node).text);
    }
    return dimension;
}

static bool is_rising(const double *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!(values[i] > values[i - 1]))
            return false;
    return true;
}

cv_numbers cv_read_edges(cv_reader *reader, cv_node *mapping, const char *key, cv_number_rule rule)
{
    const cv_numbers edges = cv_read_numbers(reader, mapping, key, 2, SIZE_MAX, rule);
    if (!is_rising(edges.values, edges.count))
        cv_reject(reader, edges.node, "%s must rise, from each entry to the next",
                  cv_node_path(edges.node).text);
    return edges;
}

static void read_regular(cv_reader *reader, cv_node *node, cv_mesh *mesh)
{
    cv_expect_keys(reader, node, "name type dimension lower_left upper_right width");
    const cv_dimension size = cv_read_dimension(reader, node, 1);
    const size_t rank = (size_t)size.rank;
    const bool has_width = cv_node_child(node, "width");
    if (has_width && cv_node_child(node, "upper_right"))
        cv_reject(reader, node, "%s has both 'upper_right' and 'width'; remove one",
                  cv_node_path(node).text);
    const cv_number_rule rule = {-max_coordinate, max_coordinate, CV_REQUIRED,
                                 "one for each entry of 'dimension', in cm"};
    const double *low = cv_read_numbers(reader, node, "lower_left", rank, rank, rule).values;
    const cv_numbers extent =
        cv_read_numbers(reader, node, has_width ? "width" : "upper_right", rank, rank, rule);
    mesh->rank = size.rank;
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t count = mesh->size[axis] = size.along[axis];
        double *edges = axis < rank ? cv_reader_array(reader, count + 1, sizeof *edges) : NULL;
        if (!edges)
            continue;
        const double given = extent.values[axis];
        const double width = has_width ? given : (given - low[axis]) / count;
        for (uint32_t i = 0; i <= count; i++)
            edges[i] = i == count && !has_width ? given : low[axis] + i * width;
        if (!is_rising(edges, count + 1))
            cv_reject(reader, extent.node, "%s leaves the bins no width; it must be above %s",
                      cv_node_path(extent.node).text, has_width ? "0" : "lower_left");
        mesh->edges[axis] = edges;
    }
}

static cv_number_rule grid_rule(const char *key)
{
    if (cv_same_name(key, "r_grid"))
        return (cv_number_rule){0, max_coordinate, CV_REQUIRED, "radii, in cm"};
    if (cv_same_name(key, "phi_grid"))
        return (cv_number_rule){0, 2 * M_PI, CV_REQUIRED, "azimuths, in radians"};
    if (cv_same_name(key, "theta_grid"))
        return (cv_number_rule){0, M_PI, CV_REQUIRED, "polar angles, in radians"};
    return (cv_number_rule){-max_coordinate, max_coordinate, CV_REQUIRED, "edges, in cm"};
}

static void read_grids(cv_reader *reader, cv_node *node, cv_mesh *mesh)
{
    const char *keys = mesh->kind == CV_MESH_RECTILINEAR ? "x_grid y_grid z_grid name type"
                       : mesh->kind == CV_MESH_CYLINDRICAL
                           ? "r_grid phi_grid z_grid origin name type"
                           : "r_grid theta_grid phi_grid origin name type";
    cv_expect_keys(reader, node, keys);
    mesh->rank = 3;
    mesh->origin = cv_read_point(reader, node, "origin");
    for (int axis = 0; axis < 3; axis++) {
        const cv_word key = cv_word_at(keys, axis);
        const cv_numbers edges = cv_read_edges(reader, node, key.text, grid_rule(key.text));
        mesh->edges[axis] = edges.values;
        mesh->size[axis] = edges.count ? (uint32_t)edges.count - 1 : 1;
    }
}

static cv_mesh read_mesh(cv_reader *reader, cv_node *node)
{
    const cv_node *type = cv_node_child(node, "type");
    if (type && cv_same_name(type->text, "unstructured"))
        cv_reject(reader, type, "%s: an unstructured mesh is not supported",
                  cv_node_path(node).text);
    cv_mesh mesh = {.kind = CV_MESH_REGULAR};
    if (type)
        mesh.kind = (cv_mesh_kind)cv_read_choice(reader, node, "type",
                                                 "regular rectilinear cylindrical spherical", NULL);
    if (mesh.kind == CV_MESH_REGULAR)
        read_regular(reader, node, &mesh);
    else
        read_grids(reader, node, &mesh);
    if ((double)mesh.size[0] * mesh.size[1] * mesh.size[2] > max_bins)
        cv_reject(reader, node, "%s is past the limit of %g bins", cv_node_path(node).text,
                  max_bins);
    return mesh;
}

void cv_read_meshes(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue all = cv_read_catalogue(reader, root, "meshes", "mesh");
    description->catalogues.meshes = all;
    description->meshes = cv_reader_array(reader, all.count, sizeof(cv_named_mesh));
    double edges = 0;
    for (size_t i = 0; i < all.count && cv_is_reading(reader); i++) {
        const cv_mesh mesh = read_mesh(reader, all.nodes[i]);
        description->meshes[description->mesh_count++] =
            (cv_named_mesh){all.nodes[i], all.ids[i], mesh};
        edges += (double)mesh.size[0] + mesh.size[1] + mesh.size[2];
        if (edges > max_edges)
            cv_reject(reader, all.nodes[i], "the meshes are past the limit of %g edges in all",
                      max_edges);
    }
    if (!cv_node_child(root, "entropy_mesh"))
        return;
    const uint32_t mesh = cv_read_reference(reader, root, "entropy_mesh", &all);
    if (mesh != CV_NONE && description->meshes[mesh].mesh.kind != CV_MESH_REGULAR)
        cv_reject(reader, cv_node_child(root, "entropy_mesh"),
                  "entropy_mesh must be a regular mesh");
    description->entropy_mesh = description->settings.generation_size ? mesh : CV_NONE;
}

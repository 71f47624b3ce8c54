/* read_surfaces.c - surfaces as forms and levels, and their boundary conditions. */
#include <inttypes.h>
#include <string.h>

#include "core/input/model.h"
#include "problems/neutronics/read.h"

/* Where each family starts in CV_SURFACE_TYPES. One of three has a member for each axis. */
enum {
    AXIS_PLANE = 0,
    CYLINDER = 3,
    CONE = 6,
    PLANE = 9,
    SPHERE,
    QUADRIC
};

static cv_xyz on_axis(int axis, double along, double across)
{
    return cv_xyz_of(axis == 0 ? along : across, axis == 1 ? along : across,
                     axis == 2 ? along : across);
}

/* The cosine of a right angle comes out as 6e-17, which would put the plane's box 1e16 cm away. */
static double cleaned(double component)
{
    return fabs(component) < 1e-14 ? 0 : component;
}

/* slope . r = level */
static void make_plane(cv_reader *reader, const cv_node *node, cv_xyz slope, double level,
                       cv_surface *surface)
{
    const double length = sqrt(cv_dot(slope, slope));
    if (!(length * CV_MAX_LENGTH > fabs(level))) {
        cv_reject(reader, node, "%s describe no surface: those of x, y and z are all 0, or nearly",
                  cv_node_path(node).text);
        return;
    }
    surface->kind = CV_FORM_PLANE;
    surface->form.slope =
        cv_xyz_of(cleaned(slope.x / length), cleaned(slope.y / length), cleaned(slope.z / length));
    surface->level = level / length;
}

static void make_round(cv_xyz centre, cv_xyz square, double radius, cv_surface *surface)
{
    surface->kind = CV_FORM_ROUND;
    surface->form = (cv_form){.centre = centre, .square = square};
    surface->level = radius * radius;
}

/* OpenMC's is A xx + B yy + C zz + D xy + E yz + F xz + G x + H y + J z + K. */
static void make_quadric(cv_reader *reader, cv_numbers coefficients, cv_surface *surface)
{
    const double *c = coefficients.values;
    const cv_form form = {
        .square = {c[0], c[1], c[2]}, .cross = {c[4], c[5], c[3]}, .slope = {c[6], c[7], c[8]}};
    if (cv_dot(form.square, form.square) + cv_dot(form.cross, form.cross) == 0) {
        make_plane(reader, coefficients.node, form.slope, 0 - c[9], surface);
        return;
    }
    surface->kind = CV_FORM_GENERAL;
    surface->form = form;
    surface->level = 0 - c[9];
}

static void read_shape(cv_reader *reader, cv_node *node, cv_surface *surface)
{
    const cv_node *named = cv_node_child(node, "type");
    if (named && cv_word_index("x-torus y-torus z-torus", named->text) >= 0)
        cv_reject(reader, named, "%s: the surface type '%s' is not supported",
                  cv_node_path(node).text, named->text);
    const int type = cv_read_choice(reader, node, "type", CV_SURFACE_TYPES, NULL), axis = type % 3;
    const char *names = cv_coefficient_names(type);
    const size_t count = cv_count_words(names);
    const cv_numbers coefficients =
        cv_read_numbers(reader, node, "coeffs", count, count,
                        (cv_number_rule){-CV_MAX_LENGTH, CV_MAX_LENGTH, CV_REQUIRED, names});
    const double *c = coefficients.values;
    if (!c)
        return;
    if (strchr(names, 'r') && c[count - 1] < 0)
        cv_reject(reader, coefficients.node, "%s are %s, and the last cannot be negative",
                  cv_node_path(coefficients.node).text, names);
    if (type < CYLINDER)
        make_plane(reader, coefficients.node, on_axis(axis, 1, 0), c[0], surface);
    else if (type < CONE)
        make_round(
            cv_xyz_of(axis == 0 ? 0 : c[0], axis == 1 ? 0 : c[axis / 2], axis == 2 ? 0 : c[1]),
            on_axis(axis, 0, 1), c[2], surface);
    else if (type < PLANE)
        make_round(cv_xyz_of(c[0], c[1], c[2]), on_axis(axis, 0 - c[3], 1), 0, surface);
    else if (type == PLANE)
        make_plane(reader, coefficients.node, cv_xyz_of(c[0], c[1], c[2]), c[3], surface);
    else if (type == SPHERE)
        make_round(cv_xyz_of(c[0], c[1], c[2]), cv_xyz_of(1, 1, 1), c[3], surface);
    else
        make_quadric(reader, coefficients, surface);
}

static void read_condition(cv_reader *reader, cv_node *node, cv_surface *surface)
{
    cv_node *boundary = cv_node_child(node, "boundary");
    if (!boundary || (boundary->kind == CV_SCALAR && !boundary->text[0]))
        return;
    if (cv_word_index("reflect reflecting", boundary->text) >= 0)
        boundary->text = "reflective";
    else if (cv_same_name(boundary->text, "transmit"))
        boundary->text = "transmission";
    surface->condition = (cv_condition)cv_read_choice(
        reader, node, "boundary", "transmission vacuum reflective white periodic", NULL);
    if (surface->condition > CV_VACUUM && cv_node_child(node, "albedo"))
        surface->albedo = cv_read_number(
            reader, node, "albedo",
            (cv_number_rule){0, 1000, CV_REQUIRED, "the share of the weight that comes back"});
}

static void pair(cv_reader *reader, cv_surface *surfaces, uint32_t a, uint32_t b)
{
    const cv_surface *first = &surfaces[a], *second = &surfaces[b];
    const char *fault = NULL;
    if (a == b)
        fault = "they are one surface";
    else if (second->condition != CV_PERIODIC)
        fault = "the second does not have boundary=\"periodic\"";
    else if (first->kind != CV_FORM_PLANE || second->kind != CV_FORM_PLANE)
        fault = "only planes can be periodic";
    else if ((first->partner != CV_NONE && first->partner != b) ||
             (second->partner != CV_NONE && second->partner != a))
        fault = "one of them has another partner";
    if (fault)
        cv_reject(reader, first->node,
                  "surfaces %" PRId64 " and %" PRId64 " cannot be periodic partners: %s", first->id,
                  second->id, fault);
    surfaces[a].partner = b;
    surfaces[b].partner = a;
}

/* As in OpenMC, two surfaces that name no partner are each other's. */
static void pair_periodic_surfaces(cv_reader *reader, const cv_catalogue *all, cv_surface *surfaces)
{
    for (uint32_t s = 0; s < all->count && cv_is_reading(reader); s++) {
        if (surfaces[s].condition != CV_PERIODIC ||
            !cv_node_child(all->nodes[s], "periodic_surface_id"))
            continue;
        const uint32_t named = cv_read_reference(reader, all->nodes[s], "periodic_surface_id", all);
        if (named != CV_NONE)
            pair(reader, surfaces, s, named);
    }
    uint32_t single[2] = {0, 0};
    size_t singles = 0;
    for (uint32_t s = 0; s < all->count && cv_is_reading(reader); s++)
        if (surfaces[s].condition == CV_PERIODIC && surfaces[s].partner == CV_NONE)
            single[singles++ > 0] = s;
    if (singles == 2)
        pair(reader, surfaces, single[0], single[1]);
    else if (singles > 0)
        cv_reject(reader, all->nodes[single[0]],
                  "periodic surface %" PRId64 " has no partner; name it with periodic_surface_id, "
                  "which only one pair can do without",
                  all->ids[single[0]]);
}

void cv_read_surfaces(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue all = cv_read_catalogue(reader, root, "surfaces", "surface");
    cv_csg *csg = &description->csg;
    description->catalogues.surfaces = all;
    csg->surfaces = cv_reader_array(reader, all.count, sizeof *csg->surfaces);
    for (size_t i = 0; i < all.count && cv_is_reading(reader); i++) {
        cv_node *node = all.nodes[i];
        cv_surface *surface = &csg->surfaces[csg->surface_count++];
        *surface = (cv_surface){.node = node, .id = all.ids[i], .albedo = 1, .partner = CV_NONE};
        cv_expect_keys(reader, node, "type coeffs boundary name albedo periodic_surface_id");
        read_shape(reader, node, surface);
        read_condition(reader, node, surface);
    }
    pair_periodic_surfaces(reader, &all, csg->surfaces);
}

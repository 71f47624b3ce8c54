#include "core/geometry/periodic.h"

#include <inttypes.h>

#define PARALLEL 2e-14 /* the squared sine below which planes count as parallel, as in OpenMC */

/* Bit 0 if it names the negative side, and bit 1 if the positive. */
static int sides_named(const cv_csg_region *region, uint32_t surface)
{
    if (region->kind == CV_HALF_SPACE)
        return region->surface == surface ? 1 << region->is_positive : 0;
    int sides = 0;
    for (size_t i = 0; i < region->count; i++)
        sides |= sides_named(&region->parts[i], surface);
    return sides;
}

/* The plane, with its normal out of the cells. A gate's cells are on the side that they name; if
 * they name both, the normal is 0. */
static cv_face outward(const cv_outline *o, const cv_boundary *boundary)
{
    int sides = 0;
    for (size_t c = 0; c < o->csg->cell_count && boundary->side == 0; c++)
        if (o->usage[o->csg->cells[c].universe].height > 0)
            sides |= sides_named(&o->csg->cells[c].region, boundary->surface);
    const double sign = (sides == 1) - (sides == 2) - boundary->side;
    return (cv_face){cv_scaled(boundary->form.slope, sign), sign * boundary->level};
}

/* Rodrigues' formula, where the length of `axis` is the sine. */
static cv_xyz turned(cv_xyz v, cv_xyz axis, double cosine)
{
    const cv_xyz once = cv_cross(axis, v);
    return cv_along(cv_along(v, once, 1), cv_cross(axis, once), 1 / (1 + cosine));
}

/* About the line where the planes meet, so that what leaves by one comes in by the other. */
static cv_motion rotation_between(cv_face from, cv_face to)
{
    const cv_xyz axis = cv_cross(to.normal, from.normal);
    const double cosine = -cv_dot(from.normal, to.normal), scale = 1 / cv_dot(axis, axis);
    const cv_xyz on_line =
        cv_along(cv_scaled(from.normal, scale * (from.level + cosine * to.level)), to.normal,
                 scale * (to.level + cosine * from.level));
    const cv_xyz back = cv_scaled(axis, -1); /* the rows of a rotation are its inverse's columns */
    return (cv_motion){
        cv_minus(on_line, turned(on_line, back, cosine)), turned(cv_axis_vector(0), back, cosine),
        turned(cv_axis_vector(1), back, cosine), turned(cv_axis_vector(2), back, cosine)};
}

/* Returns NULL, or why they cannot be joined. */
static const char *join(const cv_outline *o, cv_boundary *boundary, const cv_boundary *partner)
{
    if (boundary->kind != CV_FORM_PLANE || partner->kind != CV_FORM_PLANE)
        return "only planes can be periodic";
    const cv_face from = outward(o, boundary), to = outward(o, partner);
    if (cv_dot(from.normal, from.normal) == 0 || cv_dot(to.normal, to.normal) == 0)
        return "there are cells on both sides of one of them";
    const cv_xyz axis = cv_cross(from.normal, to.normal);
    if (cv_dot(axis, axis) > PARALLEL)
        boundary->to_partner = rotation_between(from, to);
    else if (cv_dot(from.normal, to.normal) < 0)
        boundary->to_partner = cv_translation(cv_scaled(from.normal, from.level + to.level));
    else
        return "they are parallel, and the cells do not lie between them";
    return NULL;
}

void cv_join_periodic(const cv_outline *outline, cv_boundary *list, const uint32_t *places)
{
    const cv_csg *csg = outline->csg;
    for (size_t s = 0; s < csg->surface_count; s++) {
        const cv_surface *surface = &csg->surfaces[s];
        if (surface->condition != CV_PERIODIC || places[s] == CV_NONE)
            continue;
        if (surface->partner >= csg->surface_count)
            cv_give_up(outline->shop, surface->node, "periodic surface %" PRId64 " has no partner",
                       surface->id);
        cv_boundary *boundary = &list[places[s]];
        boundary->partner = places[surface->partner];
        const char *fault = boundary->partner == CV_NONE
                                ? "the second bounds no cell"
                                : join(outline, boundary, &list[boundary->partner]);
        if (fault)
            cv_give_up(outline->shop, surface->node,
                       "surfaces %" PRId64 " and %" PRId64 " cannot be a periodic pair: %s",
                       surface->id, csg->surfaces[surface->partner].id, fault);
    }
}

/* boundary.h - surfaces at which a flight must stop: boundary conditions, and tallied surfaces.
 *
 * They are kept apart from the graph of walk.h, since delta tracking sees no other surface. A
 * boundary acts only on a particle that crosses it out of a cell whose region names it. Most are
 * *walls*: the compiler has shown that every cell lies on one side, and that those which touch it
 * name it. The others are *gates*, which are met from either side and ask a graph of their own
 * whether they act. Ask it about a point that is a few `step`s short of the surface.
 */
#ifndef CV_CORE_GEOMETRY_BOUNDARY_H
#define CV_CORE_GEOMETRY_BOUNDARY_H

#include "core/geometry/walk.h"

typedef enum {
    CV_TRANSMISSION,
    CV_VACUUM,
    CV_REFLECTIVE,
    CV_WHITE,
    CV_PERIODIC
} cv_condition;

typedef struct {
    cv_form form;
    double level;
    double side;   /* of a wall, the sign of f - level in the cells; 0 for a gate */
    double step;   /* cm; a point this far from the surface is safely off it */
    double albedo; /* multiplies the weight, under any condition that turns a particle back */
    uint64_t gate; /* an edge, whose walk ends in CV_VOID where the gate acts, else in CV_NO_CELL */
    cv_motion to_partner; /* periodic: takes a point that leaves to where it comes back in */
    uint32_t kind;        /* a cv_form_kind */
    uint32_t condition;
    uint32_t partner; /* periodic: its index among the boundaries */
    uint32_t surface; /* its index in the cv_csg */
} cv_boundary;

enum {
    CV_BOX_FACES = 6
};

/* The first CV_BOX_FACES boundaries are the walls at low x, high x, low y and so on, which `low`
 * and `high` repeat. Where there is no such wall, its entry is all zeros and its bound is -CV_FAR
 * or CV_FAR. Other walls follow, and then gates. */
typedef struct {
    const cv_boundary *list;
    uint64_t count;
    cv_xyz low, high;
} cv_boundaries;

typedef struct {
    double distance;
    uint64_t boundary;
} cv_hit;

CV_KERNEL cv_hit cv_hit_box(const cv_boundaries *boundaries, cv_xyz r, cv_xyz u)
{
    const cv_xyz low = boundaries->low, high = boundaries->high;
    const cv_approach x = {u.x < 0 ? r.x - low.x : high.x - r.x, fabs(u.x)};
    const cv_approach y = {u.y < 0 ? r.y - low.y : high.y - r.y, fabs(u.y)};
    const cv_approach z = {u.z < 0 ? r.z - low.z : high.z - r.z, fabs(u.z)};
    const bool x_first = x.gap * y.speed < y.gap * x.speed;
    const cv_approach xy = {x_first ? x.gap : y.gap, x_first ? x.speed : y.speed};
    const bool xy_first = xy.gap * z.speed < z.gap * xy.speed;
    const uint64_t face_x = 1 - (cv_bits(u.x) >> 63), face_y = 3 - (cv_bits(u.y) >> 63);
    const double distance = (xy_first ? xy.gap : z.gap) / (xy_first ? xy.speed : z.speed);
    const cv_hit hit = {cv_max(0, cv_min(distance, CV_FAR)),
                        xy_first ? (x_first ? face_x : face_y) : 5 - (cv_bits(u.z) >> 63)};
    return hit;
}

/* `kind` is the boundary's, given apart so that it can be a constant. A point that rounding has
 * put behind a wall counts as on it. */
CV_KERNEL double cv_distance_to_boundary(const cv_boundary *boundary, cv_form_kind kind, cv_xyz r,
                                         cv_xyz u)
{
    const cv_parabola f = cv_form_along(&boundary->form, kind, r, u);
    const double excess = f.value - boundary->level;
    const double side = copysign(1.0, boundary->side + (1 - fabs(boundary->side)) * excess);
    return cv_distance_to_close(f, kind, side, cv_max(side * excess, 0));
}

/* The graph takes it for granted that a point is within the walls. */
CV_ROUTINE bool cv_is_within_walls(const cv_boundaries *boundaries, cv_xyz r)
{
    for (uint64_t b = 0; b < boundaries->count; b++) {
        const cv_boundary *wall = &boundaries->list[b];
        if (wall->side * (cv_form_value(&wall->form, CV_FORM_GENERAL, r) - wall->level) < 0)
            return false;
    }
    return true;
}

/* Where a ray starts from, for any point in space. One on a surface is on the side that it faces.
 */
CV_ROUTINE cv_place cv_locate_anywhere(const cv_graph *graph, const cv_boundaries *boundaries,
                                       cv_xyz r, cv_xyz u)
{
    const cv_place nowhere = {CV_NO_CELL, CV_NO_CELL, CV_FAR};
    const cv_xyz ahead = cv_along(r, u, CV_OVERSHOOT);
    return cv_is_within_walls(boundaries, ahead) ? cv_locate(graph, graph->root, ahead, u)
                                                 : nowhere;
}

#endif

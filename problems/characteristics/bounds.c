/* bounds.c - the tightest box about a model, from the corners at which its plane walls meet.
 *
 * The compiler's own box only has to hold the model, and is loose where walls are oblique.
 */
#include "core/geometry/quadric.h"
#include "problems/characteristics/plan.h"

enum {
    MOST_PLANES = 64 /* any more are left out, which only loosens the box */
};

static const double horizon = 1e7; /* cm */

static size_t list_planes(const cv_geometry *g, cv_face *planes)
{
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const cv_xyz up = {axis == 0, axis == 1, axis == 2};
        planes[count++] = (cv_face){up, fmin(cv_component(g->high, axis), horizon)};
        planes[count++] = (cv_face){cv_scaled(up, -1), fmin(-cv_component(g->low, axis), horizon)};
    }
    for (size_t b = CV_BOX_FACES; b < g->boundaries.count && count < MOST_PLANES; b++) {
        const cv_boundary *wall = &g->boundaries.list[b];
        if (wall->kind == CV_FORM_PLANE && wall->side != 0)
            planes[count++] =
                (cv_face){cv_scaled(wall->form.slope, -wall->side), -wall->side * wall->level};
    }
    return count;
}

/* Whether three planes meet in a point that is within all the others. */
static bool find_corner(const cv_face *planes, size_t count, cv_face a, cv_face b, cv_face c,
                        cv_xyz *corner)
{
    const double determinant = cv_dot(a.normal, cv_cross(b.normal, c.normal));
    if (fabs(determinant) < 1e-6)
        return false;
    *corner = cv_scaled(cv_cross(b.normal, c.normal), a.level / determinant);
    *corner = cv_along(*corner, cv_cross(c.normal, a.normal), b.level / determinant);
    *corner = cv_along(*corner, cv_cross(a.normal, b.normal), c.level / determinant);
    for (size_t i = 0; i < count; i++)
        if (cv_dot(planes[i].normal, *corner) > planes[i].level + CV_THINNEST / 10)
            return false;
    return true;
}

void cv_bound_axis(const cv_geometry *geometry, int axis, double *low, double *high)
{
    cv_face planes[MOST_PLANES];
    const size_t count = list_planes(geometry, planes);
    *low = horizon;
    *high = -horizon;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            for (size_t k = 0; k < j; k++) {
                cv_xyz corner;
                if (!find_corner(planes, count, planes[i], planes[j], planes[k], &corner))
                    continue;
                *low = fmin(*low, cv_component(corner, axis));
                *high = fmax(*high, cv_component(corner, axis));
            }
    *low = fabs(*low) < horizon / 2 ? *low : -CV_FAR;
    *high = fabs(*high) < horizon / 2 ? *high : CV_FAR;
}

/* quadric.h - what can be proved about the sides of a surface, and how finely it can be resolved.
 *
 * Proofs are cautious: "false", or a box left as it was, means only that nothing was shown. They
 * overlook anything thinner than CV_SLIVER. A `side` is -1 for f <= level, and 1 for f > level.
 */
#ifndef CV_CORE_GEOMETRY_QUADRIC_H
#define CV_CORE_GEOMETRY_QUADRIC_H

#include "core/geometry/box.h"

typedef struct {
    const cv_form *form;
    cv_form_kind kind;
    double level;
    double gradient;  /* a typical length of the gradient of f, on the surface */
    double tolerance; /* a change of f that is only a sliver */
    double radius;    /* of a sphere, or of a circular cylinder along an axis; else 0 */
} cv_quadric;

cv_quadric cv_quadric_of(const cv_form *form, cv_form_kind kind, double level);

/* The side that a whole box is on, or 0. */
int cv_side_of_box(const cv_quadric *quadric, const cv_box *box);

/* Shrink a box around its part on one side. */
void cv_narrow_box(const cv_quadric *quadric, int side, cv_box *box);

/* Whether two sides have no point in common. Equal forms must have one address. */
bool cv_sides_are_apart(const cv_quadric *a, int side_a, const cv_quadric *b, int side_b);

/* The points with normal . r <= level. */
typedef struct {
    cv_xyz normal;
    double level;
} cv_face;

/* Shrink a box around the points behind all the faces. The time is cubic in their count. */
void cv_narrow_to_faces(const cv_face *faces, size_t count, cv_box *box);

/* A distance from the surface, in cm, that is safely more than rounding can move it or a point near
 * it. No coordinate is larger than those of `extent`. */
double cv_blur(const cv_quadric *quadric, cv_xyz extent);

#endif

#include "core/geometry/quadric.h"

typedef struct {
    double low, high;
} interval;

static bool is_zero(cv_xyz v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static double largest(cv_xyz v)
{
    return cv_max(fabs(v.x), cv_max(fabs(v.y), fabs(v.z)));
}

static cv_xyz matrix_times(const cv_form *form, cv_xyz v)
{
    return cv_form_matrix_times(form, CV_FORM_GENERAL, v);
}

static cv_xyz gradient_at(const cv_form *form, cv_xyz r)
{
    return cv_along(form->slope, matrix_times(form, cv_minus(r, form->centre)), 2);
}

/* The rows of the inverse of a matrix with these columns. Returns its determinant. */
static double invert(const cv_xyz columns[3], cv_xyz rows[3])
{
    const double determinant = cv_dot(columns[0], cv_cross(columns[1], columns[2]));
    for (int i = 0; i < 3; i++)
        rows[i] = cv_scaled(cv_cross(columns[(i + 1) % 3], columns[(i + 2) % 3]),
                            determinant == 0 ? 0 : 1 / determinant);
    return determinant;
}

/* Where the gradient is least: a centre, or a point on an axis. Damped least squares, since the
 * matrix of a cylinder or a paraboloid has no inverse. `size` is that of the matrix. */
static cv_xyz flattest_point(const cv_form *form, double size)
{
    cv_xyz columns[3], rows[3], point = form->centre;
    for (int i = 0; i < 3; i++) {
        const cv_xyz column = cv_scaled(matrix_times(form, cv_axis_vector(i)), 1 / size);
        columns[i] =
            cv_along(cv_scaled(matrix_times(form, column), 1 / size), cv_axis_vector(i), 1e-6);
    }
    invert(columns, rows);
    for (int pass = 0; pass < 8; pass++) {
        const cv_xyz pull = matrix_times(form, cv_scaled(gradient_at(form, point), 1 / size));
        const cv_xyz step = {cv_dot(rows[0], pull), cv_dot(rows[1], pull), cv_dot(rows[2], pull)};
        point = cv_along(point, step, -0.5 / size);
    }
    return point;
}

/* Exact for planes, spheres and circular cylinders. A cone's is taken 0.01 cm from its apex, so
 * that its margin does not blunt it. */
static double typical_gradient(const cv_form *form, double level)
{
    const double size = cv_max(largest(form->square), largest(form->cross));
    const cv_xyz point =
        size == 0 || is_zero(form->slope) ? form->centre : flattest_point(form, size);
    const cv_xyz slope = gradient_at(form, point);
    const double value = cv_form_value(form, CV_FORM_GENERAL, point);
    const double square = cv_dot(slope, slope) + 4 * size * fabs(level - value);
    return square > 1e-12 * size * fabs(value) ? sqrt(square) : size > 0 ? 0.02 * size : 1;
}

static double radius_of(const cv_form *form, cv_form_kind kind, double level)
{
    const double size = largest(form->square);
    for (int i = 0; i < 3; i++)
        if (cv_component(form->square, i) != 0 && cv_component(form->square, i) != size)
            return 0;
    return kind == CV_FORM_ROUND && size > 0 && level > 0 ? sqrt(level / size) : 0;
}

cv_quadric cv_quadric_of(const cv_form *form, cv_form_kind kind, double level)
{
    const double gradient = typical_gradient(form, level);
    return (cv_quadric){.form = form,
                        .kind = kind,
                        .level = level,
                        .gradient = gradient,
                        .tolerance = gradient * CV_SLIVER + 0x1p-50 * fabs(level),
                        .radius = radius_of(form, kind, level)};
}

/* Of a d^2 + b d. */
static interval parabola_range(double a, double b, interval d)
{
    const double first = (a * d.low + b) * d.low, last = (a * d.high + b) * d.high;
    const double turn = a == 0 ? d.low : cv_min(cv_max(b == 0 ? 0 : -0.5 * b / a, d.low), d.high);
    const double middle = (a * turn + b) * turn;
    return (interval){cv_min(cv_min(first, last), middle), cv_max(cv_max(first, last), middle)};
}

/* Of c p q. */
static interval product_range(double c, interval p, interval q)
{
    const double a = c * p.low * q.low, b = c * p.low * q.high;
    const double d = c * p.high * q.low, e = c * p.high * q.high;
    return (interval){cv_min(cv_min(a, b), cv_min(d, e)), cv_max(cv_max(a, b), cv_max(d, e))};
}

static interval offsets(const cv_box *box, int axis, cv_xyz from)
{
    return (interval){box->low[axis] - cv_component(from, axis),
                      box->high[axis] - cv_component(from, axis)};
}

/* Exact without cross terms. With them, f is expanded about the box's middle, where they are least.
 */
static interval form_range(const cv_form *form, const cv_box *box)
{
    const bool is_crossed = !is_zero(form->cross);
    cv_xyz about = form->centre, slope = form->slope;
    interval f = {0, 0};
    if (is_crossed) {
        double middle[3];
        for (int i = 0; i < 3; i++)
            middle[i] = cv_box_is_finite(box, i) ? 0.5 * (box->low[i] + box->high[i])
                                                 : cv_component(about, i);
        about = cv_xyz_from(middle);
        slope = gradient_at(form, about);
        f.low = f.high = cv_form_value(form, CV_FORM_GENERAL, about);
    }
    for (int i = 0; i < 3; i++) {
        const interval own = parabola_range(cv_component(form->square, i), cv_component(slope, i),
                                            offsets(box, i, about));
        interval mixed = {0, 0};
        if (is_crossed)
            mixed = product_range(cv_component(form->cross, i), offsets(box, (i + 1) % 3, about),
                                  offsets(box, (i + 2) % 3, about));
        f = (interval){f.low + own.low + mixed.low, f.high + own.high + mixed.high};
    }
    return f;
}

int cv_side_of_box(const cv_quadric *quadric, const cv_box *box)
{
    const interval f = form_range(quadric->form, box);
    return f.high <= quadric->level + quadric->tolerance  ? -1
           : f.low >= quadric->level - quadric->tolerance ? 1
                                                          : 0;
}

/* With the matrix M positive definite and c the centre, the inside spans
 * c_i -+ sqrt((level - f(c)) (M^-1)_ii). A cylinder along an axis has a row of zeros, set aside. */
static void narrow_to_ellipsoid(const cv_quadric *quadric, double sign, cv_box *box)
{
    const cv_form *form = quadric->form;
    const double size = cv_max(largest(form->square), largest(form->cross)), scale = sign / size;
    cv_xyz columns[3], rows[3];
    bool is_free[3];
    for (int i = 0; i < 3; i++) {
        columns[i] = cv_scaled(matrix_times(form, cv_axis_vector(i)), scale);
        is_free[i] = is_zero(columns[i]) && cv_component(form->slope, i) == 0;
        if (is_free[i])
            columns[i] = cv_axis_vector(i);
    }
    if (invert(columns, rows) < 1e-6 || columns[0].x <= 0 || rows[2].z <= 0)
        return;
    const cv_xyz shift = {cv_dot(rows[0], form->slope), cv_dot(rows[1], form->slope),
                          cv_dot(rows[2], form->slope)};
    const cv_xyz centre = cv_along(form->centre, shift, -0.5 * scale);
    const double room = scale * (quadric->level - cv_form_value(form, CV_FORM_GENERAL, centre));
    for (int i = 0; i < 3; i++) {
        const double half = 1.000001 * sqrt(cv_max(room, 0) * cv_component(rows[i], i));
        if (!is_free[i])
            cv_box_limit(box, i, cv_component(centre, i) - half, cv_component(centre, i) + half);
    }
}

/* Each axis may use the room that the other two leave when they take least. A plane that is all but
 * parallel to an axis sets no bound on it: one so far away would blur every surface (cv_blur). */
void cv_narrow_box(const cv_quadric *quadric, int side, cv_box *box)
{
    const cv_form *form = quadric->form;
    if ((side > 0 && quadric->radius > 0) || cv_box_is_empty(box))
        return;
    if (!is_zero(form->cross)) {
        narrow_to_ellipsoid(quadric, -side, box);
        return;
    }
    const cv_xyz square = cv_scaled(form->square, -side), slope = cv_scaled(form->slope, -side);
    double least[3];
    for (int i = 0; i < 3; i++)
        least[i] = parabola_range(cv_component(square, i), cv_component(slope, i),
                                  offsets(box, i, form->centre))
                       .low;
    for (int i = 0; i < 3; i++) {
        const double a = cv_component(square, i), b = cv_component(slope, i);
        const double room = -side * quadric->level - (least[(i + 1) % 3] + least[(i + 2) % 3]);
        const double centre = cv_component(form->centre, i);
        if (a > 0) {
            const double turn = -0.5 * b / a, half = sqrt(cv_max(room / a + turn * turn, 0));
            cv_box_limit(box, i, centre + turn - half, centre + turn + half);
        } else if (a == 0 && fabs(b) > 1e-4 * largest(slope)) {
            cv_box_limit(box, i, b < 0 ? centre + room / b : -CV_FAR,
                         b > 0 ? centre + room / b : CV_FAR);
        }
    }
}

/* 1 for each axis along which a sphere or cylinder is bounded. */
static cv_xyz bounded_axes(const cv_quadric *ball)
{
    const cv_xyz square = ball->form->square;
    return cv_xyz_of(square.x != 0, square.y != 0, square.z != 0);
}

/* Whether the inside of a sphere or cylinder misses one side of another surface. */
static bool ball_misses(const cv_quadric *ball, const cv_quadric *other, int side)
{
    const cv_xyz axes = bounded_axes(ball), centre = ball->form->centre;
    if (other->kind == CV_FORM_PLANE) {
        const cv_xyz normal = other->form->slope;
        return is_zero(cv_minus(normal, cv_times(normal, axes))) &&
               side * (other->level - cv_dot(normal, centre)) >= ball->radius - CV_SLIVER;
    }
    if (other->radius == 0)
        return false;
    const cv_xyz shared = cv_times(axes, bounded_axes(other));
    const cv_xyz between = cv_times(cv_minus(centre, other->form->centre), shared);
    const double distance = sqrt(cv_dot(between, between));
    if (side < 0)
        return distance >= ball->radius + other->radius - CV_SLIVER;
    return is_zero(cv_minus(shared, bounded_axes(other))) &&
           distance + ball->radius <= other->radius + CV_SLIVER;
}

bool cv_sides_are_apart(const cv_quadric *a, int side_a, const cv_quadric *b, int side_b)
{
    if (a->form == b->form)
        return side_a != side_b &&
               side_a * (a->level - b->level) >= -cv_min(a->tolerance, b->tolerance);
    return (side_a < 0 && a->radius > 0 && ball_misses(a, b, side_b)) ||
           (side_b < 0 && b->radius > 0 && ball_misses(b, a, side_a));
}

/* If an axis is a sum of normals with weights of one sign, the same sum of levels bounds it. This
 * is the dual of the linear programme, so three faces at a time are enough. */
static void narrow_to_corner(cv_face a, cv_face b, cv_face c, cv_box *box)
{
    const cv_xyz normals[3] = {a.normal, b.normal, c.normal};
    cv_xyz rows[3];
    if (fabs(invert(normals, rows)) < 1e-4)
        return;
    for (int i = 0; i < 3; i++) {
        const double p = cv_component(rows[0], i), q = cv_component(rows[1], i);
        const double r = cv_component(rows[2], i), bound = p * a.level + q * b.level + r * c.level;
        cv_box_limit(box, i, p <= 0 && q <= 0 && r <= 0 ? bound : -CV_FAR,
                     p >= 0 && q >= 0 && r >= 0 ? bound : CV_FAR);
    }
}

void cv_narrow_to_faces(const cv_face *faces, size_t count, cv_box *box)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            /* A prism has no third face. One at infinity gives a bound only if its weight is 0. */
            const cv_face end = {cv_cross(faces[i].normal, faces[j].normal), CV_FAR};
            narrow_to_corner(faces[i], faces[j], end, box);
            for (size_t k = 0; k < j; k++)
                narrow_to_corner(faces[i], faces[j], faces[k], box);
        }
}

double cv_blur(const cv_quadric *quadric, cv_xyz extent)
{
    const double rounding = 0x1p-48; /* 16 units in the last place, or more */
    const cv_form *form = quadric->form;
    const cv_xyz far = cv_along(extent, cv_absolute(form->centre), 1);
    if (quadric->radius > 0)
        return rounding * (largest(cv_times(far, bounded_axes(quadric))) + quadric->radius);
    cv_box closed = CV_ALL_SPACE;
    if (quadric->kind != CV_FORM_PLANE)
        cv_narrow_box(quadric, -1, &closed);
    double span[3];
    for (int i = 0; i < 3; i++) {
        const interval d = offsets(&closed, i, form->centre);
        span[i] = cv_min(cv_max(fabs(d.low), fabs(d.high)), cv_component(far, i));
    }
    const cv_form sizes = {.square = cv_absolute(form->square),
                           .cross = cv_absolute(form->cross),
                           .slope = cv_absolute(form->slope)};
    const double of_value =
        cv_dot(gradient_at(&sizes, cv_xyz_from(span)), far) + fabs(quadric->level);
    return rounding * of_value / quadric->gradient;
}

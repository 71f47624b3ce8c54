/* read_motion.c - points, translations and rotations. */
#include <sleef.h>

#include "problems/neutronics/read.h"

/* A matrix may be typed with a few digits, but one that is further off is no rotation. */
static const double matrix_tolerance = 1e-3;

cv_xyz cv_read_point(cv_reader *reader, cv_node *mapping, const char *key)
{
    if (!cv_node_child(mapping, key))
        return cv_xyz_of(0, 0, 0);
    const double *v = cv_read_numbers(reader, mapping, key, 3, 3,
                                      (cv_number_rule){-CV_MAX_LENGTH, CV_MAX_LENGTH, CV_REQUIRED,
                                                       "x, y and z, in cm"})
                          .values;
    return v ? cv_xyz_of(v[0], v[1], v[2]) : cv_xyz_of(0, 0, 0);
}

/* The cosine and the sine, which are exact at right angles. */
static cv_heading heading_at(double degrees)
{
    static const cv_heading right_angles[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const double turn = fmod(degrees, 360), radians = turn * (M_PI / 180);
    if (fmod(turn, 90) == 0)
        return right_angles[(int)(turn / 90 + 4) % 4];
    return (cv_heading){Sleef_cinz_cosd1_u10purec(radians), Sleef_cinz_sind1_u10purec(radians)};
}

/* OpenMC's matrix takes a point into the fill's frame, and is Rz(-psi) Ry(-theta) Rx(-phi). */
static void rotate_by_angles(const double degrees[3], cv_motion *motion)
{
    const cv_heading a = heading_at(-degrees[0]), b = heading_at(-degrees[1]),
                     c = heading_at(-degrees[2]);
    const cv_xyz y = {0, a.x, -a.y}, z = {0, a.y, a.x}; /* two rows of Rx */
    const cv_xyz x = cv_along(cv_xyz_of(b.x, 0, 0), z, b.y);
    motion->x = cv_along(cv_scaled(x, c.x), y, -c.y);
    motion->y = cv_along(cv_scaled(x, c.y), y, c.x);
    motion->z = cv_along(cv_xyz_of(-b.y, 0, 0), z, b.x);
}

/* Directions must keep their length, so the rows are made orthonormal (Gram and Schmidt). */
static void rotate_by_matrix(cv_reader *reader, cv_numbers matrix, cv_motion *motion)
{
    cv_xyz rows[3];
    for (size_t i = 0; i < 3; i++) {
        const double *m = matrix.values + 3 * i;
        const cv_xyz given = {m[0], m[1], m[2]};
        cv_xyz row = given;
        for (size_t j = 0; j < i; j++)
            row = cv_along(row, rows[j], -cv_dot(row, rows[j]));
        rows[i] = cv_unit(row);
        const cv_xyz change = cv_minus(rows[i], given);
        if (!(cv_dot(change, change) < matrix_tolerance * matrix_tolerance))
            cv_reject(reader, matrix.node,
                      "%s is not a rotation: its rows must have length 1, and be at right angles",
                      cv_node_path(matrix.node).text);
    }
    motion->x = rows[0];
    motion->y = rows[1];
    motion->z = rows[2];
}

cv_motion cv_read_motion(cv_reader *reader, cv_node *mapping)
{
    const char *meaning = "angles about x, y and z in degrees, or the 9 entries of a matrix";
    cv_motion motion = {
        cv_read_point(reader, mapping, "translation"), {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (!cv_node_child(mapping, "rotation"))
        return motion;
    const cv_numbers rotation = cv_read_numbers(reader, mapping, "rotation", 0, SIZE_MAX,
                                                (cv_number_rule){-1e9, 1e9, CV_REQUIRED, meaning});
    if (rotation.count == 3)
        rotate_by_angles(rotation.values, &motion);
    else if (rotation.count == 9)
        rotate_by_matrix(reader, rotation, &motion);
    else if (rotation.node)
        cv_reject(reader, rotation.node, "%s has %zu entries, but must be %s",
                  cv_node_path(rotation.node).text, rotation.count, meaning);
    return motion;
}

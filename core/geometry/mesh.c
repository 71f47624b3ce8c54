#include "core/geometry/mesh.h"

#include <sleef.h>

#include "core/geometry/binning.h"

/* Users write a half or a whole turn to a few digits. */
static const double angle_slack = 1e-6;

/* As in OpenMC, a beam along a plane of a mesh is in the bin below it, unless that is the first
 * plane. So the others are raised, by far less than an overshoot. */
static const double raised_by = CV_OVERSHOOT / 16, stretched_by = 0x1p-46;

static cv_mesh_edge edge_at(cv_axis_kind kind, double value)
{
    if (kind == CV_AXIS_LINE || kind == CV_AXIS_RADIUS)
        return (cv_mesh_edge){kind == CV_AXIS_LINE ? value : value * value, {1, 0}};
    const cv_heading heading = {Sleef_cinz_cosd1_u10purec(value), Sleef_cinz_sind1_u10purec(value)};
    if (kind == CV_AXIS_POLAR)
        return value > M_PI - angle_slack ? (cv_mesh_edge){1, {-1, 0}}
                                          : (cv_mesh_edge){-heading.x, heading};
    return value > 2 * M_PI - angle_slack
               ? (cv_mesh_edge){4, {1, 0}}
               : (cv_mesh_edge){cv_azimuth_key(heading.x, heading.y), heading};
}

size_t cv_mesh_bin_count(const cv_mesh *mesh)
{
    return (size_t)mesh->size[0] * mesh->size[1] * mesh->size[2];
}

size_t cv_mesh_edge_count(const cv_mesh *mesh)
{
    return (size_t)mesh->size[0] + mesh->size[1] + mesh->size[2] + 3;
}

static cv_xyz from_array(const double *v)
{
    return cv_xyz_of(v[0], v[1], v[2]);
}

cv_mesh_table cv_mesh_compile(const cv_mesh *mesh, cv_xyz translation, cv_mesh_edge *edges,
                              size_t first_edge)
{
    cv_mesh_table table = {.kind = mesh->kind,
                           .rank = (uint32_t)mesh->rank,
                           .size = {mesh->size[0], mesh->size[1], mesh->size[2]},
                           .origin = cv_along(mesh->origin, translation, 1)};
    double low[3] = {-CV_FAR, -CV_FAR, -CV_FAR}, high[3] = {CV_FAR, CV_FAR, CV_FAR};
    double width[3] = {0}, per_width[3] = {0}, last[3] = {0}, extent = 0;
    for (int axis = 0; axis < mesh->rank; axis++) {
        const uint32_t size = mesh->size[axis];
        table.first_edge[axis] = first_edge;
        const cv_axis_kind kind = cv_mesh_axis(mesh->kind, axis);
        for (uint32_t i = 0; i <= size; i++)
            edges[first_edge++] =
                edge_at(kind, mesh->edges[axis][i] + (i && kind == CV_AXIS_LINE ? raised_by : 0));
        low[axis] = mesh->edges[axis][0] + cv_component(table.origin, axis);
        high[axis] = mesh->edges[axis][size] + cv_component(table.origin, axis);
        width[axis] = (high[axis] - low[axis]) / size;
        per_width[axis] = (1 - stretched_by) / width[axis];
        last[axis] = size - 1;
        /* One very wide bin stands for an endless axis, and must not blunt the others. */
        extent = fmax(extent, fmin(fmax(fabs(low[axis]), fabs(high[axis])), 1e6));
    }
    table.overshoot = 4 * CV_OVERSHOOT + 0x1p-42 * extent;
    table.low = from_array(low);
    table.high = from_array(high);
    table.width = from_array(width);
    table.per_width = from_array(per_width);
    table.last = from_array(last);
    return table;
}

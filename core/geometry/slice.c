#include "core/geometry/slice.h"

#include "core/geometry/box.h"

static double pixel_middle(cv_xyz low, cv_xyz high, int axis, size_t pixel, size_t count)
{
    const double from = cv_component(low, axis), share = ((double)pixel + 0.5) / (double)count;
    return from + share * (cv_component(high, axis) - from);
}

void cv_geometry_slice(const cv_geometry *geometry, int axis, double position, cv_xyz low,
                       cv_xyz high, size_t width, size_t height, uint32_t *regions)
{
    const int along = axis == 0 ? 1 : 0, up = axis == 2 ? 1 : 2;
    double r[3];
    r[axis] = position;
    /* A slice that lies on a face of the model shows what is within it. */
    const bool is_at_top = position >= cv_component(geometry->high, axis);
    const cv_xyz inwards = cv_scaled(cv_xyz_of(0.48, 0.6, 0.64), is_at_top ? -1 : 1);
    for (size_t row = 0; row < height; row++) {
        r[up] = pixel_middle(low, high, up, row, height);
        for (size_t column = 0; column < width; column++) {
            r[along] = pixel_middle(low, high, along, column, width);
            *regions++ =
                cv_locate_anywhere(&geometry->graph, &geometry->boundaries, cv_xyz_from(r), inwards)
                    .region;
        }
    }
}

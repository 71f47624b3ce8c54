#include "core/geometry/direct.h"

bool cv_region_holds(const cv_csg *csg, const cv_csg_region *region, cv_xyz r)
{
    if (region->kind == CV_HALF_SPACE) {
        const cv_surface *surface = &csg->surfaces[region->surface];
        return (cv_form_value(&surface->form, CV_FORM_GENERAL, r) > surface->level) ==
               region->is_positive;
    }
    const bool is_union = region->kind == CV_UNION;
    for (size_t i = 0; i < region->count; i++)
        if (cv_region_holds(csg, &region->parts[i], r) == is_union)
            return is_union;
    return !is_union;
}

/* The normal of a tile's side: 0 and 1 are the directions in which indices rise, and a hexagon has
 * a third. */
static cv_xyz side_normal(const cv_lattice *lattice, int side)
{
    if (!lattice->is_hexagonal)
        return cv_xyz_of(side == 0, side == 1, 0);
    const double cosines[] = {1, 0.5, -0.5}, c = cosines[side], s = cv_sine_of(c);
    const cv_heading a = lattice->tiling.across;
    return cv_xyz_of(c * a.x - s * a.y, s * a.x + c * a.y, 0);
}

static double side_pitch(const cv_lattice *lattice, int side)
{
    return side == 1 && !lattice->is_hexagonal ? lattice->tiling.pitch.y : lattice->tiling.pitch.x;
}

cv_xyz cv_tile_centre(const cv_lattice *lattice, cv_xyz indices)
{
    cv_xyz centre = lattice->tiling.first;
    centre.z += indices.z * lattice->tiling.pitch.z;
    for (int side = 0; side < 2; side++)
        centre = cv_along(centre, side_normal(lattice, side),
                          cv_component(indices, side) * side_pitch(lattice, side));
    return centre;
}

/* The nearest centre is a corner of the parallelogram of centres that holds the point. */
cv_lattice_tile cv_tile_at(const cv_lattice *lattice, cv_xyz r)
{
    const cv_xyz d = cv_minus(r, lattice->tiling.first), last = lattice->tiling.last;
    const cv_xyz a = cv_scaled(side_normal(lattice, 0), side_pitch(lattice, 0));
    const cv_xyz b = cv_scaled(side_normal(lattice, 1), side_pitch(lattice, 1));
    const double area = a.x * b.y - a.y * b.x, height = lattice->tiling.pitch.z;
    const cv_xyz corner = {floor((d.x * b.y - d.y * b.x) / area),
                           floor((a.x * d.y - a.y * d.x) / area),
                           height > 0 ? floor(d.z / height + 0.5) : 0};
    cv_xyz best = corner;
    for (int i = 1; i < 4; i++) {
        const cv_xyz other = {corner.x + (i & 1), corner.y + (i >> 1), corner.z};
        const cv_xyz p = cv_tile_centre(lattice, best), q = cv_tile_centre(lattice, other);
        if (cv_dot(cv_minus(q, p), cv_minus(cv_minus(r, p), cv_minus(q, r))) > 0)
            best = other;
    }
    cv_lattice_tile tile = {cv_tile_centre(lattice, best), lattice->tile_count, lattice->outer};
    if (cv_min(best.x, cv_min(best.y, best.z)) < 0 || best.x > last.x || best.y > last.y ||
        best.z > last.z)
        return tile;
    tile.number = (size_t)(best.x + (last.x + 1) * (best.y + (last.y + 1) * best.z));
    if (lattice->universes[tile.number] != CV_NONE)
        tile.universe = lattice->universes[tile.number];
    return tile;
}

static double slab_exit(double width, double position, double speed)
{
    return width > 0 && speed != 0 ? (copysign(0.5 * width, speed) - position) / speed : CV_FAR;
}

double cv_tile_exit(const cv_lattice *lattice, cv_xyz r, cv_xyz u)
{
    double distance = slab_exit(lattice->tiling.pitch.z, r.z, u.z);
    for (int side = 0; side < (lattice->is_hexagonal ? 3 : 2); side++) {
        const cv_xyz normal = side_normal(lattice, side);
        distance = cv_min(
            distance, slab_exit(side_pitch(lattice, side), cv_dot(normal, r), cv_dot(normal, u)));
    }
    return cv_max(distance, 0);
}

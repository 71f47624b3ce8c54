#include "problems/neutronics/probe.h"

#include "core/random.h"
#include "core/scattering.h"

enum {
    RAYS = 512,
    CROSSINGS_PER_RAY = 32
};

typedef struct {
    double *lengths, length, crossings;
} totals;

static double distance_to_boundaries(const cv_boundaries *boundaries, cv_xyz r, cv_xyz u)
{
    double distance = cv_hit_box(boundaries, r, u).distance;
    for (uint64_t b = CV_BOX_FACES; b < boundaries->count; b++)
        distance =
            cv_min(distance, cv_distance_to_boundary(&boundaries->list[b], CV_FORM_GENERAL, r, u));
    return distance;
}

static void follow_ray(const cv_geometry *geometry, cv_xyz r, cv_xyz u, double left, totals *sums)
{
    left = cv_min(left, distance_to_boundaries(&geometry->boundaries, r, u));
    for (int i = 0; i < CROSSINGS_PER_RAY && left > 0; i++) {
        const cv_place place = cv_locate_anywhere(&geometry->graph, &geometry->boundaries, r, u);
        if (place.medium == CV_NO_CELL)
            return;
        const double length = cv_min(place.distance, left);
        sums->lengths[place.medium] += length;
        sums->length += length;
        sums->crossings += length < left;
        left -= length;
        r = cv_along(r, u, length);
    }
}

/* Rays are short beside the whole, so that one in a large cell counts for no more than its share.
 */
cv_probe cv_probe_geometry(cv_arena *arena, const cv_geometry *geometry, size_t medium_count)
{
    totals sums = {cv_arena_array(arena, medium_count, sizeof(double)), 0, 0};
    const cv_xyz size = cv_minus(geometry->view_high, geometry->view_low);
    for (uint64_t ray = 0; ray < RAYS && sums.lengths; ray++) {
        const cv_uniforms a = cv_uniforms_at(0, ray, 0), b = cv_uniforms_at(0, ray, 1);
        const cv_uniforms way = cv_uniforms_at(0, ray, 2);
        const cv_xyz r =
            cv_along(geometry->view_low, cv_times(size, cv_xyz_of(a.first, a.second, b.first)), 1);
        follow_ray(geometry, r, cv_isotropic_direction(way.first, way.second),
                   sqrt(cv_dot(size, size)) / 16, &sums);
    }
    if (!sums.lengths || !(sums.length > 0))
        return (cv_probe){NULL, 0};
    for (size_t medium = 0; medium < medium_count; medium++)
        sums.lengths[medium] /= sums.length;
    return (cv_probe){sums.lengths, sums.crossings / sums.length};
}

/* work.c - rough measures of a medium, for refusing endless problems and for sharing out work. */
#include "problems/stochastic/medium.h"

bool cv_medium_samples_points(const medium *m)
{
    return m->method == METHOD_COPS || (m->is_box && m->method == METHOD_REALIZATIONS);
}

/* Never under one to the slab, so that there are points to score even in a void. */
double cv_medium_majorant(const medium *m)
{
    double majorant = 1 / m->thickness;
    for (size_t i = 0; i < m->material_count; i++)
        majorant = fmax(majorant, m->materials[i].total);
    return majorant;
}

double cv_medium_mean_total(const medium *m, const medium_region *region)
{
    double total = 0;
    for (size_t i = region->first; i < region->first + region->count; i++)
        total += m->materials[i].fraction * m->materials[i].total;
    return total;
}

double cv_medium_optical_thickness(const medium *m)
{
    double depth = 0;
    for (size_t r = 0; r < m->region_count; r++)
        depth += m->regions[r].thickness * cv_medium_mean_total(m, &m->regions[r]);
    return depth;
}

double cv_medium_layers(const medium *m, const medium_region *region)
{
    if (m->method == METHOD_REALIZATIONS && region->count > 2)
        return region->thickness / region->correlation_length;
    double layers = 0;
    for (size_t i = region->first; i < region->first + region->count; i++)
        layers += region->thickness * m->materials[i].fraction / m->materials[i].mean_chord;
    return layers;
}

/* Absorptions per cm of path. A material absorbs no faster than particles come into it, which they
 * do at half the mixing rate when the mean |mu| is 1/2. */
static double absorption_rate(const medium *m, const medium_region *region)
{
    const double mixing =
        m->method == METHOD_ATOMIC_MIX ? INFINITY : 0.5 / region->correlation_length;
    double mixed = 0, weakest = INFINITY;
    for (size_t i = region->first; i < region->first + region->count; i++) {
        const double absorption = m->materials[i].total * (1 - m->materials[i].scattering_ratio);
        mixed += m->materials[i].fraction * fmin(absorption, mixing);
        weakest = fmin(weakest, absorption);
    }
    return fmax(mixed, weakest);
}

double cv_medium_flights(const medium *m)
{
    double absorption = 0, layers = 0;
    for (size_t r = 0; r < m->region_count; r++) {
        absorption += absorption_rate(m, &m->regions[r]) * m->regions[r].thickness / m->thickness;
        layers += m->method == METHOD_ATOMIC_MIX ? 0 : cv_medium_layers(m, &m->regions[r]);
    }
    /* The mean path to escape is twice the thickness from outside, whatever the scattering
     * (Cauchy's formula); from inside, diffusion adds sigma L^2 / 4. A mirror doubles the
     * thickness. */
    const double total = cv_medium_optical_thickness(m) / m->thickness;
    const double width = m->thickness * (1 + (m->left_reflects || m->right_reflects));
    const bool starts_deep = m->source == SOURCE_INTERIOR || m->left_reflects;
    const double to_escape = m->left_reflects && m->right_reflects
                                 ? INFINITY
                                 : 2 * width + (starts_deep ? total * width * width / 4 : 0);
    const double per_cm = cv_medium_samples_points(m)
                              ? cv_medium_majorant(m)
                              : total + 0.5 * (layers + m->cells) / m->thickness;
    return 1 + fmin(1 / absorption, to_escape) * per_cm;
}

/* A region has no absorber along x with probability q exp(-L (1 - q) / l), where q is the volume
 * that does not absorb. Below e^-55, no run will meet such a medium. A closure forgets its layers
 * at a region's edge, and in a box it always comes to a wall. */
bool cv_medium_can_trap(const medium *m)
{
    const bool is_exact = m->method >= METHOD_COPS;
    const bool keeps_one_layer = m->method >= METHOD_LRP && m->region_count == 1 && !m->is_box;
    double rarity = 0;
    for (const medium_region *r = m->regions; r < m->regions + m->region_count; r++) {
        double clear = 0;
        for (const medium_material *i = m->materials + r->first;
             i < m->materials + r->first + r->count; i++)
            clear += i->total == 0 || i->scattering_ratio == 1 ? i->fraction : 0;
        rarity += clear > 0 ? r->thickness * (1 - clear) / r->correlation_length : INFINITY;
    }
    return m->left_reflects && m->right_reflects && (is_exact || keeps_one_layer) && rarity < 55;
}

/* The variance is 2 l L var(sigma) for a region much thicker than l. A box averages it over as many
 * independent lines as its face holds. */
double cv_medium_optical_spread(const medium *m)
{
    double variance = 0;
    for (const medium_region *r = m->regions; r < m->regions + m->region_count; r++) {
        const double mean = cv_medium_mean_total(m, r), length = r->correlation_length;
        const double lines = m->is_box ? (1 + m->width / length) * (1 + m->height / length) : 1;
        for (const medium_material *i = m->materials + r->first;
             i < m->materials + r->first + r->count; i++)
            variance += i->fraction * (i->total - mean) * (i->total - mean) * r->thickness *
                        fmin(2 * length, r->thickness) / lines;
    }
    return sqrt(variance);
}

/* results.c - the results of a stochastic slab, and their normalisation. */
#include "problems/slab/slab.h"

static void observe(const cv_problem *problem, const double *sums, double *values)
{
    const slab_description *slab = problem->context;
    const size_t zones = slab->zones;
    values[0] = sums[SLAB_BIN_REFLECTION];
    values[1] = sums[SLAB_BIN_TRANSMISSION];
    values[2] = sums[SLAB_BIN_ABSORPTION];
    double *flux = values + SLAB_BIN_TRACKS, *material_flux = flux + zones;
    memset(flux, 0, zones * sizeof *flux);
    /* Tracks are in cell widths; a flux is track length over the zone's width. */
    const double per_zone_width = (double)slab->zones / slab->cells;
    for (size_t m = 0; m < SLAB_MATERIALS; m++) {
        const double *tracks = sums + SLAB_BIN_TRACKS + m * zones;
        const double per_fraction = per_zone_width / slab->materials[m].fraction;
        for (size_t zone = 0; zone < zones; zone++) {
            flux[zone] += tracks[zone] * per_zone_width;
            material_flux[m * zones + zone] = tracks[zone] * per_fraction;
        }
    }
}

static bool absorbs(const slab_description *slab)
{
    bool any = false;
    for (size_t m = 0; m < SLAB_MATERIALS; m++)
        any |= slab->materials[m].total > 0 && slab->materials[m].scattering_ratio < 1;
    return any;
}

/* An incident particle can come back out on the left only if something turns it round. */
static bool can_go_left(const slab_description *slab)
{
    bool any = slab->interior_source || slab->right_reflects;
    for (size_t m = 0; m < SLAB_MATERIALS; m++)
        any |= slab->materials[m].total > 0 && slab->materials[m].scattering_ratio > 0;
    return any;
}

void cv_slab_describe_results(const slab_description *slab, cv_problem *problem)
{
    cv_axis *axes = cv_arena_array(&problem->arena, 2, sizeof *axes);
    double *edges = cv_arena_array(&problem->arena, slab->zones + 1, sizeof *edges);
    if (!axes || !edges)
        return;
    for (uint32_t i = 0; i <= slab->zones; i++)
        edges[i] = i == slab->zones ? slab->thickness : slab->thickness * i / slab->zones;
    cv_axis *x = &axes[0], *material = &axes[1];
    *x = (cv_axis){"x", "cm", "zone centre", slab->zones, edges};
    *material =
        (cv_axis){"material", NULL, "position in the input's materials", SLAB_MATERIALS, NULL};

    const char *per_source = "per source particle";
    const char *flux_norm = "per source particle per cm2 of face";
    const cv_quantity quantities[] = {
        {"reflection",
         "1",
         "leakage through the left face",
         per_source,
         {NULL},
         !slab->left_reflects && can_go_left(slab)},
        {"transmission",
         "1",
         "leakage through the right face",
         per_source,
         {NULL},
         !slab->right_reflects},
        {"absorption", "1", "absorption in the slab", per_source, {NULL}, absorbs(slab)},
        {"flux", "cm-2", "zone average of the scalar flux", flux_norm, {x}, false},
        {"material_flux",
         "cm-2",
         "zone average of the flux, given the material",
         flux_norm,
         {material, x},
         false}};
    memcpy(problem->quantities, quantities, sizeof quantities);
    problem->quantity_count = sizeof quantities / sizeof *quantities;
    problem->observe = observe;
    problem->context = slab;
}

/* shadows.c - how well a set of tracks sees the model's strong absorber pins.
 *
 * A black pin takes all that meets it, so its worth follows the number of tracks that do, whatever
 * their lengths. With nine across it, one more is 11%. Many pins average that out, but a few do
 * not.
 */
#include "problems/characteristics/plan.h"

enum {
    PROBES = 16384,
    MOST_ABSORBERS = 64, /* the errors of more cancel unaided */
    WIDEST = 64,         /* spacings in a radius; tracks see a larger pin well */
    FINE_LINES = 1024    /* in a radius, for the true shadow */
};

static const double least_depth = 0.5; /* of absorption, along a radius */

/* What lines at (n + phase) / density from the centre lose, as a width. 1 - 1 / (1 + x / 2)^2
 * stands for 1 - exp(-x). */
static double shadow(const cv_absorber *pin, double density, double phase)
{
    const double radius = pin->circle.radius, first = ceil(-radius * density - phase) + phase;
    double sum = 0;
    for (int n = 0; first + n < radius * density; n++) {
        const double miss = (first + n) / density;
        const double root = 1 + pin->absorption * sqrt(fmax(0, radius * radius - miss * miss));
        sum += 1 - 1 / (root * root);
    }
    return sum / density;
}

static cv_absorber absorber_at(const cv_moc_plan *plan, cv_xyz r)
{
    const cv_graph *graph = &plan->neutronics->geometry.graph;
    const size_t medium = cv_locate(graph, graph->root, r, cv_xyz_of(0.36, 0.48, 0.8)).medium;
    cv_absorber pin = {.circle = cv_circle_around(plan, r)};
    for (size_t g = 0; medium >= CV_FIRST_MATTER && g < plan->groups->count; g++)
        pin.absorption =
            fmax(pin.absorption, plan->model->groups.absorption[medium * plan->groups->count + g]);
    return pin;
}

/* Rings about one centre are one pin, as wide as the widest. */
static void note_absorber(cv_absorbers *found, cv_absorber pin)
{
    cv_absorber *same = found->list, *end = found->list + found->count;
    while (same < end && fabs(same->circle.centre.x - pin.circle.centre.x) +
                                 fabs(same->circle.centre.y - pin.circle.centre.y) >
                             CV_THINNEST)
        same++;
    found->count += same == end;
    pin.hits = same->hits + 1;
    if (pin.circle.radius > same->circle.radius)
        *same = pin;
    same->hits = pin.hits;
}

cv_absorbers cv_find_absorbers(cv_workshop *shop, const cv_moc_plan *plan)
{
    cv_absorbers found = {cv_scratch(shop, MOST_ABSORBERS + 1, sizeof(cv_absorber)), 0};
    for (int i = 1; i <= PROBES; i++) {
        const cv_xyz r = cv_probe_point(&plan->frame, i);
        if (!cv_is_within_walls(&plan->frame.walls, r))
            continue;
        const cv_absorber pin = absorber_at(plan, r);
        if (pin.absorption * pin.circle.radius > least_depth &&
            pin.circle.radius < WIDEST * plan->spacing)
            note_absorber(&found, pin);
        if (found.count > MOST_ABSORBERS)
            return (cv_absorbers){found.list, 0};
    }
    for (cv_absorber *pin = found.list; pin < found.list + found.count; pin++)
        pin->shadow = shadow(pin, FINE_LINES / pin->circle.radius, 0.5);
    return found;
}

/* Hits go as the area of a pin that is in the model, and its worth as the perimeter. */
double cv_shadow_error(const cv_absorbers *absorbers, cv_heading origin, cv_heading wave)
{
    const double density = sqrt(wave.x * wave.x + wave.y * wave.y);
    double error = 0, worth = 0;
    for (size_t i = 0; i < absorbers->count; i++) {
        const cv_absorber *pin = &absorbers->list[i];
        const cv_heading centre = pin->circle.centre;
        const double phase = 0.5 - wave.x * (centre.x - origin.x) - wave.y * (centre.y - origin.y);
        const double weight = pin->hits / pin->circle.radius;
        error += weight * (shadow(pin, density, phase - floor(phase)) / pin->shadow - 1);
        worth += weight;
    }
    return worth > 0 ? error / worth : 0;
}

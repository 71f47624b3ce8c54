/* azimuths.c - directions and spacings at which every track that leaves meets one that enters.
 *
 * Reflective and periodic planes generate a wallpaper group, with a rectangular, square or
 * hexagonal lattice of translations. If a wave vector is in the reciprocal of that lattice, the
 * group maps its crests onto those of the wave's own turned and mirrored copies. So we choose such
 * waves in one sector, and copy them to the rest. Their two indices have no common factor, which
 * makes cycles long, and keeps tracks from crossing every pin of a lattice in the same places.
 * Among the waves that would do, we prefer those whose errors in the shadows of absorbers cancel.
 */
#include <inttypes.h>
#include <sleef.h>

#include "problems/characteristics/plan.h"

enum {
    REACH = 4 /* of the search for a wave, in each index */
};

static const double askew = 1e-4; /* radians; users round the coefficients of planes */

/* An error in shadows that is as bad as a wave that is off by one index. */
static const double shadow_slack = 0.003;

typedef struct {
    size_t order;    /* sectors in a whole turn: 4, 8 or 12 */
    double base;     /* the angle of the first translation */
    cv_heading a, b; /* the translations, measured from that angle */
} symmetry;

static double angle_of(cv_heading v)
{
    return Sleef_cinz_atan2d1_u10purec(v.y, v.x);
}

static bool turns_back(const cv_boundary *wall)
{
    return wall->condition > CV_VACUUM;
}

static cv_heading normal_of(const cv_moc_plan *plan, const cv_boundary *wall)
{
    return cv_in_plane(&plan->frame, wall->form.slope);
}

static bool is_multiple(double angle, size_t order)
{
    const double sectors = angle * (double)order / (2 * M_PI);
    return fabs(sectors - round(sectors)) < askew;
}

/* Where the first two such walls meet; or on the only one; or anywhere. */
static cv_heading find_origin(const cv_moc_plan *plan, double *base)
{
    const cv_boundaries *walls = &plan->frame.walls;
    const cv_boundary *first = NULL;
    cv_heading origin = {plan->frame.low[0], plan->frame.low[1]}, n = {1, 0};
    for (const cv_boundary *wall = walls->list; wall < walls->list + walls->count; wall++) {
        if (!turns_back(wall))
            continue;
        const cv_heading m = normal_of(plan, wall);
        const double cross = n.x * m.y - n.y * m.x;
        if (first && fabs(cross) > 0.1)
            return (cv_heading){(first->level * m.y - wall->level * n.y) / cross,
                                (wall->level * n.x - first->level * m.x) / cross};
        if (!first) {
            first = wall;
            n = m;
            *base = angle_of(n);
            origin = (cv_heading){n.x * wall->level, n.y * wall->level};
        }
    }
    return origin;
}

static bool suits_order(const cv_moc_plan *plan, const cv_boundary *wall, double base, size_t order)
{
    const double angle = angle_of(normal_of(plan, wall));
    if (wall->condition != CV_PERIODIC || order > 4)
        return is_multiple(angle - base, order);
    const cv_boundary *partner = &plan->frame.walls.list[wall->partner];
    return is_multiple(angle - base, 4) &&
           is_multiple(angle - angle_of(normal_of(plan, partner)), 2);
}

static size_t find_order(cv_workshop *shop, const cv_moc_plan *plan, double base)
{
    const cv_boundaries *walls = &plan->frame.walls;
    const cv_boundary *wall = NULL, *end = walls->list + walls->count;
    for (size_t order = 4; order <= 12; order += 4) {
        for (wall = walls->list; wall < end; wall++)
            if (turns_back(wall) && !suits_order(plan, wall, base, order))
                break;
        if (wall == end)
            return order;
    }
    const cv_surface *surface = &plan->neutronics->description.csg.surfaces[wall->surface];
    cv_give_up(shop, surface->node,
               "surface %" PRId64 ": method moc needs reflective and periodic planes to meet at "
               "multiples of 30 degrees, or of 45, so that tracks are cyclic",
               surface->id);
}

/* The translations are the least distances of walls from the origin. Where no wall asks for one, it
 * is long, and no simple multiple of the model's size. */
static symmetry find_symmetry(cv_workshop *shop, cv_moc_plan *plan)
{
    const cv_frame *f = &plan->frame;
    double first = 0;
    plan->origin = find_origin(plan, &first);
    symmetry s = {.order = find_order(shop, plan, first), .base = first};
    const double size = f->high[0] - f->low[0] + f->high[1] - f->low[1];
    double lengths[2] = {7.3890561 * size, 8.5397342 * size};
    for (const cv_boundary *wall = f->walls.list; wall < f->walls.list + f->walls.count; wall++) {
        const cv_heading n = normal_of(plan, wall);
        const double distance = fabs(wall->level - n.x * plan->origin.x - n.y * plan->origin.y);
        const int along = s.order == 4 && !is_multiple(angle_of(n) - first, 2);
        if (!turns_back(wall) || distance < 1e-5 * size || distance >= lengths[along] * (1 - 1e-5))
            continue;
        lengths[along] = distance;
        s.base = s.order == 4 ? first : angle_of(n);
    }
    s.a = (cv_heading){lengths[0], 0};
    s.b = s.order == 12 ? (cv_heading){lengths[0] / 2, lengths[0] * sqrt(0.75)}
                        : (cv_heading){0, lengths[s.order == 4]};
    return s;
}

static bool are_coprime(int64_t a, int64_t b)
{
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

/* A wave at an angle within the first sector has a copy in each of the others. */
static cv_heading copy_heading(const symmetry *s, size_t k, double angle)
{
    const double sector = 2 * M_PI / (double)s->order;
    return cv_heading_at(s->base +
                         (k % 2 ? (double)(k + 1) * sector - angle : (double)k * sector + angle));
}

typedef struct {
    cv_absorbers absorbers;
    cv_heading origin;
    double leeway; /* radians, by which a wave may turn for their sake */
    double error;  /* summed over the waves that are chosen so far */
} shadows;

/* That sum, with one more wave and its copies. */
static double error_with(const shadows *seen, const symmetry *s, cv_heading wave)
{
    const double angle = angle_of(wave), size = sqrt(wave.x * wave.x + wave.y * wave.y);
    double sum = 0;
    for (size_t k = 0; seen->absorbers.count && k < s->order / 2; k++) {
        const cv_heading n = copy_heading(s, k, angle);
        sum +=
            cv_shadow_error(&seen->absorbers, seen->origin, (cv_heading){n.x * size, n.y * size});
    }
    return seen->error + 2 * sum / (double)s->order;
}

/* A wave that strays, in angle or by a tenth in size, is charged as if it missed every shadow. */
static double shadow_cost(const shadows *seen, const symmetry *s, cv_heading wave, double turn,
                          double growth)
{
    if (seen->absorbers.count == 0)
        return 0;
    const bool strays = fabs(turn) > seen->leeway || fabs(growth) > 0.1;
    const double error =
        (strays ? 1 : error_with(seen, s, wave)) / (shadow_slack * fmin(s->a.x, s->b.y));
    return error * error;
}

/* The wave of the lattice nearest to one of this angle and size, with an angle between `after` and
 * the end of the sector. The angle counts for more than the size. */
static cv_heading nearest_wave(const symmetry *s, const shadows *seen, double angle, double size,
                               double after)
{
    const cv_heading way = cv_heading_at(angle);
    const double m = round(size * way.x * s->a.x),
                 n = round(size * (way.x * s->b.x + way.y * s->b.y));
    cv_heading best = {0, 0};
    double least = INFINITY;
    for (int64_t i = (int64_t)fmax(m - REACH, 1); i <= (int64_t)m + REACH; i++)
        for (int64_t j = (int64_t)fmax(n - REACH, 1); j <= (int64_t)n + REACH; j++) {
            const double x = (double)i / s->a.x;
            const cv_heading wave = {x, ((double)j - x * s->b.x) / s->b.y};
            const double along = wave.x * way.x + wave.y * way.y - size;
            const double aside = wave.y * way.x - wave.x * way.y;
            const double distance = along * along + 25 * aside * aside, own = angle_of(wave);
            if (distance >= least || own <= after + 1e-9 ||
                own >= 2 * M_PI / (double)s->order - 1e-9 || !are_coprime(i, j))
                continue;
            const double cost = distance + shadow_cost(seen, s, wave, own - angle, along / size);
            if (cost < least) {
                least = cost;
                best = wave;
            }
        }
    return best;
}

/* Each direction stands for those that are nearer to it than to any other. */
static void fill_half_turn(const symmetry *s, const double *angles, const double *sizes,
                           size_t count, cv_azimuth *azimuths)
{
    const double sector = 2 * M_PI / (double)s->order;
    for (size_t k = 0; k < s->order / 2; k++)
        for (size_t i = 0; i < count; i++) {
            const double from = i ? (angles[i - 1] + angles[i]) / 2 : 0;
            const double to = i + 1 < count ? (angles[i] + angles[i + 1]) / 2 : sector;
            const cv_heading n = copy_heading(s, k, angles[i]);
            *azimuths++ =
                (cv_azimuth){{-n.y, n.x}, {n.x * sizes[i], n.y * sizes[i]}, (to - from) / M_PI};
        }
}

/* In one dimension a direction has one track, which stands for a cm of y. */
static void fill_line(size_t count, cv_azimuth *azimuths)
{
    for (size_t i = 0; i < count; i++) {
        const double cosine = cv_heading_at(M_PI * ((double)i + 0.5) / (double)count).x;
        azimuths[i] = (cv_azimuth){{cosine, 0}, {0, 1 / fabs(cosine)}, 1 / (double)count};
    }
}

/* At one spacing, all directions would cross a pin at a centre of symmetry in the same places, and
 * make the same error in its area. So the density varies by 15% each way, about a mean of 1. */
static double density_of(size_t index, size_t count)
{
    const size_t place = index % 2 ? count - 1 - index / 2 : index / 2;
    return 1 + 0.3 * (((double)place + 0.5) / (double)count - 0.5);
}

void cv_choose_azimuths(cv_workshop *shop, cv_moc_plan *plan)
{
    const symmetry s = plan->frame.rank > 1 ? find_symmetry(shop, plan) : (symmetry){.order = 4};
    const size_t count = (plan->azimuth_count + s.order - 1) / s.order;
    plan->azimuth_count = count * s.order;
    cv_azimuth *azimuths = cv_product(shop, plan->azimuth_count / 2, sizeof *azimuths);
    plan->azimuths = azimuths;
    if (plan->frame.rank == 1) {
        fill_line(plan->azimuth_count / 2, azimuths);
        return;
    }
    /* With wider tracks, the lattice would have no wave near some of the angles. */
    const double step = 2 * M_PI / (double)plan->azimuth_count;
    plan->spacing = fmin(plan->spacing, 0.5 * fmin(step, 0.5) * fmin(s.a.x, s.b.y));
    cv_check_moc_size(shop, plan);
    double *angles = cv_scratch(shop, 2 * count, sizeof *angles), *sizes = angles + count;
    shadows seen = {cv_find_absorbers(shop, plan), plan->origin, step / 2, 0};
    for (size_t i = 0; i < count; i++) {
        const cv_heading wave =
            nearest_wave(&s, &seen, step * ((double)i + 0.5), density_of(i, count) / plan->spacing,
                         i ? angles[i - 1] : 0);
        angles[i] = angle_of(wave);
        sizes[i] = sqrt(wave.x * wave.x + wave.y * wave.y);
        if (sizes[i] == 0)
            cv_give_up(shop, plan->blame, "no cyclic tracks were found; lower moc.spacing");
        seen.error = error_with(&seen, &s, wave);
    }
    fill_half_turn(&s, angles, sizes, count, azimuths);
}

/* cops.h - conditional point sampling (CoPS; Vu and Olson, 2021).
 *
 * A history remembers the material at each point that it has sampled, and samples the next given
 * its neighbours. In a Markov mixture, a point at distance r from one of material a has material b
 * with probability T(a, b) = e delta_ab + (1 - e) p_b, where e = exp(-r / correlation length).
 * Given both neighbours, P(b) is proportional to T(left, b) T(b, right), which in a slab is exact.
 * The two-point variant uses the nearer neighbour alone.
 *
 * A point is the bits of its position, with the material in the lowest ones; those sort as
 * integers. The points on each side of the particle are a stack in its store, with the nearest on
 * top. The right-hand stack holds complements, so that both ascend. A flight then does the same in
 * either direction: it pushes the last point behind, and moves over the points ahead that exceed a
 * key.
 */
#ifndef CV_EVENTS_STOCHASTIC_COPS_H
#define CV_EVENTS_STOCHASTIC_COPS_H

#define SLAB_IS_BOX 0
#define SLAB_SPLITS 0 /* a twin would need a copy of the store */
#define METHOD_EVENTS(X) \
    X(PUSH, push, CV_BY_MAP, CV_USES_STORE) X(PROBE, probe, CV_BY_MAP, CV_USES_STORE)
#define METHOD_FIELDS(X)                                                                           \
    X(int64_t, last_point) /* not stored yet */                                                    \
    X(int64_t, key)        /* the position, as the stack ahead would hold it */                    \
    X(int64_t, near_ahead) /* the top of each stack */                                             \
    X(int64_t, near_behind)                                                                        \
    X(uint64_t,                                                                                    \
      tops)          /* where the stack ahead ends and, in the high half, the other; 0 at first */ \
    X(int32_t, room) /* for more points, the last included */

#include "events/stochastic/points.h"

#define MATERIAL_MASK (((int64_t)1 << SLAB_MATERIAL_BITS) - 1)

CV_KERNEL int64_t point_at(double x, uint32_t material)
{
    return ((int64_t)cv_bits(x) & ~MATERIAL_MASK) | material;
}

/* A point from either stack. */
CV_KERNEL int64_t uncomplemented(int64_t stored)
{
    return stored < 0 ? ~stored : stored;
}

CV_KERNEL double distance_to(int64_t stored, double x)
{
    return fabs(cv_from_bits((uint64_t)uncomplemented(stored)) - x);
}

CV_KERNEL void start_method(const slab_model *model, cv_particle *p, cv_step *step)
{
    (void)model, (void)p, (void)step;
}

/* Face the way that the particle has gone since its last point. Most flights pass no point. */
CV_KERNEL uint32_t after_flight(cv_particle *p, double length)
{
    (void)length;
    const int64_t here = (int64_t)cv_bits(p->x), key = here < p->last_point ? here : ~here;
    const bool turned = (key ^ p->key) < 0;
    const int64_t was_ahead = p->near_ahead;
    p->tops = turned ? p->tops >> 32 | p->tops << 32 : p->tops;
    p->near_ahead = turned ? p->near_behind : was_ahead;
    p->near_behind = turned ? was_ahead : p->near_behind;
    p->key = key;
    const uint32_t with_room = p->near_ahead > key ? PROBE : PUSH;
    return p->room > 0 ? with_room : (uint32_t)PROBE;
}

/* Put the last point, whose material is now known, on the stack behind. */
CV_KERNEL void push(const slab_model *model, cv_particle *p, cv_step *step)
{
    p->near_behind = p->last_point ^ ~(p->key >> 63);
    ((int64_t *)step->store)[p->tops >> 32] = p->near_behind;
    p->tops += (uint64_t)1 << 32;
    if (SLAB_GENERAL)
        p->region = region_of(model, p->region, p->x);
    p->event = POINT;
}

/* Each half of the store is a block of sentinels, a stack, and a block to spare. */
CV_KERNEL uint64_t half_store(const cv_step *step)
{
    return step->store_bytes / (2 * sizeof(int64_t));
}

CV_KERNEL uint64_t capacity_of(const cv_step *step)
{
    return half_store(step) - 2 * (uint64_t)SLAB_POINT_BLOCK;
}

CV_KERNEL void clear_points(const slab_model *model, cv_particle *p, const cv_step *step)
{
    int64_t *points = (int64_t *)step->store;
    const uint64_t half = half_store(step), capacity = capacity_of(step);
    p->near_ahead = p->near_behind = ~point_at(SLAB_ENDLESS, 0);
    for (uint64_t i = 0; i < SLAB_POINT_BLOCK; i++)
        points[i] = points[half + i] = p->near_ahead;
    p->tops = model->memory ? SLAB_POINT_BLOCK | (half + SLAB_POINT_BLOCK) << 32 : 0;
    p->room = (int32_t)(model->memory < capacity ? model->memory : capacity) + 1;
}

/* With a limited memory, the farthest point makes way. It is at the bottom of a stack. */
CV_KERNEL void forget_farthest(cv_particle *p, const cv_step *step)
{
    int64_t *points = (int64_t *)step->store;
    const uint64_t half = half_store(step), ends[2] = {p->tops & UINT32_MAX, p->tops >> 32};
    const uint64_t first = (ends[0] < half ? 0 : half) + SLAB_POINT_BLOCK;
    const uint64_t second = (ends[1] < half ? 0 : half) + SLAB_POINT_BLOCK;
    const bool behind = (ends[1] > second ? distance_to(points[second], p->x) : -1) >
                        (ends[0] > first ? distance_to(points[first], p->x) : -1);
    for (uint64_t i = behind ? second : first; i + 1 < (behind ? ends[1] : ends[0]); i++)
        points[i] = points[i + 1];
    p->tops -= behind ? (uint64_t)1 << 32 : 1;
    p->room++;
}

/* Move a block of points from the top of the stack ahead to the top of the one behind. */
CV_KERNEL void copy_block(const int64_t *ahead, int64_t *behind)
{
    CV_SIMD
    for (int i = 0; i < SLAB_POINT_BLOCK; i++)
        behind[i] = ~ahead[-1 - i];
}

/* A whole block is copied, and the surplus is left above the top; the points passed are counted by
 * bisection. So only a flight past a whole block of points costs a branch. */
CV_KERNEL void move_passed_points(cv_particle *p, int64_t *points)
{
    const int64_t *ahead = points + (p->tops & UINT32_MAX);
    int64_t *behind = points + (p->tops >> 32), passed = 0;
    copy_block(ahead, behind);
    while (__builtin_expect(ahead[-passed - SLAB_POINT_BLOCK] > p->key, 0)) {
        passed += SLAB_POINT_BLOCK;
        copy_block(ahead - passed, behind + passed);
    }
    passed += 4 & -(int64_t)(ahead[-passed - 4] > p->key);
    passed += 2 & -(int64_t)(ahead[-passed - 2] > p->key);
    passed += ahead[-passed - 1] > p->key;
    p->near_ahead = ahead[-passed - 1];
    p->near_behind = passed ? ~ahead[-passed] : p->near_behind;
    p->tops += ((uint64_t)passed << 32) - (uint64_t)passed;
}

/* As `push`, for a flight that passes some points, or when the store is new or full. */
CV_KERNEL void probe(const slab_model *model, cv_particle *p, cv_step *step)
{
    if (__builtin_expect(p->tops == 0, 0)) {
        clear_points(model, p, step);
        p->region = region_of(model, p->region, p->x);
        p->event = POINT;
        return;
    }
    if (__builtin_expect(p->room <= 0, 0)) {
        const cv_fault full = {CV_FULL_STORE, p->identity, {0}};
        if (model->memory > capacity_of(step))
            cv_raise(step, full);
        forget_farthest(p, step);
    }
    push(model, p, step);
    move_passed_points(p, (int64_t *)step->store);
}

CV_KERNEL cv_pick given_neighbours(const slab_model *model, const cv_particle *p, uint32_t left,
                                   double e_left, uint32_t right, double e_right)
{
    const double fraction = MATERIAL(right, fraction);
    if (!SLAB_GENERAL) {
        const double fresh_left = 1 - e_left, fresh_right = (1 - e_right) * fraction;
        const double first = (fresh_left * model->pair[0].fraction + (left ? 0 : e_left)) *
                             (fresh_right + (right ? 0 : e_right));
        const double second = (fresh_left * model->pair[1].fraction + (left ? e_left : 0)) *
                              (fresh_right + (right ? e_right : 0));
        return pick_of_two(first, second, p->choice * (first + second));
    }
    /* For any number of materials, the product of the T's is three cases: as on the left, as on the
     * right, or independent.
     */
    const double as_left = e_left * ((left == right ? e_right : 0) + (1 - e_right) * fraction);
    const double as_right = (1 - e_left) * e_right * fraction;
    const double independent = (1 - e_left) * (1 - e_right) * fraction;
    const double u = p->choice * (as_left + as_right + independent), copied = as_left + as_right;
    const bool is_left = u < as_left, is_copy = u < copied;
    const double start = is_left ? 0 : is_copy ? as_left : copied;
    const double width = is_left ? as_left : is_copy ? as_right : independent;
    const double leftover = cv_min((u - start) / width, CV_JUST_BELOW_ONE);
    const cv_pick fresh = pick_material(model, p->region, leftover);
    const int32_t neighbour = (int32_t)(is_left ? left : right);
    const cv_pick pick = {is_copy ? neighbour : fresh.index, is_copy ? leftover : fresh.leftover};
    return pick;
}

CV_KERNEL cv_pick material_at(const slab_model *model, cv_particle *p, const cv_step *step)
{
    (void)step;
    /* The formulas are symmetric, so "left" is simply the side behind. */
    const uint32_t left = (uint32_t)(uncomplemented(p->near_behind) & MATERIAL_MASK);
    const uint32_t right = (uint32_t)(uncomplemented(p->near_ahead) & MATERIAL_MASK);
    double to_left = distance_to(p->near_behind, p->x), to_right = distance_to(p->near_ahead, p->x);
#if SLAB_GENERAL
    /* A point in another region says nothing of this one. */
    const uint32_t first = (uint32_t)model->regions[p->region].first;
    const uint32_t count = (uint32_t)model->regions[p->region].count;
    to_left = left - first < count ? to_left : SLAB_ENDLESS;
    to_right = right - first < count ? to_right : SLAB_ENDLESS;
    const double rate = model->regions[p->region].mixing_rate;
#else
    const double rate = model->pair[0].switching + model->pair[1].switching;
#endif
    const double farthest = cv_max(cv_min(to_left, to_right), model->second_reach);
    const double e_left = cv_attenuation(rate * (to_left <= farthest ? to_left : SLAB_ENDLESS));
    const double e_right = cv_attenuation(rate * (to_right <= farthest ? to_right : SLAB_ENDLESS));

    p->room--;
    const cv_pick pick = given_neighbours(model, p, left, e_left, right, e_right);
    p->last_point = point_at(p->x, (uint32_t)pick.index);
    return pick;
}

#endif

#include "core/geometry/claims.h"

#include <stdlib.h>

enum {
    MAX_FACES = 16 /* that are used to bound a polyhedron */
};

cv_claims cv_claims_start(cv_workshop *shop)
{
    cv_claims claims = {.shop = shop, .terms.note_size = sizeof(cv_term)};
    const uint32_t no_parts = CV_NONE;
    cv_number_of(shop, &claims.terms, &no_parts, sizeof no_parts);
    cv_term_of(&claims, CV_ALWAYS)->box = CV_ALL_SPACE;
    cv_append(shop, &claims.stack, CV_ALWAYS); /* so that its items are never NULL */
    return claims;
}

/* Adding 0 turns -0 into 0, so that equal forms have equal bytes. */
static cv_xyz signed_as(cv_xyz v, double sign)
{
    return cv_along(cv_xyz_of(0, 0, 0), v, sign);
}

/* Of f and -f, the one kept is that whose leading coefficient is positive. */
static double leading_sign(const cv_form *form)
{
    const cv_xyz s = form->square, b = form->slope;
    const double coefficients[] = {s.x + s.y + s.z, b.x, b.y, b.z};
    for (int i = 0; i < 4; i++)
        if (coefficients[i] != 0)
            return copysign(1, coefficients[i]);
    return 1;
}

cv_claim cv_claim_below(cv_claims *claims, cv_form form, cv_form_kind kind, double level)
{
    const double sign = leading_sign(&form);
    const struct {
        cv_form form;
        uint64_t kind;
    } shape = {{signed_as(form.centre, 1), signed_as(form.square, sign),
                signed_as(form.cross, sign), signed_as(form.slope, sign)},
               kind};
    const uint32_t number = cv_number_of(claims->shop, &claims->forms, &shape, sizeof shape);
    level = sign * level + 0;
    /* No intersection has a part CV_NONE. */
    const uint64_t key[] = {(uint64_t)CV_NONE << 32 | number, cv_bits(level)};
    const cv_claim claim = 2 * cv_number_of(claims->shop, &claims->terms, key, sizeof key);
    cv_term *term = cv_term_of(claims, claim);
    if (term->weight == 0) {
        *term = (cv_term){.box = CV_ALL_SPACE, .form = number, .weight = 1};
        term->surface = cv_quadric_of(cv_key(&claims->forms, number), kind, level);
        cv_narrow_box(&term->surface, -1, &term->box);
    }
    return claim ^ (sign < 0);
}

cv_box cv_claim_box(const cv_claims *claims, cv_claim claim, cv_box box)
{
    const cv_term *term = cv_term_of(claims, claim);
    if (term->surface.form) {
        cv_narrow_box(&term->surface, cv_side_claimed(claim), &box);
        return box;
    }
    if (!(claim & 1))
        return cv_box_common(box, &term->box);
    cv_box around = CV_NO_SPACE;
    for (size_t i = 0; i < term->count; i++) {
        const cv_box part = cv_claim_box(claims, term->parts[i] ^ 1, box);
        around = cv_box_around(around, &part);
    }
    return around;
}

static cv_box intersection_box(const cv_claims *claims, const cv_term *term)
{
    cv_box box = CV_ALL_SPACE;
    cv_face faces[MAX_FACES];
    size_t face_count = 0;
    bool is_oblique = false;
    for (size_t i = 0; i < term->count; i++) {
        const cv_quadric *plane = &cv_term_of(claims, term->parts[i])->surface;
        box = cv_claim_box(claims, term->parts[i], box);
        if (!plane->form || plane->kind != CV_FORM_PLANE || face_count == MAX_FACES)
            continue;
        const cv_xyz n = plane->form->slope;
        const double sign = -cv_side_claimed(term->parts[i]);
        faces[face_count++] = (cv_face){cv_scaled(n, sign), sign * plane->level};
        is_oblique |= n.x != 1 && n.y != 1 && n.z != 1;
    }
    if (is_oblique)
        cv_narrow_to_faces(faces, face_count, &box);
    /* A cone, for one, is bounded only once its ends are known. */
    for (size_t i = 0; i < term->count; i++)
        if (cv_term_of(claims, term->parts[i])->surface.form)
            box = cv_claim_box(claims, term->parts[i], box);
    return box;
}

static int ascending(const void *a, const void *b)
{
    const cv_claim p = *(const cv_claim *)a, q = *(const cv_claim *)b;
    return (p > q) - (p < q);
}

/* Sort them, and drop what adds nothing. Returns how many are left. */
static size_t tidy_parts(cv_claim *parts, size_t count)
{
    size_t sorted = 1, kept = 0;
    while (sorted < count && parts[sorted - 1] <= parts[sorted])
        sorted++;
    if (sorted < count)
        qsort(parts, count, sizeof *parts, ascending);
    for (size_t i = 0; i < count; i++) {
        if (parts[i] == CV_NEVER || (kept > 0 && parts[i] == (parts[kept - 1] ^ 1))) {
            parts[0] = CV_NEVER;
            return 1;
        }
        if (parts[i] != CV_ALWAYS && (kept == 0 || parts[i] != parts[kept - 1]))
            parts[kept++] = parts[i];
    }
    return kept;
}

cv_claim cv_claim_all(cv_claims *claims, size_t first)
{
    cv_indices *stack = &claims->stack;
    for (size_t i = first, end = stack->count; i < end; i++) {
        const cv_term *inner = cv_term_of(claims, stack->items[i]);
        if (stack->items[i] & 1 || inner->surface.form)
            continue;
        stack->items[i] = CV_ALWAYS;
        for (size_t j = 0; j < inner->count; j++)
            cv_append(claims->shop, stack, inner->parts[j]);
    }
    cv_claim *parts = stack->items + first;
    const size_t count = tidy_parts(parts, stack->count - first);
    stack->count = first;
    if (count < 2)
        return count ? parts[0] : CV_ALWAYS;
    const uint32_t number =
        cv_number_of(claims->shop, &claims->terms, parts, count * sizeof *parts);
    cv_term *term = cv_term_of(claims, 2 * number);
    if (term->count == 0) {
        *term = (cv_term){.count = (uint32_t)count, .parts = cv_key(&claims->terms, number)};
        for (size_t i = 0; i < count; i++)
            term->weight += cv_term_of(claims, parts[i])->weight;
        term->box = intersection_box(claims, term);
    }
    return 2 * number;
}

cv_claim cv_claim_both(cv_claims *claims, cv_claim a, cv_claim b)
{
    cv_append(claims->shop, &claims->stack, a);
    cv_append(claims->shop, &claims->stack, b);
    return cv_claim_all(claims, claims->stack.count - 2);
}

cv_claim cv_claim_region(cv_claims *claims, const cv_csg_region *region, const cv_claim *below)
{
    if (region->kind == CV_HALF_SPACE)
        return below[region->surface] ^ region->is_positive;
    const bool is_union = region->kind == CV_UNION;
    const size_t first = claims->stack.count;
    for (size_t i = 0; i < region->count; i++)
        cv_append(claims->shop, &claims->stack,
                  cv_claim_region(claims, &region->parts[i], below) ^ is_union);
    return cv_claim_all(claims, first) ^ is_union;
}

bool cv_claim_misses(const cv_claims *claims, cv_claim claim, cv_claim side, cv_box box)
{
    const cv_term *term = cv_term_of(claims, claim);
    const cv_quadric *surface = &cv_term_of(claims, side)->surface;
    box = cv_claim_box(claims, claim, box);
    if (cv_box_is_empty(&box) || cv_side_of_box(surface, &box) == -cv_side_claimed(side))
        return true;
    if (term->surface.form)
        return cv_sides_are_apart(&term->surface, cv_side_claimed(claim), surface,
                                  cv_side_claimed(side));
    /* One part must miss it for an intersection, and all for a union. */
    const bool is_union = claim & 1;
    for (size_t i = 0; i < term->count; i++)
        if (cv_claim_misses(claims, term->parts[i] ^ is_union, side, box) != is_union)
            return !is_union;
    return is_union;
}

void cv_assume(cv_claims *claims, const cv_box *box, cv_claim given)
{
    claims->box = cv_claim_box(claims, given, *box);
    claims->given = given;
    claims->assumption++;
}

static uint32_t judge(const cv_claims *claims, const cv_term *term)
{
    const cv_term *given = cv_term_of(claims, claims->given);
    if (term == given)
        return claims->given & 1;
    const cv_box common = cv_box_common(claims->box, &term->box);
    if (cv_box_is_empty(&common))
        return CV_NEVER;
    if (!term->surface.form)
        return CV_UNDECIDED;
    const int known = cv_side_claimed(claims->given);
    for (int side = -1; side <= 1 && given->surface.form; side += 2)
        if (cv_sides_are_apart(&given->surface, known, &term->surface, side))
            return CV_ALWAYS ^ (side < 0);
    const int side = cv_side_of_box(&term->surface, &claims->box);
    return side == 0 ? CV_UNDECIDED : side < 0 ? CV_ALWAYS : CV_NEVER;
}

/* On a claim as a whole, with no look at its parts. */
static uint32_t verdict_on(const cv_claims *claims, cv_claim claim)
{
    if (claim <= CV_NEVER)
        return claim;
    cv_term *term = cv_term_of(claims, claim);
    if (term->judged != claims->assumption) {
        term->judged = claims->assumption;
        term->verdict = judge(claims, term);
    }
    return term->verdict == CV_UNDECIDED ? CV_UNDECIDED : term->verdict ^ (claim & 1);
}

cv_claim cv_simplify(cv_claims *claims, cv_claim claim)
{
    const uint32_t verdict = verdict_on(claims, claim);
    const cv_term *term = cv_term_of(claims, claim);
    if (verdict != CV_UNDECIDED || term->surface.form)
        return verdict == CV_UNDECIDED ? claim : verdict;
    const size_t first = claims->stack.count;
    for (size_t i = 0; i < term->count; i++)
        cv_append(claims->shop, &claims->stack, cv_simplify(claims, term->parts[i]));
    return cv_claim_all(claims, first) ^ (claim & 1);
}

uint32_t cv_weigh(cv_claims *claims, cv_claim claim, size_t *weight)
{
    const uint32_t verdict = verdict_on(claims, claim);
    if (verdict != CV_UNDECIDED)
        return verdict;
    const cv_term *term = cv_term_of(claims, claim);
    size_t own = term->surface.form != NULL;
    for (size_t i = 0; i < term->count; i++)
        if (cv_weigh(claims, term->parts[i], &own) == CV_NEVER)
            return CV_NEVER ^ (claim & 1);
    *weight += own;
    return own ? CV_UNDECIDED : CV_ALWAYS ^ (claim & 1);
}

#include "core/geometry/partition.h"

#include <stdlib.h>

enum {
    GROWTH = 16,       /* cuts may copy what straddles them, up to this many times over in all */
    FEW_SURFACES = 6,  /* so few are tested in turn for less than an extra plane's crossings cost */
    ALL_TRIED = 12,    /* with no more surfaces than this, each is tried as the cut */
    SAMPLES = 32,      /* the surfaces, or bodies, from which cuts are proposed */
    HEAVY = 256,       /* a task of this weight may not shed it a little at a time, */
    LOPSIDED_CUTS = 16 /* beyond this many cuts, for that would take quadratic time */
};

typedef struct {
    cv_claims *claims;
    cv_indices pending;          /* pairs of a claim and its outcome, for each task in progress */
    cv_indices surfaces, bodies; /* the distinct terms of the newest task */
    cv_partition partition;
    uint32_t none;
} builder;

typedef struct {
    size_t first, end; /* in `pending` */
    cv_box box;
    size_t weight;
    double budget; /* of tests */
    int patience;
    uint32_t last_form;
} task;

typedef struct {
    cv_claim claim;
    size_t weights[2]; /* of what is left where it holds, and where it does not */
    double cost;
} cut;

static uint32_t add_test(builder *b, cv_claim claim, uint32_t yes, uint32_t no)
{
    const cv_term *term = cv_term_of(b->claims, claim);
    const uint32_t beyond = claim & 1 ? yes : no;
    uint32_t within = claim & 1 ? no : yes;
    if (!term->surface.form) {
        for (size_t i = term->count; i-- > 0;)
            within = add_test(b, term->parts[i], within, beyond);
        return within;
    }
    cv_indices *tests = &b->partition.tests;
    cv_append(b->claims->shop, tests, claim & ~1U);
    cv_append(b->claims->shop, tests, within);
    cv_append(b->claims->shop, tests, beyond);
    return b->none + (uint32_t)(tests->count / 3);
}

/* What is left of a task where `given` holds. It goes on the end of `pending`. */
static task narrowed(builder *b, const task *whole, cv_claim given)
{
    cv_assume(b->claims, &whole->box, given);
    task part = *whole;
    part.first = b->pending.count;
    part.box = b->claims->box;
    part.weight = 0;
    cv_claim claim = CV_NEVER;
    for (size_t i = whole->first; i < whole->end && claim != CV_ALWAYS; i += 2) {
        claim = cv_simplify(b->claims, b->pending.items[i]);
        if (claim == CV_NEVER)
            continue;
        cv_append(b->claims->shop, &b->pending, claim);
        cv_append(b->claims->shop, &b->pending, b->pending.items[i + 1]);
        part.weight += cv_term_of(b->claims, claim)->weight;
    }
    part.end = b->pending.count;
    return part;
}

/* The sum of squares favours cuts that are even, and that copy little. `bias` multiplies it. */
static void try_cut(builder *b, const task *t, cv_claim claim, double bias, cut *best)
{
    cut trial = {.claim = claim};
    for (uint32_t side = 0; side < 2; side++) {
        cv_assume(b->claims, &t->box, claim ^ side);
        for (size_t i = t->first; i < t->end; i += 2)
            if (cv_weigh(b->claims, b->pending.items[i], &trial.weights[side]) == CV_ALWAYS)
                break;
    }
    const double p = (double)trial.weights[0], q = (double)trial.weights[1], w = (double)t->weight;
    const double share = (p * p + q * q) / (w * w);
    trial.cost = bias * share;
    if (share < 1 && p + q + 1 <= t->budget && trial.cost < best->cost)
        *best = trial;
}

static void list_terms(builder *b, cv_claim claim)
{
    cv_term *term = cv_term_of(b->claims, claim);
    if (term->visit == b->claims->visit)
        return;
    term->visit = b->claims->visit;
    if (term->surface.form)
        cv_append(b->claims->shop, &b->surfaces, claim & ~1U);
    if (term->surface.form ? term->surface.kind != CV_FORM_PLANE : term->count > 0)
        cv_append(b->claims->shop, &b->bodies, claim & ~1U);
    for (size_t i = 0; i < term->count; i++)
        list_terms(b, term->parts[i]);
}

static size_t sample_count(const cv_indices *list)
{
    return list->count < SAMPLES ? list->count : SAMPLES;
}

/* All of a short list. Of a long one, steps of the golden ratio, which keep time with no array. */
static cv_claim sample(const cv_indices *list, size_t i)
{
    const uint64_t fraction = (uint32_t)(i * 0x9e3779b9U);
    return list->items[list->count <= SAMPLES ? i : fraction * list->count >> 32];
}

/* The best place just past the end of a body, and as its cost the share of squares that it leaves.
 */
static double place_plane(const cv_box *boxes, size_t count, int axis, double *level)
{
    double best = 1;
    for (size_t i = 0; i < count; i++) {
        if (!cv_box_is_finite(&boxes[i], axis))
            continue;
        const double end = boxes[i].high[axis];
        double before = 0, after = 0, gap = 0.1 * (end - boxes[i].low[axis]);
        for (size_t j = 0; j < count; j++) {
            const double ahead = boxes[j].low[axis] - end;
            before += ahead < -CV_SLIVER;
            after += boxes[j].high[axis] > end + CV_SLIVER;
            gap = ahead < -CV_SLIVER ? gap : cv_min(gap, ahead);
        }
        const double cost = (before * before + after * after) / (double)(count * count);
        if (cost < best) {
            best = cost;
            *level = end + 0.5 * gap;
        }
    }
    return best;
}

/* A plane between the bodies or, failing that, across the middle of the box. Of near equals it
 * takes the longest axis, since rays cross the fewest faces where boxes are cubes. */
static void try_extra_plane(builder *b, const task *t, cut *best)
{
    cv_box boxes[SAMPLES], around = CV_NO_SPACE;
    const size_t count = sample_count(&b->bodies);
    for (size_t i = 0; i < count; i++) {
        boxes[i] = cv_box_common(t->box, &cv_term_of(b->claims, sample(&b->bodies, i))->box);
        around = cv_box_around(around, &boxes[i]);
    }
    double lengths[3], longest = CV_SLIVER, least = CV_FAR, level = 0;
    for (int axis = 0; axis < 3; axis++) {
        lengths[axis] = cv_box_is_finite(&around, axis) ? around.high[axis] - around.low[axis] : 0;
        longest = cv_max(longest, lengths[axis]);
    }
    int chosen = -1;
    for (int axis = 0; axis < 3; axis++) {
        double at = 0.5 * (around.low[axis] + around.high[axis]);
        const double share = place_plane(boxes, count, axis, &at);
        const double cost = share - 0.2 * lengths[axis] / longest;
        if ((share < 1 || lengths[axis] > 0) && cost < least) {
            least = cost;
            level = at;
            chosen = axis;
        }
    }
    if (chosen < 0)
        return;
    const cv_form plane = {.slope = cv_axis_vector(chosen)};
    try_cut(b, t, cv_claim_below(b->claims, plane, CV_FORM_PLANE, level), 1.25, best);
}

typedef struct {
    double level;
    uint32_t form;
    cv_claim claim;
} candidate;

static int by_form_and_level(const void *a, const void *b)
{
    const candidate *p = a, *q = b;
    if (p->form != q->form)
        return p->form < q->form ? -1 : 1;
    return (p->level > q->level) - (p->level < q->level);
}

/* Of many surfaces, try the median of each common form, and a few others if nothing is good yet.
 * Keeping to one form while it serves makes the branches alike, so that they share stages. */
static void try_surfaces(builder *b, const task *t, cut *best)
{
    candidate list[SAMPLES];
    const size_t count = sample_count(&b->surfaces);
    for (size_t i = 0; i < count; i++) {
        const cv_claim claim = sample(&b->surfaces, i);
        const cv_term *term = cv_term_of(b->claims, claim);
        list[i] = (candidate){term->surface.level, term->form, claim};
    }
    qsort(list, count, sizeof *list, by_form_and_level);
    const bool is_wanting = best->cost > 0.9;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && list[end].form == list[first].form)
            end++;
        const double bias = list[first].form == t->last_form ? 0.8 : 1;
        for (size_t i = first; i < end; i++) {
            const bool is_median = i == (first + end) / 2 && end - first > 1 + count / 16;
            if (is_median ||
                (count <= ALL_TRIED ? is_wanting || end - first > 1 : is_wanting && i % 4 == 2))
                try_cut(b, t, list[i].claim, bias, best);
        }
    }
}

/* If no surface will do, the cut is the whole of the first claim, which copies nothing. */
static cut choose_cut(builder *b, const task *t)
{
    b->claims->visit++;
    b->surfaces.count = b->bodies.count = 0;
    for (size_t i = t->first; i < t->end; i += 2)
        list_terms(b, b->pending.items[i]);
    cut best = {.claim = CV_NEVER, .cost = CV_FAR};
    if (b->surfaces.count > FEW_SURFACES)
        try_extra_plane(b, t, &best);
    try_surfaces(b, t, &best);
    return best.claim != CV_NEVER ? best : (cut){b->pending.items[t->first], {0, t->weight}, 0};
}

static uint32_t test_in_turn(builder *b, const task *t)
{
    uint32_t outcome = b->none;
    for (size_t i = t->end; i > t->first; i -= 2)
        outcome = add_test(b, b->pending.items[i - 2], b->pending.items[i - 1], outcome);
    return outcome;
}

static uint32_t solve(builder *b, const task *t)
{
    if (t->weight == 0 || (t->weight > HEAVY && t->patience <= 0))
        return test_in_turn(b, t);
    const cut chosen = choose_cut(b, t);
    const cv_term *term = cv_term_of(b->claims, chosen.claim);
    const double total = (double)(chosen.weights[0] + chosen.weights[1]);
    uint32_t outcomes[2];
    for (uint32_t side = 0; side < 2; side++) {
        task part = narrowed(b, t, chosen.claim ^ side);
        part.budget = (t->budget - 1) * (double)chosen.weights[side] / cv_max(total, 1);
        part.patience -= part.weight > t->weight - t->weight / 8;
        part.last_form = term->surface.form ? term->form : CV_NONE;
        outcomes[side] = solve(b, &part);
        b->pending.count = part.first;
    }
    return outcomes[0] == outcomes[1] ? outcomes[0]
                                      : add_test(b, chosen.claim, outcomes[0], outcomes[1]);
}

cv_partition cv_partition_of(cv_claims *claims, const cv_claim *list, size_t count, cv_box box,
                             const cv_indices *givens)
{
    builder b = {.claims = claims, .none = (uint32_t)count};
    for (uint32_t i = 0; i < count; i++) {
        cv_append(claims->shop, &b.pending, list[i]);
        cv_append(claims->shop, &b.pending, i);
    }
    task whole = {.end = 2 * count, .box = box, .patience = LOPSIDED_CUTS, .last_form = CV_NONE};
    whole = narrowed(&b, &whole, CV_ALWAYS);
    for (size_t i = 0; givens && i < givens->count; i++)
        whole = narrowed(&b, &whole, givens->items[i]);
    whole.budget = GROWTH * (double)whole.weight;
    b.partition.start = solve(&b, &whole);
    return b.partition;
}

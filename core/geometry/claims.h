/* claims.h - regions as Boolean expressions, and what is left of them once something is known.
 *
 * A term is the inside of a surface (f <= level), or the intersection of some claims. A claim is a
 * term or its complement. Equal terms are stored once, so a cell and the hole that another cell
 * leaves for it are seen to be opposites, and so are surfaces that were written twice.
 */
#ifndef CV_CORE_GEOMETRY_CLAIMS_H
#define CV_CORE_GEOMETRY_CLAIMS_H

#include "core/geometry/csg.h"
#include "core/geometry/quadric.h"
#include "core/geometry/workshop.h"

/* Twice the number of a term, plus 1 for its complement. So `claim ^ 1` is the opposite claim. */
typedef uint32_t cv_claim;

enum {
    CV_ALWAYS, /* the intersection of nothing */
    CV_NEVER,
    CV_UNDECIDED
};

typedef struct {
    cv_box box;         /* holds all of it */
    cv_quadric surface; /* with no form, for an intersection */
    uint32_t form;      /* the number of that form */
    uint32_t count;
    const cv_claim *parts;
    size_t weight;          /* how many times it names a surface */
    uint64_t judged, visit; /* the last assumption under which it was judged; a mark for searches */
    uint32_t verdict;
} cv_term;

typedef struct {
    cv_workshop *shop;
    cv_numbering forms, terms;
    cv_indices stack;
    cv_box box; /* what is assumed */
    cv_claim given;
    uint64_t assumption, visit;
} cv_claims;

cv_claims cv_claims_start(cv_workshop *shop);

static inline cv_term *cv_term_of(const cv_claims *claims, cv_claim claim)
{
    return cv_note(&claims->terms, claim >> 1);
}

/* Of a claim about one surface, as quadric.h counts sides. */
static inline int cv_side_claimed(cv_claim claim)
{
    return claim & 1 ? 1 : -1;
}

/* That f <= level. */
cv_claim cv_claim_below(cv_claims *claims, cv_form form, cv_form_kind kind, double level);

/* The intersection of the claims on the stack from `first` on, which it takes off. */
cv_claim cv_claim_all(cv_claims *claims, size_t first);

cv_claim cv_claim_both(cv_claims *claims, cv_claim a, cv_claim b);

static inline cv_claim cv_claim_either(cv_claims *claims, cv_claim a, cv_claim b)
{
    return cv_claim_both(claims, a ^ 1, b ^ 1) ^ 1;
}

/* `below` holds the claim of each surface's negative side. */
cv_claim cv_claim_region(cv_claims *claims, const cv_csg_region *region, const cv_claim *below);

/* A box around the part of `box` where the claim holds. */
cv_box cv_claim_box(const cv_claims *claims, cv_claim claim, cv_box box);

/* Whether a claim is shown to have no point on `side`, a claim about one surface, within the box.
 */
bool cv_claim_misses(const cv_claims *claims, cv_claim claim, cv_claim side, cv_box box);

/* For the calls below, take it that the point is in the box, and that `given` holds. This replaces
 * the last assumption, whose work is done once claims have been simplified under it. */
void cv_assume(cv_claims *claims, const cv_box *box, cv_claim given);

cv_claim cv_simplify(cv_claims *claims, cv_claim claim);

/* What cv_simplify would give, without building it: CV_ALWAYS, CV_NEVER, or else CV_UNDECIDED, and
 * then its weight is added to `weight`. */
uint32_t cv_weigh(cv_claims *claims, cv_claim claim, size_t *weight);

#endif

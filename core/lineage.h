/* lineage.h - how kernels read one generation's fission sites, and write the next's.
 *
 * A history leaves at most one site, in a place of its own, with the number of neutrons that it is
 * expected to yield. So the bank needs no atomics and no sorting, and cannot overflow. The next
 * generation is combed from those yields (backends/fission_bank.h).
 */
#ifndef CV_CORE_LINEAGE_H
#define CV_CORE_LINEAGE_H

#include "core/geometry/space.h"

/* A site's yield must be below this, so that the sum over a generation fits in 63 bits. */
#define CV_MOST_YIELD 1024.0

/* Where a neutron was absorbed, and what a family needs to sample the neutrons that it frees. */
typedef struct {
    cv_xyz r;
    double energy;
    uint64_t absorber;
} cv_site;

/* A member of a model, which the engine fills before each generation. In a run with no generations
 * it stays as the family left it. */
typedef struct {
    const cv_site *parents;    /* never NULL */
    const uint32_t *parent_of; /* by history; likewise */
    uint64_t first_history;
    uint64_t history_mask; /* all ones; or 0, to give every history the first entry */
    uint64_t has_parents;  /* 0 if histories start from the problem's own source; else 1 */
    uint64_t is_active;    /* 0 while tallies are not wanted; else 1 */
    cv_site *sites;
    uint64_t *yields;
    double units_per_neutron; /* of `yields` */
} cv_lineage;

CV_KERNEL const cv_site *cv_parent_site(const cv_lineage *lineage, uint64_t history)
{
    const uint64_t entry = (history - lineage->first_history) & lineage->history_mask;
    return &lineage->parents[lineage->parent_of[entry]];
}

CV_KERNEL void cv_leave_site(const cv_lineage *lineage, uint64_t history, cv_site site,
                             double yield)
{
    lineage->sites[history - lineage->first_history] = site;
    lineage->yields[history - lineage->first_history] =
        (uint64_t)(int64_t)(yield * lineage->units_per_neutron + 0.5);
}

#endif

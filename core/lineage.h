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
    double k;              /* of the last generation; else 1 */
    cv_site *sites;
    uint64_t *yields;
    double units_per_neutron; /* of `yields` */
} cv_lineage;

/* Sites are read as rows of words, which is the form in which compilers gather them. */
enum {
    CV_SITE_WORDS = sizeof(cv_site) / sizeof(uint64_t)
};

/* The first word of a history's parent. */
CV_KERNEL uint64_t cv_parent_of(const cv_lineage *lineage, uint64_t history)
{
    const int32_t entry = (int32_t)((history - lineage->first_history) & lineage->history_mask);
    return (uint64_t)lineage->parent_of[entry] * CV_SITE_WORDS;
}

CV_KERNEL cv_xyz cv_site_position(const cv_lineage *lineage, uint64_t parent)
{
    const double *words = (const double *)lineage->parents;
    return cv_xyz_of(words[parent], words[parent + 1], words[parent + 2]);
}

CV_KERNEL double cv_site_energy(const cv_lineage *lineage, uint64_t parent)
{
    return ((const double *)lineage->parents)[parent + 3];
}

CV_KERNEL uint64_t cv_site_absorber(const cv_lineage *lineage, uint64_t parent)
{
    return ((const uint64_t *)lineage->parents)[parent + 4];
}

CV_KERNEL void cv_leave_site(const cv_lineage *lineage, uint64_t history, cv_site site,
                             double yield)
{
    lineage->sites[history - lineage->first_history] = site;
    lineage->yields[history - lineage->first_history] =
        (uint64_t)(int64_t)(yield * lineage->units_per_neutron + 0.5);
}

#endif

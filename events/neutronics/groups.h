/* groups.h - multigroup cross sections, as kernels read them.
 *
 * Group 0 is the fastest. A row is one medium and one group: row = medium * count + group. Media
 * CV_NO_CELL and CV_VOID have rows too, of zeros. Cross sections are in 1/cm.
 */
#ifndef CV_EVENTS_NEUTRONICS_GROUPS_H
#define CV_EVENTS_NEUTRONICS_GROUPS_H

#include "core/maths.h"

/* What a collision comes to. */
enum {
    CV_OUTCOME_NOTHING, /* under delta tracking */
    CV_OUTCOME_ABSORBED,
    CV_OUTCOME_FIRST_GROUP, /* scattered into group 0; the other groups follow */
    CV_OUTCOME_BITS = 14,
    CV_MAX_GROUPS = 16000
};

/* An entry of an alias table in one word, so that a pick is one load. From the top: the share of
 * the entry that is its own outcome's, in 36 bits; that outcome; and the other. */
CV_KERNEL uint64_t cv_outcome_pick(const uint64_t *tables, uint64_t start, double width, double u)
{
    const uint64_t mask = (1 << CV_OUTCOME_BITS) - 1;
    const double scaled = u * CV_JUST_BELOW_ONE * width, entry = cv_floor(scaled);
    const uint64_t word = tables[start + cv_whole(entry)];
    const double share = cv_from_bits(cv_bits(1.0) | word >> 2 * CV_OUTCOME_BITS << 16) - 1;
    return (scaled - entry < share ? word >> CV_OUTCOME_BITS : word) & mask;
}

/* How one medium spaces its laws of the scattering cosine. Outcome n of a law's alias table is the
 * cosine first + n step, spread by a box one step wide (a histogram) or by a triangle that reaches
 * its two neighbours and is folded back at -1 and 1 (a piecewise linear density). */
typedef struct {
    double first, step;
    double points;
    double is_linear; /* 0 or 1 */
} cv_cosine_grid;

typedef struct {
    uint64_t count;
    const double *edges; /* eV, descending: count + 1 */
    const double *total; /* by row */
    const double *nu_fission, *absorption;
    const double *majorant; /* by group: the largest total, but never zero */

    /* By row, `outcome_width` entries. The chances are out of the majorant under delta tracking,
     * and else out of the total. With survival biasing, absorption's goes to scattering; if nothing
     * scatters, it stays. A row with no total has CV_OUTCOME_NOTHING alone. */
    const uint64_t *outcomes;
    uint64_t outcome_width;
    /* By row, `birth_width` entries: the group of a fission neutron, as CV_OUTCOME_FIRST_GROUP + g.
     */
    const uint64_t *births;
    uint64_t birth_width;

    /* A transfer is transfer_base[row] + the outgoing group, modulo 2^64; only those that can
     * happen exist. These tables are NULL if all scattering is isotropic and of multiplicity 1. */
    const uint64_t *transfer_base;
    const double *multiplicity; /* by transfer; NULL if all are 1 */
    const uint64_t *law_start;  /* by transfer, into `cosines`; NULL if all are isotropic */
    const uint64_t *cosines;    /* followed by as many spare entries as the longest law has */
    const cv_cosine_grid *cosine_grids; /* by medium */

    /* What tallies multiply the flux by: [response][row]. */
    const double *responses;
    uint64_t row_count;
} cv_groups;

#endif

/* fission_bank.h - the sites of an eigenvalue run, in back-end memory, from one generation to the
 * next.
 *
 * Yields are integers, so their running sums are exact. A comb with a tooth for each history of the
 * next generation is laid over them at a random offset, which gives every site its
 * expected share of exactly that many histories, in an order that the input alone decides.
 *
 * Each rank holds one stretch of a generation. The ranks' total yields tell it which teeth lie on
 * its own sites, and those that fall outside its next stretch are sent to its neighbours.
 */
#ifndef CV_BACKENDS_FISSION_BANK_H
#define CV_BACKENDS_FISSION_BANK_H

#include "core/problem.h"

typedef struct {
    convoy_executor *executor;
    convoy_ranks *ranks;
    uint64_t seed, first_history; /* of the running generation */
    size_t size;                  /* of a generation, over all ranks */
    size_t capacity;              /* of each array, on this rank */
    uint64_t *bounds;             /* where each rank's histories start, and the last's end */
    uint64_t *teeth;              /* likewise for the teeth that lie on each rank's sites */
    cv_site *parents;
    uint32_t *parent_of;
    cv_lineage lineage;
    uint64_t bytes_moved; /* of the sites that this rank has sent or received */
} cv_fission_bank;

/* The ranks start with equal stretches. Close the bank even if this fails. */
convoy_status cv_fission_bank_open(cv_fission_bank *bank, convoy_executor *executor,
                                   convoy_ranks *ranks, const cv_settings *settings,
                                   convoy_error *error);
void cv_fission_bank_close(cv_fission_bank *bank);

/* What kernels need for the generation that starts with this history. */
cv_lineage cv_fission_bank_begin(cv_fission_bank *bank, uint64_t first_history, bool is_active);

/* Make the sites of that generation the parents of the next, which is to have these bounds. `k` is
 * its yield per history; if that is 0, there is no next. Every rank calls this. */
convoy_status cv_fission_bank_breed(cv_fission_bank *bank, const uint64_t *bounds, double *k,
                                    convoy_error *error);

/* Copy out the next generation's parents, one for each history. Every rank calls this, and streams
 * its own to rank 0; the others' `parents` are not used. */
convoy_status cv_fission_bank_export(const cv_fission_bank *bank, cv_site *parents,
                                     convoy_error *error);

/* Put this rank's stretch of such a copy in a new bank. */
convoy_status cv_fission_bank_import(cv_fission_bank *bank, const cv_site *parents, double k,
                                     convoy_error *error);

/* The site that one of this rank's running histories came from, if it came from one. */
bool cv_fission_bank_parent(const cv_fission_bank *bank, uint64_t history, cv_site *parent);

#endif

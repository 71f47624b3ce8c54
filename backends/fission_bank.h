/* fission_bank.h - the sites of an eigenvalue run, in back-end memory, from one generation to the
 * next.
 *
 * Yields are integers, so their running sums are exact. A comb with a tooth for each history of the
 * next generation is laid over them at a random offset, which gives every site its
 * expected share of exactly that many histories, in an order that the input alone decides.
 */
#ifndef CV_BACKENDS_FISSION_BANK_H
#define CV_BACKENDS_FISSION_BANK_H

#include "core/problem.h"

typedef struct {
    convoy_executor *executor;
    uint64_t seed;
    size_t size; /* of a generation */
    cv_site *sites[2];
    uint32_t *parent_of;
    cv_lineage lineage;
} cv_fission_bank;

/* Here and below, a failure is left in the executor. */
cv_fission_bank cv_fission_bank_open(convoy_executor *executor, const cv_settings *settings);
void cv_fission_bank_close(cv_fission_bank *bank);

/* What kernels need for the generation that starts with this history. */
cv_lineage cv_fission_bank_begin(cv_fission_bank *bank, uint64_t first_history, bool is_active);

/* Make the sites of that generation the parents of the next. Returns its yield per history. */
double cv_fission_bank_breed(cv_fission_bank *bank);

/* Copy out the next generation's parents, one for each history; or put such a copy in a new bank.
 */
void cv_fission_bank_export(const cv_fission_bank *bank, cv_site *parents);
void cv_fission_bank_import(cv_fission_bank *bank, const cv_site *parents, double k);

/* The site that a history of the running generation came from, if it came from one. */
bool cv_fission_bank_parent(const cv_fission_bank *bank, uint64_t history, cv_site *parent);

#endif

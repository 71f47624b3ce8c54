/* bank.h - a structure-of-arrays bank of particles, for any list of fields.
 *
 * Particles sit in slots 0 to `extent`, among free slots. Every slot past `extent` is free, so a
 * vector loop may run on to the next multiple of CV_LANES. Secondaries wait on a stack, which grows
 * as needed. Taking the newest first keeps it to about the bank's size times the depth of a
 * history's tree, however wide that tree is.
 */
#ifndef CV_CORE_BANK_H
#define CV_CORE_BANK_H

#include "core/launch.h"

typedef struct {
    convoy_executor *executor;
    const cv_kernels *kernels;
    cv_columns columns;
    cv_reserves reserves;
    cv_cursor *cursors; /* the pair that `reserves` points into */
    void *spare[2];     /* a 4-byte and an 8-byte column, to compact into */
    uint32_t capacity, extent;
    size_t stack_capacity;
} cv_bank;

/* An empty bank, with `store_bytes` of private memory for each particle. Here and below, a failure
 * is left in the executor. */
cv_bank cv_bank_open(convoy_executor *executor, const cv_kernels *kernels, uint32_t capacity,
                     uint32_t store_bytes);
void cv_bank_close(cv_bank *bank);

/* The event that each slot waits for. */
uint32_t *cv_bank_events(const cv_bank *bank);

/* After a birth or fork kernel: make the cursor that it wrote the current one. */
void cv_bank_turn_cursor(cv_bank *bank);

/* Make room on the stack, which holds `stacked`, for `more` secondaries. */
void cv_bank_reserve_stack(cv_bank *bank, uint32_t stacked, size_t more);

/* Shrink the extent to the `live` particles that an index map lists. `count` is scratch, in
 * back-end memory. */
void cv_bank_keep(cv_bank *bank, const uint32_t *map, uint32_t live, uint64_t *count);

#endif

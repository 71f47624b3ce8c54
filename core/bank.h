/* bank.h - a structure-of-arrays bank of particles, for any list of fields.
 *
 * Particles sit in slots 0 to `extent`, among free slots. Every slot past `extent` is free, so a
 * vector loop may run on to the next multiple of CV_LANES.
 */
#ifndef CV_CORE_BANK_H
#define CV_CORE_BANK_H

#include "core/launch.h"

typedef struct {
    convoy_executor *executor;
    const cv_kernels *kernels;
    cv_columns columns;
    void *spare[2]; /* a 4-byte and an 8-byte column, to compact into */
    uint32_t capacity, extent;
} cv_bank;

/* An empty bank. A failure is left in the executor. */
cv_bank cv_bank_open(convoy_executor *executor, const cv_kernels *kernels, uint32_t capacity);
void cv_bank_close(cv_bank *bank);

/* The event that each slot waits for. */
uint32_t *cv_bank_events(const cv_bank *bank);

/* Move the `count` particles that an index map lists to the front, and free every other slot. */
void cv_bank_keep(cv_bank *bank, const uint32_t *map, uint32_t count);

#endif

/* scheduler.h - the event loop: one bank, stepped until its histories are done.
 *
 * It is written over the primitives and a launch call, so the same code drives a thread's small
 * bank, a large bank shared by OpenMP threads, and a GPU. Counts stay in back-end memory, and are
 * read only every `steps_per_read` steps; in between, launches cover an upper bound.
 */
#ifndef CV_BACKENDS_SCHEDULER_H
#define CV_BACKENDS_SCHEDULER_H

#include "backends/profile.h"
#include "convoy.h"
#include "core/bank.h"

typedef struct {
    convoy_scheduler scheduler; /* not auto */
    uint32_t bank_size;
    uint32_t store_bytes;    /* for each particle */
    uint32_t steps_per_read; /* 1 for event-classic */
    uint32_t tail;         /* the hybrid scheduler finishes this many last particles as histories */
    int key_bits;          /* by which the map of a CV_SORTED event is sorted; 0 if it is not */
    uint32_t most_stacked; /* the problem's */
} cv_schedule;

/* What a back end may put between the loop and the outside. */
typedef struct {
    /* Run a kernel on several threads. If NULL, the loop calls the kernel itself. */
    void (*launch)(void *context, cv_kernel *kernel, const cv_launch *launch,
                   cv_selection selection);
    /* Give the next histories of the wave to run, at least one, or return false. */
    bool (*next_range)(void *context, uint32_t *begin, uint32_t *end);
    /* Told now and then roughly how many more histories have ended. Returning false abandons the
     * run. */
    bool (*keep_going)(void *context, uint32_t newly_ended);
    void *context;
} cv_loop_hooks;

typedef struct {
    cv_schedule schedule;
    cv_loop_hooks hooks;
    cv_launch launch; /* the caller sets all of it but `bank`, `reserves`, `keys` and births.end */
    cv_bank bank;
    cv_profile *profile; /* or NULL */
    /* In back-end memory. Only event-classic has flags and offsets. */
    uint32_t *map, *flags, *offsets;
    uint64_t *count;
} cv_loop;

/* A failure is left in the executor. */
cv_loop cv_loop_open(convoy_executor *executor, const cv_kernels *kernels, cv_schedule schedule);
void cv_loop_close(cv_loop *loop);

/* Run ranges of the wave in launch.births until there are no more. False if it was abandoned, or if
 * the executor failed. */
bool cv_loop_run(cv_loop *loop);

#endif

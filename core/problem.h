/* problem.h - a problem as the engine sees it, whatever its family. Constant once built. */
#ifndef CV_CORE_PROBLEM_H
#define CV_CORE_PROBLEM_H

#include "core/launch.h"
#include "core/settings.h"

enum {
    CV_MAX_QUANTITIES = 32,
    CV_MAX_AXES = 4,
    CV_MAX_BINS = 1 << 24
};

/* One dimension of a result. */
typedef struct {
    const char *name, *units, *description;
    size_t size;
    const double *edges; /* size + 1 bin edges; if NULL, the coordinate is 0, 1, 2 ... */
} cv_axis;

/* One named result. */
typedef struct {
    const char *name, *units, *description, *normalisation;
    const cv_axis *axes[CV_MAX_AXES]; /* slowest first; the unused are NULL */
    bool sets_precision;              /* a main result, and not one that is zero by construction */
} cv_quantity;

typedef struct cv_problem cv_problem;
struct cv_problem {
    cv_arena arena; /* owns what the problem points to, but for the texts of its input */
    const char *family;
    const cv_node *input; /* as resolved */
    cv_settings settings;

    const cv_kernel_set *kernels;
    const void *model;
    uint32_t bins;            /* of the tally, at most CV_MAX_BINS */
    double steps_per_history; /* roughly; it only guides the choice of back end */

    cv_quantity quantities[CV_MAX_QUANTITIES];
    size_t quantity_count;
    /* Turn one batch's tally sums into its sums of every quantity, laid end to end. The engine
     * divides by the number of histories. */
    void (*observe)(const cv_problem *problem, const double *sums, double *values);
    const void *context; /* for `observe` */
};

/* A family of problems, chosen by the input's `problem` key. `read` fills in all of a problem
 * from `settings` down, or rejects the input. */
typedef struct {
    const char *name;
    void (*read)(cv_reader *reader, cv_node *root, cv_problem *problem);
} cv_family;

static inline size_t cv_quantity_size(const cv_quantity *quantity)
{
    size_t size = 1;
    for (int axis = 0; axis < CV_MAX_AXES && quantity->axes[axis]; axis++)
        size *= quantity->axes[axis]->size;
    return size;
}

#endif

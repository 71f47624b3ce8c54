/* iteration.h - sweep until the flux has converged. Only scalars come back before the end. */
#ifndef CV_BACKENDS_CHARACTERISTICS_ITERATION_H
#define CV_BACKENDS_CHARACTERISTICS_ITERATION_H

#include "backends/characteristics/device.h"

typedef struct {
    bool is_eigenvalue, is_accelerated;
    double tolerance; /* of the error that is left in k and in the flux, both relative */
    size_t most_iterations;
} cv_iteration_rules;

/* Its arrays are the arena's. An eigenvalue problem's flux has any scale. */
typedef struct {
    size_t iterations;
    double *k, *change; /* by iteration */
    double error;       /* estimated, of the flux */
    double dominance_ratio;
    double sweep_seconds;
    double leakage, births; /* the second by fission, before it is divided by k */
    double *amounts;        /* flux x volume, as [region][group] */
} cv_moc_solution;

/* `tables` has the constant part of the model, on the host. */
convoy_status cv_moc_iterate(cv_moc_device *device, const cv_moc *tables, cv_iteration_rules rules,
                             cv_arena *arena, cv_moc_solution *solution, convoy_error *error);

#endif

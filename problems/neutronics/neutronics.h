/* neutronics.h - the steps from a description to a problem, each of which has a file of its own. */
#ifndef CV_PROBLEMS_NEUTRONICS_NEUTRONICS_H
#define CV_PROBLEMS_NEUTRONICS_NEUTRONICS_H

#include "core/geometry/compile.h"
#include "core/problem.h"
#include "problems/neutronics/description.h"

/* The first bins of the tally. The source bins of cv_generations follow, and then each tally's
 * values in turn, from `first_tally_bin`. All are sums over a batch, at a source strength of 1. */
enum {
    CV_BIN_K_COLLISION,
    CV_BIN_K_ABSORPTION,
    CV_BIN_K_TRACK_LENGTH, /* unused under delta tracking */
    CV_BIN_LEAKAGE,
    CV_FIRST_SOURCE_BIN
};

/* A problem's `context`. */
typedef struct {
    cv_description description; /* with `tracking` and each tally's estimator settled */
    cv_geometry geometry;
    double source_strength; /* multiplies the tallies of a fixed source; 1 in an eigenvalue run */
    uint32_t first_tally_bin;
    const double *group_edges; /* eV, descending; NULL in continuous energy */
    size_t group_count;
    const char **warnings; /* found while building, for the result */
    size_t warning_count;
} cv_neutronics;

/* Set the problem's quantities, `observe` and `describe` (results.c). */
void cv_neutronics_name_results(cv_arena *arena, const cv_neutronics *neutronics,
                                cv_problem *problem);

#endif

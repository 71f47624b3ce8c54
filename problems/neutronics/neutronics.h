/* neutronics.h - the steps from a description to a problem, each of which has a file of its own. */
#ifndef CV_PROBLEMS_NEUTRONICS_NEUTRONICS_H
#define CV_PROBLEMS_NEUTRONICS_NEUTRONICS_H

#include "core/geometry/compile.h"
#include "core/problem.h"
#include "events/neutronics/model.h"
#include "problems/neutronics/description.h"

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
    const struct cv_search_report *searching; /* NULL in multigroup */
    const void *characteristics;              /* the cv_moc_plan of `method: moc` */
} cv_neutronics;

/* Set the problem's quantities, `observe` and `describe` (results.c). */
void cv_neutronics_name_results(cv_arena *arena, const cv_neutronics *neutronics,
                                cv_problem *problem);

/* A problem's `explain` (faults.c). */
convoy_status cv_neutronics_explain(const cv_problem *problem, const cv_fault *fault,
                                    const cv_site *parent, convoy_error *error);

#endif

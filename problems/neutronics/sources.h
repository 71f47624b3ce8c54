/* sources.h - OpenMC's independent sources, from the input to the tables that kernels sample.
 *
 * They are read before the geometry is compiled, since their domains must be told apart in it.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_SOURCES_H
#define CV_PROBLEMS_NEUTRONICS_SOURCES_H

#include "core/geometry/compile.h"
#include "core/problem.h"
#include "events/neutronics/source.h"
#include "problems/neutronics/description.h"

/* It lives in the reader's arena. */
typedef struct {
    double strength;                 /* of all sources together */
    struct cv_source_drafts *drafts; /* the rest, which is sources.c's own */
} cv_source_list;

/* Sets the entries of `cells` and `universes`, which go by index, that a constraint names. NULL if
 * the reader has failed. */
cv_source_list *cv_sources_read(cv_reader *reader, const cv_description *description, bool *cells,
                                bool *universes);

/* Fill `in_model`, which is a part of problem->model, with tables in the problem's arena. The two
 * energies, in eV, bound the nuclear data, and no particle is born outside them. */
void cv_sources_build(cv_reader *reader, const cv_source_list *list, const cv_geometry *geometry,
                      const bool *fissile_by_medium, double lowest_energy, double highest_energy,
                      cv_problem *problem, cv_sources *in_model);

#endif

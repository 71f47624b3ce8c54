/* results_layout.h - say in a result what the bins of its tallies are (docs/neutronics-results.md).
 *
 * That is all that the printed summary, the statepoint and the plots know of a model.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_RESULTS_LAYOUT_H
#define CV_PROBLEMS_NEUTRONICS_RESULTS_LAYOUT_H

#include "core/output/result.h"
#include "problems/neutronics/description.h"

/* Add the tables of tallies, filters and meshes. */
void cv_describe_tallies(const cv_description *description, convoy_result *result);

const char *cv_score_units(const cv_neutron_tally *tally, const char *score);

#endif

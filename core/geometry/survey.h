/* survey.h - look for overlaps and gaps, along a fixed set of rays through the cv_csg itself.
 *
 * Each ray is aimed at one cell, in one of the places where its universe is used. It is followed
 * from where it is first in a cell to the first boundary condition that acts on it. So any fault
 * that is reported is one that a particle can meet, but a small one may be missed.
 */
#ifndef CV_CORE_GEOMETRY_SURVEY_H
#define CV_CORE_GEOMETRY_SURVEY_H

#include "core/geometry/compile.h"

/* The first fault is rejected at a cell's node. The effort is bounded, at under a second. */
void cv_geometry_survey(cv_reader *reader, const cv_csg *csg, const cv_geometry *geometry);

#endif

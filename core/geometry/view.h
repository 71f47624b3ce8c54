/* view.h - a finite box worth showing or sampling, though a geometry may be endless. */
#ifndef CV_CORE_GEOMETRY_VIEW_H
#define CV_CORE_GEOMETRY_VIEW_H

#include "core/geometry/outline.h"

/* In an endless direction it spans the bodies and lattices there or, with none, the longest side.
 */
cv_box cv_view_of(const cv_outline *outline);

#endif

/* periodic.h - the motions between periodic boundaries. */
#ifndef CV_CORE_GEOMETRY_PERIODIC_H
#define CV_CORE_GEOMETRY_PERIODIC_H

#include "core/geometry/outline.h"

/* Set `partner` and `to_partner`. `places` gives each surface's place in the list, or CV_NONE. */
void cv_join_periodic(const cv_outline *outline, cv_boundary *list, const uint32_t *places);

#endif

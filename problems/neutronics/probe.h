/* probe.h - measure a geometry roughly, by a few hundred rays that are the same in every run. */
#ifndef CV_PROBLEMS_NEUTRONICS_PROBE_H
#define CV_PROBLEMS_NEUTRONICS_PROBE_H

#include "core/geometry/compile.h"

typedef struct {
    const double *share_of_medium; /* of the volume; NULL if no ray found a cell */
    double crossings_per_cm;       /* at which surface tracking would stop */
} cv_probe;

cv_probe cv_probe_geometry(cv_arena *arena, const cv_geometry *geometry, size_t medium_count);

#endif

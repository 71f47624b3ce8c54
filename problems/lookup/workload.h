/* workload.h - the random nuclides and materials of XSBench (Tramm, Siegel, Islam and Schulz,
 * 2014). */
#ifndef CV_PROBLEMS_LOOKUP_WORKLOAD_H
#define CV_PROBLEMS_LOOKUP_WORKLOAD_H

#include "events/lookup/model.h"
#include "problems/continuous/builder.h"

enum {
    CV_NUCLIDES_OUTSIDE_FUEL = 34,
    CV_SMALL_WORKLOAD = 68, /* nuclides */
    CV_LARGE_WORKLOAD = 355
};

typedef struct {
    uint32_t nuclides, grid_points;
    uint64_t seed;
} cv_workload;

/* Fill the builder's nuclides and media, and the model's `starts`. Returns the mean count of
 * nuclides in a lookup. */
double cv_build_workload(cv_table_builder *builder, cv_workload workload, cv_lookup_model *model);

#endif

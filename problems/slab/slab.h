/* slab.h - a stochastic slab as its user described it, in cm. */
#ifndef CV_PROBLEMS_SLAB_SLAB_H
#define CV_PROBLEMS_SLAB_SLAB_H

#include "core/problem.h"
#include "events/slab/model.h"

typedef struct {
    double total; /* 1/cm */
    double scattering_ratio;
    double mean_chord; /* cm */
    double fraction;   /* of the volume */
} slab_material;

typedef struct {
    double thickness; /* cm */
    uint32_t cells, zones;
    bool interior_source, left_reflects, right_reflects;
    slab_material materials[SLAB_MATERIALS];
} slab_description;

/* Read and check the family's keys. */
void cv_slab_read(cv_reader *reader, cv_node *root, slab_description *slab);

/* Roughly how many flights a history takes; infinite if it can never end. */
double cv_slab_flights(const slab_description *slab);

/* Name the results, and say how they follow from the tally. */
void cv_slab_describe_results(const slab_description *slab, cv_problem *problem);

#endif

/* physics.h - the one place where building a neutron problem asks which kind of data it has. */
#ifndef CV_PROBLEMS_NEUTRONICS_PHYSICS_H
#define CV_PROBLEMS_NEUTRONICS_PHYSICS_H

#include "problems/continuous/continuous.h"
#include "problems/neutronics/groups.h"
#include "problems/neutronics/scorers.h"

typedef struct {
    cv_reader *reader;
    cv_neutronics *neutronics;
    cv_group_data *groups; /* NULL in continuous energy */
    cv_nuclear_plan plan;
    /* Once it is built. */
    const cv_neutron_model *model;
    const bool *is_fissile;               /* by medium */
    double lowest_energy, highest_energy; /* eV */
} cv_physics;

/* It lives in the reader's arena, and is NULL if the reader has failed. */
cv_physics *cv_physics_open(cv_reader *reader, cv_neutronics *neutronics);

cv_item_finder cv_physics_item;

/* Build the data's tables and the program, and choose the kernels. */
void cv_physics_build(cv_physics *physics, cv_scoring_draft *draft, cv_problem *problem,
                      cv_neutron_model *model);

/* Whether kernels could take these for a site's, as a user typed them. */
bool cv_physics_may_breed(const cv_physics *physics, double absorber, double energy);

#endif

/* reactions.h - what ENDF's reaction numbers mean, and OpenMC's names for them. */
#ifndef CV_PROBLEMS_CONTINUOUS_REACTIONS_H
#define CV_PROBLEMS_CONTINUOUS_REACTIONS_H

#include "core/text.h"

bool cv_is_fission(uint32_t mt);

/* No neutron comes out. */
bool cv_is_disappearance(uint32_t mt);

/* Neutrons come out, and it is neither elastic nor a fission. */
bool cv_is_inelastic(uint32_t mt);

/* Whether a reaction is `whole` itself, or is counted in it. */
bool cv_is_part_of(uint32_t mt, uint32_t whole);

/* The number of a name such as "(n,2n)", in any letter case, or of its digits; or else 0. */
uint32_t cv_reaction_number(const char *name);

/* The one of a score's names that OpenMC writes: "(n,elastic)" for "elastic" or "2". */
cv_word cv_usual_score_name(const char *score);

#endif

/* media.h - the nuclides of each medium, loaded as they are first needed. */
#ifndef CV_PROBLEMS_CONTINUOUS_MEDIA_H
#define CV_PROBLEMS_CONTINUOUS_MEDIA_H

#include "problems/continuous/continuous.h"
#include "problems/continuous/library.h"

typedef struct {
    cv_nuclear_plan *plan;
    cv_table_builder builder;
    cv_library library;
    uint32_t species_count, species_in_media; /* those of the media are numbered first */
} cv_nuclear_loading;

/* A nuclide's index in `nuclides`, at the temperature nearest to `kelvin`. The entry may be NULL
 * after an error. */
uint32_t cv_load_nuclide(cv_nuclear_loading *loading, const cv_node *blame, cv_library_entry *entry,
                         double kelvin, double tolerance);

/* Fill `compositions` and `ingredients`, the range of energies, and the plan's `is_fissile`. */
void cv_load_media(cv_nuclear_loading *loading);

/* responses.c: fill `responses`, once the media are loaded. */
void cv_load_responses(cv_nuclear_loading *loading);

/* omissions.c: refuse a score for which none of its nuclides has data. If some have, the tally may
 * well be confined to those, so the others only earn a warning. */
void cv_check_omissions(cv_nuclear_loading *loading, const cv_wanted_response *wanted);

#endif

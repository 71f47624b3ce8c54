/* roster.h - the runs that go into a merged result, which may come from results merged before.
 *
 * They are put in order of their seeds, so the order in which they were given changes no bit.
 */
#ifndef CV_STUDIES_ROSTER_H
#define CV_STUDIES_ROSTER_H

#include "studies/merge.h"

typedef struct {
    const cv_part *part;
    size_t row; /* among that part's runs */
    int64_t seed;
    size_t first_batch, batches; /* among that part's batches */
} cv_member;

typedef struct {
    cv_arena arena;
    cv_member *runs;
    cv_part *parts; /* in the order of their first runs */
    size_t run_count, part_count, batches;
    int64_t histories;
} cv_roster;

/* Refuses a part that has no batches, and a seed that comes twice. Free the arena even then. */
convoy_status cv_roster_open(const cv_part *parts, size_t count, cv_roster *roster,
                             convoy_error *error);

/* Add the dimension "run", with what each run was, and the attributes that sum those up. */
void cv_report_roster(const cv_roster *roster, convoy_result *merged);

#endif

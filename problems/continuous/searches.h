/* searches.h - choose how lookups search and sort (events/continuous/search.h), and build for it.
 */
#ifndef CV_PROBLEMS_CONTINUOUS_SEARCHES_H
#define CV_PROBLEMS_CONTINUOUS_SEARCHES_H

#include "problems/continuous/builder.h"

typedef struct cv_search_report {
    cv_search search;
    uint64_t table_bytes, search_bytes; /* of the rows, and of what the search alone needs */
    double seconds;                     /* to build the latter */
} cv_search_report;

/* Check the key `search`, and return its node; or NULL after an error. */
const cv_node *cv_read_search(cv_reader *reader, cv_node *root);

/* Once all nuclides and media are in the builder: hash the nuclides' grids, add the tables of the
 * search that the node names, and set problem->sorting. */
cv_search_report cv_prepare_search(cv_table_builder *builder, const cv_node *choice,
                                   cv_problem *problem);

void cv_report_search(const cv_search_report *report, convoy_result *result);

/* Refuse the input, and return false, if `what` needs too large a part of this machine's memory. */
bool cv_check_memory(cv_reader *reader, const cv_node *blame, const char *what, double bytes,
                     const char *advice);

/* union_grid.c and cascade.c. Each returns the size of its tables. */
uint64_t cv_build_union(cv_table_builder *builder, const cv_node *blame);
uint64_t cv_build_cascades(cv_table_builder *builder, const cv_node *blame);

#endif

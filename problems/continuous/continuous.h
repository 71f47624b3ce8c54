/* continuous.h - build the tables of continuous-energy data for a model, from OpenMC's library.
 *
 * Start from a cv_nuclear_plan that is zero but for `reader` and `description`, add the responses
 * that tallies need, and then build. Only what those and the media need is read.
 */
#ifndef CV_PROBLEMS_CONTINUOUS_CONTINUOUS_H
#define CV_PROBLEMS_CONTINUOUS_CONTINUOUS_H

#include "core/problem.h"
#include "events/continuous/tables.h"
#include "problems/continuous/searches.h"
#include "problems/neutronics/description.h"

enum {
    CV_MAX_NUCLEAR_RESPONSES = 16384
};

typedef struct {
    cv_nuclear_response response; /* its `kind` is set as soon as it is added */
    const cv_neutron_tally *tally;
    const char *nuclide, *score; /* the nuclide is NULL for all */
} cv_wanted_response;

/* What it points to is in the reader's arena. */
typedef struct {
    cv_reader *reader;
    const cv_description *description;
    cv_wanted_response *responses;
    uint32_t response_count, curve_count;

    /* Found by building. */
    bool *is_fissile; /* by medium */
    const char **warnings;
    size_t warning_count;
    cv_search_report searching;
} cv_nuclear_plan;

/* The index of the response for a score (a name or an MT number) and a nuclide (or "total"). Equal
 * responses share an index. The tally gives `multiplies_density`, and is blamed for a refusal. */
uint32_t cv_continuous_add_response(cv_nuclear_plan *plan, const cv_neutron_tally *tally,
                                    const char *nuclide, const char *score);

/* Whether an analog tally scores it when a neutron scatters, and so may bin it by outgoing energy.
 */
bool cv_is_scattering_response(const cv_nuclear_response *response);

/* Fill in `data`, which lies within the problem's model, and list its tables in the problem. They
 * live in the problem's arena. */
void cv_continuous_build(cv_nuclear_plan *plan, cv_problem *problem, cv_continuous *data);

#endif

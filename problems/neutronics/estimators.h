/* estimators.h - settle how a model is tracked, and how each of its tallies is estimated.
 *
 * The choices follow from the input alone, never from timings, so that answers repeat.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_ESTIMATORS_H
#define CV_PROBLEMS_NEUTRONICS_ESTIMATORS_H

#include "problems/neutronics/groups.h"
#include "problems/neutronics/neutronics.h"

enum {
    CV_MAX_FILTERS = 16 /* of one tally */
};

/* A tally's filter of some kind, or NULL. */
const cv_filter *cv_filter_of_kind(const cv_description *description, const cv_neutron_tally *tally,
                                   cv_filter_kind kind);

/* Whether its bins are cells, materials, universes or instances. */
bool cv_filters_regions(const cv_filter *filter);

bool cv_is_current(const cv_neutron_tally *tally);

/* What an analog estimate of a score follows. */
cv_share cv_share_of(const char *score);

/* Refuse tallies whose filters, scores and estimator do not go together. */
void cv_check_tallies(cv_reader *reader, const cv_description *description);

/* Replace `auto` and CV_ESTIMATOR_ANY. `groups` is NULL in continuous energy. Returns roughly how
 * many steps a neutron takes for each mean free path. */
double cv_settle_estimators(cv_reader *reader, const cv_node *root, cv_neutronics *neutronics,
                            const cv_group_data *groups);

#endif

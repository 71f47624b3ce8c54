/* reduction.h - the input's `variance_reduction`, which any family may offer.
 *
 * weights.h is what its kernels then call, backends/windows.h finds automatic windows, and
 * estimates.h applies a control variate.
 */
#ifndef CV_CORE_REDUCTION_H
#define CV_CORE_REDUCTION_H

#include "core/settings.h"
#include "core/weights.h"

/* Weights stay above this, so that their squares are within a tally's range. */
#define CV_LEAST_TARGET 1e-50

/* A window's lower bound, over its target. */
#define CV_WINDOW_LOW 0.5

typedef enum {
    CV_NO_WINDOWS,
    CV_IMPORTANCES,
    CV_LISTED_WINDOWS,
    CV_AUTOMATIC_WINDOWS
} cv_window_kind;

typedef struct {
    cv_node *node;         /* for messages; NULL if the input has none */
    cv_weight_rules rules; /* `targets` is NULL unless they are listed */
    cv_window_kind windows;
    size_t listed_cells;
    int control; /* its position in the family's list, or -1 */
    uint64_t control_histories;
} cv_reduction;

/* `controls` is a word list of the family's cheaper models. */
cv_reduction cv_read_reduction(cv_reader *reader, cv_node *root, const char *controls);

/* Whether a family must use kernels that carry weights and call weights.h. */
bool cv_reduction_is_used(const cv_reduction *reduction);

/* The settings of the run that estimates the control's mean, with histories of its own. */
cv_settings cv_reference_settings(const cv_reduction *reduction, cv_settings settings);

#endif

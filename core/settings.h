/* settings.h - the input keys that every family shares, and the batches that they define.
 *
 * A batch is a fixed range of history numbers, set by the input alone. The first `longer_batches`
 * hold one history more than the rest, so that any count divides into exactly the batches asked
 * for.
 */
#ifndef CV_CORE_SETTINGS_H
#define CV_CORE_SETTINGS_H

#include "core/input/reader.h"

/* For a family to list, in cv_expect_keys, after its own. */
#define CV_SHARED_KEYS "problem title histories batches seed precision max_histories"

enum {
    CV_MAX_BATCHES = 1000000
};

typedef struct {
    const char *title; /* or NULL */
    uint64_t seed;
    uint64_t batch_size, longer_batches;
    uint64_t batches; /* all of them; or, with a precision, the most that may be run */
    double precision; /* the relative error at which to stop, or 0 */
} cv_settings;

cv_settings cv_read_settings(cv_reader *reader, cv_node *root);

/* The number of the first history of a batch, which is also the number of histories before it. */
uint64_t cv_batch_start(const cv_settings *settings, uint64_t batch);

/* The most histories that the run may take. */
uint64_t cv_history_limit(const cv_settings *settings);

/* A guess at how many it will take. */
uint64_t cv_expected_histories(const cv_settings *settings);

#endif

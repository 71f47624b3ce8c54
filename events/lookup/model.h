/* model.h - the constants of `problem: xs-lookup`. */
#ifndef CV_EVENTS_LOOKUP_MODEL_H
#define CV_EVENTS_LOOKUP_MODEL_H

#include "events/continuous/tables.h"

enum {
    CV_LOOKUP_MATERIALS = 12,
    CV_LOOKUP_HASH_BITS = 20 /* few enough that a batch's sum can be found again from its mean */
};

enum {
    CV_LOOKUP_BIN_TOTAL,
    CV_LOOKUP_BIN_HASH,
    CV_LOOKUP_BINS
};

typedef struct {
    cv_continuous nuclides;
    double starts[CV_LOOKUP_MATERIALS]; /* the probability of all earlier materials */
} cv_lookup_model;

#endif

/* profile.h - where a scheduler's time goes, and how full its bank is, step by step. */
#ifndef CV_BACKENDS_PROFILE_H
#define CV_BACKENDS_PROFILE_H

#include "core/launch.h"

/* A stage is a kernel or a primitive. Stages below CV_MAX_KINDS are the events of those kinds. */
enum {
    CV_STAGE_FUSED = CV_MAX_KINDS,
    CV_STAGE_KEYS,
    CV_STAGE_FOLLOW,
    CV_STAGE_SELECT,
    CV_STAGE_STENCIL,
    CV_STAGE_REDUCE,
    CV_STAGE_SCAN,
    CV_STAGE_SCATTER,
    CV_STAGE_COMPACT,
    CV_STAGE_SORT,
    CV_STAGES,
    CV_POPULATION_SAMPLES = 1024
};

typedef struct {
    double seconds[CV_STAGES];
    uint64_t calls[CV_STAGES];
    /* Live particles at every 2^thinning-th step. */
    uint32_t population[CV_POPULATION_SAMPLES];
    uint32_t samples, thinning;
    uint64_t steps;
} cv_profile;

/* Record the population of the next step. When the record is full, every other sample goes. */
void cv_profile_step(cv_profile *profile, uint32_t population);

/* Add one bank's times to a total, which keeps the population of the bank with the most steps. */
void cv_profile_add(cv_profile *total, const cv_profile *profile);

struct convoy_result;

/* Add event counts to a result. With a profile, also add occupancy, stage times and population. */
void cv_report_events(struct convoy_result *result, const cv_kernels *kernels,
                      const cv_event_counts *counts, const cv_profile *profile);

#endif

/* device.h - a back end, opened for the method of characteristics, and the memory held on it. */
#ifndef CV_BACKENDS_CHARACTERISTICS_DEVICE_H
#define CV_BACKENDS_CHARACTERISTICS_DEVICE_H

#include "backends/characteristics/launch.h"
#include "backends/plan.h"

enum {
    CV_MAX_HOLDINGS = 64
};

typedef struct {
    const convoy_options *options;
    cv_plan plan; /* its backend, vector and threads */
    int host_threads;
    convoy_executor *executor;
    const cv_moc_kernels *kernels;
    void *holdings[CV_MAX_HOLDINGS];
    size_t holding_count;
    double *total;
    double start, last_report;
} cv_moc_device;

/* `integrations` is a guess at the whole run's. Close the device even if this fails. */
convoy_status cv_moc_open(const convoy_options *options, double integrations, cv_moc_device *device,
                          convoy_error *error);
void cv_moc_close(cv_moc_device *device);

/* Memory that lasts until then: zeroed, or a copy of the host's. A failure stays in the executor.
 */
void *cv_moc_array(cv_moc_device *device, size_t count, size_t size);
void *cv_moc_copy(cv_moc_device *device, const void *from, size_t count, size_t size);

/* Give the model its workers, with their sums and working memory. */
void cv_moc_hire(cv_moc_device *device, size_t workspace_bytes, cv_moc *model);

/* The sum of values on the device, by a fixed tree. */
double cv_moc_sum(cv_moc_device *device, const double *values, size_t count);

/* Report progress, now and then. It fails if the executor has, or if the user wants to stop. */
convoy_status cv_moc_check(cv_moc_device *device, double fraction, convoy_error *error);

/* Add what ran it, and the rate of its sweeps, to a result. */
void cv_moc_report(const cv_moc_device *device, double integrations, double sweep_seconds,
                   convoy_result *result);

#endif

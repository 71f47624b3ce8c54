/* cmfd.h - solve the coarse balance of events/characteristics/cmfd.h, on the device. */
#ifndef CV_BACKENDS_CHARACTERISTICS_CMFD_H
#define CV_BACKENDS_CHARACTERISTICS_CMFD_H

#include "backends/characteristics/device.h"

typedef struct {
    cv_moc_device *device;
    cv_moc *model;
    bool is_eigenvalue;
    double gap; /* how far below 1/k the shift is, as a share of it */
    float *step, *residual, *shadow, *search, *image, *second_image, *spare;
} cv_cmfd;

/* Allocate its vectors, and those of the model's that only it uses. */
cv_cmfd cv_cmfd_open(cv_moc_device *device, cv_moc *model, bool is_eigenvalue);

/* The neutrons born of fission, with the model's present factors. If it is an eigenvalue problem,
 * this also sets the model's 1/k from the balance of the whole. */
double cv_cmfd_weigh(cv_cmfd *cmfd);

/* Improve the model's factors, well enough for a sweep after one that changed the flux by this
 * much. */
void cv_cmfd_solve(cv_cmfd *cmfd, double last_change);

#endif

/* outlet.h - the file that a run's checkpoints and then its result are written to. */
#ifndef CV_API_OUTLET_H
#define CV_API_OUTLET_H

#include "core/file.h"

typedef struct {
    const char *stem;  /* of a name that is still to be chosen; or NULL */
    cv_file_name path; /* empty until then, and if nothing is to be written */
    cv_claim claim;
    double opened, interval;
    bool holds_work; /* a checkpoint of this run, which a power cut must not take */
    bool is_final;   /* it holds the finished run, whose record of how it ran must stay */
} cv_outlet;

/* Checks that the file could be written, and keeps other runs from it until it is closed. Only the
 * first rank writes. Close it whatever the status. */
convoy_status cv_outlet_open(const convoy_options *options, cv_outlet *outlet, convoy_error *error);
void cv_outlet_close(cv_outlet *outlet);

bool cv_outlet_has_file(const cv_outlet *outlet);

/* When, by omp_get_wtime, to take the checkpoint after one that took so long. */
double cv_next_checkpoint(const cv_outlet *outlet, double seconds);

/* Save a result, if there is a file, and note that in its attribute "output". */
convoy_status cv_outlet_write(cv_outlet *outlet, convoy_result *result, convoy_error *error);

#endif

#include "api/outlet.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "backends/mpi/ranks.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/output/storage.h"

static const double default_interval = 180;

/* Checkpoints are spaced by at least this multiple of what the last one took; unless they are asked
 * for so often that it can only be for a test. */
static const double least_spacing = 150, least_stretched_interval = 1;

/* A shorter run is cheaper to repeat than to wait for the disk after. */
static const double seconds_worth_keeping = 1;

convoy_status cv_outlet_open(const convoy_options *options, cv_outlet *outlet, convoy_error *error)
{
    const double interval = options->checkpoint_seconds;
    *outlet = (cv_outlet){.opened = omp_get_wtime(),
                          .interval = interval > 0 ? interval : default_interval};
    if (cv_rank(options->ranks) > 0)
        return CONVOY_OK;
    if (!options->output) {
        outlet->stem = options->output_stem;
        return CONVOY_OK;
    }
    if (!cv_claim_file(options->output, &outlet->claim))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: another run is writing it; wait for that, or name another output file",
                       options->output);
    snprintf(outlet->path.text, sizeof outlet->path.text, "%s", options->output);
    return convoy_check_output(options->output, error);
}

void cv_outlet_close(cv_outlet *outlet)
{
    cv_release_claim(&outlet->claim);
}

bool cv_outlet_has_file(const cv_outlet *outlet)
{
    return outlet->stem || outlet->path.text[0];
}

double cv_next_checkpoint(const cv_outlet *outlet, double seconds)
{
    const double least = outlet->interval < least_stretched_interval ? 1 : least_spacing;
    return cv_outlet_has_file(outlet) ? omp_get_wtime() + fmax(outlet->interval, least * seconds)
                                      : INFINITY;
}

static convoy_status write_first(cv_outlet *outlet, const convoy_result *result,
                                 cv_durability durability, convoy_error *error)
{
    char *path = NULL;
    const convoy_status status = cv_result_save_new(result, outlet->stem, durability, &path, error);
    if (status == CONVOY_OK) {
        snprintf(outlet->path.text, sizeof outlet->path.text, "%s", path);
        outlet->stem = NULL;
        cv_claim_file(path, &outlet->claim);
    }
    free(path);
    return status;
}

convoy_status cv_outlet_write(cv_outlet *outlet, convoy_result *result, convoy_error *error)
{
    if (!cv_outlet_has_file(outlet))
        return CONVOY_OK;
    const bool is_long = omp_get_wtime() - outlet->opened > seconds_worth_keeping;
    const cv_durability durability = outlet->holds_work || is_long ? CV_DURABLE : CV_CACHED;
    convoy_error cause;
    const convoy_status status =
        outlet->is_final && result->state ? CONVOY_OK
        : outlet->stem                    ? write_first(outlet, result, durability, &cause)
                       : cv_result_save(result, outlet->path.text, durability, &cause);
    if (status != CONVOY_OK)
        return cv_fail(error, CONVOY_FAILED, "%s%s", cause.message,
                       outlet->holds_work ? "; the last checkpoint is whole, and can be resumed"
                                          : "");
    outlet->holds_work = true;
    cv_result_set_text(result, "output", outlet->path.text);
    return CONVOY_OK;
}

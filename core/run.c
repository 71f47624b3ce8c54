#include "core/run.h"

#include <inttypes.h>
#include <omp.h>

#include "core/error.h"

static const double wave_seconds = 0.25, progress_seconds = 0.1;

enum {
    FIRST_PRECISION_TEST = 30, /* batches; with fewer, the error estimate is itself too noisy */
    WAVE_GROWTH = 8
};

typedef struct {
    cv_transport *transport;
    const convoy_options *options;
    cv_statistics *statistics;
    const cv_settings *settings;
    uint64_t done;       /* histories, those of an unfinished batch included */
    double expected;     /* histories in all */
    uint64_t wave_limit; /* histories */
    double start, last_report;
} run;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool report_progress(void *context, uint64_t started)
{
    run *r = context;
    if (!r->options->progress)
        return true;
    const double now = omp_get_wtime();
    if (now - r->last_report < progress_seconds)
        return true;
    r->last_report = now;
    const convoy_progress progress = {fmin((double)(r->done + started) / r->expected, 1),
                                      now - r->start};
    return r->options->progress(r->options->context, &progress);
}

/* The next wave, not past batch `goal`. */
static cv_wave next_wave(const run *r, uint64_t goal)
{
    const uint64_t batch = r->statistics->batches;
    const uint64_t start = r->statistics->histories, end = cv_batch_start(r->settings, batch + 1);
    const uint64_t size = end - start;
    if (r->done > start || size > r->wave_limit) {
        const uint64_t left = end - r->done, parts = (left + r->wave_limit - 1) / r->wave_limit;
        return (cv_wave){r->done, (uint32_t)(left / parts), (uint32_t)(left / parts), parts == 1};
    }
    if (batch < r->settings->longer_batches)
        goal = least(goal, r->settings->longer_batches);
    const uint64_t batches =
        least(least(goal - batch, r->transport->tally->shape.sheets), r->wave_limit / size);
    return (cv_wave){start, (uint32_t)(batches * size), (uint32_t)size, true};
}

static void fit_wave_limit(run *r, cv_wave wave, double seconds)
{
    const double fitting = wave.histories * wave_seconds / fmax(seconds, 1e-9);
    const double limit = fmin(fitting, fmin((double)r->wave_limit * WAVE_GROWTH, CV_MAX_WAVE));
    r->wave_limit = (uint64_t)fmax(limit, r->transport->least_wave);
}

static convoy_status run_until(run *r, uint64_t goal, convoy_error *error)
{
    cv_tally *tally = r->transport->tally;
    while (r->statistics->batches < goal) {
        const cv_wave wave = next_wave(r, goal);
        const double start = omp_get_wtime();
        const convoy_status status =
            r->transport->run(r->transport, wave, (cv_watch){report_progress, r}, error);
        if (status == CONVOY_STOPPED)
            return cv_fail(error, status,
                           "stopped after %" PRIu64 " histories, in %" PRIu64 " finished batches",
                           r->statistics->histories, r->statistics->batches);
        if (status != CONVOY_OK)
            return status;
        if (cv_tally_has_fault(tally))
            return cv_fail(error, CONVOY_FAILED,
                           "a score was NaN, or outside 2e-106 to 2e24, among histories %" PRIu64
                           " to %" PRIu64,
                           wave.first_history, wave.first_history + wave.histories - 1);
        fit_wave_limit(r, wave, omp_get_wtime() - start);
        r->done += wave.histories;
        for (uint32_t sheet = 0; wave.ends_batch && sheet < wave.histories / wave.batch_size;
             sheet++) {
            cv_tally_take(tally, sheet, r->statistics->tally_sums);
            cv_statistics_add_batch(r->statistics);
        }
    }
    return CONVOY_OK;
}

/* Each test predicts, from 1 / sqrt(n), where the next is due. Testing after every batch would
 * favour stopping on an error estimate that happened to be low. */
static convoy_status run_to_precision(run *r, convoy_error *error)
{
    const cv_settings *settings = r->settings;
    uint64_t goal = least(FIRST_PRECISION_TEST, settings->batches);
    for (;;) {
        const convoy_status status = run_until(r, goal, error);
        if (status != CONVOY_OK)
            return status;
        const char *name = "";
        const double worst = cv_statistics_worst_error(r->statistics, &name);
        if (worst <= settings->precision)
            return CONVOY_OK;
        if (goal == settings->batches)
            return cv_fail(
                error, CONVOY_STOPPED,
                "the relative error of %s is still %.2g, not %g, at the limit of %" PRIu64
                " histories; raise max_histories, and 'histories' if it must go past a "
                "million batches",
                name, worst, settings->precision, r->done);
        const double ratio = worst / settings->precision;
        const double needed = fmin((double)goal * ratio * ratio, (double)settings->batches);
        r->expected = needed * (double)settings->batch_size;
        const uint64_t next = least((uint64_t)needed, 4 * goal), at_least = goal + goal / 50 + 1;
        goal = least(next > at_least ? next : at_least, settings->batches);
    }
}

convoy_status cv_run_batches(cv_transport *transport, const convoy_options *options,
                             cv_statistics *statistics, double *seconds, convoy_error *error)
{
    const cv_settings *settings = &statistics->problem->settings;
    const double start = omp_get_wtime();
    run r = {transport,
             options,
             statistics,
             settings,
             0,
             (double)cv_expected_histories(settings),
             transport->least_wave,
             start,
             start};
    const convoy_status status = settings->precision > 0 ? run_to_precision(&r, error)
                                                         : run_until(&r, settings->batches, error);
    *seconds = omp_get_wtime() - start;
    return status;
}

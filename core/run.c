#include "core/run.h"

#include <inttypes.h>
#include <omp.h>

#include "core/ensemble.h"
#include "core/error.h"

static const double wave_seconds = 0.25, progress_seconds = 0.1;

enum {
    WAVE_GROWTH = 8
};

/* One problem's way through its batches. */
typedef struct {
    cv_transport *transport;
    cv_statistics *statistics;
    uint64_t done;       /* histories, those of an unfinished batch included */
    uint64_t wave_limit; /* histories */
} strand;

typedef struct {
    strand strands[CV_MAX_RUNS];
    size_t strand_count;
    const strand *running;
    const convoy_options *options;
    double expected; /* the main run's histories in all */
    double start, last_report;
} run;

static bool report_progress(void *context, uint64_t ended)
{
    run *r = context;
    if (!r->options->progress)
        return true;
    const double now = omp_get_wtime();
    if (now - r->last_report < progress_seconds)
        return true;
    r->last_report = now;
    const uint64_t done = r->strands->done + (r->running == r->strands ? ended : 0);
    const convoy_progress progress = {fmin((double)done / r->expected, 1), now - r->start};
    return r->options->progress(r->options->context, &progress);
}

static cv_wave next_generation(const strand *s)
{
    const cv_settings *settings = &s->statistics->problem->settings;
    const uint32_t size = (uint32_t)settings->generation_size;
    const uint64_t before = s->done % settings->batch_size;
    const bool is_inactive = s->done < settings->inactive * settings->batch_size;
    return (cv_wave){settings->first_history + s->done,
                     size,
                     size,
                     before,
                     settings->batch_size,
                     !is_inactive && before + size == settings->batch_size,
                     is_inactive};
}

/* The next wave, not past batch `goal`. */
static cv_wave next_wave(const strand *s, uint64_t goal)
{
    const cv_settings *settings = &s->statistics->problem->settings;
    if (settings->generation_size)
        return next_generation(s);
    const uint64_t batch = s->statistics->batches, start = s->statistics->histories;
    const uint64_t size = cv_batch_size(settings, batch), group = settings->group_size;
    const uint64_t most = cv_least(s->wave_limit + group - 1, s->transport->most_wave) / group;
    cv_wave wave = {
        settings->first_history + s->done, 0, (uint32_t)size, s->done - start, size, true, false};
    if (s->done > start || size > most * group) {
        const uint64_t left = (start + size - s->done) / group, parts = (left + most - 1) / most;
        wave.histories = wave.batch_size = (uint32_t)(left / parts * group);
        wave.ends_batch = parts == 1;
        return wave;
    }
    if (batch < settings->longer_batches)
        goal = cv_least(goal, settings->longer_batches);
    const uint64_t sheets = cv_least(goal - batch, s->transport->tally->shape.sheets);
    wave.histories = (uint32_t)(cv_least(sheets, most * group / size) * size);
    return wave;
}

static void fit_wave_limit(strand *s, cv_wave wave, double seconds)
{
    const double fitting = wave.histories * wave_seconds / fmax(seconds, 1e-9);
    const double limit = fmin(fitting, fmin((double)s->wave_limit * WAVE_GROWTH, CV_MAX_WAVE));
    s->wave_limit = (uint64_t)fmax(limit, s->transport->least_wave);
}

/* The source bins are taken after every generation, so no batch sees them. */
static convoy_status end_generation(const strand *s, cv_wave wave, convoy_error *error)
{
    const cv_generations *generations = &s->statistics->problem->generations;
    double k = 0, *sums = s->statistics->tally_sums;
    const convoy_status status = s->transport->breed(s->transport, &k, error);
    if (status != CONVOY_OK)
        return status;
    if (k == 0)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "generation %" PRIu64 " caused no fission, so there can be no next one; put "
                       "the source in the fuel, or run more particles",
                       s->done / wave.histories);
    if (wave.is_inactive)
        cv_tally_take(s->transport->tally, 0, generations->first_source_bin, sums);
    cv_tally_take(s->transport->tally, generations->first_source_bin, generations->source_bins,
                  sums);
    cv_statistics_add_generation(s->statistics, k, sums);
    return CONVOY_OK;
}

static convoy_status run_wave(run *r, strand *s, cv_wave wave, convoy_error *error)
{
    const cv_problem *problem = s->statistics->problem;
    cv_tally *tally = s->transport->tally;
    const double start = omp_get_wtime();
    r->running = s;
    convoy_status status =
        s->transport->run(s->transport, wave, (cv_watch){report_progress, r}, error);
    const cv_statistics *kept = r->strands->statistics;
    if (status == CONVOY_STOPPED)
        return cv_fail(error, status,
                       "stopped after %" PRIu64 " histories, in %" PRIu64 " finished batches",
                       kept->histories, kept->batches);
    if (status != CONVOY_OK)
        return status;
    if (cv_tally_has_fault(tally))
        return cv_fail(error, CONVOY_FAILED,
                       "a score was NaN, or outside 2e-106 to 2e24, among histories %" PRIu64
                       " to %" PRIu64,
                       wave.first_history, wave.first_history + wave.histories - 1);
    fit_wave_limit(s, wave, omp_get_wtime() - start);
    s->done += wave.histories;
    if (problem->settings.generation_size && (status = end_generation(s, wave, error)) != CONVOY_OK)
        return status;
    for (uint32_t sheet = 0; sheet < wave.histories / wave.batch_size; sheet++) {
        cv_fold_groups(problem, tally, sheet,
                       (uint32_t)(wave.batch_size / problem->settings.group_size));
        if (wave.ends_batch) {
            cv_tally_take(tally, (size_t)sheet * tally->shape.bins, problem->bins,
                          s->statistics->tally_sums);
            cv_statistics_add_batch(s->statistics);
        }
    }
    return CONVOY_OK;
}

/* The control and reference go first, so that a stopped run has them for every finished batch. */
static convoy_status run_until(run *r, uint64_t goal, convoy_error *error)
{
    convoy_status status = CONVOY_OK;
    while (status == CONVOY_OK && r->strands->statistics->batches < goal) {
        const cv_wave wave = next_wave(r->strands, goal);
        const uint64_t reached = r->strands->statistics->batches + wave.histories / wave.batch_size;
        for (strand *s = r->strands + 1; s < r->strands + r->strand_count; s++)
            while (status == CONVOY_OK && s->statistics->batches < reached)
                status = run_wave(r, s, next_wave(s, reached), error);
        if (status == CONVOY_OK)
            status = run_wave(r, r->strands, wave, error);
    }
    return status;
}

/* Each test predicts, from 1 / sqrt(n), where the next is due. Testing after every batch would
 * favour stopping on an error estimate that happened to be low. */
static convoy_status run_to_precision(run *r, const cv_statistics *runs, convoy_error *error)
{
    const cv_settings *settings = &runs->problem->settings;
    for (uint64_t goal = CV_FIRST_PRECISION_TEST;;) {
        cv_estimates estimates = {0};
        const char *name = "";
        convoy_status status = run_until(r, goal, error);
        if (status == CONVOY_OK)
            status = cv_estimate(runs, &estimates, error);
        const double worst = status == CONVOY_OK ? cv_worst_error(&estimates, &name) : 0;
        cv_arena_free(&estimates.arena);
        if (worst <= settings->precision)
            return status;
        if (goal == settings->batches)
            return cv_fail(
                error, CONVOY_STOPPED,
                "the relative error of %s is still %.2g, not %g, at the limit of %" PRIu64
                " histories; raise max_histories, and 'histories' if it must go past a "
                "million batches",
                name, worst, settings->precision, runs->histories);
        const double ratio = worst / settings->precision;
        const double needed = fmin((double)goal * ratio * ratio, (double)settings->batches);
        r->expected = (needed + (double)settings->inactive) * (double)settings->batch_size;
        const uint64_t next = cv_least((uint64_t)needed, 4 * goal), at_least = goal + goal / 50 + 1;
        goal = cv_least(next > at_least ? next : at_least, settings->batches);
    }
}

convoy_status cv_run_batches(cv_transport *const *transports, cv_statistics *runs,
                             const convoy_options *options, convoy_error *error)
{
    const cv_settings *settings = &runs->problem->settings;
    run r = {.strand_count = runs->problem->control ? CV_MAX_RUNS : 1,
             .options = options,
             .expected = (double)cv_expected_histories(settings)};
    r.start = r.last_report = omp_get_wtime();
    for (size_t i = 0; i < r.strand_count; i++)
        r.strands[i] = (strand){transports[i], &runs[i], 0, transports[i]->least_wave};
    return settings->precision > 0 ? run_to_precision(&r, runs, error)
                                   : run_until(&r, settings->batches, error);
}

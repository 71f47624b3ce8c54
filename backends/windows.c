#include "backends/windows.h"

#include <omp.h>

#include "backends/simulation.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/reduction.h"

enum {
    PILOT_BATCHES = 20,
    FIRST_BATCH_SIZE = 500,
    LAST_BATCH_SIZE = 8000,
    MAX_PILOTS = 200
};

static const double usable_error = 0.4; /* relative; a window is a factor of four wide */

/* A pilot's progress says nothing of the whole run's. */
typedef struct {
    const convoy_options *options;
    double start;
} pilot_watch;

static bool report_no_progress(void *context, const convoy_progress *progress)
{
    (void)progress;
    const pilot_watch *watch = context;
    const convoy_progress none = {0, omp_get_wtime() - watch->start};
    return !watch->options->progress || watch->options->progress(watch->options->context, &none);
}

/* Cells with no usable flux take the lowest target of those that have one. */
static void update_targets(const cv_problem *problem, const cv_estimates *estimates,
                           cv_windows *windows)
{
    const cv_problem *pilot = estimates->statistics->problem;
    const size_t first = cv_place_of(pilot, cv_find_quantity(pilot, "flux")).value;
    const double *flux = estimates->means + first, *errors = estimates->errors + first;
    double peak = 0, lowest = INFINITY;
    for (size_t cell = 0; cell < windows->cells; cell++)
        if (errors[cell] < usable_error * flux[cell]) {
            peak = fmax(peak, fmin(flux[cell], problem->source_flux));
            lowest = fmin(lowest, flux[cell]);
        }
    windows->unreached = 0;
    windows->is_at_floor = lowest < peak * problem->least_target;
    for (size_t cell = 0; cell < windows->cells; cell++) {
        const bool usable = errors[cell] < usable_error * flux[cell];
        windows->targets[cell] =
            fmax(fmin((usable ? flux[cell] : lowest) / peak, 1), problem->least_target);
        windows->unreached += !usable;
    }
}

convoy_status cv_find_windows(const cv_problem *problem, const convoy_options *options,
                              cv_arena *arena, cv_windows *windows, convoy_error *error)
{
    cv_problem pilot = *problem->pilot;
    const size_t cells = cv_quantity_size(&pilot.quantities[cv_find_quantity(&pilot, "flux")]);
    *windows = (cv_windows){cv_arena_array(arena, cells, sizeof(double)), cells, cells, false};
    if (!windows->targets)
        return cv_out_of_memory(error);
    pilot.settings = (cv_settings){.seed = problem->settings.seed,
                                   .first_history = CV_PILOT_HISTORIES,
                                   .group_size = 1,
                                   .batch_size = FIRST_BATCH_SIZE,
                                   .batches = PILOT_BATCHES};
    pilot_watch watch = {options, omp_get_wtime()};
    convoy_options quiet = *options;
    quiet.progress = report_no_progress;
    quiet.context = &watch;
    quiet.profile = false;

    /* A pilot that gets no further is tried again, larger. After the first that reaches every cell,
     * one more evens out the cells that it only just reached. */
    for (int round = 0; round < MAX_PILOTS && pilot.settings.batch_size <= LAST_BATCH_SIZE;
         round++) {
        cv_simulation simulation;
        const size_t before = windows->unreached;
        convoy_status status =
            cv_simulate(&pilot, &quiet, round ? windows->targets : NULL, &simulation, error);
        if (status == CONVOY_OK)
            update_targets(problem, &simulation.estimates, windows);
        cv_simulation_close(&simulation);
        if (status == CONVOY_STOPPED || (status == CONVOY_OK && !report_no_progress(&watch, NULL)))
            return cv_fail(error, CONVOY_STOPPED, "stopped while finding weight windows");
        if (status != CONVOY_OK || before == 0 || windows->is_at_floor)
            return status;
        pilot.settings.first_history += cv_history_limit(&pilot.settings);
        pilot.settings.batch_size *= windows->unreached < before ? 1 : 2;
    }
    return CONVOY_OK;
}

void cv_report_windows(const cv_problem *problem, const cv_windows *windows, convoy_result *result)
{
    cv_result_add_index(result, "cell", windows->cells, "cell number");
    double *bounds =
        cv_result_add(result, cv_vector("weight_windows", CONVOY_DOUBLE, "cell", windows->cells,
                                        NULL, "1", "lower bound of each cell's window"));
    for (size_t cell = 0; bounds && cell < windows->cells; cell++)
        bounds[cell] = windows->targets[cell] * CV_WINDOW_LOW;
    cv_phrase warning = {""};
    if (windows->is_at_floor)
        snprintf(warning.text, sizeof warning.text,
                 "the flux falls below %g of its peak, which is as far as automatic windows go "
                 "for this problem",
                 problem->least_target);
    else if (windows->unreached > 0)
        snprintf(warning.text, sizeof warning.text,
                 "the pilots for automatic windows could not reach %zu of %zu cells, which may "
                 "be too many mean free paths thick",
                 windows->unreached, windows->cells);
    if (warning.text[0])
        cv_result_warn(result, warning.text);
}

/* solve.c - trace a planned model, iterate to its flux, and report what Monte Carlo would. */
#include <omp.h>

#include "core/error.h"
#include "core/output/result.h"
#include "core/report.h"
#include "problems/characteristics/layout.h"

enum {
    USUAL_ITERATIONS = 20
};

typedef struct {
    const cv_problem *problem;
    cv_moc_device device;
    cv_layout layout;
    cv_moc_solution solution;
    convoy_result *result;
} run;

static void report_values(const run *r)
{
    const cv_moc_plan *plan = r->layout.plan;
    const cv_moc_solution *s = &r->solution;
    const double k = s->k[s->iterations - 1];
    const double scale = plan->rules.is_eigenvalue ? k / s->births : 1 / r->layout.source_total;
    const size_t count = cv_place_of(r->problem, r->problem->quantity_count).value;
    double *values = cv_scratch(r->layout.shop, count, sizeof *values), *next = values;
    if (plan->rules.is_eigenvalue)
        *next++ = k;
    *next++ = scale * s->leakage;
    cv_tally_flux(&r->layout, s->amounts, scale * plan->neutronics->source_strength, next);
    cv_report_exact(r->problem, values, r->result);
}

static void report_iterations(const run *r)
{
    const cv_moc_solution *s = &r->solution;
    convoy_result *result = r->result;
    cv_result_set_integer(result, "iterations", (int64_t)s->iterations);
    cv_result_set_number(result, "iteration_error", s->error);
    cv_result_set_number(result, "convergence_ratio", s->dominance_ratio);
    cv_result_add_index(result, "iteration", s->iterations, "sweep number");
    cv_result_add(result, cv_vector("flux_change", CONVOY_DOUBLE, "iteration", s->iterations,
                                    s->change, "1", "relative change of the flux (rms)"));
    if (r->layout.plan->rules.is_eigenvalue)
        cv_result_add(result, cv_vector("k_iteration", CONVOY_DOUBLE, "iteration", s->iterations,
                                        s->k, "1", "multiplication factor after each sweep"));
}

static void report_layout(const run *r)
{
    const cv_moc *m = &r->layout.tables;
    const cv_moc_plan *plan = r->layout.plan;
    convoy_result *result = r->result;
    cv_result_set_integer(result, "spatial_dimensions", plan->frame.rank);
    cv_result_set_text(result, "source_shape", plan->is_linear ? "linear" : "flat");
    cv_result_set_integer(result, "source_regions", (int64_t)m->regions);
    cv_result_set_integer(result, "coarse_cells", (int64_t)m->cells);
    cv_result_set_integer(result, "azimuths", (int64_t)plan->azimuth_count);
    cv_result_set_integer(result, "polar_angles", (int64_t)plan->polar_count);
    cv_result_set_integer(result, "tracks", (int64_t)m->track_count);
    cv_result_set_integer(result, "segments", (int64_t)m->segment_count);
    const double per_sweep =
        (double)m->segment_count * m->rays * (double)plan->polar_count * m->groups;
    cv_moc_report(&r->device, per_sweep * (double)r->solution.iterations, r->solution.sweep_seconds,
                  result);
}

/* Far from a small source, neutrons that have not collided are on the discrete angles alone. */
static void warn_of_ray_effects(const run *r)
{
    const cv_moc_plan *plan = r->layout.plan;
    if (!plan->rules.is_eigenvalue && plan->frame.rank > 1 && !plan->frame.is_infinite &&
        cv_neutrons_stream(plan) && r->layout.source_share < 0.05)
        cv_result_warn(r->result,
                       "a small source in a model that is thin or has voids gives ray effects, so "
                       "local tallies far from it may be off by 10% or more; raise moc.azimuths "
                       "and moc.polar_angles until they settle, or use Monte Carlo");
}

static void solve(cv_workshop *shop, void *context)
{
    run *r = context;
    cv_layout *layout = &r->layout;
    cv_reader *reader = shop->reader;
    layout->shop = shop;
    cv_lay_chords(layout);
    cv_trace_segments(layout, &r->device);
    if (reader->status != CONVOY_OK)
        return;
    cv_set_rays(layout);
    cv_group_columns(layout);
    cv_set_matter(layout);
    if (!layout->plan->rules.is_eigenvalue)
        cv_spread_sources(layout);
    const double traced = omp_get_wtime();
    reader->status = shop->arena.failed
                         ? cv_out_of_memory(reader->error)
                         : cv_moc_iterate(&r->device, &layout->tables, layout->plan->rules,
                                          reader->arena, &r->solution, reader->error);
    if (reader->status != CONVOY_OK)
        return;
    report_values(r);
    report_iterations(r);
    r->problem->describe(r->problem, r->result);
    report_layout(r);
    warn_of_ray_effects(r);
    cv_result_set_number(r->result, "setup_seconds", traced - r->device.start);
    cv_result_set_number(r->result, "transport_seconds", omp_get_wtime() - traced);
}

convoy_status cv_solve_characteristics(const cv_problem *problem, const convoy_options *options,
                                       convoy_result *result, convoy_error *error)
{
    const cv_moc_plan *plan = ((const cv_neutronics *)problem->context)->characteristics;
    run r = {.problem = problem, .layout.plan = plan, .result = result};
    cv_arena arena = {0};
    cv_reader reader = {.arena = &arena, .name = plan->input_name, .error = error};
    reader.status =
        cv_moc_open(options, USUAL_ITERATIONS * cv_expected_integrations(plan), &r.device, error);
    cv_work(&reader, plan->blame, solve, &r);
    cv_moc_close(&r.device);
    for (size_t i = 0; i < CV_TRACKS_AT_ONCE; i++)
        cv_arena_free(&r.layout.arenas[i]);
    cv_arena_free(&arena);
    return reader.status;
}

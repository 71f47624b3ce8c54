#include "backends/characteristics/iteration.h"

#include <omp.h>
#include <sleef.h>

#include "backends/characteristics/cmfd.h"
#include "core/error.h"

enum {
    RATIO_SPAN = 4, /* iterations, over which the rate of convergence is measured */
    PATIENCE = 8    /* iterations with no progress, before the acceleration is damped */
};

/* For each worker, between looks at whether to stop: some tenths of a second. */
static const double integrations_per_launch = 2e8;

/* The change that rounding to floats alone makes. */
static const double noise = 3e-7;

typedef struct {
    cv_moc_device *device;
    cv_moc model;
    cv_cmfd cmfd;
    cv_iteration_rules rules;
    cv_moc_solution *solution;
    convoy_status status; /* once it is not CONVOY_OK, sweeps do nothing */
    convoy_error *error;
    double progress;
    double births; /* of the flux, after the last iteration */
    size_t best;   /* the iteration with the least change */
    bool was_stuck;
    bool is_balanced; /* the acceleration found next to nothing to add or to take away */
} iteration;

static void place_tables(cv_moc_device *device, cv_moc *m)
{
#define COPY(table, count) m->table = cv_moc_copy(device, m->table, count, sizeof *m->table)
    COPY(segments, m->segment_count);
    COPY(tracks, m->track_count);
    COPY(strands, m->strand_count);
    COPY(z_edges, m->layers + 1);
    COPY(medium, m->regions);
    COPY(coarse, m->columns);
    COPY(arm, 2 * (size_t)m->columns);
    COPY(first_member, m->coarse_columns + 1);
    COPY(members, m->columns);
    COPY(first_coupling, m->cells + 1);
    COPY(neighbour, m->coupling_count);
    COPY(couplings, m->coupling_count);
    COPY(total, m->media * m->width);
    COPY(exact_total, m->media * m->width);
    COPY(scatter, m->media * m->groups * m->width);
    COPY(exact_scatter, m->media * m->groups * m->width);
    COPY(fission, m->media * m->groups * m->width);
    COPY(exact_fission, m->media * m->groups * m->width);
    COPY(external, m->regions * m->width);
#undef COPY
}

static void place_state(cv_moc_device *device, cv_moc *m)
{
    const size_t values = m->regions * m->moments * m->width,
                 rays = (size_t)m->polar_count * m->rays;
    m->shapes = cv_moc_array(device, m->regions, sizeof(cv_shape));
    m->flux = cv_moc_array(device, values, sizeof(float));
    m->last_flux = cv_moc_array(device, values, sizeof(float));
    m->source = cv_moc_array(device, values, sizeof(float));
    m->inflow = cv_moc_array(device, m->flow_count * rays * m->width, sizeof(float));
    m->outflow = cv_moc_array(device, m->flow_count * rays * m->width, sizeof(float));
    m->sum_count = cv_current_at(m, m->slots * m->layers);
    cv_moc_hire(device, m->layers * sizeof(cv_stage) + rays * (sizeof(cv_lanes) + sizeof(cv_ray)),
                m);
}

static void sweep(iteration *it, cv_moc_launch *kernel)
{
    convoy_executor *executor = it->device->executor;
    cv_moc *m = &it->model;
    convoy_clear(executor, m->sums, m->sum_count * sizeof(double));
    const size_t items = 2 * (size_t)m->strand_count * m->blocks;
    const double each =
        (double)m->segment_count * m->rays * m->polar_count * CV_BLOCK / m->strand_count;
    const size_t part = m->workers * (size_t)fmax(16, integrations_per_launch / each);
    for (m->first_item = 0; m->first_item < items && it->status == CONVOY_OK;
         m->first_item += part) {
        kernel(executor, m, cv_least(part, items - m->first_item));
        it->status = cv_moc_check(it->device, it->progress, it->error);
    }
    if (m->copies > 1)
        it->device->kernels->merge_sums(executor, m, m->sum_count);
    convoy_executor_wait(executor);
}

/* Find the shapes of regions and of faces, and start from a flat flux. */
static void measure(iteration *it)
{
    const cv_moc_kernels *kernels = it->device->kernels;
    convoy_executor *executor = it->device->executor;
    cv_moc *m = &it->model;
    kernels->set_rulers(executor, m, m->regions);
    kernels->start_cell(executor, m, m->cells);
    sweep(it, kernels->measure);
    kernels->set_shape(executor, m, m->regions);
    kernels->set_areas(executor, m, m->cells);
    kernels->start_flow(executor, m, (size_t)m->flow_count * m->blocks * m->polar_count * m->rays);
}

/* Returns the root mean square, over cells, of the relative change in the flux. */
static double iterate_once(iteration *it)
{
    const cv_moc_kernels *kernels = it->device->kernels;
    convoy_executor *executor = it->device->executor;
    cv_moc *m = &it->model;
    kernels->set_source(executor, m, m->regions * m->blocks);
    convoy_executor_wait(executor);
    const double start = omp_get_wtime();
    sweep(it, m->moments > 1 ? kernels->sweep_linear : kernels->sweep_flat);
    it->solution->sweep_seconds += omp_get_wtime() - start;
    if (it->status != CONVOY_OK)
        return NAN;
    float *written = m->outflow;
    m->outflow = m->inflow;
    m->inflow = written;

    kernels->collapse(executor, m, m->cells);
    kernels->couple(executor, m, m->cells);
    const size_t done = it->solution->iterations;
    if (it->rules.is_accelerated)
        cv_cmfd_solve(&it->cmfd, done ? it->solution->change[done - 1] : 0);
    const double births = cv_cmfd_weigh(&it->cmfd);
    it->births = it->rules.is_eigenvalue && it->births > 0 ? it->births : births;
    m->scale = it->rules.is_eigenvalue ? it->births / births : 1;
    kernels->update_cell(executor, m, m->cells);
    const double swept = cv_moc_sum(it->device, m->amount, m->cells * m->width);
    it->is_balanced = fabs(cv_moc_sum(it->device, m->partial[1], m->cells) - swept) <=
                      fmax(1e-3, it->rules.tolerance) * swept;
    return sqrt(cv_moc_sum(it->device, m->partial[0], m->cells) / (double)m->cells);
}

/* The worse of the last ratio of changes and the mean of a few. */
static double recent_ratio(const cv_moc_solution *s)
{
    const double *last = s->change + s->iterations - 1;
    return fmax(last[0] / last[-1], sqrt(sqrt(last[0] / last[-RATIO_SPAN])));
}

/* With momentum b, an error that a plain iteration shrinks by d shrinks by a root r of
 * r^2 - d (1 + b) r + d b. No root is below 2 b / (1 + b) for the d that b was chosen for. */
static double plain_ratio(double ratio, double momentum)
{
    const double r = fmax(ratio, 2 * momentum / (1 + momentum));
    return r > 0 ? r * r / ((1 + momentum) * r - momentum) : 0;
}

/* An error that shrinks by d each time has d / (1 - d) times the last change still to go. */
static bool has_converged(iteration *it)
{
    cv_moc_solution *s = it->solution;
    const size_t last = s->iterations - 1;
    if (last < RATIO_SPAN)
        return false;
    const double change = fmax(s->change[last], fabs(s->k[last] / s->k[last - 1] - 1));
    const double ratio = plain_ratio(recent_ratio(s), it->model.momentum);
    const bool is_still = change == 0 || (it->rules.is_accelerated && change < noise);
    s->dominance_ratio = is_still && !(ratio < 1) ? 0 : ratio;
    s->error = is_still ? change : ratio < 1 ? change * fmax(1, ratio / (1 - ratio)) : INFINITY;
    return it->is_balanced && s->error <= it->rules.tolerance;
}

/* What the coarse cells cannot see dies away slowly and steadily, and momentum hastens that. If
 * the change stops falling, the momentum goes for good, and then the acceleration is damped. */
static void steer(iteration *it)
{
    cv_moc *m = &it->model;
    const double *change = it->solution->change;
    const size_t last = it->solution->iterations - 1;
    it->best = change[last] < change[it->best] ? last : it->best;
    if (last >= it->best + (m->momentum > 0 ? PATIENCE / 2 : PATIENCE)) {
        m->damping = m->momentum > 0 ? m->damping : fmax(m->damping / 2, 0.125);
        m->momentum = 0;
        it->was_stuck = true;
        it->best = last;
    }
    if (!it->rules.is_accelerated || it->was_stuck || it->best != last || last < 2 ||
        change[last] > 0.02)
        return;
    const double ratio = plain_ratio(change[last] / change[last - 1], m->momentum);
    const double root = sqrt(1 - fmin(ratio, 0.9));
    if (ratio > 0.35)
        m->momentum = fmax((1 - root) / (1 + root), 0.25);
}

static convoy_status fail_to_converge(const iteration *it, convoy_error *error)
{
    const cv_moc_solution *s = it->solution;
    const char *chain = it->rules.is_eigenvalue
                            ? ""
                            : ". A fixed source has no steady flux if the system is critical or "
                              "above, or if it loses no neutrons";
    if (it->rules.is_eigenvalue && !(it->births > 0))
        return cv_fail(error, CONVOY_FAILED,
                       "no neutron causes fission, so there is no eigenvalue");
    return cv_fail(error, CONVOY_FAILED,
                   "the flux did not converge in %zu iterations: it last changed by %.2g, and its "
                   "error may be %.2g, against a tolerance of %.2g. Raise moc.max_iterations%s%s",
                   s->iterations, s->change[s->iterations - 1], s->error, it->rules.tolerance,
                   it->rules.is_accelerated ? ", or make moc.mesh finer" : ", or set moc.cmfd=true",
                   chain);
}

static convoy_status converge(iteration *it, convoy_error *error)
{
    cv_moc_solution *s = it->solution;
    while (s->iterations < it->rules.most_iterations) {
        const double change = s->change[s->iterations] = iterate_once(it);
        s->k[s->iterations++] = 1 / it->model.per_k;
        if (it->status != CONVOY_OK || has_converged(it))
            return it->status;
        const double digits =
            Sleef_cinz_logd1_u10purec(change) / Sleef_cinz_logd1_u10purec(it->rules.tolerance / 4);
        it->progress = fmin(fmax(it->progress, digits), 1);
        if (!isfinite(change) || !isfinite(it->model.per_k))
            break;
        steer(it);
    }
    return fail_to_converge(it, error);
}

/* The results are the last sweep's, times the last factors. */
static convoy_status collect(iteration *it, cv_arena *arena, convoy_error *error)
{
    cv_moc *m = &it->model;
    cv_moc_solution *s = it->solution;
    const size_t count = m->regions * m->groups;
    s->amounts = cv_arena_array(arena, count, sizeof(double));
    if (!s->amounts)
        return cv_out_of_memory(error);
    m->results = cv_moc_array(it->device, count, sizeof(double));
    it->device->kernels->finish_cell(it->device->executor, m, m->cells);
    convoy_download(it->device->executor, s->amounts, m->results, count * sizeof(double));
    s->leakage = cv_moc_sum(it->device, m->partial[0], m->cells);
    s->births = it->births;
    return cv_executor_status(it->device->executor, error);
}

convoy_status cv_moc_iterate(cv_moc_device *device, const cv_moc *tables, cv_iteration_rules rules,
                             cv_arena *arena, cv_moc_solution *solution, convoy_error *error)
{
    *solution =
        (cv_moc_solution){.k = cv_arena_array(arena, rules.most_iterations, sizeof(double)),
                          .change = cv_arena_array(arena, rules.most_iterations, sizeof(double)),
                          .error = INFINITY};
    if (arena->failed)
        return cv_out_of_memory(error);
    iteration it = {
        .device = device, .model = *tables, .rules = rules, .solution = solution, .error = error};
    it.model.per_k = it.model.damping = 1;
    place_tables(device, &it.model);
    place_state(device, &it.model);
    it.cmfd = cv_cmfd_open(device, &it.model, rules.is_eigenvalue);
    measure(&it);
    const convoy_status status = converge(&it, error);
    return status == CONVOY_OK ? collect(&it, arena, error) : status;
}

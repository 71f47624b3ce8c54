/* fate.h - how neutrons begin, multiply and end, and what variance reduction does to their weight.
 */
#ifndef CV_EVENTS_NEUTRONICS_FATE_H
#define CV_EVENTS_NEUTRONICS_FATE_H

#include "events/neutronics/scoring.h"

/* A neutron adds up its own estimates of k, which spares the tally an addition at every flight. */
CV_KERNEL void finish(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    p->event = CV_FREE;
    if (!model->is_eigenvalue)
        return;
    cv_score(p, step, CV_BIN_K_COLLISION, p->k_collision);
    cv_score(p, step, CV_BIN_K_ABSORPTION, p->k_absorption);
#if !DELTA_TRACKING
    cv_score(p, step, CV_BIN_K_TRACK_LENGTH, p->k_track_length);
#endif
}

CV_KERNEL void leak(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    cv_score(p, step, CV_BIN_LEAKAGE, p->weight);
    finish(model, p, step);
}

CV_KERNEL void fail(const CV_MODEL *model, cv_particle *p, const cv_step *step, uint32_t code)
{
    const cv_fault fault = {
        code, p->history, {p->x, p->y, p->z, p->u, p->v, p->w, energy_of(model, p), p->length}};
    cv_raise(step, fault);
    p->event = CV_FREE;
}

/* A new neutron meets its window at once, since the first sets the scale of them all. */
CV_KERNEL uint32_t first_event(const CV_MODEL *model)
{
    return (model->windows.at_collisions | model->windows.at_crossings) ? WINDOW : START;
}

/* For `birth`: a history starts at its parent's site, which is returned, or else from the source.
 */
CV_KERNEL uint64_t begin_history(const CV_MODEL *model, cv_particle *p, uint32_t from_site)
{
    const uint64_t parent = cv_parent_of(&model->lineage, p->identity);
    p->history = p->identity;
    p->weight = 1;
    p->line = (double)(int32_t)model->is_eigenvalue;
    p->event = model->lineage.has_parents ? from_site : (uint32_t)SOURCE;
    put_at(p, cv_site_position(&model->lineage, parent));
    return parent;
}

/* Histories 2n and 2n + 1 set out in opposite directions. Each is isotropic, and the two often come
 * from one site; so one flies in where the other flies out, which steadies a leaky system's k. */
CV_KERNEL cv_xyz paired_direction(uint64_t seed, uint64_t history)
{
    const cv_uniforms way = cv_uniforms_in(seed, CV_STREAM_SOURCE, history >> 1, 0);
    const double sign = cv_from_bits(cv_bits(1.0) | history << 63);
    return cv_scaled(cv_isotropic_direction(way.first, way.second), sign);
}

CV_KERNEL void leave_source(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    cv_stream stream = cv_stream_of(p, step);
    const cv_source_particle born =
        cv_sample_source(&model->sources, &model->graph, &model->boundaries, &stream);
    p->draws = stream.draws;
    put_at(p, born.r);
    turn_to(p, born.u);
    give_energy(model, p, born.energy);
    p->event = first_event(model);
    if (born.fault)
        fail(model, p, step, CV_FAULT_NO_SOURCE);
}

/* ---- Splitting and roulette ---------------------------------------------------------------- */

/* Go on to `event` as this many neutrons, at least one. */
CV_KERNEL void become(cv_particle *p, uint32_t copies, uint32_t event)
{
    p->copies = copies;
    p->resume = event;
    p->event = copies > 1 ? (uint32_t)SPLIT : event;
}

CV_KERNEL void split(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    (void)model;
    cv_particle *twin = step->twin;
    twin->line = twin->k_collision = twin->k_absorption = 0;
#if !DELTA_TRACKING
    twin->k_track_length = 0;
#endif
    become(twin, p->copies / 2, p->resume);
    become(p, p->copies - p->copies / 2, p->resume);
}

/* One that loses flies on, scoring nothing, for as long as it may still breed. */
CV_KERNEL void play_roulette(const CV_MODEL *model, cv_particle *p, cv_step *step, double survivor)
{
    p->weight = cv_draw(p, step).first * survivor < p->weight ? survivor : 0;
    if (p->weight == 0 && p->line == 0)
        finish(model, p, step);
}

/* Albedos alone can wear a weight down without end, until no tally could take it. */
#define LEAST_WEIGHT 1e-60

CV_KERNEL void spare_the_light(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    if (p->line < LEAST_WEIGHT)
        p->line = 0; /* far below one unit of a site's yield */
    if (p->weight < LEAST_WEIGHT)
        play_roulette(model, p, step, 2 * LEAST_WEIGHT);
}

/* Its entry among the windows, or CV_NO_ENTRY if it has none. */
CV_KERNEL uint64_t window_of(const CV_MODEL *model, const cv_particle *p)
{
    const cv_neutron_windows *windows = &model->windows;
    const cv_scoring *scoring = &model->scoring;
    if (first_event(model) != WINDOW)
        return CV_NO_ENTRY;
    const double bin =
        cv_mesh_bin(&scoring->meshes[windows->mesh], scoring->mesh_edges, position_of(p));
    const uint64_t offset =
        cv_energy_offset(scoring->energies, windows->energy, energy_of(model, p));
    if (bin < 0 || offset == CV_NO_ENTRY || !(windows->lower[offset + cv_whole(bin)] > 0))
        return CV_NO_ENTRY;
    return offset + cv_whole(bin);
}

/* As in OpenMC, windows are scaled so that a history is born in the middle of its own. */
CV_KERNEL void pass_window(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_neutron_windows *windows = &model->windows;
    const uint64_t entry = window_of(model, p);
    const bool has_window = entry != CV_NO_ENTRY;
    if (p->window_scale == 0)
        p->window_scale = has_window ? 2 / (windows->lower[entry] + windows->upper[entry]) : 1;
    p->event = START;
    if (!has_window || p->weight == 0)
        return;
    const double lower = windows->lower[entry] * p->window_scale;
    const double upper = windows->upper[entry] * p->window_scale;
    if (p->weight > upper) {
        const double copies = -cv_floor(-cv_min(p->weight / upper, windows->max_split));
        p->weight /= copies;
        become(p, (uint32_t)copies, START);
    } else if (p->weight <= lower) {
        play_roulette(model, p, step,
                      cv_min(p->weight * windows->max_split, lower * windows->survival_ratio));
    }
}

/* ---- After a collision --------------------------------------------------------------------- */

typedef struct {
    bool is_absorbed;         /* by the analog test, which is made under survival biasing too */
    double absorbed_share;    /* its chance */
    double nu_per_absorption; /* fission neutrons */
    double yield;             /* neutrons from the scattering, if one was sampled; else 0 */
    double energy;            /* these two are for the fission site */
    uint64_t absorber;
} reaction;

/* Whether absorption only takes weight. Where it could start a fission chain, it stays analog. */
CV_KERNEL bool is_implicit(const CV_MODEL *model, const reaction *r)
{
    return model->has_survival_biasing && !(model->follows_fission && r->nu_per_absorption > 0);
}

/* If so, the physics gives the neutron its new energy and direction before it calls `settle`. */
CV_KERNEL bool scatters(const CV_MODEL *model, const reaction *r)
{
    return !r->is_absorbed || is_implicit(model, r);
}

CV_KERNEL void breed(const CV_MODEL *model, cv_particle *p, cv_step *step, const reaction *r)
{
    const double yield = p->line * r->nu_per_absorption;
    const cv_site site = {position_of(p), r->energy, r->absorber};
    const cv_scoring *scoring = &model->scoring;
    const double bin =
        cv_mesh_bin(&scoring->meshes[model->source_mesh], scoring->mesh_edges, site.r);
    cv_leave_site(&model->lineage, p->history, site, yield);
    if (bin >= 0)
        cv_score(p, step, CV_FIRST_SOURCE_BIN + cv_whole(bin), yield);
}

/* Its neutrons keep its weight, and their number is rounded at random. */
CV_KERNEL void start_chain(const CV_MODEL *model, cv_particle *p, cv_step *step, const reaction *r)
{
    const uint32_t neutrons = (uint32_t)(r->nu_per_absorption + cv_draw(p, step).first);
    p->absorber = r->absorber;
    p->reflections = 0;
    if (neutrons == 0)
        finish(model, p, step);
    else if (++p->fissions > CV_LONGEST_CHAIN)
        fail(model, p, step, CV_FAULT_ENDLESS_CHAIN);
    else
        become(p, neutrons, EMIT);
}

CV_KERNEL void settle(const CV_MODEL *model, cv_particle *p, cv_step *step, const reaction *r)
{
    const double absorbed = is_implicit(model, r) ? r->absorbed_share : r->is_absorbed ? 1 : 0;
    const bool frees_neutrons = r->is_absorbed && r->nu_per_absorption > 0;
    if (frees_neutrons && !(cv_max(p->line, 1) * r->nu_per_absorption < CV_MOST_YIELD)) {
        fail(model, p, step, CV_FAULT_HUGE_YIELD);
        return;
    }
    if (frees_neutrons && model->follows_fission) {
        start_chain(model, p, step, r);
        return;
    }
    if (frees_neutrons && p->line > 0 && model->leaves_sites)
        breed(model, p, step, r);
    p->k_absorption += p->weight * absorbed * r->nu_per_absorption;
    p->weight *= (1 - absorbed) * r->yield;
    p->line *= r->is_absorbed ? 0 : r->yield;
    p->event = model->windows.at_collisions ? WINDOW : START;
    if (p->weight == 0 && p->line == 0)
        finish(model, p, step);
    else if (model->has_survival_biasing && p->weight < model->weight_cutoff &&
             window_of(model, p) == CV_NO_ENTRY) /* the cutoff would undo a window's splitting */
        play_roulette(model, p, step, model->weight_survive);
    else
        spare_the_light(model, p, step);
}

#endif

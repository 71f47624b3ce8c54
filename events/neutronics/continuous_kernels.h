/* continuous_kernels.h - neutrons in continuous energy, by surface tracking.
 *
 * A neutron remembers the cross sections of the last three media that it has been in at its present
 * energy. That is enough for it to cross any number of clad pins with no further lookup.
 */
#include <stdint.h>

#include "events/continuous/lookup_runs.h"
#include "events/continuous/responses.h"

#define DELTA_TRACKING 0
#define PHYSICS_FIELDS(X)                                                  \
    X(double, energy) /* eV */                                             \
    X(uint64_t, band) /* keys its unresolved resonances, at this energy */ \
    X(uint32_t, row_hint)                                                  \
    X(uint64_t, absorber) /* a nuclide */                                  \
    MEMORY_FIELDS(X, known, )                                              \
    MEMORY_FIELDS(X, known_before, _before) MEMORY_FIELDS(X, known_first, _first)
/* A medium, or CV_NO_CELL, and its cross sections at this energy. */
#define MEMORY_FIELDS(X, medium, suffix) \
    X(uint64_t, medium)                  \
    X(double, total##suffix)             \
    X(double, absorption##suffix)        \
    X(double, fission##suffix) X(double, nu_fission##suffix) X(double, elastic##suffix)
#define PHYSICS_NOTES(X) X(uint64_t, energy_bin)
#define PHYSICS_LOOKUP(X) \
    X(RECALL, recall, 2, CV_COSTLY) X(LOOKUP, look_up, CV_BY_MAP, CV_SCALAR_ONLY | CV_SORTED)
#define CV_QUESTION cv_query
#define CV_ANSWER cv_macro_xs
#define AFTER_LOCATE RECALL
#define MOVE_PASS CV_BY_MAP
#define PHYSICS_EVENTS(X) X(COLLIDE, collide, CV_BY_MAP, CV_SCALAR_ONLY)
#define PHYSICS_STAGES(X)                                                \
    X(CV_SCORE_HALVE_ENERGIES, halve_energies, CV_KIND(SCORE), CV_PLAIN) \
    X(CV_SCORE_BY_ENERGY, score_by_energy, CV_KIND(SCORE), CV_PLAIN)     \
    X(CV_SCORE_DEPOSIT_SLOWLY, deposit_slowly, CV_KIND(SCORE), CV_SCALAR_ONLY)

typedef struct {
    cv_nuclear_state state;
    cv_nuclear_collision outcome;
    cv_fission_neutron freed; /* for analog tallies */
} physics_collision;

#define keep_uniform(p, u) (void)(u)

#include "events/neutronics/neutron.h"

/* A void takes no place in the memory. */
CV_KERNEL double in_matter(const CV_MODEL *model, const cv_particle *p, double cross_section)
{
    return (int64_t)medium_of(model, p) >= CV_FIRST_MATTER ? cross_section : 0;
}

CV_KERNEL double total_of(const CV_MODEL *model, const cv_particle *p)
{
    return in_matter(model, p, p->total);
}

CV_KERNEL double nu_fission_of(const CV_MODEL *model, const cv_particle *p)
{
    return in_matter(model, p, p->nu_fission);
}

CV_KERNEL double energy_of(const CV_MODEL *model, const cv_particle *p)
{
    (void)model;
    return p->energy;
}

/* The band outlasts a split, since both twins are the same neutron. */
CV_KERNEL void give_energy(const CV_MODEL *model, cv_particle *p, double energy)
{
    (void)model;
    if (energy == p->energy)
        return;
    p->energy = energy;
    p->band = p->identity + p->draws * 0x9e3779b97f4a7c15ULL;
    p->known = p->known_before = p->known_first = CV_NO_CELL;
}

CV_KERNEL cv_nuclear_state state_of(const CV_MODEL *model, const cv_particle *p,
                                    const cv_step *step)
{
    const cv_nuclear_state state = {(uint32_t)medium_of(model, p),
                                    p->energy,
                                    {step->seed, p->band, 0, p->row_hint},
                                    model->lineage.k};
    return state;
}

/* ---- Lookups ------------------------------------------------------------------------------- */

/* The medium's place moves to the front. If it has none, it takes the oldest. */
CV_KERNEL void recall(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const uint64_t medium = medium_of(model, p);
    const uint64_t wanted = (int64_t)medium >= CV_FIRST_MATTER ? medium : p->known;
    const bool is_front = wanted == p->known, is_second = wanted == p->known_before;
    const cv_particle was = *p;
#define BRING_FORWARD(name)                                                           \
    p->name = is_front ? was.name : is_second ? was.name##_before : was.name##_first; \
    p->name##_before = is_front ? was.name##_before : was.name;                       \
    p->name##_first = (is_front | is_second) ? was.name##_first : was.name##_before;
    BRING_FORWARD(known)
    CV_MACRO_COLUMNS(BRING_FORWARD)
    p->event = wanted == p->known ? SCORE : LOOKUP;
}

CV_KERNEL uint32_t sort_key(const CV_MODEL *model, const cv_particle *p)
{
    return cv_query_key(&model->nuclides, (uint32_t)medium_of(model, p), p->energy);
}

CV_KERNEL cv_query ask(const CV_MODEL *model, const cv_particle *p, const cv_step *step)
{
    const cv_nuclear_state state = state_of(model, p, step);
    const cv_query query = {state.medium, state.energy, state.key};
    return query;
}

#define answer_all(model, ...) cv_look_up_all(&((const CV_MODEL *)(model))->nuclides, __VA_ARGS__)

CV_KERNEL void take_answer(const CV_MODEL *model, cv_particle *p, cv_step *step,
                           const cv_macro_xs *xs)
{
    (void)step;
    p->event = SCORE;
    p->known = medium_of(model, p);
#define TAKE_COLUMN(name) p->name = xs->name;
    CV_MACRO_COLUMNS(TAKE_COLUMN)
    p->row_hint = xs->row_hint ? xs->row_hint : p->row_hint;
}

CV_KERNEL void look_up(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_macro_xs xs = cv_answer(&model->nuclides, ask(model, p, step));
    take_answer(model, p, step, &xs);
}

/* ---- Tallies ------------------------------------------------------------------------------- */

CV_KERNEL double flux_response(const CV_MODEL *model, const cv_particle *p,
                               const cv_score_item *item)
{
    const double *f = item->factors;
    const double sum = f[1] * p->total + (f[2] * p->absorption + f[3] * p->fission) +
                       (f[4] * p->nu_fission + f[5] * p->elastic);
    return f[0] + in_matter(model, p, sum);
}

/* All of a scorer's slow items, which then share their lookups. It is the scorer's last stage. */
CV_KERNEL void deposit_slowly(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_scorer *scorer = scorer_of(model, step);
    const cv_score_item *items = model->scoring.items + scorer->first_item;
    const cv_nuclear_state state = state_of(model, p, step);
    const cv_macro_xs xs = {p->total, p->absorption, p->fission, p->nu_fission, p->elastic, 0};
    cv_recent_xs recent;
    cv_forget_xs(&recent);
    for (uint64_t i = 0; i < scorer->item_count; i++) {
        if (!items[i].is_slow)
            continue;
        const double response =
            cv_flux_response(&model->nuclides, (uint32_t)items[i].response, &state, &xs, &recent);
        if (response != 0)
            cv_score(p, step, p->bin + i, p->amount * response);
    }
    p->stage = p->then;
}

/* One step of the bisection in cv_energy_offset, by as many bins as the instruction's `item`. The
 * first step has the top bit of that set, and starts afresh. */
CV_KERNEL void halve_energies(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_energy_bins *bins = &scorer_of(model, step)->energy;
    const uint64_t item = model->program[step->stage].item, half = item & UINT32_MAX;
    const uint64_t bin = p->energy_bin & ((item >> 63) - 1);
    const double edge =
        model->scoring.energies[bins->first_edge + cv_least(bin + half, bins->count)];
    p->energy_bin = edge < p->energy ? bin + half : bin;
    p->stage = step->stage + 1;
}

CV_KERNEL void score_by_energy(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_energy_bins *bins = &scorer_of(model, step)->energy;
    const double *edges = model->scoring.energies + bins->first_edge;
    const double room = cv_min(p->energy - edges[0], edges[bins->count] - p->energy);
    const uint64_t offset = times(p->energy_bin, bins->stride);
    narrow_bin(p, step, room >= 0 ? offset : CV_NO_ENTRY);
}

CV_KERNEL double analog_response(const CV_MODEL *model, const cv_particle *p,
                                 const cv_score_item *item, const physics_collision *collision)
{
    if (!cv_admits_neutron(&model->nuclides, (uint32_t)item->response, collision->freed))
        return 0;
    return cv_analog_response(&model->nuclides, (uint32_t)item->response, &collision->state,
                              p->total, model->has_survival_biasing, &collision->outcome);
}

/* ---- Births and collisions ----------------------------------------------------------------- */

CV_KERNEL void birth(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const uint64_t parent = begin_history(model, p, EMIT);
    p->energy = cv_site_energy(&model->lineage, parent);
    p->absorber = cv_site_absorber(&model->lineage, parent);
}

CV_KERNEL void leave_fission(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    cv_stream stream = cv_stream_of(p, step);
    turn_to(p, cv_sample_isotropic(&stream));
    const double energy =
        cv_free_neutron(&model->nuclides, (uint32_t)p->absorber, p->energy, &stream).energy;
    p->draws = stream.draws;
    give_energy(model, p, energy);
    p->event = first_event(model);
}

CV_KERNEL void collide(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    cv_stream stream = cv_stream_of(p, step);
    const cv_flight_state in = {p->energy, direction_of(p)};
    physics_collision c;
    c.state = state_of(model, p, step);
    c.outcome = cv_collide(&model->nuclides, c.state.medium, in, &c.state.key, p->total,
                           model->has_survival_biasing, &stream);
    const cv_nuclear_collision *o = &c.outcome;
    const bool is_cut_off = o->out.energy < model->energy_cutoff;
    const reaction r = {
        o->is_absorbed, o->absorbed_share, o->nu_per_absorption, is_cut_off ? 0 : o->yield,
        in.energy,      o->nuclide};
    p->draws = stream.draws; /* what only a tally draws must not change the history */
    if (has_analog_tallies(model)) {
        const bool may_fission =
            r.nu_per_absorption > 0 && (r.is_absorbed || model->has_survival_biasing);
        const cv_fission_neutron none = {0, false};
        c.freed = model->scoring.samples_fission && may_fission
                      ? cv_free_neutron(&model->nuclides, o->nuclide, in.energy, &stream)
                      : none;
        score_analog(model, p, step, &c, o->out.energy, c.freed.energy);
    }
    if (scatters(model, &r)) {
        turn_to(p, o->out.direction);
        give_energy(model, p, o->out.energy);
    }
    settle(model, p, step, &r);
}

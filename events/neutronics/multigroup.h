/* multigroup.h - neutrons in energy groups.
 *
 * One alias table settles all that a collision comes to. Scattering then stays in vector loops,
 * unless it breeds, calls for a roulette or is tallied. That and absorption go to a scalar event.
 */
#ifndef CV_EVENTS_NEUTRONICS_MULTIGROUP_H
#define CV_EVENTS_NEUTRONICS_MULTIGROUP_H

#include <stdint.h>

#define PHYSICS_FIELDS(X)                                         \
    X(uint64_t, group)                                            \
    X(double, pick)       /* a uniform number, for the outcome */ \
    X(uint64_t, absorber) /* a row; or until a collision is over, its outcome */
#define PHYSICS_NOTES(X)
#define PHYSICS_LOOKUP(X)
#define AFTER_LOCATE SCORE
#define MOVE_PASS 2
#define PHYSICS_EVENTS(X)                         \
    X(COLLIDE, collide, 3, CV_COSTLY | CV_STAGED) \
    X(REACT, react, CV_BY_MAP, CV_SCALAR_ONLY)
#define PHYSICS_STAGES(X)                                          \
    X(CV_WEIGH, weigh_anywhere, CV_KIND(COLLIDE), CV_DRAWS)        \
    X(CV_WEIGH_IN_GRID, weigh_in_grid, CV_KIND(COLLIDE), CV_DRAWS) \
    X(CV_TURN_ANY_WAY, turn_any_way, CV_KIND(COLLIDE), CV_DRAWS)   \
    X(CV_TURN_BY_LAW, turn_by_law, CV_KIND(COLLIDE), CV_DRAWS)     \
    X(CV_SCORE_BY_ENERGY, score_by_group, CV_KIND(SCORE), CV_PLAIN)

/* By cv_share. */
typedef struct {
    double shares[4];
} physics_collision;

#define keep_uniform(p, u) ((p)->pick = (u))

#include "events/neutronics/neutron.h"

CV_KERNEL uint64_t row_of(const CV_MODEL *model, const cv_particle *p)
{
    return times(medium_of(model, p), model->groups.count) + p->group;
}

CV_KERNEL double total_of(const CV_MODEL *model, const cv_particle *p)
{
    return model->groups.total[row_of(model, p)];
}

CV_KERNEL double nu_fission_of(const CV_MODEL *model, const cv_particle *p)
{
    return model->groups.nu_fission[row_of(model, p)];
}

CV_KERNEL double response_of(const CV_MODEL *model, const cv_particle *p, uint64_t response)
{
    return model->groups.responses[response * model->groups.row_count + row_of(model, p)];
}

CV_KERNEL double flux_response(const CV_MODEL *model, const cv_particle *p,
                               const cv_score_item *item)
{
    return response_of(model, p, item->response);
}

CV_KERNEL double energy_of(const CV_MODEL *model, const cv_particle *p)
{
    return cv_group_energy(model->groups.edges, p->group);
}

CV_KERNEL void give_energy(const CV_MODEL *model, cv_particle *p, double energy)
{
    p->group = cv_group_of(&model->groups, energy);
}

CV_KERNEL void score_by_group(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    narrow_bin(p, step,
               model->scoring.offsets[scorer_of(model, step)->energy.group_offsets + p->group]);
}

/* ---- Fission neutrons ---------------------------------------------------------------------- */

CV_KERNEL uint64_t outcome_in(const uint64_t *tables, uint64_t width, uint64_t row, double u)
{
    return cv_outcome_pick(tables, times(row, width), (double)(int32_t)width, u);
}

/* A row with no fission, which only a lane that runs along can have, gives group 0. */
CV_KERNEL uint64_t birth_group(const cv_groups *groups, uint64_t row, double u)
{
    const int64_t group =
        (int64_t)outcome_in(groups->births, groups->birth_width, row, u) - CV_OUTCOME_FIRST_GROUP;
    return group > 0 ? (uint64_t)group : 0;
}

CV_KERNEL void birth(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    p->absorber = cv_site_absorber(&model->lineage, begin_history(model, p, first_event(model)));
    p->group = birth_group(&model->groups, p->absorber, cv_draw(p, step).first);
    turn_to(p, paired_direction(step->seed, p->identity));
}

CV_KERNEL void leave_fission(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms way = cv_draw(p, step);
    turn_to(p, cv_isotropic_direction(way.first, way.second));
    p->group = birth_group(&model->groups, p->absorber, cv_draw(p, step).first);
    p->event = first_event(model);
}

/* ---- Collisions ---------------------------------------------------------------------------- */

CV_KERNEL void collide(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    (void)step;
    const cv_groups *groups = &model->groups;
    const uint64_t outcome =
        outcome_in(groups->outcomes, groups->outcome_width, row_of(model, p), p->pick);
    const uint64_t turn_stage = model->turn_stage;
    const uint32_t unchanged = model->windows.at_crossings ? WINDOW : START;
    const uint32_t scattered = model->only_turns ? START : REACT;
    const bool is_scattering = (int64_t)outcome >= CV_OUTCOME_FIRST_GROUP;
    p->absorber = outcome;
    p->stage = is_scattering ? turn_stage : CV_DONE;
    p->event = is_scattering                    ? scattered
               : outcome == CV_OUTCOME_ABSORBED ? (uint32_t)REACT
                                                : unchanged;
}

/* If there is more to a scattering, the group stays as it came, for `weigh` or `react`. */
CV_KERNEL void end_turn(const CV_MODEL *model, cv_particle *p, cv_xyz direction)
{
    const uint64_t outgoing = p->absorber - CV_OUTCOME_FIRST_GROUP;
    turn_to(p, direction);
    p->group += (outgoing - p->group) & (0 - model->only_turns);
    p->stage = model->weigh_stage;
}

CV_KERNEL void turn_any_way(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms way = cv_draw(p, step);
    end_turn(model, p, cv_isotropic_direction(way.first, way.second));
}

CV_KERNEL uint64_t transfer_of(const CV_MODEL *model, const cv_particle *p)
{
    return model->groups.transfer_base[row_of(model, p)] + p->absorber - CV_OUTCOME_FIRST_GROUP;
}

CV_KERNEL void turn_by_law(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const uint64_t transfer = transfer_of(model, p);
    const cv_uniforms u = cv_draw(p, step);
    const double cosine =
        cv_sample_cosine(&model->groups, p->stage == step->stage ? transfer : 0, u.first, u.second);
    const cv_heading heading = cv_uniform_heading(cv_draw(p, step).first);
    end_turn(model, p, cv_deflected(direction_of(p), cosine, heading));
}

/* The weights between which a scattered neutron needs no event. Both are 0 if only the event can
 * tell, and `from` is 0 where there is no window. */
CV_KERNEL cv_span window_ahead(bool is_on_grid, const CV_MODEL *model, const cv_particle *p,
                               uint64_t group)
{
    const cv_neutron_windows *windows = &model->windows;
    cv_span bounds = {0, windows->at_collisions ? 0 : CV_FAR};
    if (is_on_grid) {
        const double bin = cv_regular_bin(&model->scoring.meshes[windows->mesh], position_of(p));
        const int64_t offset =
            (int64_t)model->scoring.offsets[windows->energy.group_offsets + group];
        const uint64_t entry = (uint64_t)(offset > 0 ? offset : 0) + cv_whole(cv_max(bin, 0));
        const double lower = windows->lower[entry] * p->window_scale;
        const double upper = windows->upper[entry] * p->window_scale;
        const bool exists = (bin >= 0) & (offset >= 0) & (lower > 0);
        bounds.from = exists ? lower : 0;
        bounds.to = exists ? upper : CV_FAR;
    }
    return bounds;
}

/* Do `react`'s work for a scattering that only changes weights. Any other is
 * left as it was, with its random number undrawn, so that `react` finds the same. */
CV_KERNEL void weigh(bool is_on_grid, const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_groups *groups = &model->groups;
    const uint64_t mask = 0 - (uint64_t)(p->stage == step->stage), row = row_of(model, p);
    const double biasing = (double)(int32_t)model->has_survival_biasing;
    const double per_total = biasing / groups->total[row], nu_fission = groups->nu_fission[row];
    const double share = groups->absorption[row] * per_total;
    const double yield = groups->multiplicity[transfer_of(model, p) & mask];
    const uint64_t outgoing = (p->absorber - CV_OUTCOME_FIRST_GROUP) & mask;
    const cv_span window = window_ahead(is_on_grid, model, p, outgoing);
    const bool is_absorbed = cv_draw(p, step).first < share;
    const double chain = (double)(int32_t)model->follows_fission * nu_fission;
    const double weight = p->weight * (chain > 0 ? 1 : 1 - share) * yield;
    const double line = is_absorbed ? 0 : p->line * yield;
    const double least = cv_max(window.from > 0 ? 0 : biasing * model->weight_cutoff, LEAST_WEIGHT);
    const bool breeds = is_absorbed & (p->line * nu_fission + chain > 0);
    const bool is_plain = !breeds & ((weight > 0 ? weight : line) >= least);
    const bool is_in_window = (weight > window.from) & (weight <= window.to);
    p->k_absorption += is_plain ? p->weight * nu_fission * per_total : 0;
    p->weight = is_plain ? weight : p->weight;
    p->line = is_plain ? line : p->line;
    p->group = is_plain ? outgoing : p->group;
    p->draws -= is_plain ? 0 : 1;
    p->event = !is_plain ? (uint32_t)REACT : (is_in_window | (weight == 0)) ? START : WINDOW;
    p->stage = CV_DONE;
}

STAGE_OF_KIND(weigh_anywhere, weigh, false)
STAGE_OF_KIND(weigh_in_grid, weigh, true)

CV_KERNEL double analog_response(const CV_MODEL *model, const cv_particle *p,
                                 const cv_score_item *item, const physics_collision *collision)
{
    const double per = response_of(model, p, item->per);
    return per > 0 ? collision->shares[item->share] * response_of(model, p, item->response) / per
                   : 0;
}

CV_KERNEL void score_reaction(const CV_MODEL *model, cv_particle *p, cv_step *step,
                              const reaction *r, double u_birth)
{
    const cv_groups *groups = &model->groups;
    const double absorbed = model->has_survival_biasing ? r->absorbed_share
                            : r->is_absorbed            ? 1
                                                        : 0;
    const physics_collision collision = {{1, 1 - absorbed, (1 - absorbed) * r->yield, absorbed}};
    uint64_t born = 0;
    if (model->scoring.samples_fission && absorbed * r->nu_per_absorption > 0)
        born = birth_group(groups, r->absorber, u_birth);
    const uint64_t scattered = r->yield > 0 ? p->absorber - CV_OUTCOME_FIRST_GROUP : p->group;
    score_analog(model, p, step, &collision, cv_group_energy(groups->edges, scattered),
                 cv_group_energy(groups->edges, born));
}

CV_KERNEL void react(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_groups *groups = &model->groups;
    const uint64_t row = row_of(model, p);
    const double absorption = groups->absorption[row];
    const bool may_scatter = p->absorber != CV_OUTCOME_ABSORBED;
    reaction r = {!may_scatter, 1, absorption > 0 ? groups->nu_fission[row] / absorption : 0, 0, 0,
                  row};
    cv_uniforms u = {1, 0}; /* drawn in inactive generations too, so that a replay is the same */
    if (model->has_survival_biasing || model->scoring.samples_fission)
        u = cv_draw(p, step);
    if (may_scatter) {
        r.absorbed_share = absorption / groups->total[row];
        r.is_absorbed = model->has_survival_biasing && u.first < r.absorbed_share;
        r.yield = groups->multiplies ? groups->multiplicity[transfer_of(model, p)] : 1;
    }
    if (has_analog_tallies(model))
        score_reaction(model, p, step, &r, u.second);
    if (may_scatter) /* it has turned already */
        p->group = p->absorber - CV_OUTCOME_FIRST_GROUP;
    settle(model, p, step, &r);
}

#endif

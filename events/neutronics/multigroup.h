/* multigroup.h - neutrons in energy groups.
 *
 * One alias table settles all that a collision comes to. Plain scattering then stays in vector
 * loops; absorption, and scattering that changes a weight or is tallied, go to a scalar event.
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
#define PHYSICS_STAGES(X)                                        \
    X(CV_TURN_ANY_WAY, turn_any_way, CV_KIND(COLLIDE), CV_DRAWS) \
    X(CV_TURN_BY_LAW, turn_by_law, CV_KIND(COLLIDE), CV_DRAWS)   \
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
    const uint32_t scattered = turn_stage == CV_DONE ? REACT : START;
    const bool is_scattering = (int64_t)outcome >= CV_OUTCOME_FIRST_GROUP;
    p->absorber = outcome;
    p->stage = is_scattering ? turn_stage : CV_DONE;
    p->event = is_scattering                    ? scattered
               : outcome == CV_OUTCOME_ABSORBED ? (uint32_t)REACT
                                                : unchanged;
}

CV_KERNEL void turn_any_way(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    (void)model;
    const cv_uniforms way = cv_draw(p, step);
    turn_to(p, cv_isotropic_direction(way.first, way.second));
    p->group = p->absorber - CV_OUTCOME_FIRST_GROUP;
    p->stage = CV_DONE;
}

CV_KERNEL uint64_t transfer_of(const CV_MODEL *model, const cv_particle *p)
{
    return model->groups.transfer_base[row_of(model, p)] + p->absorber - CV_OUTCOME_FIRST_GROUP;
}

CV_KERNEL void deflect(const CV_MODEL *model, cv_particle *p, cv_step *step, uint64_t transfer)
{
    const cv_uniforms u = cv_draw(p, step);
    const double cosine = cv_sample_cosine(&model->groups, transfer, u.first, u.second);
    turn_to(p, cv_deflected(direction_of(p), cosine, cv_uniform_heading(cv_draw(p, step).first)));
    p->group = p->absorber - CV_OUTCOME_FIRST_GROUP;
    p->stage = CV_DONE;
}

CV_KERNEL void turn_by_law(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const uint64_t transfer = transfer_of(model, p);
    deflect(model, p, step, p->stage == step->stage ? transfer : 0);
}

CV_KERNEL double analog_response(const CV_MODEL *model, const cv_particle *p,
                                 const cv_score_item *item, const physics_collision *collision)
{
    const double per = response_of(model, p, item->per);
    return per > 0 ? collision->shares[item->share] * response_of(model, p, item->response) / per
                   : 0;
}

CV_KERNEL void score_reaction(const CV_MODEL *model, cv_particle *p, cv_step *step,
                              const reaction *r)
{
    const cv_groups *groups = &model->groups;
    const double absorbed = model->has_survival_biasing ? r->absorbed_share
                            : r->is_absorbed            ? 1
                                                        : 0;
    const physics_collision collision = {{1, 1 - absorbed, (1 - absorbed) * r->yield, absorbed}};
    uint64_t born = 0;
    if (model->scoring.samples_fission && absorbed * r->nu_per_absorption > 0)
        born = birth_group(groups, r->absorber, cv_draw(p, step).first);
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
    if (may_scatter) {
        r.absorbed_share = absorption / groups->total[row];
        r.is_absorbed = model->has_survival_biasing && cv_draw(p, step).first < r.absorbed_share;
        r.yield = groups->multiplicity ? groups->multiplicity[transfer_of(model, p)] : 1;
    }
    if (has_analog_tallies(model))
        score_reaction(model, p, step, &r);
    if (may_scatter && scatters(model, &r) && groups->law_start)
        deflect(model, p, step, transfer_of(model, p));
    else if (may_scatter && scatters(model, &r))
        turn_any_way(model, p, step);
    settle(model, p, step, &r);
}

#endif

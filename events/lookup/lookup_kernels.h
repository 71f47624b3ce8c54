/* lookup_kernels.h - a history that is one cross-section lookup, at a random material and energy.
 */
#include "events/continuous/lookup_runs.h"
#include "events/lookup/model.h"

#define CV_MODEL cv_lookup_model
#define CV_FIELDS(X) X(double, energy) X(uint32_t, medium)
#define CV_EVENTS(X) X(LOOKUP, look_up, CV_BY_MAP, CV_SCALAR_ONLY | CV_SORTED)
#define CV_QUESTION cv_query
#define CV_ANSWER cv_macro_xs

#include "core/particle.h"

CV_KERNEL void birth(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_uniforms u = cv_draw(p, step);
    uint64_t medium = 0;
    for (int m = 1; m < CV_LOOKUP_MATERIALS; m++)
        medium += u.second >= model->starts[m];
    p->energy = u.first;
    p->medium = (uint32_t)medium;
    p->event = LOOKUP;
}

CV_KERNEL uint32_t sort_key(const CV_MODEL *model, const cv_particle *p)
{
    return cv_query_key(&model->nuclides, p->medium, p->energy);
}

/* These nuclides have no unresolved resonances to key. */
CV_KERNEL cv_query ask(const CV_MODEL *model, const cv_particle *p, const cv_step *step)
{
    (void)model;
    const cv_query query = {p->medium, p->energy, {step->seed, 0, 0, 0}};
    return query;
}

#define answer_all(model, ...) cv_look_up_all(&((const CV_MODEL *)(model))->nuclides, __VA_ARGS__)

/* Every bit of the five cross sections reaches the hash. */
CV_KERNEL void take_answer(const CV_MODEL *model, cv_particle *p, cv_step *step,
                           const cv_macro_xs *xs)
{
    (void)model;
    uint64_t hash = 0;
#define HASH_COLUMN(name) hash = (hash ^ cv_bits(xs->name)) * 0x9e3779b97f4a7c15ULL;
    CV_MACRO_COLUMNS(HASH_COLUMN)
    cv_score(p, step, CV_LOOKUP_BIN_TOTAL, xs->total);
    cv_score(p, step, CV_LOOKUP_BIN_HASH, (double)(int32_t)(hash >> (64 - CV_LOOKUP_HASH_BITS)));
    p->event = CV_FREE;
}

CV_KERNEL void look_up(const CV_MODEL *model, cv_particle *p, cv_step *step)
{
    const cv_macro_xs xs = cv_answer(&model->nuclides, ask(model, p, step));
    take_answer(model, p, step, &xs);
}

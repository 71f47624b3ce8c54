/* sweep.h - carry one block of groups along one strand, in the plane, at every polar angle.
 *
 * A sweep that *measures* moves no neutrons. It takes the source for the flux, so sources of 1, x,
 * y and z in four lanes give each region's volume and moments, exactly as the tracks see them.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_SWEEP_H
#define CV_EVENTS_CHARACTERISTICS_SWEEP_H

#include "events/characteristics/attenuate.h"
#include "events/characteristics/model.h"

enum {
    CV_LOOK_AHEAD = 8 /* segments */
};

/* Given as constants, so that each kind of sweep is compiled apart. */
typedef struct {
    bool is_linear, measures;
} cv_manner;

/* One item of a sweep. */
typedef struct {
    const cv_strand *strand;
    uint32_t block, way;
    double *sums;
} cv_errand;

CV_KERNEL cv_errand cv_errand_of(const cv_moc *m, size_t item, size_t worker)
{
    const cv_errand errand = {&m->strands[item / 2 / m->blocks], (uint32_t)(item / 2 % m->blocks),
                              (uint32_t)(item % 2), m->sums + worker % m->copies * m->sum_count};
    return errand;
}

CV_KERNEL const cv_moc_track *cv_nth_track(const cv_moc *m, const cv_errand *e, uint32_t n)
{
    return &m->tracks[e->strand->first_track + (e->way ? e->strand->track_count - 1 - n : n)];
}

CV_KERNEL const cv_segment *cv_nth_segment(const cv_moc *m, const cv_errand *e,
                                           const cv_moc_track *track, uint32_t n)
{
    return &m->segments[track->first_segment + (e->way ? track->segment_count - 1 - n : n)];
}

CV_KERNEL cv_lanes cv_block_of(const cv_moc *m, const cv_errand *e, const float *table, size_t row)
{
    return cv_load(table + row * m->width + e->block * CV_BLOCK);
}

CV_KERNEL size_t cv_flow_at(const cv_moc *m, const cv_errand *e, size_t entry, size_t polar,
                            size_t ray)
{
    return (((entry * m->blocks + e->block) * m->polar_count + polar) * m->rays + ray) * CV_BLOCK;
}

CV_KERNEL cv_lanes cv_entering_flux(const cv_moc *m, const cv_errand *e, size_t polar, size_t ray,
                                    size_t cell)
{
    const uint32_t entry = e->strand->inflow[e->way];
    if (entry == CV_NO_INDEX)
        return cv_all_lanes(0);
    return cv_load(m->inflow + cv_flow_at(m, e, entry, polar, ray)) *
           cv_block_of(m, e, m->rescale, cell);
}

CV_KERNEL void cv_score_current(const cv_moc *m, const cv_errand *e, size_t place, cv_lanes current,
                                cv_lanes grain)
{
    cv_add_exactly(e->sums + cv_current_at(m, place) + e->block * CV_BLOCK, current, grain);
}

CV_KERNEL cv_passage cv_pass(cv_manner manner, const cv_decay *decay, cv_lanes total,
                             cv_lanes source, cv_lanes rise, cv_lanes *flux)
{
    if (!manner.measures)
        return cv_attenuate(decay, manner.is_linear, total, source, rise, flux);
    const cv_passage passage = {source + 0.5f * rise, rise * (1.0f / 12)};
    return passage;
}

CV_KERNEL cv_lanes cv_planar_current(const cv_moc *m, cv_manner manner, const cv_errand *e,
                                     uint32_t angles, const cv_lanes *flux)
{
    cv_lanes current = cv_all_lanes(0);
    CV_UNROLL
    for (uint32_t p = 0; p < angles; p++)
        current +=
            m->polar[p].weight * m->polar[p].sine * (manner.measures ? cv_all_lanes(1) : flux[p]);
    return e->strand->weight * current;
}

/* (ux, uy) is the direction of travel. */
CV_KERNEL void cv_cross_segment(const cv_moc *m, cv_manner manner, const cv_errand *e,
                                uint32_t angles, const cv_segment *s, float ux, float uy,
                                cv_lanes grain, cv_lanes *flux)
{
    const size_t at = cv_moment_at(m, manner.is_linear ? 3 : 1, s->column, e->block);
    const cv_lanes total = cv_block_of(m, e, m->total, m->medium[s->column]);
    const float dx = ux * s->length, dy = uy * s->length;
    cv_lanes source = cv_load(m->source + at), rise = cv_all_lanes(0);
    if (manner.is_linear) {
        const cv_lanes by_x = cv_load(m->source + at + CV_BLOCK);
        const cv_lanes by_y = cv_load(m->source + at + 2 * CV_BLOCK);
        rise = by_x * dx + by_y * dy;
        source += by_x * (s->x - 0.5f * dx) + by_y * (s->y - 0.5f * dy);
    }
    cv_lanes mean = cv_all_lanes(0), moment = mean;
    CV_UNROLL
    for (uint32_t p = 0; p < angles; p++) {
        const cv_decay decay = cv_decay_over(total, s->length * m->polar[p].secant);
        const cv_passage passage = cv_pass(manner, &decay, total, source, rise, &flux[p]);
        mean += m->polar[p].weight * passage.mean;
        moment += m->polar[p].weight * passage.moment;
    }
    const float area = e->strand->weight * s->length;
    cv_add_exactly(e->sums + at, area * mean, grain);
    if (manner.is_linear) {
        cv_add_exactly(e->sums + at + CV_BLOCK, area * s->x * mean + area * dx * moment, grain);
        cv_add_exactly(e->sums + at + 2 * CV_BLOCK, area * s->y * mean + area * dy * moment, grain);
    }
}

/* Regions are seldom in the cache, and far too many steps apart for the processor to see coming. */
CV_KERNEL void cv_expect_segment(const cv_moc *m, cv_manner manner, const cv_errand *e,
                                 const cv_segment *s)
{
    const size_t at = cv_moment_at(m, manner.is_linear ? 3 : 1, s->column, e->block);
    CV_PREFETCH(m->source + at);
    CV_PREFETCH(e->sums + at);
    if (manner.is_linear) {
        CV_PREFETCH(m->source + at + 2 * CV_BLOCK);
        CV_PREFETCH(e->sums + at + CV_BLOCK);
        CV_PREFETCH(e->sums + at + 2 * CV_BLOCK);
    }
}

CV_KERNEL void cv_follow_track(const cv_moc *m, cv_manner manner, const cv_errand *e,
                               uint32_t angles, const cv_moc_track *track, cv_lanes *flux)
{
    const float sign = e->way ? -1.0f : 1.0f, albedo = track->albedo[e->way];
    for (uint32_t n = 0; n < track->segment_count; n++) {
        const cv_segment *s = cv_nth_segment(m, e, track, n);
        const uint32_t coarse = m->coarse[s->column];
        if (n + CV_LOOK_AHEAD < track->segment_count)
            cv_expect_segment(m, manner, e, cv_nth_segment(m, e, track, n + CV_LOOK_AHEAD));
        const cv_lanes grain = cv_block_of(m, e, m->grain, coarse);
        if (e->way && s->face != CV_NO_INDEX)
            cv_score_current(m, e, s->face ^ 1, cv_planar_current(m, manner, e, angles, flux),
                             grain);
        cv_cross_segment(m, manner, e, angles, s, sign * track->ux, sign * track->uy, grain, flux);
        if (n + 1 == track->segment_count && albedo != 1) {
            cv_score_current(m, e, (size_t)coarse * CV_OWN_SLOTS + CV_SLOT_LEAKED,
                             (1 - albedo) * cv_planar_current(m, manner, e, angles, flux), grain);
            CV_UNROLL
            for (uint32_t p = 0; p < angles; p++)
                flux[p] *= albedo;
        }
        if (!e->way && s->face != CV_NO_INDEX)
            cv_score_current(m, e, s->face, cv_planar_current(m, manner, e, angles, flux), grain);
    }
}

CV_KERNEL uint32_t cv_first_coarse_column(const cv_moc *m, const cv_errand *e)
{
    return m->coarse[cv_nth_segment(m, e, cv_nth_track(m, e, 0), 0)->column];
}

CV_KERNEL void cv_sweep_plane(const cv_moc *m, cv_manner manner, uint32_t angles, size_t item,
                              size_t worker)
{
    const cv_errand e = cv_errand_of(m, item, worker);
    cv_lanes flux[CV_MAX_POLAR];
    for (uint32_t p = 0; p < angles; p++)
        flux[p] = cv_entering_flux(m, &e, p, 0, cv_first_coarse_column(m, &e));
    for (uint32_t n = 0; n < e.strand->track_count; n++)
        cv_follow_track(m, manner, &e, angles, cv_nth_track(m, &e, n), flux);
    const uint32_t entry = e.strand->outflow[e.way];
    for (uint32_t p = 0; entry != CV_NO_INDEX && p < angles; p++)
        cv_store(m->outflow + cv_flow_at(m, &e, entry, p, 0), flux[p]);
}

#endif

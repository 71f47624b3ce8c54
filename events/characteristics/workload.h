/* workload.h - the work of the SimpleMOC-kernel benchmark: segments in random source regions.
 *
 * A region is a stack of axial intervals. A segment picks one, takes its source from that interval
 * and its neighbours, attenuates a ray's flux in every group, and scores. Its tables are those of a
 * cv_moc: `columns` regions of `layers` intervals, each with `total` and a flat `source`.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_WORKLOAD_H
#define CV_EVENTS_CHARACTERISTICS_WORKLOAD_H

#include "core/random.h"
#include "events/characteristics/attenuate.h"
#include "events/characteristics/model.h"

typedef struct {
    size_t column, layer;
    float length;
} cv_random_segment;

CV_KERNEL cv_random_segment cv_pick_segment(const cv_moc *m, uint64_t number)
{
    const cv_uniforms u = cv_uniforms_at(m->seed, number, 0);
    const uint32_t region = (uint32_t)(u.first * CV_JUST_BELOW_ONE * (double)m->regions);
    const cv_random_segment segment = {region / m->layers, region % m->layers,
                                       (float)(2 * CV_MEAN_SEGMENT * u.second)};
    return segment;
}

/* The source rises along the segment as it does from the interval below to the one above. */
CV_KERNEL void cv_work_on_segment(const cv_moc *m, cv_random_segment s, cv_random_segment next,
                                  double *all_sums, cv_lanes *flux)
{
    const size_t width = m->width, at = (s.column * m->layers + s.layer) * width;
    const size_t ahead = (next.column * m->layers + next.layer) * width;
    const bool has_below = s.layer > 0, has_above = s.layer + 1 < m->layers;
    const float *source = m->source + at, *total = m->total + s.column * width;
    const float *below = has_below ? source - width : source;
    const float *above = has_above ? source + width : source;
    const float per_span = has_below && has_above ? 0.5f : 1.0f;
    for (size_t first = 0; first < width; first += CV_BLOCK, flux++) {
        CV_PREFETCH(all_sums + ahead + first);
        CV_PREFETCH(m->source + ahead - (next.layer > 0 ? width : 0) + 3 * first);
        CV_PREFETCH(m->source + ahead - (next.layer > 0 ? width : 0) + 3 * first + 2 * CV_BLOCK);
        CV_PREFETCH(m->total + next.column * width + first);
        const cv_lanes sigma = cv_load(total + first);
        const cv_lanes rise = per_span * (cv_load(above + first) - cv_load(below + first));
        const cv_decay decay = cv_decay_over(sigma, s.length);
        const cv_passage passage =
            cv_attenuate(&decay, true, sigma, cv_load(source + first) - 0.5f * rise, rise, flux);
        cv_add_exactly(all_sums + at + first, s.length * passage.mean, cv_all_lanes(1));
    }
}

/* For each ray, which starts with no flux. */
CV_KERNEL void cv_work_on_ray(const cv_moc *m, size_t ray, size_t worker)
{
    cv_lanes *flux = (cv_lanes *)(m->workspace + worker * m->workspace_bytes);
    for (uint32_t block = 0; block < m->blocks; block++)
        flux[block] = cv_all_lanes(0);
    const uint64_t first = (m->first_item + ray) * CV_RAY_SEGMENTS;
    const uint64_t end = cv_least(first + CV_RAY_SEGMENTS, m->segment_count);
    cv_random_segment next = cv_pick_segment(m, first);
    for (uint64_t number = first; number < end; number++) {
        const cv_random_segment segment = next;
        next = cv_pick_segment(m, number + 1);
        cv_work_on_segment(m, segment, next, m->sums + worker % m->copies * m->sum_count, flux);
    }
}

#endif

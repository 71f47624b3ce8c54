/* draw_queue.h - make each lane's next random draw in a vector loop of its own. */
#ifndef CV_BACKENDS_CPU_DRAW_QUEUE_H
#define CV_BACKENDS_CPU_DRAW_QUEUE_H

#include "backends/cpu/instance.h"

typedef struct {
    _Alignas(64) double first[TILE];
    double second[TILE];
    uint16_t narrow[TILE];
} draw_queue;

/* Threefry is one long chain of dependent operations, so its speed is set by how many vectors are
 * in flight. A compiler takes as many lanes at a time as fill a vector of the loop's narrowest
 * type, and the store to `narrow` is there to make that four vectors of doubles. */
__attribute__((noinline)) static void draw_ahead(uint64_t seed, const uint64_t *restrict identities,
                                                 const uint64_t *restrict draws, size_t n,
                                                 draw_queue *restrict queue)
{
#ifdef __clang__
#pragma clang loop vectorize_width(4 * DOUBLES_PER_VECTOR)
#endif
    for (size_t i = 0; i < n; i++) { /* must vectorise */
        const cv_uniforms u = cv_uniforms_at(seed, identities[i], draws[i]);
        queue->first[i] = u.first;
        queue->second[i] = u.second;
        queue->narrow[i] = (uint16_t)i;
    }
}

CV_KERNEL cv_step step_for_lane(uint64_t seed, const draw_queue *ahead, size_t lane)
{
    cv_step step = empty_step(seed);
    step.has_drawn_ahead = ahead != NULL;
    if (ahead)
        step.ahead = (cv_uniforms){ahead->first[lane], ahead->second[lane]};
    return step;
}

#endif

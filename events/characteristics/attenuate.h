/* attenuate.h - the angular flux along one segment, with a source that is linear along it.
 *
 * With t = total x length, E1 = (1 - exp(-t)) / t and E(n+1) = (1/n! - En) / t, and with
 * a = source at entry - total x flux at entry, and b = the source's rise over the segment,
 *
 *   flux at exit = flux at entry + length (a E1 + b E2)
 *   mean flux    = flux at entry + length (a E2 + b E3)
 *   its moment   = length (a (E2 / 2 - E3) + b (E3 / 2 - E4)),
 *
 * where the moment is the mean of flux x (distance / length - 1/2). Nothing is divided by a cross
 * section, so a void is no special case.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_ATTENUATE_H
#define CV_EVENTS_CHARACTERISTICS_ATTENUATE_H

#include "events/characteristics/lanes.h"

#define CV_THICKEST 1e5

/* Each is multiplied by the length. */
typedef struct {
    cv_lanes e1, e2, e3, tilt_a, tilt_b;
} cv_decay;

/* All come from one rational function of degrees 4 and 5, which is exp(-t) to third order, and
 * within 4e-5 of it everywhere. So neutrons balance, whatever its error. Floats serve for paths
 * of up to CV_THICKEST mean free paths. */
CV_KERNEL cv_decay cv_decay_over(cv_lanes total, float length)
{
    const cv_lanes t = total * length, t2 = t * t;
    const cv_lanes top = 0.0011245912f * t;
    const cv_lanes below = (1.0f + 0.7285851879f * t) +
                           t2 * ((0.2548572942f + 0.0562171961f * t) + t2 * (0.0083736977f + top));
    const cv_lanes second =
        (0.5f + 0.1976259273f * t) + t2 * (0.0478554849f + t * (0.0072491065f + top));
    const cv_lanes fourth = (0.0418577025f + 0.0216167242f * t) +
                            t2 * (0.006307275f + t * (0.0008333207f + 0.0001874319f * t));
    const cv_lanes scale = length / below, e2 = second * scale, e4 = fourth * scale;
    const cv_lanes e3 = length * (1.0f / 6) - t * e4;
    const cv_decay decay = {length - t * e2, e2, e3, 0.5f * e2 - e3, 0.5f * e3 - e4};
    return decay;
}

typedef struct {
    cv_lanes mean, moment;
} cv_passage;

/* Carry `flux` through a segment. With a flat source, `rise` is not used and there is no moment. */
CV_KERNEL cv_passage cv_attenuate(const cv_decay *decay, bool is_linear, cv_lanes total,
                                  cv_lanes source, cv_lanes rise, cv_lanes *flux)
{
    const cv_lanes entry = *flux, a = source - total * entry;
    cv_passage passage = {entry + a * decay->e2, cv_all_lanes(0)};
    if (is_linear) {
        passage.mean += rise * decay->e3;
        passage.moment = a * decay->tilt_a + rise * decay->tilt_b;
    }
    *flux = (is_linear ? entry + rise * decay->e2 : entry) + a * decay->e1;
    return passage;
}

#endif

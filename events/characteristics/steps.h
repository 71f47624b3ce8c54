/* steps.h - every kernel of the method of characteristics, for a back end to loop over. */
#ifndef CV_EVENTS_CHARACTERISTICS_STEPS_H
#define CV_EVENTS_CHARACTERISTICS_STEPS_H

#include "events/characteristics/cmfd.h"
#include "events/characteristics/stack.h"
#include "events/characteristics/workload.h"

/* With the usual three polar angles as a constant, a track's flux stays in registers. */
CV_KERNEL void cv_sweep_in_manner(const cv_moc *m, bool is_linear, bool measures, size_t item,
                                  size_t worker)
{
    const cv_manner manner = {is_linear, measures};
    item += m->first_item;
    if (measures && item / 2 % m->blocks != 0)
        return;
    if (m->rays > 1)
        cv_sweep_stack(m, manner, item, worker);
    else if (m->polar_count == 3 && !measures)
        cv_sweep_plane(m, manner, 3, item, worker);
    else
        cv_sweep_plane(m, manner, m->polar_count, item, worker);
}

/* These are for each strand, block and way. */
CV_KERNEL void cv_sweep_flat(const cv_moc *m, size_t item, size_t worker)
{
    cv_sweep_in_manner(m, false, false, item, worker);
}

CV_KERNEL void cv_sweep_linear(const cv_moc *m, size_t item, size_t worker)
{
    cv_sweep_in_manner(m, true, false, item, worker);
}

CV_KERNEL void cv_measure(const cv_moc *m, size_t item, size_t worker)
{
    cv_sweep_in_manner(m, m->moments > 1, true, item, worker);
}

#endif

/* faults.c - say what went wrong with a neutron, where, and how to run it again alone. */
#include <inttypes.h>

#include "core/error.h"
#include "problems/neutronics/neutronics.h"

enum {
    MOST_STEPS_BACK = 100000
};

/* The last cell that a flight was in, before its end. */
static cv_phrase last_cell(const cv_neutronics *neutronics, cv_xyz end, cv_xyz u, double length)
{
    const cv_geometry *geometry = &neutronics->geometry;
    uint32_t cell = CV_NONE;
    double back = length + 1e3 * CV_OVERSHOOT;
    for (int i = 0; i < MOST_STEPS_BACK && back > 0; i++) {
        const cv_place place =
            cv_locate_anywhere(&geometry->graph, &geometry->boundaries, cv_along(end, u, -back), u);
        cell = place.medium != CV_NO_CELL ? geometry->regions[place.region].nesting.cell : cell;
        back -= place.distance < CV_FAR ? place.distance + CV_OVERSHOOT : back / 2;
    }
    cv_phrase text = {""};
    if (cell != CV_NONE)
        snprintf(text.text, sizeof text.text, ", after cell %" PRId64,
                 neutronics->description.csg.cells[cell].id);
    return text;
}

static cv_phrase replay_list(uint64_t history, const cv_site *parent)
{
    cv_phrase list;
    snprintf(list.text, sizeof list.text, "%" PRIu64, history);
    const double values[CV_REPLAY_SITE_VALUES] = {parent->r.x, parent->r.y, parent->r.z,
                                                  parent->energy, (double)parent->absorber};
    for (size_t i = 0; i < CV_REPLAY_SITE_VALUES; i++)
        list = cv_suffixed(cv_suffixed(list.text, ",").text, cv_format_number(values[i]).text);
    return list;
}

static const char *const causes[][2] = {
    [CV_FAULT_LOST] =
        {"was lost in no cell",
         "The geometry has a gap there, or lacks a boundary condition; 'convoy check' "
         "looks for gaps"},
    [CV_FAULT_ENDLESS_FLIGHT] = {"flew off for ever",
                                 "Close the void that it is in with a boundary condition"},
    [CV_FAULT_TRAPPED] = {"was reflected ten million times", "Nothing absorbs it or lets it out"},
    [CV_FAULT_ENDLESS_CHAIN] = {"started a chain of over 20,000 fissions",
                                "The system is critical or above, so a fixed source has no steady "
                                "state; run it as an eigenvalue problem"},
    [CV_FAULT_HUGE_YIELD] = {"freed over 1,024 neutrons at once",
                             "Check the multiplicities, and nu-fission against absorption"},
    [CV_FAULT_NO_SOURCE] = {"found no place to start that meets the source's constraints",
                            "Move the source into the cells that it is meant for"}};

convoy_status cv_neutronics_explain(const cv_problem *problem, const cv_fault *fault,
                                    const cv_site *parent, convoy_error *error)
{
    const cv_neutronics *neutronics = problem->context;
    if (fault->code == CV_FULL_STACK)
        return cv_fail(error, CONVOY_BAD_INPUT, "fission neutrons multiply without end. %s",
                       causes[CV_FAULT_ENDLESS_CHAIN][1]);
    const double *v = fault->values;
    const cv_xyz u = {v[3], v[4], v[5]};
    cv_xyz r = {v[0], v[1], v[2]};
    cv_phrase cell = {""}, replay;
    if (fault->code == CV_FAULT_LOST)
        cell = last_cell(neutronics, r, u, v[7]);
    snprintf(replay.text, sizeof replay.text, "%" PRIu64, fault->history);
    if (neutronics->description.has_replay_site)
        parent = ((const cv_neutron_model *)problem->model)->lineage.parents;
    if (parent)
        replay = replay_list(fault->history, parent);
    return cv_fail(error, CONVOY_BAD_INPUT,
                   "a neutron of history %" PRIu64 " %s at (%.9g, %.9g, %.9g)%s, heading (%.4f, "
                   "%.4f, %.4f) at %.4g eV. %s. To replay it alone, add --set 'replay=[%s]'",
                   fault->history, causes[fault->code][0], r.x, r.y, r.z, cell.text, u.x, u.y, u.z,
                   v[6], causes[fault->code][1], replay.text);
}

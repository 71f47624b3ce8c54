/* family.c - `stochastic-slab` and `stochastic-box`: a problem, and those that help it. */
#include "problems/stochastic/medium.h"

/* The description is copied, so that the caller may go on changing its own. */
static void build(cv_arena *arena, medium description, cv_settings settings, cv_problem *problem)
{
    medium *m = cv_arena_array(arena, 1, sizeof *m);
    if (!m || !problem)
        return;
    *m = description;
    problem->settings = settings;
    /* Windows keep about one particle in every cell. */
    const double splitting = m->reduction.windows == CV_NO_WINDOWS ? 0 : 4.0 * m->cells;
    problem->steps_per_history = cv_medium_flights(m) + splitting;
    cv_medium_build_model(arena, m, problem);
    cv_medium_describe_results(arena, m, problem);
}

static const cv_problem *build_helper(cv_arena *arena, medium description, cv_settings settings)
{
    cv_problem *helper = cv_arena_array(arena, 1, sizeof *helper);
    description.histories_per_realization = 1; /* no spread is measured */
    build(arena, description, settings, helper);
    return helper;
}

static void read_problem(cv_reader *reader, cv_node *root, cv_problem *problem, bool is_box)
{
    cv_arena *arena = &problem->arena;
    medium m = {.is_box = is_box};
    cv_medium_read(reader, root, &m);
    if (reader->status != CONVOY_OK || arena->failed)
        return;
    const cv_settings settings = cv_read_settings(reader, root, m.histories_per_realization);
    if (reader->status != CONVOY_OK)
        return;
    build(arena, m, settings, problem);
    if (m.reduction.windows == CV_AUTOMATIC_WINDOWS) {
        medium pilot = m;
        pilot.zones = m.cells;
        problem->pilot = build_helper(arena, pilot, settings);
        /* An isotropic current of 1 has a flux of 2, and of 4 if it is all reflected. */
        problem->source_flux = 4;
        /* Windows follow the mean flux. Where realizations differ widely, a clear one splits each
         * of its histories all the way to the lowest target, and gains nothing by it. */
        const bool varies = m.method == METHOD_REALIZATIONS && cv_medium_optical_spread(&m) > 2;
        problem->least_target = varies ? 1e-4 : CV_LEAST_TARGET;
    }
    if (m.reduction.control >= 0) {
        medium control = m;
        control.method = (medium_method)m.reduction.control;
        control.zones = 1;
        problem->reference =
            build_helper(arena, control, cv_reference_settings(&m.reduction, settings));
        control.is_paired = m.method == METHOD_REALIZATIONS && !is_box;
        problem->control = build_helper(arena, control, settings);
    }
}

static void read_slab(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    read_problem(reader, root, problem, false);
}

static void read_box(cv_reader *reader, cv_node *root, cv_problem *problem)
{
    read_problem(reader, root, problem, true);
}

const cv_family cv_slab_family = {"stochastic-slab", read_slab};
const cv_family cv_box_family = {"stochastic-box", read_box};

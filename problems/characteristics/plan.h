/* plan.h - all that is settled about `method: moc` when a model is read, before a track is traced.
 *
 * It builds on the tables that Monte Carlo has compiled: the geometry, the cross sections, the
 * sources and the scorers. x, y and z are the solver's axes (events/characteristics/model.h).
 */
#ifndef CV_PROBLEMS_CHARACTERISTICS_PLAN_H
#define CV_PROBLEMS_CHARACTERISTICS_PLAN_H

#include "backends/characteristics/iteration.h"
#include "core/geometry/workshop.h"
#include "core/growing.h"
#include "problems/neutronics/groups.h"
#include "problems/neutronics/neutronics.h"

#define CV_THINNEST 1e-6 /* cm; anything thinner is put down to rounding */

/* Evenly spaced lines along x and along y. */
typedef struct {
    double origin[2], width[2];
} cv_grid;

/* A mesh that source regions must not straddle: a tally's, or the box of a source. */
typedef struct {
    const cv_node *node; /* NULL for a source */
    cv_mesh_table table;
    cv_mesh_edge *edges;
} cv_overlay;

typedef struct {
    int rank;               /* how many axes the flux varies along, though never none */
    int axis[3];            /* the model's, for each of ours */
    double low[3], high[3]; /* the two are equal along an axis past the rank */
    cv_boundaries walls;    /* of the plane, and its gates */
    bool has_gates;
    bool is_infinite; /* the flux varies along no axis, not even x */
    /* Between two planes is a zone, in which the geometry does not depend on z. */
    const double *planes, *layer_edges;
    size_t zones, layers;
} cv_frame;

/* Its lines are where wave . (r - origin) is a whole number and a half. */
typedef struct {
    cv_heading heading, wave;
    double share; /* of all directions in the plane, with its opposite */
} cv_azimuth;

typedef struct {
    const cv_neutronics *neutronics;
    const cv_neutron_model *model;
    const cv_group_data *groups;
    const cv_node *blame;
    const char *input_name;
    cv_overlay *overlays;
    size_t overlay_count;
    cv_frame frame;

    bool is_linear;
    size_t rings, sectors, azimuth_count, polar_count; /* angles are over the whole sphere */
    double spacing, axial_spacing, mesh, axial_mesh;   /* cm */
    double pin_size;   /* cm: a larger tile is cut by the grid, and a larger cylinder only by it */
    double opacity;    /* 1/cm, typical of the model's most opaque group */
    double void_share; /* of the volume, in which nothing much collides */
    double crossings;  /* of surfaces, for each cm */
    cv_grid grid, coarse_grid;
    cv_iteration_rules rules;

    const cv_heading *sector_edges; /* one more than the sectors */
    const cv_azimuth *azimuths;     /* half of `azimuth_count` */
    cv_heading origin;
} cv_moc_plan;

/* Make a neutronics problem one that the method solves, or refuse it. */
void cv_use_characteristics(cv_reader *reader, cv_node *root, cv_neutronics *neutronics,
                            const cv_group_data *groups, cv_problem *problem);

/* That problem's `solve` (solve.c). */
convoy_status cv_solve_characteristics(const cv_problem *problem, const convoy_options *options,
                                       convoy_result *result, convoy_error *error);

/* Overlay the boxes of fixed sources: to choose the frame by, and again once regions have a size.
 */
void cv_overlay_sources(cv_workshop *shop, cv_moc_plan *plan);

/* Each step of planning has a file of its own. */
void cv_choose_frame(cv_workshop *shop, cv_moc_plan *plan);
void cv_cut_layers(cv_workshop *shop, cv_moc_plan *plan);
void cv_read_moc_options(cv_workshop *shop, cv_node *options, cv_moc_plan *plan);
void cv_choose_azimuths(cv_workshop *shop, cv_moc_plan *plan);

/* Whether the model has voids, or is thin, so that flights are long beside its features. */
bool cv_neutrons_stream(const cv_moc_plan *plan);

/* Refuse a plan that is too large to hold. */
void cv_check_moc_size(cv_workshop *shop, const cv_moc_plan *plan);

/* A guess at the number of 2D segments, and at the integrations in one sweep. */
double cv_expected_segments(const cv_moc_plan *plan);
double cv_expected_integrations(const cv_moc_plan *plan);

/* How far a model reaches along one of its axes; CV_FAR if without end (bounds.c). */
void cv_bound_axis(const cv_geometry *geometry, int axis, double *low, double *high);

/* ---- extrusion.c --------------------------------------------------------------------------- */

/* Whether a form stays the same along a direction. */
bool cv_is_invariant(const cv_form *form, cv_xyz direction);

/* Whether the graph changes along an axis, between `low` and `high`, only at planes across it.
 * Those are added to a list of doubles, in no order. */
bool cv_find_planes(cv_workshop *shop, const cv_graph *graph, int axis, double low, double high,
                    cv_growing *planes);

/* ---- cuts.c -------------------------------------------------------------------------------- */

static inline cv_xyz cv_in_model(const cv_frame *frame, double x, double y, double z)
{
    double r[3] = {0};
    r[frame->axis[0]] = x;
    r[frame->axis[1]] = y;
    r[frame->axis[2]] = z;
    return cv_xyz_of(r[0], r[1], r[2]);
}

static inline cv_heading cv_in_plane(const cv_frame *frame, cv_xyz r)
{
    return (cv_heading){cv_component(r, frame->axis[0]), cv_component(r, frame->axis[1])};
}

static inline double cv_middle_of(const double *edges, size_t interval)
{
    return (edges[interval] + edges[interval + 1]) / 2;
}

typedef struct {
    uint64_t key;    /* the same for all points of one column, and for no others */
    double distance; /* for which it stays so, at least */
    bool is_gap;
} cv_cut;

cv_cut cv_cut_at(const cv_moc_plan *plan, cv_heading r, cv_heading u);

/* The tiles of the finest rectangular lattice; or else the whole model, as one tile. */
cv_grid cv_finest_lattice(const cv_moc_plan *plan);

/* The nth of a sequence of points that fill the frame's box evenly. */
cv_xyz cv_probe_point(const cv_frame *frame, int n);

typedef struct {
    cv_heading centre;
    double radius;
} cv_circle;

/* The cylinder that bounds the cell at a point from outside. Its radius is 0 if there is none. */
cv_circle cv_circle_around(const cv_moc_plan *plan, cv_xyz r);

/* ---- shadows.c ----------------------------------------------------------------------------- */

typedef struct {
    cv_circle circle;
    double absorption; /* 1/cm, in the group that has most */
    double shadow;     /* cm: the width of a beam that it takes */
    double hits;       /* by probes */
} cv_absorber;

typedef struct {
    cv_absorber *list;
    size_t count;
} cv_absorbers;

/* The strong absorber pins, in scratch; or none, if there are many. */
cv_absorbers cv_find_absorbers(cv_workshop *shop, const cv_moc_plan *plan);

/* The relative error in what they take from the lines of a cv_azimuth's wave. */
double cv_shadow_error(const cv_absorbers *absorbers, cv_heading origin, cv_heading wave);

#endif

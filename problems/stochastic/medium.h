/* medium.h - a stochastic slab or box as its user described it, in cm. */
#ifndef CV_PROBLEMS_STOCHASTIC_MEDIUM_H
#define CV_PROBLEMS_STOCHASTIC_MEDIUM_H

#include "core/problem.h"
#include "core/reduction.h"
#include "events/stochastic/model.h"

/* Wide enough for any physical length or cross section, and narrow enough that no product leaves a
 * double's range, or a track length the tally's. */
#define MEDIUM_TINY 1e-20
#define MEDIUM_HUGE 1e20

/* The closures come first, since they are also the control variates. */
#define MEDIUM_CLOSURES "atomic-mix cls lrp algorithm-c"
#define MEDIUM_METHODS MEDIUM_CLOSURES " cops realizations"
typedef enum {
    METHOD_ATOMIC_MIX,
    METHOD_CLS,
    METHOD_LRP,
    METHOD_ALGORITHM_C,
    METHOD_COPS,
    METHOD_REALIZATIONS
} medium_method;

typedef enum {
    SOURCE_INCIDENT,
    SOURCE_INTERIOR,
    SOURCE_BEAM
} medium_source;

typedef struct {
    double total; /* 1/cm */
    double scattering_ratio;
    double linear_cosine, peaked_cosine; /* the mean cosine, under the law that applies; else 0 */
    double mean_chord;                   /* cm; infinite if it fills its region */
    double fraction;                     /* of its region's volume */
} medium_material;

typedef struct {
    double start, thickness;   /* cm */
    double correlation_length; /* cm; infinite for one material */
    size_t first, count;       /* its materials */
} medium_region;

typedef struct {
    bool is_box, is_rod;
    medium_method method;
    double thickness, width, height; /* cm */
    uint32_t cells, zones;
    medium_source source;
    double beam_cosine;
    bool left_reflects, right_reflects;

    medium_region *regions;
    medium_material *materials; /* of every region, in order */
    size_t region_count, material_count;

    uint32_t cops_points, cops_memory;
    uint64_t histories_per_realization;
    uint32_t leakage_bins;
    double *leakage_edges;
    bool planes_follow_axes; /* a box-Poisson tessellation */
    cv_reduction reduction;
    bool is_paired; /* a control variate that follows the realizations */
} medium;

/* read.c and mixtures.c: read and check the family's keys. `is_box` must be set. */
void cv_medium_read(cv_reader *reader, cv_node *root, medium *m);
void cv_medium_read_regions(cv_reader *reader, cv_node *root, medium *m);

/* work.c: roughly how many flights a history takes, which is infinite if it can never end. */
double cv_medium_flights(const medium *m);

/* Whether some history could be caught for ever between two mirrors, in a medium with no absorber.
 */
bool cv_medium_can_trap(const medium *m);

/* The standard deviation, over realizations, of the optical thickness. */
double cv_medium_optical_spread(const medium *m);

/* Mean free paths across the whole medium, and a region's total cross section, in atomic mix. */
double cv_medium_optical_thickness(const medium *m);
double cv_medium_mean_total(const medium *m, const medium_region *region);

/* The mean number of layers across a region. */
double cv_medium_layers(const medium *m, const medium_region *region);

/* The cross section at which methods that sample points fly, in 1/cm. */
double cv_medium_majorant(const medium *m);

/* Whether the method tracks by points, and not from wall to wall. */
bool cv_medium_samples_points(const medium *m);

/* model.c: set the problem's model, tables and kernels. The medium must outlive it. */
void cv_medium_build_model(cv_arena *arena, const medium *m, cv_problem *problem);

/* tessellation.c: how many planes a region of a box needs room for, and one realization's planes.
 */
double cv_medium_plane_capacity(const medium *m, const medium_region *region);
void cv_medium_fill_tessellation(const cv_problem *problem, uint64_t realization, void *table);

/* results.c: set the problem's bins and results. */
void cv_medium_describe_results(cv_arena *arena, const medium *m, cv_problem *problem);

#endif

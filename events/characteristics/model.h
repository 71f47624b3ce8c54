/* model.h - the tables and the state of the method of characteristics, as kernels see them.
 *
 * The plane is cut into *columns*, and the axis into *layers*: a source region is one of each, and
 * region = column x layers + layer. A 2D problem has one layer, 1 cm high. Columns are grouped into
 * *coarse columns*, and one of those in one layer is a *cell* of the acceleration, numbered alike.
 * x, y and z are the solver's own axes, with z the one along which the model is extruded.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_MODEL_H
#define CV_EVENTS_CHARACTERISTICS_MODEL_H

#include "events/characteristics/lanes.h"

#define CV_NO_INDEX UINT32_MAX

enum {
    CV_MAX_POLAR = 32, /* angles in a hemisphere */
    CV_DOT_BLOCKS = 64 /* in one partial sum of a dot product */
};

/* For workload.h. */
#define CV_MEAN_SEGMENT 0.7 /* cm */
#define CV_RAY_SEGMENTS 1024

/* Currents are summed in *slots*, each with a value for every layer. A coarse column has these, and
 * then come the faces between coarse columns, in pairs of opposite ways. */
enum {
    CV_SLOT_LEAKED, /* into a vacuum, or to an albedo */
    CV_SLOT_UP,
    CV_SLOT_DOWN,
    CV_OWN_SLOTS
};

typedef struct {
    uint32_t column;
    uint32_t face; /* the slot that its far end crosses, or CV_NO_INDEX */
    float length;  /* cm, in the plane */
    float x, y;    /* its middle, from the centroid of its column */
} cv_segment;

/* Arrays of two go by the way in which a sweep runs: forwards, then backwards. */
typedef struct {
    uint64_t first_segment;
    uint32_t segment_count;
    float ux, uy;
    float albedo[2]; /* on leaving it; 0 for a vacuum */
} cv_moc_track;

/* Tracks that follow each other through boundaries make a chain, which ends in vacuum or closes.
 * A long one is cut into strands, which pass their flux on from one sweep to the next. */
typedef struct {
    uint32_t first_track, track_count;
    uint32_t inflow[2], outflow[2]; /* entries of the stored flux, or CV_NO_INDEX */
    uint32_t closes[2];             /* whether the chain starts again after it */
    float weight;                   /* cm: its width, times its share of the directions */
    double reach[2];                /* cm along the chain, at which a sweep enters it */
    double cycle;                   /* the length of a closed chain; else 0 */
    double phase;                   /* of its stack of rays, in their spacings */
} cv_strand;

typedef struct {
    float weight, sine, secant; /* the last is 1 / sine */
    double slope;               /* the rise in z for each cm in the plane */
} cv_polar;

/* As the tracks measure it, from the column's centroid and the layer's middle. */
typedef struct {
    float volume, centroid[3];
    float inverse[6]; /* of the covariance of position: xx, xy, yy, xz, yz, zz */
} cv_shape;

/* From a cell to one neighbour. */
typedef struct {
    uint32_t out, in; /* slot x layers + layer, of the currents */
    float per_distance;
    float normal[3]; /* zeros across a periodic boundary */
    float area;
} cv_coupling;

/* One layer of the segment that a 3D sweep is at. */
typedef struct {
    cv_lanes total, source, rise, by_z; /* the source at entry, in the middle of the layer */
    cv_lanes mean, along, upward;       /* weighted sums of the flux, and of its two moments */
    cv_lanes own[CV_OWN_SLOTS];         /* currents, since the strand entered this coarse column */
    float half_height;
    uint32_t medium;
} cv_stage;

typedef struct {
    float z, sign; /* from the middle of its layer; 1 if it rises, and else -1 */
    uint32_t layer;
} cv_ray;

/* The operands of the kernels of linear algebra. */
typedef struct {
    float *out;
    const float *x, *y, *z;
    float a, b;
} cv_operands;

/* Values by group are padded to `width`. Vectors over cells are [cell][group]. */
typedef struct {
    uint32_t groups, blocks, width;
    uint32_t moments; /* of a source: its mean, and if it is linear, its slope along each axis */
    uint32_t columns, layers, coarse_columns, strand_count, flow_count;
    uint64_t regions, cells, slots, coupling_count, segment_count, track_count, media;

    const cv_segment *segments;
    const cv_moc_track *tracks;
    const cv_strand *strands;
    cv_polar polar[CV_MAX_POLAR];
    uint32_t polar_count;

    /* Rays are evenly spaced over twice the height: the first half rise, and the rest descend. */
    uint32_t rays; /* over a track, for each polar angle; 1 in 2D */
    uint32_t is_periodic_in_z;
    float z_albedo[2];     /* bottom and top */
    const double *z_edges; /* cm, from 0 */

    const uint32_t *medium;       /* by region */
    const uint32_t *coarse;       /* by column */
    const float *arm;             /* by column: x and y, from the centroid of its coarse column */
    const uint32_t *first_member; /* by coarse column, and one more */
    const uint32_t *members;      /* columns */
    const uint32_t *first_coupling, *neighbour;
    cv_coupling *couplings;
    float least_total;  /* 1/cm, for a diffusion coefficient */
    float first_grain;  /* for the sweep that measures */
    float least_spread; /* cm2, for a covariance */

    const float *total;             /* [medium][group] */
    const float *scatter, *fission; /* [medium][from][to], as neutrons that come out */
    const double *exact_total, *exact_scatter, *exact_fission;
    const float *external; /* [region][group], in the whole region; or NULL */

    cv_shape *shapes;
    float *flux, *source;    /* [region][block][moment][lane]; a source is at the region's origin */
    float *last_flux;        /* as `flux`, before it was extrapolated */
    float *inflow, *outflow; /* [entry][block][polar][ray][lane] */
    double *sums;            /* as `flux`, integrated; then [slot][layer][group]; for each thread */
    uint64_t sum_count, copies;
    char *workspace; /* for each worker of a 3D sweep */
    uint64_t workspace_bytes, workers;

    /* The acceleration's unknown is the factor by which a cell's flux in a group should change. */
    float *grain, *rescale; /* of a cell's sums; and its last factor, for stored flux */
    double *amount;         /* flux x volume */
    double *cell_volume, *collisions, *removal, *imposed, *factor, *loss, *gain;
    double *scattered, *born; /* [cell][from][to] */
    float *inflows;           /* [coupling][group] */
    float *inverse;           /* [cell][from][to], of a cell's own equations */
    float *yield;
    double *partial[2]; /* terms of sums that the host asks for */
    double *results;    /* flux x volume, as [region][group] with no padding */
    double per_k, shift, scale, damping, momentum;
    cv_operands operands;

    uint64_t seed;       /* of workload.h */
    uint64_t first_item; /* of a sweep, which is launched in parts so that it can be stopped */
} cv_moc;

/* For set-up code, once it has set `groups`. */
static inline void cv_pad_groups(cv_moc *m)
{
    m->blocks = (uint32_t)((m->groups + CV_BLOCK - 1) / CV_BLOCK);
    m->width = (uint32_t)(m->blocks * CV_BLOCK);
}

CV_KERNEL size_t cv_moment_at(const cv_moc *m, uint32_t moments, size_t region, size_t block)
{
    return (region * m->blocks + block) * moments * CV_BLOCK;
}

/* Where one group of a region starts, in `flux` or `sums`. Moments are CV_BLOCK apart. */
CV_KERNEL size_t cv_group_at(const cv_moc *m, size_t region, size_t group)
{
    return cv_moment_at(m, m->moments, region, group / CV_BLOCK) + group % CV_BLOCK;
}

/* `place` is slot x layers + layer. */
CV_KERNEL size_t cv_current_at(const cv_moc *m, size_t place)
{
    return (m->regions * m->moments + place) * m->width;
}

CV_KERNEL size_t cv_own_place(const cv_moc *m, size_t cell, size_t slot)
{
    return (cell / m->layers * CV_OWN_SLOTS + slot) * m->layers + cell % m->layers;
}

#endif

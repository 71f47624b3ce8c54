/* layout.h - the steps from a plan to the tables of a cv_moc, and from its flux to tallies. */
#ifndef CV_PROBLEMS_CHARACTERISTICS_LAYOUT_H
#define CV_PROBLEMS_CHARACTERISTICS_LAYOUT_H

#include "problems/characteristics/plan.h"

enum {
    CV_TRACKS_AT_ONCE = 256
};

/* A track, in the order and the direction of its chain. */
typedef struct {
    cv_heading start, way; /* `way` is of length 1 */
    double length;
    double stretch; /* in 1D, a flight's length over its projection; else 1 */
    double weight;
    float albedo[2];
    bool ends_chain, closes; /* the second: and the chain's first track follows it */
    bool jumps;              /* it ends at a periodic boundary */
} cv_chord;

typedef struct {
    double area;
    cv_heading centroid, moment; /* the second is a sum, while tracks are traced */
    cv_heading inside;           /* the middle of its longest segment */
    double longest;
} cv_column;

/* Tables are the workshop's products, and the rest is its scratch. */
typedef struct {
    cv_workshop *shop;
    const cv_moc_plan *plan;
    cv_moc tables;
    cv_chord *chords; /* one for each track */
    cv_segment *segments;
    cv_numbering columns;               /* by the key of a cv_cut, each with a cv_column */
    const uint32_t *places;             /* by region, the geometry's */
    double source_total;                /* of `external` */
    double source_share;                /* of the volume, in the regions that have any */
    cv_arena arenas[CV_TRACKS_AT_ONCE]; /* for threads to trace into; its owner frees them */
} cv_layout;

static inline cv_column *cv_column_of(const cv_layout *layout, size_t column)
{
    return cv_note(&layout->columns, column);
}

static inline cv_xyz cv_point_in(const cv_layout *layout, size_t region)
{
    const cv_frame *frame = &layout->plan->frame;
    const cv_heading at = cv_column_of(layout, region / frame->layers)->inside;
    return cv_in_model(frame, at.x, at.y, cv_middle_of(frame->layer_edges, region % frame->layers));
}

/* In this order. Each has a file of its own. */
void cv_lay_chords(cv_layout *layout);
void cv_trace_segments(cv_layout *layout, cv_moc_device *device);
void cv_set_rays(cv_layout *layout);
void cv_group_columns(cv_layout *layout);
void cv_set_matter(cv_layout *layout);
void cv_spread_sources(cv_layout *layout);

/* Add `scale` times the tallies of a flux to `values`, which start with those of the first. */
void cv_tally_flux(const cv_layout *layout, const double *amounts, double scale, double *values);

/* For a medium and a group, the share of scatterings or of fission neutrons that go to each group.
 * Those of CV_SHARE_MULTIPLIED are times their multiplicity (matter.c). */
void cv_outgoing_shares(const cv_group_data *data, size_t medium, size_t group, cv_share kind,
                        double *shares);

/* Whether a source is even throughout a box, which is then an overlay (sources.c). */
bool cv_box_of_source(const cv_sources *sources, size_t index, double (*edges)[2]);

#endif

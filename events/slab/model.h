/* model.h - the constants of a slab of two Markov-mixed materials, as its events read them.
 *
 * Lengths are in cell widths, so that cell edges are the integers and a particle can sit exactly
 * on one.
 */
#ifndef CV_EVENTS_SLAB_MODEL_H
#define CV_EVENTS_SLAB_MODEL_H

#include "core/kernel.h"

enum {
    SLAB_MATERIALS = 2
};

/* Tally bins: where particles end, from left to right. Track length follows, as one row of zones
 * for each material. */
enum {
    SLAB_BIN_REFLECTION,
    SLAB_BIN_ABSORPTION,
    SLAB_BIN_TRANSMISSION,
    SLAB_BIN_TRACKS
};

typedef struct {
    /* Rates per cell width, by material. */
    double total[SLAB_MATERIALS], absorption[SLAB_MATERIALS];
    double switching[SLAB_MATERIALS];    /* interfaces met along x: 1 / mean chord */
    double cosine_scale[SLAB_MATERIALS]; /* 2 / scattering rate, or 0 if nothing scatters */
    double first_fraction;               /* the volume fraction of material 0 */
    double zones_per_cell; /* rounded so that `cells` times this is just below `zones` */
    double zone_width;
    double source_depth; /* `cells` for an interior source, 0 for an incident one */
    int32_t cells;
    uint32_t zones;
    uint32_t mirrors; /* for a face that reflects, the bit of its leakage bin */
} slab_model;

#endif

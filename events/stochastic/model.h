/* model.h - the constants of a slab of Markov-mixed materials, as its events read them.
 *
 * Lengths are in cell widths, so that cell edges are the integers and a particle can sit exactly
 * on one. A box is a slab with reflecting sides.
 *
 * Each method has a plain kernel set and a general one, from one header. The plain set is for one
 * region of two materials, with isotropic scattering and no weights, and reads `pair` where the
 * general set reads tables: a choice of two values is one blend, and an indexed load is a gather.
 */
#ifndef CV_EVENTS_STOCHASTIC_MODEL_H
#define CV_EVENTS_STOCHASTIC_MODEL_H

#include "core/alias.h"
#include "core/score.h"
#include "core/weights.h"

/* Tally bins: where particles end, from left to right. Track length follows, as one row of zones
 * for each material. */
enum {
    SLAB_BIN_REFLECTION,
    SLAB_BIN_ABSORPTION,
    SLAB_BIN_TRANSMISSION,
    SLAB_BIN_TRACKS
};

/* The family's streams of random numbers. */
enum {
    SLAB_STREAM_MEDIUM =
        CV_FIRST_FAMILY_STREAM, /* by realization: its layers, or its cells' materials */
    SLAB_STREAM_CHORDS,         /* by particle: the layers that a closure makes up */
    SLAB_STREAM_ANGLES,         /* by particle and collision */
    SLAB_STREAM_PLANES          /* by realization */
};

enum {
    SLAB_MATERIAL_BITS = 10,
    SLAB_MAX_MATERIALS = 1000,
    SLAB_POINT_BLOCK = 8,  /* points compared or moved at once, in conditional point sampling */
    SLAB_PLANE_ARRAYS = 5, /* of a tessellation: three normal components, an offset and a key */
    SLAB_PLANE_BLOCK = 16
};

/* Longer than any flight, and small enough that a product of two is finite. */
#define SLAB_ENDLESS 1e150

typedef struct {
    double total, absorption;            /* per cell width; `total` is at least 1 / SLAB_ENDLESS */
    double absorbed;                     /* the share of collisions that absorb */
    double cosine_scale;                 /* 2 / scattering rate, or 0 if nothing scatters */
    double linear_cosine, peaked_cosine; /* the mean cosine, under the law that applies; else 0 */
    double chord, switching;             /* the mean length of a layer, and its inverse */
    double fraction;                     /* of its region's volume */
    int32_t successors;                  /* its alias table of the next layer's material */
    int32_t first_peer, peers;           /* the materials that table picks from */
} slab_material;

typedef struct {
    double low, high;     /* -+SLAB_ENDLESS at the slab's faces */
    double mixing_rate;   /* 1 / correlation length */
    int32_t first, count; /* its materials */
    int32_t fractions;    /* its alias table by volume */
    /* In atomic mix the region is one material, and these are the real ones behind it. */
    int32_t first_component, component_count, collisions;
    int32_t planes,
        plane_capacity; /* in a realization's table: where its arrays start, and their length */
} slab_region;

typedef struct {
    slab_material pair[2];
    const slab_material *materials;
    const slab_region *regions;
    const cv_alias_entry *aliases;
    cv_weight_rules rules;

    int32_t cells;
    uint32_t zones;
    double zones_per_cell; /* rounded so that `cells` times this is just below `zones` */
    double zone_width;
    uint32_t mirrors; /* for a face that reflects, the bit of its leakage bin */

    double source_depth; /* `cells` for an interior source, 0 for one on the left face */
    double beam_cosine;  /* of every source particle, or 0 if they are spread */
    uint32_t is_rod;
    uint32_t measures_spread; /* leakage is scored by group (core/ensemble.h) */

    /* Methods that follow layers. Each of these is 0 or 1. */
    uint32_t mixes_atomically;
    uint32_t mixes_isotropically; /* layers lie across the flight, as in a box, and not across x */
    uint32_t remembers_walls, remembers_neighbours;
    uint32_t realizes;  /* every layer is the realization's */
    uint32_t is_paired; /* a layer is the realization's when it is first reached */

    /* Methods that sample points. */
    double majorant, majorant_path; /* and its inverse */
    double second_reach;            /* how far off the farther neighbour may be: 0 or infinite */
    uint32_t memory;                /* the points that a history keeps; UINT32_MAX for all */
    const uint32_t *tessellations; /* of a wave's realizations; each starts with its plane counts */
    uint32_t tessellation_words;
    double half_width, half_height;
} slab_model;

#endif

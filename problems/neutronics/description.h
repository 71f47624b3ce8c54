/* description.h - an OpenMC model, read and checked, before any table is built from it.
 *
 * Everything refers to the rest by index, and lives in the reader's arena. `node` is the part of
 * the input to blame in a message.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_DESCRIPTION_H
#define CV_PROBLEMS_NEUTRONICS_DESCRIPTION_H

#include "core/geometry/csg.h"
#include "core/geometry/mesh.h"
#include "core/settings.h"

/* A nuclide, a macroscopic data set, or a table of thermal scattering. */
typedef struct {
    const cv_node *node;
    const char *name;
    double amount;     /* positive, as given; of a thermal table, the fraction that is bound */
    bool is_by_weight; /* `wo`, and not `ao` */
} cv_constituent;

typedef enum {
    CV_DENSITY_SUM,   /* of the amounts */
    CV_DENSITY_ATOMS, /* per barn cm */
    CV_DENSITY_GRAMS, /* per cm3 */
    CV_DENSITY_MACRO  /* a factor on a macroscopic data set */
} cv_density_unit;

typedef struct {
    const cv_node *node;
    int64_t id;
    const char *name; /* or NULL */
    cv_density_unit unit;
    double density;
    double temperature; /* K, in a cell that gives none */
    bool is_macroscopic;
    const cv_constituent *nuclides, *thermal_tables;
    size_t nuclide_count, thermal_table_count;
} cv_material;

/* A material in one state. Media CV_NO_CELL and CV_VOID have the material CV_NONE. */
typedef struct {
    const cv_node *node; /* the first cell that has it */
    uint32_t material;
    double temperature;  /* K */
    double cell_density; /* g/cm3, if the cell overrides its material's; else 0 */
} cv_medium;

typedef struct {
    const cv_node *node;
    int64_t id;
    cv_mesh mesh;
} cv_named_mesh;

typedef enum {
    CV_FILTER_CELL,
    CV_FILTER_MATERIAL,
    CV_FILTER_UNIVERSE,
    CV_FILTER_DISTRIBCELL,
    CV_FILTER_CELL_FROM, /* the one that a current leaves */
    CV_FILTER_MESH,
    CV_FILTER_MESH_SURFACE,
    CV_FILTER_SURFACE,
    CV_FILTER_ENERGY,
    CV_FILTER_ENERGY_OUT,
    CV_FILTER_PARTICLE /* one bin, of neutrons */
} cv_filter_kind;
/* OpenMC's names for them, in that order. */
#define CV_FILTER_NAMES                                                                      \
    "cell material universe distribcell cellfrom mesh meshsurface surface energy energyout " \
    "particle"

typedef struct {
    const cv_node *node;
    int64_t id;
    cv_filter_kind kind;
    size_t bins; /* of a distribcell filter, set once the geometry is compiled */
    /* A cell, material, universe or surface for each bin; or the one cell, or the one mesh. */
    const uint32_t *members;
    const double *edges; /* eV, ascending */
    cv_xyz translation;  /* of its mesh */
} cv_filter;

typedef enum {
    CV_ESTIMATOR_ANY,
    CV_ESTIMATOR_TRACK_LENGTH,
    CV_ESTIMATOR_COLLISION,
    CV_ESTIMATOR_ANALOG
} cv_estimator;

/* Its values run over filters, the last fastest, then nuclides, and fastest of all scores. */
typedef struct {
    const cv_node *node, *scores_node, *nuclides_node; /* the last two are `node` if absent */
    int64_t id;
    const char *name; /* or NULL */
    const uint32_t *filters;
    const char *const *nuclides; /* "total" if none is named */
    const char *const *scores;   /* as written, in lower case if they are words */
    size_t filter_count, nuclide_count, score_count;
    cv_estimator estimator; /* as named; once tables are built, as used */
    bool multiplies_density;
    size_t size; /* of its values, set once the geometry is compiled */
} cv_neutron_tally;

typedef struct {
    const cv_node *node;
    uint32_t mesh;
    const double *energy_edges; /* eV; energy_bins + 1 */
    size_t energy_bins;
    const double *lower, *upper; /* by [energy bin][mesh bin]; no window where lower <= 0 */
    double survival_ratio;
    uint32_t max_split;
} cv_mesh_windows;

typedef enum {
    CV_TRACKING_AUTO,
    CV_TRACKING_SURFACE,
    CV_TRACKING_DELTA
} cv_tracking;

enum {
    CV_REPLAY_SITE_VALUES = 5 /* x, y, z, and a site's energy and parent */
};

typedef struct {
    int64_t id;
    uint32_t index;
} cv_id_entry;

/* The things of one kind, for finding them by ID. Universes have no `nodes` or `ids`. */
typedef struct {
    const char *noun;
    size_t count;
    cv_node **nodes;
    int64_t *ids;
    cv_id_entry *by_id;
} cv_catalogue;

typedef struct {
    cv_settings settings;
    bool is_multigroup;
    bool is_deterministic; /* `method: moc` */
    const cv_node *search; /* the key that picks it, for continuous energy */
    cv_tracking tracking;

    const cv_node *library_node;
    const char *library;          /* the path of mgxs.h5 or of cross_sections.xml, ready to open */
    double default_temperature;   /* K */
    double temperature_tolerance; /* K */
    int max_order;                /* of Legendre moments; -1 for all */
    int legendre_points;          /* tabular_legendre: 0 if it is off, and -1 for the default */
    bool uses_probability_tables;

    cv_material *materials;
    cv_medium *media;
    size_t material_count, medium_count;
    cv_csg csg;

    cv_node *sources; /* the list, for sources.h to read; NULL for the default */
    bool makes_fission_neutrons, makes_delayed_neutrons;
    bool has_survival_biasing;
    double weight_cutoff, weight_survive; /* roulette under survival biasing */
    double energy_cutoff;                 /* eV */
    const cv_mesh_windows *windows;       /* or NULL */
    bool checks_windows_at_collisions, checks_windows_at_surfaces;
    uint32_t entropy_mesh; /* or CV_NONE */

    cv_named_mesh *meshes;
    cv_filter *filters;
    cv_neutron_tally *tallies;
    size_t mesh_count, filter_count, tally_count;

    struct {
        cv_catalogue materials, surfaces, cells, universes, lattices, meshes, filters;
    } catalogues;

    /* `replay`: one history to run alone, from a fission site if the list goes on. */
    bool is_replay, has_replay_site;
    uint64_t replay_history;
    double replay_site[CV_REPLAY_SITE_VALUES];
} cv_description;

/* Read all but the sources, and the nuclear data. */
void cv_description_read(cv_reader *reader, cv_node *root, cv_description *description);

/* The index of the cell, material or universe (by `kind`) that has an ID, or CV_NONE. */
uint32_t cv_description_find(const cv_description *description, cv_filter_kind kind, int64_t id);

#endif

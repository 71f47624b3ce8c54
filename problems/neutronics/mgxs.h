/* mgxs.h - the data sets of OpenMC's multigroup library, each read when it is first asked for.
 *
 * Group 0 is the fastest. Cross sections are in barns, or in 1/cm if the set is macroscopic.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_MGXS_H
#define CV_PROBLEMS_NEUTRONICS_MGXS_H

#include "core/data/hdf5.h"
#include "problems/neutronics/description.h"

typedef enum {
    CV_MG_TOTAL,
    CV_MG_ABSORPTION,
    CV_MG_FISSION,
    CV_MG_NU_FISSION,
    CV_MG_PROMPT_NU_FISSION,
    CV_MG_DELAYED_NU_FISSION,
    CV_MG_KAPPA_FISSION,
    CV_MG_NU_SCATTER,
    CV_MG_SCATTER, /* this and the next do not add up over a mixture */
    CV_MG_INVERSE_VELOCITY,
    CV_MG_VECTORS
} cv_group_vector;
/* Their names as scores, and in the file, in that order. */
#define CV_GROUP_VECTOR_NAMES                                                                 \
    "total absorption fission nu-fission prompt-nu-fission delayed-nu-fission kappa-fission " \
    "nu-scatter scatter inverse-velocity"

/* A banded matrix. Group g has the entries start[g] to start[g + 1] - 1, which lead to the groups
 * from first[g] on. */
typedef struct {
    size_t *start, *first;
    double *nu_scatter, *multiplicity;
} cv_transfers;

/* The prompt neutrons of fission, or one group of delayed ones. */
typedef struct {
    double *yield;    /* nu times the fission cross section, by incoming group */
    double *spectrum; /* at [incoming * stride + outgoing]; a row sums to 1, or to 0 */
    size_t stride;    /* 0 if one row serves all */
} cv_group_emission;

/* What a data set and a mixture of them both have. */
typedef struct {
    double *vectors[CV_MG_VECTORS];
    cv_transfers transfers;
    cv_group_emission *emissions; /* the prompt one first; NULL if it is not fissile */
} cv_group_constants;

typedef enum {
    CV_MG_LEGENDRE, /* moments, without 2l + 1 */
    CV_MG_TABULAR,  /* a density at evenly spaced cosines */
    CV_MG_HISTOGRAM /* the cross section into each of some equal bins */
} cv_angle_format;

/* One name at one temperature. */
typedef struct cv_mgxs_set cv_mgxs_set;
struct cv_mgxs_set {
    const char *name;
    double mass;        /* in neutron masses, or 0 if it is not given */
    double temperature; /* K */
    cv_group_constants constants;
    cv_angle_format format;
    size_t terms, stride; /* of each transfer's angular values: those used, and those stored */
    const double *angular;
    bool is_isotropic;
    cv_mgxs_set *next; /* of the same name */
};

typedef struct {
    cv_hdf5 root;
    const cv_description *description;
    size_t groups, delayed_groups, emission_count;
    double *edges;                    /* eV, descending */
    const double *inverse_velocities; /* s/cm, for voids and for sets that give none */
    cv_hdf5_names names;
    struct cv_mgxs_entry *entries; /* by name */
} cv_mgxs;

/* Close it with cv_hdf5_close(&library->root), even after an error. */
void cv_mgxs_open(cv_reader *reader, const cv_description *description, cv_mgxs *library);

/* The set nearest to a temperature, within the model's tolerance. NULL if the reader has failed. */
const cv_mgxs_set *cv_mgxs_load(cv_mgxs *library, const cv_node *blame, const char *name,
                                double temperature);

/* The nearest of those that have been loaded, or NULL. The library may be closed. */
const cv_mgxs_set *cv_mgxs_loaded(const cv_mgxs *library, const char *name, double temperature);

/* Work out the vectors of scatter and nu-scatter from the matrix, as OpenMC does. */
void cv_sum_transfers(cv_group_constants *constants, size_t groups);

/* Scale a row to a sum of 1, unless it is all zeros. Returns what the sum was. */
double cv_normalise_row(double *row, size_t count);

/* The rest is for mgxs*.c alone. `at` is the group of one set at one temperature. */

/* Exactly `count` numbers, finite and not negative; or NULL. */
double *cv_mgxs_values(const cv_hdf5 *at, const char *name, size_t count);

void cv_mgxs_read_scattering(const cv_mgxs *library, const cv_hdf5 *home, const cv_hdf5 *at,
                             cv_mgxs_set *set);
void cv_mgxs_read_fission(const cv_mgxs *library, const cv_hdf5 *at, cv_group_constants *constants);

#endif

/* groups_mixture.h - the multigroup constants of a material, mixed from its data sets.
 *
 * Media that differ only in density, or in temperatures that pick the same sets, share a mixture.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_GROUPS_MIXTURE_H
#define CV_PROBLEMS_NEUTRONICS_GROUPS_MIXTURE_H

#include "core/alias.h"
#include "problems/neutronics/groups.h"
#include "problems/neutronics/mgxs.h"

enum {
    CV_MAX_GROUP_TABLE = 1 << 28 /* entries in any one table */
};

typedef struct {
    const cv_mgxs_set *set;
    double density; /* atoms per barn cm, or the factor on a macroscopic set */
} cv_set_share;

typedef struct cv_mixture cv_mixture;
struct cv_mixture {
    const cv_material *material;
    cv_set_share *shares; /* one for each of the material's nuclides */
    double density;       /* the sum of theirs */
    cv_group_constants constants;

    /* By transfer, a law's word (events/neutronics/groups.h) that points into `cosines`, or 0 if it
     * is isotropic. NULL if all are. */
    uint64_t *laws, *cosines;
    size_t cosine_count;
    double worst_shift; /* of a group's mean cosine, from clipping a negative density */
    size_t worst_group;

    cv_mixture *next;      /* of the same material */
    size_t first_transfer; /* among those of all mixtures, once the tables are built */
};

typedef struct {
    cv_mixture *mixture; /* NULL where there is no matter */
    double scale;        /* on its cross sections */
} cv_mixed_medium;

typedef struct cv_group_response_entry cv_group_response_entry;

struct cv_group_mixtures {
    cv_mgxs library;
    cv_mixed_medium *media;
    cv_mixture **by_material;
    size_t medium_count, material_count;
    cv_group_response_entry *responses;
    size_t response_count;
};

/* The mixture for a medium of matter, from the list of its material's or added to it. NULL if the
 * reader has failed. */
cv_mixture *cv_mixture_for(cv_mgxs *library, const cv_medium *medium, cv_mixture **list);

/* Set a mixture's laws, once it has its matrix. */
void cv_mix_cosines(const cv_mgxs *library, cv_mixture *mixture);

/* Fill a table for cv_outcome_pick, in which weight i is that of outcome `outcomes[i]`, or of i if
 * that is NULL. `scratch` has room for `count` entries. */
void cv_pack_outcomes(const double *weights, const uint32_t *outcomes, size_t count,
                      cv_alias_entry *scratch, uint64_t *table);

/* Write every registered response, as [response][row]. */
void cv_fill_group_responses(const cv_group_data *data, double *values);

#endif

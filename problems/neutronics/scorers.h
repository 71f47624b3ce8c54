/* scorers.h - turn a model's tallies into the scorers that kernels run. */
#ifndef CV_PROBLEMS_NEUTRONICS_SCORERS_H
#define CV_PROBLEMS_NEUTRONICS_SCORERS_H

#include "core/growing.h"
#include "problems/neutronics/neutronics.h"

/* The tables of cv_scoring, as they grow in the reader's arena. */
typedef struct {
    cv_reader *reader;
    cv_neutronics *neutronics;
    cv_growing scorers, items, offsets, energies, meshes, mesh_edges;
} cv_scoring_draft;

/* The nuclear data's item for a score that is no current. */
typedef cv_score_item cv_item_finder(void *data, const cv_neutron_tally *tally, const char *nuclide,
                                     const char *score, cv_share share);

/* These two return the index of the mesh, and the bins, in the draft's tables. */
uint64_t cv_draft_mesh(cv_scoring_draft *draft, const cv_mesh *mesh, cv_xyz translation);
cv_energy_bins cv_draft_energy_bins(cv_scoring_draft *draft, const double *edges, size_t count,
                                    uint64_t stride);

/* Add every tally, once its estimator is settled, and set its size. Returns the first bin after
 * them all. */
uint32_t cv_draft_tallies(cv_scoring_draft *draft, cv_item_finder *find_item, void *data,
                          cv_scoring *scoring);

/* Point `scoring`, a part of the problem's model, to the tables, and list them. */
void cv_finish_scoring(cv_scoring_draft *draft, cv_problem *problem, cv_scoring *scoring);

/* ---- scorers_places.c ---------------------------------------------------------------------- */

/* Set the entries, by index, of what the tallies must have told apart (compile.h). */
void cv_mark_tallied(const cv_description *description, bool *cells, bool *universes,
                     bool *instances);

/* Add a copy of `scorer` for each layer of a tally's filters of regions or of surfaces. `strides`
 * are by filter. */
void cv_draft_layers(cv_scoring_draft *draft, const cv_neutron_tally *tally,
                     const uint64_t *strides, cv_scorer scorer);

/* ---- scorers_merge.c ----------------------------------------------------------------------- */

/* Among the scorers from `first` on, which are not of surfaces, join those that score the same
 * things in different regions. */
void cv_merge_scorers(cv_scoring_draft *draft, size_t first);

/* ---- program.c ----------------------------------------------------------------------------- */

/* Lay out the model's program, from its geometry and the draft's scorers of flights. */
void cv_write_program(cv_scoring_draft *draft, cv_problem *problem, cv_neutron_model *model);

#endif

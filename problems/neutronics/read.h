/* read.h - the parts of cv_description_read, in the order that it calls them, and what they share.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_READ_H
#define CV_PROBLEMS_NEUTRONICS_READ_H

#include "core/geometry/box.h"
#include "problems/neutronics/description.h"

#define CV_MAX_ID INT32_MAX /* OpenMC's files hold no more */
#define CV_MAX_LENGTH 1e50  /* cm; its square must not pass CV_FAR */
#define CV_MAX_TEMPERATURE 1e12
#define CV_MAX_ALONG_AXIS 1000000 /* tiles of a lattice, or bins of a regular mesh */

void cv_read_run_settings(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_physics_settings(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_materials(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_surfaces(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_universes(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_lattices(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_cells(cv_reader *reader, cv_description *description);
void cv_read_media(cv_reader *reader, cv_description *description);
void cv_find_root_universe(cv_reader *reader, cv_csg *csg);
void cv_read_meshes(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_tallies(cv_reader *reader, cv_node *root, cv_description *description);
void cv_read_windows(cv_reader *reader, cv_node *root, cv_description *description);

/* A cell's `region`; all of space if it has none. */
cv_csg_region cv_read_region(cv_reader *reader, cv_node *cell, const cv_catalogue *surfaces);

/* The `translation` and `rotation` of a cell or a filter, either of which may be absent. */
cv_motion cv_read_motion(cv_reader *reader, cv_node *mapping);

/* Three coordinates; the origin if they are absent. */
cv_xyz cv_read_point(cv_reader *reader, cv_node *mapping, const char *key);

/* The `dimension` of a lattice or a mesh. A missing axis has 1. */
typedef struct {
    int rank;
    uint32_t along[3];
} cv_dimension;

cv_dimension cv_read_dimension(cv_reader *reader, cv_node *mapping, size_t least_rank);

/* At least two numbers, each above the last. */
cv_numbers cv_read_edges(cv_reader *reader, cv_node *mapping, const char *key, cv_number_rule rule);

/* Catalogue the entries of the mappings that `keys` lists, which share one set of IDs. `noun` is
 * what one of them is called. The catalogue is empty once reading has failed. */
cv_catalogue cv_read_catalogue(cv_reader *reader, cv_node *root, const char *keys,
                               const char *noun);

/* Sort by ID, and then by index. */
void cv_sort_ids(cv_id_entry *entries, size_t count);

/* The index of what has an ID, or CV_NONE. */
uint32_t cv_catalogue_find(const cv_catalogue *catalogue, int64_t id);

/* The same, for an ID that is written in `node`, which is rejected if there is no such thing. */
uint32_t cv_look_up(cv_reader *reader, const cv_node *node, const cv_catalogue *catalogue,
                    const char *id);

/* A required ID. */
int64_t cv_read_id(cv_reader *reader, cv_node *mapping, const char *key, const char *meaning);

/* The index of the one thing that a required key names; CV_NONE once reading has failed. */
uint32_t cv_read_reference(cv_reader *reader, cv_node *mapping, const char *key,
                           const cv_catalogue *catalogue);

typedef struct {
    cv_node *node;
    uint32_t *indices;
    size_t count;
} cv_references;

/* A list of IDs, with the counts of cv_read_words. */
cv_references cv_read_references(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                                 size_t most, const cv_catalogue *catalogue);

/* A thing's `name`, or NULL. It may be empty in the input, as OpenMC's Python often leaves it. */
const char *cv_read_name(cv_reader *reader, cv_node *mapping);

/* Reject a key, if it is there, as a `feature` that is not supported. */
void cv_refuse_feature(cv_reader *reader, const cv_node *mapping, const char *key,
                       const char *feature);

#endif

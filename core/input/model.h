/* model.h - OpenMC's XML files as one input tree, with `problem: neutronics`.
 *
 * The contents of <materials>, <geometry>, <settings> and <tallies> all go at the top. Things with
 * IDs are gathered in mappings keyed by ID, as in surfaces.1.coeffs. Each <source> is an entry of
 * the list `sources`, and each <nuclide> of `nuclides`; <sab>, <pair>, <weight_windows> and the
 * like make lists under their own names, even when there is only one. A list of numbers stays one
 * scalar, however long it is.
 */
#ifndef CV_CORE_INPUT_MODEL_H
#define CV_CORE_INPUT_MODEL_H

#include "core/file.h"
#include "core/input/tree.h"

#define CV_MODEL_FAMILY "neutronics"

/* Elements that have IDs, and the mappings that gather them. */
#define CV_MODEL_ELEMENTS "material cell surface lattice hex_lattice mesh filter tally"
#define CV_MODEL_COLLECTIONS "materials cells surfaces lattices hex_lattices meshes filters tallies"

#define CV_SURFACE_TYPES                                                                          \
    "x-plane y-plane z-plane x-cylinder y-cylinder z-cylinder x-cone y-cone z-cone plane sphere " \
    "quadric"

/* A word list of what OpenMC's Python calls the `coeffs` of one of those types. */
const char *cv_coefficient_names(int type);

/* Each of these fills in an empty input. */
convoy_status cv_read_model_folder(convoy_input *input, const char *folder, convoy_error *error);

/* `bytes` are those of the file at `path`: a whole model, or one of the separate files. */
convoy_status cv_read_model_file(convoy_input *input, const char *path, cv_bytes bytes,
                                 convoy_error *error);

bool cv_is_model(const cv_node *root);

typedef struct {
    cv_phrase path;  /* of keys and indices alone, of which the last may be that of a word */
    cv_phrase fault; /* empty, or why the path leads nowhere */
} cv_model_path;

/* The proper form of a path as it was typed, for a value of some kind. It may start with the XML's
 * own elements, and use names in place of IDs and indices. */
cv_model_path cv_resolve_model_path(const cv_node *root, const char *path, cv_node_kind value);

/* Whether a model was read from the file at `path`, or names it as its cross sections. */
bool cv_model_uses_file(const convoy_input *input, const char *path);

/* Whether a file's name, without its folder, is one of those that OpenMC looks for. */
bool cv_is_model_file_name(const char *name);

#endif

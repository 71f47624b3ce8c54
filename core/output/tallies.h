/* tallies.h - look things up in a result's tables of tallies, filters and meshes.
 *
 * Each table is a dimension, whose coordinate holds the IDs, and a column for each property. What
 * differs in length between rows is an array of its own, such as "mesh_7_x". The result may have
 * come from an edited file, so whatever is missing is NULL, "" or NaN.
 */
#ifndef CV_CORE_OUTPUT_TALLIES_H
#define CV_CORE_OUTPUT_TALLIES_H

#include "core/output/print.h"

/* OpenMC's names for the kinds of mesh, as a word list. */
#define CV_MESH_TYPES "regular rectilinear cylindrical spherical"

/* The names of the three axes of a mesh, as a word list. */
const char *cv_mesh_axis_names(const char *type);

/* As in "mesh_7_x". With an empty `part`, "mesh_7". */
cv_word cv_part_name(const char *table, int64_t id, const char *part);

#endif

/* tallies.h - look things up in a result's tables of tallies, filters and meshes.
 *
 * Each table is a dimension, whose coordinate holds the IDs, and a column for each property. What
 * differs in length between rows is an array of its own, such as "mesh_7_x". The result may have
 * come from an edited file, so whatever is missing is NULL, "" or 0.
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

const convoy_array *cv_find_part(const convoy_result *result, const char *table, int64_t id,
                                 const char *part);

/* One row of a column; or, with row 0, an attribute. */
int64_t cv_integer_at(const convoy_result *result, const char *name, size_t row);
const char *cv_text_at(const convoy_result *result, const char *name, size_t row);

/* The row that has an ID; past the last if none has. */
size_t cv_row_of(const convoy_result *result, const char *table, int64_t id);

#endif

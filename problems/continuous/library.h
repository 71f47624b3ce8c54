/* library.h - the data files that cross_sections.xml lists, and the temperatures that each has. */
#ifndef CV_PROBLEMS_CONTINUOUS_LIBRARY_H
#define CV_PROBLEMS_CONTINUOUS_LIBRARY_H

#include "problems/continuous/builder.h"

typedef struct {
    const char *name; /* in the file, as in "294K" */
    double kelvin;
    uint32_t loaded; /* its index in `nuclides` or `thermal_tables`, or CV_ABSENT */
} cv_library_temperature;

/* A nuclide or a thermal table. */
typedef struct {
    const char *name, *path;
    bool is_thermal;
    size_t order; /* in the list; the first of a name counts */

    /* These are filled in when a temperature is first asked for. */
    cv_library_temperature *temperatures;
    size_t temperature_count;
    cv_hdf5_names binds; /* the nuclides that a thermal table is for, up to the energy `limit` */
    double limit;

    /* For the caller; all start as CV_ABSENT. */
    uint32_t species, first_loaded, ingredients;
} cv_library_entry;

/* It lives in `arena`, which the caller frees. */
typedef struct {
    cv_table_builder *builder;
    const char *path;
    cv_arena arena;
    cv_library_entry *entries; /* by name */
    size_t count;
} cv_library;

void cv_library_read(cv_library *library, cv_table_builder *builder, const char *path);

/* The entry of a name; or NULL, after refusing the input at `blame`. */
cv_library_entry *cv_library_find(cv_library *library, const cv_node *blame, const char *name,
                                  bool is_thermal);

/* The temperature nearest to `kelvin`; or NULL, likewise, if none is within the tolerance. */
cv_library_temperature *cv_library_nearest(cv_library *library, const cv_node *blame,
                                           cv_library_entry *entry, double kelvin,
                                           double tolerance);

/* The entry's group in its file, which reads into the builder's scratch. Closing empties that. */
cv_hdf5 cv_library_open(cv_library *library, const cv_node *blame, const cv_library_entry *entry);
void cv_library_close(cv_library *library, const cv_hdf5 *group);

#endif

/* statepoint_group.h - put values in an HDF5 group, in the types that OpenMC's reader expects.
 *
 * A failure sticks to `ok`, so a writer checks once. Data that is NULL is a failure.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_STATEPOINT_GROUP_H
#define CV_PROBLEMS_NEUTRONICS_STATEPOINT_GROUP_H

#include "core/output/hdf5_image.h"
#include "core/text.h"

typedef struct {
    hid_t id;
    bool takes_attributes; /* and not datasets */
    bool *ok;
} cv_group;

static inline cv_group cv_attributes(cv_group group)
{
    group.takes_attributes = true;
    return group;
}

/* Create a group, or one with a name such as "tally 7". Close it with H5Gclose. */
cv_group cv_open_group(cv_group parent, const char *name);
cv_group cv_open_member(cv_group parent, const char *kind, int64_t id);

void cv_put(cv_group group, const char *name, hid_t type, int rank, const hsize_t *shape,
            const void *data);

void cv_put_integer(cv_group group, const char *name, int64_t value);
void cv_put_number(cv_group group, const char *name, double value);
void cv_put_integers(cv_group group, const char *name, const int64_t *values, size_t count);
void cv_put_numbers(cv_group group, const char *name, const double *values, size_t count);

/* A result's numeric array, flat. */
void cv_put_array(cv_group group, const char *name, const convoy_array *array);

/* Strings have a fixed length, so that h5py gives bytes. A word list becomes an array of them. */
void cv_put_text(cv_group group, const char *name, const char *text);
/* `spelling`, unless it is NULL, rewrites each word. */
void cv_put_words(cv_group group, const char *name, const char *words,
                  cv_word (*spelling)(const char *word));

#endif

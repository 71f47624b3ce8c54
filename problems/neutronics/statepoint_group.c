#include "problems/neutronics/statepoint_group.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/input/reader.h"
#include "core/text.h"

cv_group cv_open_group(cv_group parent, const char *name)
{
    const hid_t properties = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_attr_creation_order(properties, CV_CREATION_ORDER);
    const hid_t group = H5Gcreate2(parent.id, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    H5Pclose(properties);
    *parent.ok &= group >= 0;
    return (cv_group){group, false, parent.ok};
}

cv_group cv_open_member(cv_group parent, const char *kind, int64_t id)
{
    cv_word name;
    snprintf(name.text, sizeof name.text, "%s %" PRId64, kind, id);
    return cv_open_group(parent, name.text);
}

void cv_put(cv_group group, const char *name, hid_t type, int rank, const hsize_t *shape,
            const void *data)
{
    *group.ok &= data && (group.takes_attributes
                              ? cv_hdf5_attribute(group.id, name, type, rank, shape, data)
                              : H5LTmake_dataset(group.id, name, rank, shape, type, data) >= 0);
}

void cv_put_integer(cv_group group, const char *name, int64_t value)
{
    cv_put(group, name, H5T_NATIVE_INT64, 0, NULL, &value);
}

void cv_put_number(cv_group group, const char *name, double value)
{
    cv_put(group, name, H5T_NATIVE_DOUBLE, 0, NULL, &value);
}

void cv_put_integers(cv_group group, const char *name, const int64_t *values, size_t count)
{
    cv_put(group, name, H5T_NATIVE_INT64, 1, &(hsize_t){count}, values);
}

void cv_put_numbers(cv_group group, const char *name, const double *values, size_t count)
{
    cv_put(group, name, H5T_NATIVE_DOUBLE, 1, &(hsize_t){count}, values);
}

void cv_put_array(cv_group group, const char *name, const convoy_array *array)
{
    if (!array || array->type == CONVOY_STRING)
        *group.ok = false;
    else if (array->type == CONVOY_INTEGER)
        cv_put_integers(group, name, array->data, array->size);
    else
        cv_put_numbers(group, name, array->data, array->size);
}

static void put_strings(cv_group group, const char *name, size_t width, int rank, size_t count,
                        const char *data)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    cv_put(group, name, type, rank, &(hsize_t){count}, data);
    H5Tclose(type);
}

void cv_put_text(cv_group group, const char *name, const char *text)
{
    put_strings(group, name, strlen(text) + 1, 0, 1, text);
}

void cv_put_words(cv_group group, const char *name, const char *words,
                  cv_word (*spelling)(const char *word))
{
    const size_t count = cv_count_words(words), width = sizeof(cv_word);
    cv_word *padded = calloc(count + 1, width);
    for (size_t i = 0; padded && i < count; i++) {
        words += strspn(words, CV_BLANKS);
        const size_t length = strcspn(words, CV_BLANKS);
        memcpy(padded[i].text, words, length < width ? length : width - 1);
        if (spelling)
            padded[i] = spelling(padded[i].text);
        words += length;
    }
    put_strings(group, name, width, 1, count, (const char *)padded);
    free(padded);
}

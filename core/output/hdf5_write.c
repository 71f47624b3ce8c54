/* hdf5_write.c - save a result as HDF5 that netCDF readers also open.
 *
 * The file is built in memory and written by file.c. So HDF5 never meets a full disk, after which
 * it cannot close a file cleanly.
 */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/file.h"
#include "core/output/hdf5_common.h"

/* netCDF-4 lists objects in creation order, and cannot add to a file that does not track it. */
static const unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

static bool write_attribute(hid_t owner, const char *name, convoy_type kind, const void *value)
{
    const hid_t type = cv_hdf5_type(kind), space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool ok = H5Awrite(attribute, type, value) >= 0;
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
    return ok;
}

static bool write_array(hid_t file, hid_t properties, const convoy_array *array)
{
    hsize_t shape[CONVOY_MAX_RANK];
    for (int axis = 0; axis < array->rank; axis++)
        shape[axis] = array->shape[axis];
    const hid_t type = cv_hdf5_type(array->type),
                space = H5Screate_simple(array->rank, shape, NULL);
    const hid_t dataset =
        H5Dcreate2(file, array->name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool ok = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array->data) >= 0;
    if (cv_is_coordinate(array))
        ok = ok && H5DSset_scale(dataset, array->name) >= 0;
#define WRITE_LABEL(member, name) \
    ok = ok && (!array->member || write_attribute(dataset, name, CONVOY_STRING, &array->member));
    CV_ARRAY_LABELS(WRITE_LABEL)
    H5Dclose(dataset);
    H5Sclose(space);
    H5Tclose(type);
    return ok;
}

static bool attach_scales(hid_t file, const convoy_array *array)
{
    if (cv_is_coordinate(array) || array->rank == 0)
        return true;
    const hid_t dataset = H5Dopen2(file, array->name, H5P_DEFAULT);
    bool ok = true;
    for (int axis = 0; ok && axis < array->rank; axis++) {
        const hid_t scale = H5Dopen2(file, array->dimensions[axis], H5P_DEFAULT);
        ok = H5DSattach_scale(dataset, scale, (unsigned)axis) >= 0 &&
             H5DSset_label(dataset, (unsigned)axis, array->dimensions[axis]) >= 0;
        H5Dclose(scale);
    }
    H5Dclose(dataset);
    return ok;
}

static bool write_contents(hid_t file, const convoy_result *result)
{
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    bool ok = H5Pset_attr_creation_order(properties, creation_order) >= 0 &&
              H5Pset_obj_track_times(properties, false) >= 0;
    for (size_t i = 0; ok && i < result->attributes.count; i++) {
        const convoy_array *attribute = result->attributes.items[i];
        ok = write_attribute(file, attribute->name, attribute->type, attribute->data);
    }
    for (size_t i = 0; ok && i < result->arrays.count; i++)
        ok = write_array(file, properties, result->arrays.items[i]);
    for (size_t i = 0; ok && i < result->arrays.count; i++)
        ok = attach_scales(file, result->arrays.items[i]);
    H5Pclose(properties);
    return ok;
}

static bool build_image(const convoy_result *result, cv_bytes *image)
{
    /* HDF5 tells files in memory apart by name, and looks for that name on disk. Nothing can lie
     * under /dev/null, and no other thread has this address. */
    char name[48];
    snprintf(name, sizeof name, "/dev/null/%p", (void *)image);
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    bool ok = H5Pset_link_creation_order(creation, creation_order) >= 0 &&
              H5Pset_attr_creation_order(creation, creation_order) >= 0 &&
              H5Pset_fapl_core(access, 1 << 16, false) >= 0;
    const hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
    ok = ok && write_contents(file, result) && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0;
    const ssize_t size = ok ? H5Fget_file_image(file, NULL, 0) : 0;
    if (size > 0)
        *image = (cv_bytes){malloc((size_t)size), (size_t)size};
    ok = image->data && H5Fget_file_image(file, image->data, image->size) == size;
    H5Fclose(file);
    H5Pclose(access);
    H5Pclose(creation);
    return ok;
}

static convoy_status make_image(const convoy_result *result, cv_bytes *image, convoy_error *error)
{
    bool ok = false;
    *image = (cv_bytes){NULL, 0};
    H5E_BEGIN_TRY
    {
        ok = build_image(result, image);
    }
    H5E_END_TRY;
    return ok ? CONVOY_OK
              : cv_fail(error, CONVOY_FAILED, "HDF5 could not build the result file in memory");
}

convoy_status convoy_result_save(const convoy_result *result, const char *path, convoy_error *error)
{
    cv_bytes image;
    convoy_status status = make_image(result, &image, error);
    if (status == CONVOY_OK)
        status = cv_replace_file(path, image, error);
    free(image.data);
    return status;
}

convoy_status convoy_result_save_new(const convoy_result *result, const char *stem, char **path,
                                     convoy_error *error)
{
    *path = NULL;
    cv_bytes image;
    convoy_status status = make_image(result, &image, error);
    if (status == CONVOY_OK)
        status = cv_create_numbered_file(stem, image, path, error);
    free(image.data);
    return status;
}

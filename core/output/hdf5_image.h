/* hdf5_image.h - build an HDF5 file in memory, for file.h to write.
 *
 * So HDF5 never meets a full disk, after which it cannot close a file cleanly.
 */
#ifndef CV_CORE_OUTPUT_HDF5_IMAGE_H
#define CV_CORE_OUTPUT_HDF5_IMAGE_H

#include "core/file.h"
#include "core/output/hdf5_common.h"

/* netCDF-4 lists objects in creation order, and cannot add to a file that does not track it. It
 * also lifts HDF5's limit of 64 KiB on an attribute. */
#define CV_CREATION_ORDER (H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED)

bool cv_hdf5_attribute(hid_t owner, const char *name, hid_t type, int rank, const hsize_t *shape,
                       const void *data);

typedef bool cv_hdf5_writer(hid_t file, const convoy_result *result);

/* Release image->data with free(), even if this fails. */
convoy_status cv_hdf5_image(cv_hdf5_writer *write, const convoy_result *result, cv_bytes *image,
                            convoy_error *error);

#endif

/* file.h - whole files in and out. A file that we write is either complete or absent. */
#ifndef CV_CORE_FILE_H
#define CV_CORE_FILE_H

#include "convoy.h"

typedef struct {
    char *data; /* release it with free() */
    size_t size;
} cv_bytes;

/* Read a file or a pipe of at most `limit` bytes, and put a NUL after them. */
convoy_status cv_read_file(const char *path, size_t limit, cv_bytes *bytes, convoy_error *error);

/* Write under a temporary name, then rename to `path`. */
convoy_status cv_replace_file(const char *path, cv_bytes bytes, convoy_error *error);

/* The same, to the first of STEM.h5, STEM-2.h5 ... that does not exist. Release *path with free().
 */
convoy_status cv_create_numbered_file(const char *stem, cv_bytes bytes, char **path,
                                      convoy_error *error);

#endif

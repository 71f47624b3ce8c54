/* storage.h - saving and loading, with the choices that convoy.h does not offer. */
#ifndef CV_CORE_OUTPUT_STORAGE_H
#define CV_CORE_OUTPUT_STORAGE_H

#include "core/file.h"

/* As convoy_result_save and convoy_result_save_new. */
convoy_status cv_result_save(const convoy_result *result, const char *path,
                             cv_durability durability, convoy_error *error);
convoy_status cv_result_save_new(const convoy_result *result, const char *stem,
                                 cv_durability durability, char **path, convoy_error *error);

/* As convoy_result_load, but leave out a run's state, which may be most of the file. */
convoy_status cv_result_load_without_state(const char *path, convoy_result **result,
                                           convoy_error *error);

/* And leave out every array as well. */
convoy_status cv_result_load_attributes(const char *path, convoy_result **result,
                                        convoy_error *error);

#endif

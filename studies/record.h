/* record.h - a result packed into one block of bytes, which is how a study keeps and journals it.
 *
 * The form is that of this version on this kind of machine, and unpacking trusts it.
 */
#ifndef CV_STUDIES_RECORD_H
#define CV_STUDIES_RECORD_H

#include "core/file.h"

typedef bool cv_record_filter(const convoy_array *array, bool is_attribute);

/* The arrays and attributes that `keep` accepts. The data is NULL if memory ran out. */
cv_bytes cv_record_pack(const convoy_result *result, cv_record_filter *keep);

/* NULL if memory ran out. */
convoy_result *cv_record_unpack(cv_bytes record);

#endif

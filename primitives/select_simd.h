/* select_simd.h - the serial core of convoy_select, by instruction set.
 *
 * This is the one place with intrinsics: no compiler turns a plain loop into a compress.
 */
#ifndef CV_PRIMITIVES_SELECT_SIMD_H
#define CV_PRIMITIVES_SELECT_SIMD_H

#include "primitives/executor.h"

/* List the indices in [begin, end) whose key matches, and return their number. Any of the first
 * end - begin entries of `map` may be overwritten. */
size_t cv_select_serial(convoy_vector vector, const uint32_t *keys, size_t begin, size_t end,
                        cv_key_range range, uint32_t *map);

#endif

/* testing.h - cmocka, and seeded random numbers for property tests. */
#ifndef CV_TEST_TESTING_H
#define CV_TEST_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/random.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_close(actual, expected, tolerance)                                      \
    do {                                                                               \
        const double actual_value = (actual), expected_value = (expected);             \
        if (!(fabs(actual_value - expected_value) <= (tolerance)))                     \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_value, expected_value); \
    } while (0)

static inline double next_uniform(uint64_t *draws)
{
    return cv_uniforms_at(2027, 0, (*draws)++).first;
}

static inline uint32_t next_below(uint64_t *draws, uint64_t limit)
{
    return (uint32_t)(next_uniform(draws) * (double)limit);
}

#endif

/* groups_delta_kernels.h - multigroup neutrons, by delta tracking. */
#define DELTA_TRACKING 1
#include "events/neutronics/multigroup.h"

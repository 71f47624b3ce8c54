/* groups_surface_kernels.h - multigroup neutrons, by surface tracking. */
#define DELTA_TRACKING 0
#include "events/neutronics/multigroup.h"

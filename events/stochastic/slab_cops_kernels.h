/* slab_cops_kernels.h - conditional point sampling, in its plain form. */
#define SLAB_GENERAL 0
#include "events/stochastic/cops.h"

/* slab_cops_general_kernels.h - conditional point sampling, with every option but splitting. */
#define SLAB_GENERAL 1
#include "events/stochastic/cops.h"

/* slab_layers_kernels.h - lrp and realizations, in their plain form. */
#define SLAB_GENERAL 0
#include "events/stochastic/layers.h"

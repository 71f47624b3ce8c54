/* slab_layers_general_kernels.h - every method that follows layers, with every option. */
#define SLAB_GENERAL 1
#include "events/stochastic/layers.h"

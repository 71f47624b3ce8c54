/* slab_cls_in_zones_kernels.h - chord length sampling when every cell lies inside one zone.
 *
 * A flight then scores in a single bin, at a third of the cost of a track.
 */
#define SLAB_CELLS_IN_ZONES 1
#include "events/stochastic/slab_cls_kernels.h"

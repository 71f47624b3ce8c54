/* ranks.h - the command as one of several ranks. Only rank 0 prints and writes. */
#ifndef CV_CLI_RANKS_H
#define CV_CLI_RANKS_H

#include "backends/mpi/ranks.h"

typedef struct {
    convoy_ranks *ranks; /* NULL for one */
    bool has_mpi, is_first;
} cli_world;

/* Start MPI, if it is built in. Fails if a launcher started ranks that cannot find each other. */
convoy_status cli_world_open(cli_world *world, convoy_error *error);

/* Every rank waits here, so call it once rank 0 has printed all: a launcher kills the rest as soon
 * as one rank exits with a failure. */
void cli_world_close(cli_world *world);

#endif

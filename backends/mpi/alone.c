/* alone.c - messenger.h for a build without MPI, where every run has one rank and so no messages.
 */
#include "backends/mpi/messenger.h"
#include "core/error.h"

convoy_status cv_messenger_open(int communicator, cv_messenger **opened, convoy_error *error)
{
    (void)communicator;
    *opened = NULL;
    return cv_fail(error, CONVOY_FAILED, "this build has no MPI; build again with 'make MPI=1'");
}

bool cv_mpi_start(int *world)
{
    *world = 0;
    return false;
}

void cv_mpi_finish(void)
{
}

cv_phrase cv_mpi_name(void)
{
    return (cv_phrase){"none"};
}

#include "cli/ranks.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"

/* What Open MPI, MPICH and srun tell the processes that they start. mpirun may itself use srun, so
 * Slurm comes last. A job's script has SLURM_NTASKS, but only a step has SLURM_STEP_NUM_TASKS. */
static const struct {
    const char *count, *rank;
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                 {"PMI_SIZE", "PMI_RANK"},
                 {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};

static uint64_t number_in(const char *variable)
{
    const char *text = getenv(variable);
    uint64_t number = 0;
    return text && cv_parse_count(text, &number) ? number : 0;
}

/* Each of them would run the whole problem, with the same seed. */
static convoy_status refuse_lone_ranks(cli_world *world, convoy_error *error)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const uint64_t count = number_in(launchers[i].count);
        if (count == 1)
            break;
        if (count == 0)
            continue;
        world->is_first = number_in(launchers[i].rank) == 0;
        if (!world->is_first)
            sleep(1); /* for rank 0 to speak, before the launcher ends it */
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "started as %llu ranks, but %s; or set CONVOY_ALONE=1 if each has work of "
                       "its own",
                       (unsigned long long)count,
                       world->has_mpi
                           ? "by a launcher that this build's MPI does not know. Use that "
                             "MPI's own mpirun, or srun with the right --mpi"
                           : "this build has no MPI. Build again with 'make MPI=1'");
    }
    return CONVOY_OK;
}

convoy_status cli_world_open(cli_world *world, convoy_error *error)
{
    *world = (cli_world){.is_first = true};
    if (number_in("CONVOY_ALONE"))
        return CONVOY_OK;
    int everyone = 0;
    world->has_mpi = cv_mpi_start(&everyone);
    const convoy_status status =
        world->has_mpi ? convoy_ranks_open(everyone, &world->ranks, error) : CONVOY_OK;
    world->is_first = cv_rank(world->ranks) == 0;
    return status != CONVOY_OK || world->ranks ? status : refuse_lone_ranks(world, error);
}

void cli_world_close(cli_world *world)
{
    cv_ranks_reunite(world->ranks);
    cv_ranks_meet(world->ranks, CV_TO_END_COMMAND, CONVOY_OK, NULL);
    convoy_ranks_free(world->ranks);
    if (world->has_mpi)
        cv_mpi_finish();
}

/* ranks_probe.c - a program with MPI of its own that calls the library, for test_ranks.py.
 *
 *   ranks_probe HOW INPUT [HOW INPUT]...
 *
 * Each input is run in turn, and rank 0 prints a line of its status, and then its message or its
 * result. HOW is `mixed`, for another scheduler, bank and thread count on each rank; `slow`, for a
 * rank 0 that keeps sleeping; `stop`, for a last rank that asks to stop; or `apart`, for a last
 * rank that reads INPUT.last instead. Any other word runs the ranks alike.
 */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "convoy.h"

static bool dawdle(void *context, const convoy_progress *progress)
{
    (void)context, (void)progress;
    usleep(80000);
    return true;
}

static bool stop(void *context, const convoy_progress *progress)
{
    (void)context, (void)progress;
    return false;
}

static convoy_options options_for(const char *how, int rank, bool is_last)
{
    if (strcmp(how, "mixed") == 0)
        return (convoy_options){.scheduler = (convoy_scheduler)(rank % 4 + 1),
                                .threads = rank % 2 + 1,
                                .bank_size = rank == 1 ? 20000 : 37 * (uint32_t)rank};
    if (strcmp(how, "slow") == 0 && rank == 0)
        return (convoy_options){.threads = 1, .progress = dawdle};
    return (convoy_options){.threads = 1,
                            .progress = strcmp(how, "stop") == 0 && is_last ? stop : NULL};
}

static void run(const char *how, const char *name, convoy_ranks *ranks, int rank, bool is_last)
{
    char path[4096];
    snprintf(path, sizeof path, "%s%s", name, is_last && strcmp(how, "apart") == 0 ? ".last" : "");
    convoy_input *input = NULL;
    if (convoy_input_read(path, &input, NULL) != CONVOY_OK)
        MPI_Abort(MPI_COMM_WORLD, 10);
    convoy_options options = options_for(how, rank, is_last);
    options.ranks = ranks;
    convoy_result *result = NULL;
    convoy_error error = {""};
    const int status = (int)convoy_run(input, &options, &result, &error);
    int first_status = status;
    MPI_Bcast(&first_status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (status != first_status)
        MPI_Abort(MPI_COMM_WORLD, 11);
    if (rank == 0)
        printf("%d %s%s", status, status ? error.message : "", status ? "\n" : "");
    if (rank == 0 && status == CONVOY_OK)
        convoy_result_print_json(result, stdout, NULL);
    convoy_result_free(result);
    convoy_input_free(input);
}

int main(int argc, char **argv)
{
    convoy_ranks *ranks = NULL;
    if (convoy_ranks_open(0, &ranks, NULL) != CONVOY_BAD_INPUT)
        return 12; /* the library must not start MPI itself */
    int level, rank, count;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (convoy_ranks_open(MPI_Comm_c2f(MPI_COMM_WORLD), &ranks, NULL) != CONVOY_OK)
        return 13;
    for (int i = 1; i + 1 < argc; i += 2)
        run(argv[i], argv[i + 1], ranks, rank, rank == count - 1);
    convoy_ranks_free(ranks);
    return MPI_Finalize();
}

#include "backends/mpi/ranks.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/error.h"
#include "core/kernel.h"

static const double busy_seconds = 1e-3, longest_doze = 1e-3, doze_per_second_waited = 0.02;

/* What each rank brings to a meeting. The greatest of each is kept. */
enum {
    PURPOSE,
    NEGATED_PURPOSE,
    TROUBLE, /* its gravity, and below that the rank, counted backwards */
    VALUE,
    NEGATED_VALUE,
    AGENDA
};

convoy_status convoy_ranks_open(int communicator, convoy_ranks **ranks, convoy_error *error)
{
    cv_messenger *messenger = NULL;
    *ranks = NULL;
    convoy_status status = cv_messenger_open(communicator, &messenger, error);
    if (status != CONVOY_OK)
        return status;
    convoy_ranks opened = {.messenger = messenger};
    convoy_ranks *kept = messenger->count > 1 ? malloc(sizeof *kept) : NULL;
    if (messenger->count > 1)
        status = cv_ranks_meet(&opened, CV_TO_END_CALL, kept ? CONVOY_OK : cv_out_of_memory(error),
                               error);
    if (kept && status == CONVOY_OK) {
        *kept = opened;
        *ranks = kept;
    } else {
        free(kept);
        messenger->close(messenger);
    }
    return status;
}

void convoy_ranks_free(convoy_ranks *ranks)
{
    if (ranks)
        ranks->messenger->close(ranks->messenger);
    free(ranks);
}

void cv_doze(double since)
{
    const double seconds = fmin((omp_get_wtime() - since) * doze_per_second_waited, longest_doze);
    nanosleep(&(struct timespec){0, (long)(seconds * 1e9) + 1}, NULL);
}

void cv_pause(double since)
{
    if (omp_get_wtime() - since > busy_seconds)
        cv_doze(since);
}

static int64_t gravity(convoy_status status)
{
    return status == CONVOY_OK ? 0 : status == CONVOY_STOPPED ? 1 : 2;
}

/* What rank 0 does not suffer from is likely to be a matter of one node, so that is named. */
static convoy_status hear_trouble(convoy_ranks *ranks, int teller, convoy_status status,
                                  const convoy_error *error)
{
    cv_messenger *messenger = ranks->messenger;
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    const char *message = status != CONVOY_OK && error ? error->message : "no reason was kept";
    if (teller == 0 || status == CONVOY_STOPPED)
        cv_set_message(&ranks->error, "%s", message);
    else
        cv_set_message(&ranks->error, "rank %d, on %s: %s", teller, host, message);
    messenger->broadcast(messenger, &ranks->error, sizeof ranks->error, teller);
    messenger->broadcast(messenger, &status, sizeof status, teller);
    return status;
}

/* `range` comes as one value twice, and leaves as the least and greatest over the ranks. */
static convoy_status meet(convoy_ranks *ranks, cv_purpose purpose, convoy_status status,
                          int64_t range[2], convoy_error *error)
{
    if (!ranks || (ranks->has_parted && gravity(status) >= gravity(ranks->status)))
        return status;
    if (ranks->has_parted)
        return cv_fail(error, ranks->status, "%s", ranks->error.message);
    cv_messenger *messenger = ranks->messenger;
    int64_t agenda[AGENDA] = {purpose, -(int64_t)purpose,
                              gravity(status) << 32 | (INT32_MAX - messenger->rank), range[1],
                              ~range[0]};
    messenger->begin_combining(messenger, agenda, AGENDA, CV_GREATEST);
    for (const double since = omp_get_wtime(); !messenger->has_combined(messenger);)
        cv_pause(since);
    range[0] = ~agenda[NEGATED_VALUE];
    range[1] = agenda[VALUE];
    ranks->has_parted = agenda[PURPOSE] != -agenda[NEGATED_PURPOSE];
    if (agenda[TROUBLE] >> 32)
        ranks->status =
            hear_trouble(ranks, INT32_MAX - (int)(agenda[TROUBLE] & INT32_MAX), status, error);
    else if (ranks->has_parted)
        ranks->status = cv_fail(&ranks->error, CONVOY_FAILED,
                                "the ranks fell out of step; give all of them the same command");
    else
        return CONVOY_OK;
    return cv_fail(error, ranks->status, "%s", ranks->error.message);
}

convoy_status cv_ranks_meet(convoy_ranks *ranks, cv_purpose purpose, convoy_status status,
                            convoy_error *error)
{
    return meet(ranks, purpose, status, (int64_t[2]){0, 0}, error);
}

void cv_ranks_reunite(convoy_ranks *ranks)
{
    if (ranks)
        ranks->has_parted = false;
}

convoy_status cv_ranks_compare(convoy_ranks *ranks, cv_purpose purpose, uint64_t fingerprint,
                               convoy_error *error)
{
    int64_t range[2] = {(int64_t)fingerprint, (int64_t)fingerprint};
    const convoy_status status = meet(ranks, purpose, CONVOY_OK, range, error);
    if (status != CONVOY_OK || range[0] == range[1])
        return status;
    return cv_fail(error, CONVOY_BAD_INPUT,
                   "the ranks have read different inputs; give all of them the same command, and "
                   "the same files under the same names");
}

/* Doubles that are not negative are in the same order as their bits. */
double cv_ranks_greatest(convoy_ranks *ranks, double value)
{
    int64_t range[2] = {0, (int64_t)cv_bits(value)};
    const bool met = meet(ranks, CV_TO_AGREE_ON_VALUE, CONVOY_OK, range, NULL) == CONVOY_OK;
    return met ? cv_from_bits((uint64_t)range[1]) : value;
}

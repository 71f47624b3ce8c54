#include "backends/mpi/sharing.h"

#include <omp.h>

#include "backends/mpi/ranks.h"

static const double poll_seconds = 5e-4, roll_call_seconds = 0.02;

/* The weight of all earlier waves beside the last; and the least speed that a rank is credited
 * with, beside the fastest, so that one that stalled is given enough to be measured again. */
static const double memory = 0.5, least_speed = 1e-3;

/* A wave should last this many times what it loses, but a stop throws one away. */
static const double work_per_loss = 30, longest_wave_seconds = 2;

/* A rank asks with its speed, and is answered with a stretch, which may be empty. */
typedef struct {
    double speed;
    cv_stretch stretch;
} request;

cv_sharing cv_sharing_open(cv_messenger *messenger, convoy_executor *host, cv_crew *crew)
{
    const size_t count = (size_t)messenger->count;
    return (cv_sharing){messenger, host, crew,
                        .paces = convoy_allocate(host, count * sizeof(cv_pace)),
                        .bounds = convoy_allocate(host, (count + 1) * sizeof(uint64_t))};
}

void cv_sharing_close(cv_sharing *sharing)
{
    if (!sharing->host)
        return;
    convoy_release(sharing->host, sharing->paces);
    convoy_release(sharing->host, sharing->bounds);
}

static double speed_of(cv_pace pace)
{
    return pace.histories > 0 ? pace.histories / fmax(pace.seconds, 1e-9) : 0;
}

const uint64_t *cv_sharing_divide(cv_sharing *sharing, uint32_t histories)
{
    const int count = sharing->messenger->count;
    double least = 1e-9, total = 0, before = 0;
    for (int rank = 0; rank < count; rank++)
        least = fmax(least, least_speed * speed_of(sharing->paces[rank]));
    for (int rank = 0; rank < count; rank++)
        total += fmax(speed_of(sharing->paces[rank]), least);
    for (int rank = 0; rank < count; rank++) {
        sharing->bounds[rank] = (uint64_t)(before / total * histories + 0.5);
        before += fmax(speed_of(sharing->paces[rank]), least);
    }
    sharing->bounds[count] = histories;
    return sharing->bounds;
}

double cv_sharing_worthwhile(const cv_sharing *sharing, uint32_t histories, double seconds)
{
    double speed = 0;
    for (int rank = 0; rank < sharing->messenger->count; rank++)
        speed += speed_of(sharing->paces[rank]);
    return fmin(work_per_loss * (seconds * speed - histories), longest_wave_seconds * speed);
}

/* What is left is split by speed, so that both ranks end together. */
static void answer_requests(cv_sharing *sharing)
{
    cv_messenger *messenger = sharing->messenger;
    const double own = speed_of(sharing->paces[messenger->rank]);
    for (int other; (other = messenger->caller(messenger, CV_TAG_WORK)) >= 0;) {
        request asked;
        messenger->receive(messenger, other, CV_TAG_WORK, &asked, sizeof asked);
        const bool are_measured = own > 0 && asked.speed > 0;
        asked.stretch =
            cv_crew_give_up(sharing->crew, are_measured ? asked.speed / (asked.speed + own) : 0.5);
        messenger->send(messenger, other, CV_TAG_ANSWER, &asked, sizeof asked);
    }
}

static void call_roll(cv_sharing *sharing, bool is_at_work, double now)
{
    cv_messenger *messenger = sharing->messenger;
    int64_t *roll = sharing->roll_call;
    if (!sharing->is_calling_roll) {
        if (is_at_work && now - sharing->last_roll_call < roll_call_seconds)
            return;
        roll[CV_RANKS_AT_WORK] = is_at_work;
        roll[CV_RANKS_STOPPED] = sharing->crew->stopped;
        roll[CV_HISTORIES_ENDED] = sharing->crew->ended;
        messenger->begin_combining(messenger, roll, CV_ROLL_CALL, CV_SUM);
        sharing->last_roll_call = now;
    }
    sharing->is_calling_roll = !messenger->has_combined(messenger);
    if (sharing->is_calling_roll)
        return;
    sharing->is_over = roll[CV_RANKS_AT_WORK] == 0;
    sharing->ended = (uint64_t)roll[CV_HISTORIES_ENDED];
    if (roll[CV_RANKS_STOPPED])
        sharing->crew->stopped = true;
}

static void poll_ranks(cv_sharing *sharing, bool is_at_work)
{
    sharing->last_poll = omp_get_wtime();
    answer_requests(sharing);
    call_roll(sharing, is_at_work, sharing->last_poll);
}

static bool keep_going(void *context, uint64_t ended_here)
{
    (void)ended_here;
    cv_sharing *sharing = context;
    if (omp_get_wtime() - sharing->last_poll >= poll_seconds)
        poll_ranks(sharing, true);
    return sharing->watch.keep_going(sharing->watch.context, sharing->ended);
}

/* A rank counts as at work while it asks, so no wave ends with a question unanswered. */
static cv_stretch find_work(cv_sharing *sharing)
{
    cv_messenger *messenger = sharing->messenger;
    const request question = {speed_of(sharing->paces[messenger->rank]), {0, 0}};
    request answer = question;
    for (int distance = 1; distance < messenger->count && !sharing->crew->stopped &&
                           answer.stretch.begin == answer.stretch.end;
         distance *= 2) {
        messenger->ask(messenger, (messenger->rank + distance) % messenger->count, CV_TAG_WORK,
                       &question, &answer, sizeof answer);
        for (const double since = omp_get_wtime(); !messenger->is_answered(messenger);) {
            poll_ranks(sharing, true);
            cv_pause(since);
        }
    }
    return answer.stretch;
}

/* The user's word to stop may come to this rank only, while it waits for the others. */
static void wait_for_end(cv_sharing *sharing)
{
    const double since = omp_get_wtime();
    for (poll_ranks(sharing, false); !sharing->is_over; poll_ranks(sharing, false)) {
        if (!sharing->crew->stopped &&
            !sharing->watch.keep_going(sharing->watch.context, sharing->ended))
            sharing->crew->stopped = true;
        cv_pause(since);
    }
}

static void share_pace(cv_sharing *sharing, cv_pace last)
{
    cv_messenger *messenger = sharing->messenger;
    const cv_pace earlier = sharing->paces[messenger->rank];
    const cv_pace pace = {last.histories + memory * earlier.histories,
                          last.seconds + memory * earlier.seconds};
    messenger->gather(messenger, &pace, sharing->paces, sizeof pace);
    sharing->waves++;
    sharing->histories += (uint64_t)last.histories;
    sharing->busy_seconds += last.seconds;
}

void cv_sharing_run(cv_sharing *sharing, cv_stretch own, bool may_move, cv_watch watch)
{
    sharing->watch = watch;
    sharing->is_over = false;
    sharing->ended = 0;
    sharing->last_poll = sharing->last_roll_call = omp_get_wtime();
    cv_pace last = {0, 0};
    do {
        const double start = omp_get_wtime();
        last.histories += cv_crew_run(sharing->crew, own, (cv_watch){keep_going, sharing});
        last.seconds += omp_get_wtime() - start;
        own = may_move ? find_work(sharing) : (cv_stretch){0, 0};
    } while (own.begin < own.end);
    cv_crew_end_wave(sharing->crew);
    wait_for_end(sharing);
    share_pace(sharing, last);
}

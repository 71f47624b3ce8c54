#include "cli/terminal.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "backends/mpi/ranks.h"
#include "core/text.h"

enum {
    BAR_WIDTH = 30,
    ECHO_MILLISECONDS = 500
};

/* A signal handler has no other way to reach the run. The library itself has no such state. */
static atomic_llong interrupted_at; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/* A launcher and a batch system may each send a signal, and they go on to SIGKILL by themselves. */
static void note_signal_as_rank(int number)
{
    (void)number;
    interrupted_at = 1;
}

/* `timeout` signals both the process and its group, so signals close together count as one. */
static void note_signal(int number)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const long long now = clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&interrupted_at, &first, now) &&
        now - first > ECHO_MILLISECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static cv_word duration(double seconds)
{
    cv_word word = {"?"};
    if (seconds < 100)
        snprintf(word.text, sizeof word.text, "%.0f s", seconds);
    else if (seconds < 6000)
        snprintf(word.text, sizeof word.text, "%.0f min", seconds / 60);
    else if (seconds < 1e10)
        snprintf(word.text, sizeof word.text, "%.1f h", seconds / 3600);
    return word;
}

static bool on_progress(void *context, const convoy_progress *progress)
{
    cli_progress_bar *bar = context;
    if (bar->enabled) {
        const double done = progress->fraction;
        char cells[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++)
            cells[i] = i + 1 <= done * BAR_WIDTH ? '#' : '.';
        fprintf(stderr, "\r[%s] %3.0f%%  %s gone, %s left\033[K", cells, 100 * done,
                duration(progress->seconds).text,
                duration(progress->seconds * (1 - done) / done).text);
        bar->drawn = true;
    }
    return !interrupted_at;
}

void cli_watch(convoy_options *options, cli_progress_bar *bar)
{
    *bar = (cli_progress_bar){.enabled = isatty(STDERR_FILENO) && cv_rank(options->ranks) == 0};
    options->progress = on_progress;
    options->context = bar;
    const struct sigaction action = {
        .sa_handler = options->ranks ? note_signal_as_rank : note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action,
              NULL); /* which mpirun passes on, and does not follow with SIGKILL */
}

void cli_erase_bar(cli_progress_bar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}

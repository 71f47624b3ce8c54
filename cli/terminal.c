#include "cli/terminal.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "core/text.h"

enum {
    BAR_WIDTH = 30
};

/* A signal handler has no other way to reach the run. The library itself has no such state. */
static atomic_bool interrupted; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void note_signal(int number)
{
    (void)number;
    interrupted = true;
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
    return !interrupted;
}

void cli_watch(convoy_options *options, cli_progress_bar *bar)
{
    *bar = (cli_progress_bar){.enabled = isatty(STDERR_FILENO)};
    options->progress = on_progress;
    options->context = bar;
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void cli_erase_bar(cli_progress_bar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}

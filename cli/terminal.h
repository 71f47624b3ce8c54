/* terminal.h - the progress bar, and Ctrl-C. */
#ifndef CV_CLI_TERMINAL_H
#define CV_CLI_TERMINAL_H

#include "convoy.h"

typedef struct {
    bool enabled, drawn;
} cli_progress_bar;

/* Make a run with these options draw a bar if stderr is a terminal, and stop at SIGINT or SIGTERM.
 * Another, over half a second later, ends the process at once. */
void cli_watch(convoy_options *options, cli_progress_bar *bar);

void cli_erase_bar(cli_progress_bar *bar);

#endif

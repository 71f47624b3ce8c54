/* runs.h - the run, resume and merge commands. */
#ifndef CV_CLI_RUNS_H
#define CV_CLI_RUNS_H

#include "cli/arguments.h"

convoy_status cli_run(const cli_arguments *arguments, convoy_error *error);
convoy_status cli_resume(const cli_arguments *arguments, convoy_error *error);
convoy_status cli_merge(const cli_arguments *arguments, convoy_error *error);

#endif

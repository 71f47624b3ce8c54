/* studies.h - the sweep and compare commands. */
#ifndef CV_CLI_STUDIES_H
#define CV_CLI_STUDIES_H

#include "cli/arguments.h"

convoy_status cli_sweep(const cli_arguments *arguments, convoy_error *error);
convoy_status cli_compare(const cli_arguments *arguments, convoy_error *error);

#endif

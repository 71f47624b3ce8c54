/* arguments.h - the command line, parsed but not yet interpreted. */
#ifndef CV_CLI_ARGUMENTS_H
#define CV_CLI_ARGUMENTS_H

#include "convoy.h"

/* Bits, so that a flag can list the commands that take it. */
typedef enum {
    COMMAND_RUN = 1,
    COMMAND_CHECK = 2,
    COMMAND_SHOW = 4,
    COMMAND_INFO = 8,
    COMMAND_SWEEP = 16,
    COMMAND_COMPARE = 32,
    COMMAND_RESUME = 64,
    COMMAND_MERGE = 128
} cli_command;

/* What a flag is for. */
typedef enum {
    SETS_INPUT,  /* the input key of its own name */
    SETS_OPTION, /* the run option of its own name */
    SETS_OTHER   /* something that a command looks up by name */
} cli_effect;

typedef struct {
    const char *name; /* without the dashes */
    cli_effect effect;
    const char *value; /* "" for a switch */
} cli_setting;

typedef struct {
    cli_command command;
    const char *file;
    const char **files; /* that one, and any more that a merge has; release it with free() */
    size_t file_count;
    cli_setting *settings; /* in the order given; release it with free() */
    int setting_count;
    bool help, version;
    convoy_ranks *ranks; /* that run the command, if there are several */
} cli_arguments;

convoy_status cli_parse(int argc, char **argv, cli_arguments *arguments, convoy_error *error);

/* The value that a flag was last given, or NULL. */
const char *cli_value(const cli_arguments *arguments, const char *name);

/* The help for a command, or for the program if `command` is 0. */
void cli_print_help(cli_command command);

#endif

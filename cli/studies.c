#include "cli/studies.h"

#include <stdlib.h>
#include <string.h>

#include "cli/job.h"
#include "core/error.h"
#include "studies/compare.h"
#include "studies/shard.h"

static convoy_status sweep(cli_job *job, convoy_parameter *parameters, convoy_result **result,
                           convoy_error *error)
{
    const cli_arguments *arguments = job->arguments;
    convoy_sweep_plan plan = {.parameters = parameters,
                              .points_file = cli_value(arguments, "points"),
                              .independent_seeds = cli_value(arguments, "independent-seeds"),
                              .shard = cli_value(arguments, "shard"),
                              .output = job->output,
                              .output_stem = job->stem.text[0] ? job->stem.text : NULL};
    convoy_status status = CONVOY_OK;
    for (int i = 0; i < arguments->setting_count && status == CONVOY_OK; i++) {
        if (strcmp(arguments->settings[i].name, "vary") != 0)
            continue;
        char *key = NULL;
        const char *text = NULL;
        status = cli_split(&arguments->settings[i], &key, &text, error);
        parameters[plan.parameter_count++] =
            (convoy_parameter){.path = key, .text = text, .zipped = cli_value(arguments, "zip")};
    }
    if (status == CONVOY_OK)
        status = convoy_sweep(job->input, &plan, &job->options, result, error);
    for (size_t i = 0; i < plan.parameter_count; i++)
        free((void *)parameters[i].path);
    job->is_saved = true;
    return status;
}

/* So that the jobs of an array do not race for one name. A faulty shard is the sweep's to refuse.
 */
static cv_word sweep_suffix(const cli_arguments *arguments)
{
    cv_shard shard;
    cv_word suffix = {"-sweep"};
    if (cv_shard_parse(cli_value(arguments, "shard"), &shard, NULL) == CONVOY_OK && shard.count)
        snprintf(suffix.text, sizeof suffix.text, "-sweep-%uof%u", (unsigned)shard.first + 1,
                 (unsigned)shard.count);
    return suffix;
}

convoy_status cli_sweep(const cli_arguments *arguments, convoy_error *error)
{
    cli_job job;
    convoy_result *result = NULL;
    convoy_parameter *parameters = calloc((size_t)arguments->setting_count + 1, sizeof *parameters);
    convoy_status status = cli_job_prepare(arguments, sweep_suffix(arguments).text, &job, error);
    if (status == CONVOY_OK)
        status = parameters ? sweep(&job, parameters, &result, error) : cv_out_of_memory(error);
    free(parameters);
    convoy_input_free(job.input);
    return cli_job_finish(&job, status, result, error);
}

static convoy_status compare(const cli_job *job, const char **baselines, convoy_result **result,
                             convoy_error *error)
{
    const cli_arguments *arguments = job->arguments;
    const char *text = cli_value(arguments, "repeats");
    uint64_t repeats = 0;
    if (text && !(cv_parse_count(text, &repeats) && repeats >= 1 && repeats <= CV_MAX_REPEATS))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "repeats is '%.60s', but must be a whole number from 1 to %d", text,
                       CV_MAX_REPEATS);
    convoy_compare_plan plan = {.schedulers = cli_value(arguments, "scheduler"),
                                .backends = cli_value(arguments, "backend"),
                                .threads = cli_value(arguments, "threads"),
                                .histories = cli_value(arguments, "histories"),
                                .bank_sizes = cli_value(arguments, "bank-size"),
                                .baselines = baselines,
                                .repeats = (int)repeats,
                                .skip_profile = cli_value(arguments, "no-profile")};
    for (int i = 0; i < arguments->setting_count; i++)
        if (strcmp(arguments->settings[i].name, "baseline") == 0)
            baselines[plan.baseline_count++] = arguments->settings[i].value;
    return convoy_compare(job->input, &plan, &job->options, result, error);
}

convoy_status cli_compare(const cli_arguments *arguments, convoy_error *error)
{
    cli_job job;
    convoy_result *result = NULL;
    const char **baselines = calloc((size_t)arguments->setting_count + 1, sizeof *baselines);
    convoy_status status = cli_job_prepare(arguments, "-compare", &job, error);
    if (status == CONVOY_OK)
        status = baselines ? compare(&job, baselines, &result, error) : cv_out_of_memory(error);
    free(baselines);
    convoy_input_free(job.input);
    return cli_job_finish(&job, status, result, error);
}

#include "cli/runs.h"

#include <stdlib.h>
#include <string.h>

#include "cli/job.h"
#include "core/error.h"
#include "core/output/result.h"
#include "core/output/storage.h"

/* A run saves its own file. */
static const convoy_options *saving_options(cli_job *job)
{
    job->options.output = job->output;
    job->options.output_stem = job->stem.text[0] ? job->stem.text : NULL;
    job->options.skip_state |= cli_value(job->arguments, "no-output") != NULL;
    job->is_saved = true;
    return &job->options;
}

static convoy_status finish_run(cli_job *job, convoy_status status, convoy_result *result,
                                convoy_error *error)
{
    const char *path = convoy_result_text(result, "output");
    if (status == CONVOY_STOPPED && result && path && result->state &&
        strncmp(error->message, "stopped", strlen("stopped")) == 0) {
        const convoy_error cause = *error;
        cv_fail(error, status, "%s; to go on: convoy resume %s", cause.message, path);
    }
    if (convoy_result_number(result, "resumed_batches") >= 0 && path &&
        !cli_value(job->arguments, "json")) {
        cli_erase_bar(&job->bar);
        printf("Went on from the checkpoint in %s\n\n", path);
    }
    convoy_input_free(job->input);
    return cli_job_finish(job, status, result, error);
}

convoy_status cli_run(const cli_arguments *arguments, convoy_error *error)
{
    cli_job job;
    convoy_result *result = NULL;
    convoy_status status = cli_job_prepare(arguments, "", &job, error);
    if (status == CONVOY_OK)
        status = convoy_run(job.input, saving_options(&job), &result, error);
    return finish_run(&job, status, result, error);
}

convoy_status cli_resume(const cli_arguments *arguments, convoy_error *error)
{
    const convoy_resume_plan plan = {.histories = cli_value(arguments, "histories"),
                                     .batches = cli_value(arguments, "batches"),
                                     .precision = cli_value(arguments, "precision"),
                                     .max_histories = cli_value(arguments, "max-histories"),
                                     .cross_sections = cli_value(arguments, "cross-sections")};
    cli_job job;
    convoy_result *result = NULL;
    convoy_status status = cli_job_prepare(arguments, "", &job, error);
    if (status == CONVOY_OK)
        status = convoy_resume(arguments->file, &plan, saving_options(&job), &result, error);
    return finish_run(&job, status, result, error);
}

static convoy_status merge(const cli_arguments *arguments, convoy_result **parts,
                           convoy_result **result, convoy_error *error)
{
    convoy_status status = CONVOY_OK;
    for (size_t i = 0; i < arguments->file_count && status == CONVOY_OK; i++)
        status = cv_result_load_without_state(arguments->files[i], &parts[i], error);
    if (status == CONVOY_OK)
        status = convoy_merge((const convoy_result *const *)parts, arguments->files,
                              arguments->file_count, result, error);
    for (size_t i = 0; i < arguments->file_count; i++)
        convoy_result_free(parts[i]);
    return status;
}

convoy_status cli_merge(const cli_arguments *arguments, convoy_error *error)
{
    cli_arguments alone = *arguments;
    alone.ranks = NULL;
    cli_job job;
    convoy_result *result = NULL, **parts = calloc(arguments->file_count, sizeof(convoy_result *));
    convoy_status status = cli_job_prepare(&alone, "", &job, error);
    if (status == CONVOY_OK)
        status = parts ? merge(arguments, parts, &result, error) : cv_out_of_memory(error);
    free(parts);
    return cli_job_finish(&job, status, result, error);
}

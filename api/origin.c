#include "api/origin.h"

#include <stdlib.h>
#include <string.h>

#include "backends/mpi/ranks.h"
#include "core/checkpoint/archive.h"
#include "core/checkpoint/data_files.h"
#include "core/error.h"
#include "core/output/print.h"
#include "core/output/storage.h"

static cv_phrase changed_since(const convoy_result *result, const char *data_files)
{
    return cv_changed_data_file(data_files, convoy_result_text(result, "data_files"));
}

static bool is_run_of(const convoy_result *result, const cv_problem *problem,
                      const char *data_files)
{
    const char *stored = convoy_result_text(result, "input");
    char *input = stored ? cv_node_json(problem->input) : NULL;
    const bool is_same = input && strcmp(input, stored) == 0;
    free(input);
    return is_same && strcmp(cv_result_value(result, "kind").text, "run") == 0 &&
           !changed_since(result, data_files).text[0];
}

/* Every save has a time of its own. */
static bool is_one_save(const convoy_result *a, const convoy_result *b)
{
    return convoy_result_number(a, "transport_seconds") ==
           convoy_result_number(b, "transport_seconds");
}

static bool is_partial(const convoy_result *result)
{
    return strcmp(cv_result_value(result, "status").text, "partial") == 0;
}

static void take_from(const char *path, cv_origin *origin)
{
    if (convoy_result_load(path, &origin->found, NULL) == CONVOY_OK &&
        cv_check_state(origin->found, path, NULL) == CONVOY_OK)
        origin->earlier = origin->found;
}

static bool has_taken(const cv_origin *origin)
{
    return origin->found && origin->earlier == origin->found;
}

/* Only the first rank knows the output file. */
static convoy_status tell_ranks(cv_origin *origin, convoy_ranks *ranks, cv_file_name path,
                                convoy_status status, convoy_error *error)
{
    if (!has_taken(origin))
        path.text[0] = '\0';
    ranks->messenger->broadcast(ranks->messenger, &path, sizeof path, 0);
    if (cv_rank(ranks) > 0 && path.text[0])
        take_from(path.text, origin);
    return status == CONVOY_OK
               ? cv_ranks_compare(ranks, CV_TO_COMPARE_DATA, has_taken(origin), error)
               : status;
}

convoy_status cv_settle_origin(cv_origin *origin, const cv_problem *problem, const char *data_files,
                               convoy_ranks *ranks, cv_outlet *outlet, convoy_error *error)
{
    const char *output = outlet->path.text;
    const bool is_in_place = origin->earlier && cv_is_same_file(origin->path, output);
    const cv_phrase changed =
        origin->earlier ? changed_since(origin->earlier, data_files) : (cv_phrase){""};
    convoy_result *there = NULL;
    cv_result_load_attributes(output, &there, NULL);
    convoy_status status = CONVOY_OK;
    if (changed.text[0])
        status = cv_fail(error, CONVOY_BAD_INPUT,
                         "%s: the data file %s has changed since the run began; restore it, name a "
                         "copy with --cross-sections, or start again",
                         origin->path, changed.text);
    else if (there && is_in_place && !is_one_save(there, origin->earlier))
        status = cv_fail(error, CONVOY_BAD_INPUT,
                         "%s: another run saved it while this one was starting; resume it again",
                         output);
    else if (there && !is_in_place && (origin->takes_finished || is_partial(there)) &&
             is_run_of(there, problem, data_files))
        take_from(output, origin);
    convoy_result_free(there);
    outlet->holds_work = is_in_place || has_taken(origin);
    outlet->is_final = outlet->holds_work && !is_partial(origin->earlier) &&
                       is_run_of(origin->earlier, problem, data_files);
    return ranks ? tell_ranks(origin, ranks, outlet->path, status, error) : status;
}

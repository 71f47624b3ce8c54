#include "studies/long_point.h"

#include <stdlib.h>

#include "api/run.h"
#include "core/checkpoint/archive.h"

cv_file_name cv_point_file(const char *output, size_t point)
{
    cv_file_name name;
    snprintf(name.text, sizeof name.text, "%.*s.point-%zu", PATH_MAX - 32, output, point);
    return name;
}

static bool can_go_on_from(const convoy_result *earlier, const cv_problem *problem)
{
    const char *stored = convoy_result_text(earlier, "input");
    char *input = stored ? cv_node_json(problem->input) : NULL;
    const bool is_same = input && strcmp(input, stored) == 0;
    free(input);
    return is_same && cv_check_state(earlier, "", NULL) == CONVOY_OK;
}

convoy_status cv_run_long_point(const cv_problem *problem, const convoy_options *options,
                                const char *path, convoy_result **result, convoy_error *error)
{
    convoy_options saving = *options;
    saving.output = path;
    convoy_result *earlier = NULL;
    convoy_result_load(path, &earlier, NULL);
    const convoy_status status = cv_run_and_keep(
        problem, &saving, can_go_on_from(earlier, problem) ? earlier : NULL, path, result, error);
    convoy_result_free(earlier);
    return status;
}

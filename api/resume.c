/* resume.c - go on with a saved run, perhaps to another length.
 *
 * The stored input is changed to one that gives that length in batches of the same size. So the new
 * result's input, run from the start, gives that same result.
 */
#include <inttypes.h>

#include "api/deadline.h"
#include "api/run.h"
#include "backends/mpi/ranks.h"
#include "core/checkpoint/position.h"
#include "core/error.h"
#include "core/file.h"
#include "core/input/values.h"
#include "core/output/print.h"
#include "problems/families.h"

typedef struct {
    const char *path;
    convoy_resume_plan plan;
    convoy_result *earlier;
    cv_run_outline outline;
    convoy_input *input;
    convoy_status status; /* of the changes to it */
    convoy_error *error;
} resumption;

static convoy_status check_kind(const convoy_result *result, const char *path, convoy_error *error)
{
    const cv_phrase kind = cv_result_value(result, "kind");
    const char *fault =
        strcmp(kind.text, "sweep") == 0 ? "this is a sweep; run the same sweep again to resume it"
        : strcmp(kind.text, "run") != 0 ? "this is not the result of a run, so it cannot be resumed"
        : convoy_result_find(result, "merged_runs")
            ? "a merged result cannot be resumed; resume its runs, or merge it with a new one"
        : !convoy_result_find(result, "batch")
            ? "a deterministic solve has no batches, so it cannot be resumed; run it again"
            : NULL;
    return fault ? cv_fail(error, CONVOY_BAD_INPUT, "%s: %s", path, fault)
                 : cv_check_state(result, path, error);
}

static void set_text(resumption *r, const char *key, const char *text)
{
    if (!text || r->status != CONVOY_OK)
        return;
    const cv_node *value = cv_scalar_value(&r->input->arena, cv_arena_text(&r->input->arena, text));
    r->status = r->input->arena.failed ? cv_out_of_memory(r->error)
                                       : cv_input_put(r->input, key, value, r->error);
}

static void set_count(resumption *r, const char *key, uint64_t count)
{
    cv_word text;
    snprintf(text.text, sizeof text.text, "%" PRIu64, count);
    set_text(r, key, text.text);
}

static void remove_key(const resumption *r, const char *key)
{
    cv_node *node = cv_node_child(r->input->root, key);
    if (node)
        cv_node_remove(node);
}

static uint64_t histories_in(const cv_run_outline *o, uint64_t batches)
{
    return cv_batch_start(&(cv_settings){.group_size = o->group_size,
                                         .batch_size = o->batch_size,
                                         .longer_batches = o->longer_batches},
                          batches);
}

/* Any longer batches come first, and an input can give them only with a shorter one after. */
static uint64_t least_batches(const cv_run_outline *o)
{
    return o->begun_batches > o->longer_batches ? o->begun_batches : o->longer_batches + 1;
}

static void set_batches(resumption *r, uint64_t batches)
{
    set_count(r, "batches", r->outline.inactive + batches);
    if (!r->outline.generation_size)
        set_count(r, "histories", histories_in(&r->outline, batches));
}

/* The batches that count, rounded up; 0 if the plan's number is no use. */
static uint64_t batches_asked(const resumption *r)
{
    const cv_run_outline *o = &r->outline;
    uint64_t count = 0;
    if (!cv_parse_count(r->plan.histories ? r->plan.histories : r->plan.batches, &count))
        return 0;
    const uint64_t spent = r->plan.histories ? o->longer_batches * o->group_size : o->inactive;
    const uint64_t each = r->plan.histories ? o->batch_size : 1;
    return count > spent ? (count - spent - 1) / each + 1 : 0;
}

static convoy_status set_length(resumption *r)
{
    const cv_run_outline *o = &r->outline;
    const convoy_resume_plan *plan = &r->plan;
    const uint64_t batches = batches_asked(r), least = least_batches(o),
                   most = CV_MAX_BATCHES - o->inactive;
    if (batches < least || batches > most)
        return cv_fail(r->error, CONVOY_BAD_INPUT,
                       "%s: %s is '%.60s', but it is the total for the whole run, which keeps its "
                       "batches of %" PRIu64 " histories; give a whole number from %" PRIu64
                       " to %" PRIu64,
                       r->path, plan->histories ? "histories" : "batches",
                       plan->histories ? plan->histories : plan->batches, o->batch_size,
                       plan->histories ? histories_in(o, least) : o->inactive + least,
                       plan->histories ? histories_in(o, most) : CV_MAX_BATCHES);
    remove_key(r, "precision");
    remove_key(r, "max_histories");
    remove_key(r, "keep_batch_size");
    set_batches(r, batches);
    return r->status;
}

static convoy_status set_precision(resumption *r)
{
    const cv_run_outline *o = &r->outline;
    set_text(r, "precision", r->plan.precision);
    set_text(r, "max_histories", r->plan.max_histories);
    if (!o->generation_size)
        set_batches(r, least_batches(o));
    if (!o->generation_size && (o->longer_batches || o->batch_size < CV_LEAST_PRECISION_BATCH))
        set_text(r, "keep_batch_size", "true");
    return r->status;
}

static convoy_status change_input(resumption *r)
{
    const convoy_resume_plan *plan = &r->plan;
    const bool to_precision = plan->precision || plan->max_histories;
    if (to_precision + !!plan->histories + !!plan->batches > 1)
        return cv_fail(r->error, CONVOY_BAD_INPUT,
                       "a resumed run keeps its batch size, so give just one of histories, batches "
                       "and precision");
    if (plan->cross_sections)
        set_text(r, "cross_sections", cv_path_beside("", plan->cross_sections).text);
    return to_precision                       ? set_precision(r)
           : plan->histories || plan->batches ? set_length(r)
                                              : r->status;
}

/* A low max_histories shrinks the batches, or leaves too few. */
static convoy_status check_batches(const resumption *r, const cv_settings *settings)
{
    const cv_run_outline *o = &r->outline;
    if (settings->batch_size == o->batch_size && settings->longer_batches == o->longer_batches &&
        settings->batches >= o->begun_batches)
        return CONVOY_OK;
    const uint64_t least = least_batches(o);
    return cv_fail(
        r->error, CONVOY_BAD_INPUT,
        "%s: to keep its batches of %" PRIu64 " histories, max_histories must be at least %" PRIu64,
        r->path, o->batch_size,
        histories_in(o, least > CV_FIRST_PRECISION_TEST ? least : CV_FIRST_PRECISION_TEST));
}

static convoy_status open_resumption(resumption *r)
{
    convoy_status status = convoy_result_load(r->path, &r->earlier, r->error);
    if (status == CONVOY_OK)
        status = check_kind(r->earlier, r->path, r->error);
    const char *text = convoy_result_text(r->earlier, "input");
    if (status == CONVOY_OK && !(text && cv_read_run_outline(r->earlier, &r->outline)))
        return cv_fail(r->error, CONVOY_BAD_INPUT, "%s: its state is not that of a run", r->path);
    if (status == CONVOY_OK)
        status = convoy_input_parse(text, r->path, &r->input, r->error);
    return status == CONVOY_OK ? change_input(r) : status;
}

static convoy_status go_on(resumption *r, const convoy_options *options, convoy_result **result)
{
    if (r->earlier->is_annotated && options->output && cv_is_same_file(options->output, r->path))
        return cv_fail(r->error, CONVOY_BAD_INPUT,
                       "%s: it holds notes or datasets that were added to it, which saving would "
                       "lose; name another output file",
                       r->path);
    cv_problem problem;
    convoy_status status = cv_problem_build(r->input, &problem, r->error);
    if (status == CONVOY_OK)
        status = check_batches(r, &problem.settings);
    if (status == CONVOY_OK)
        status =
            cv_run_and_keep(&problem, options, (cv_origin){.earlier = r->earlier, .path = r->path},
                            result, r->error);
    cv_problem_free(&problem);
    return status;
}

convoy_status convoy_resume(const char *path, const convoy_resume_plan *plan,
                            const convoy_options *options, convoy_result **result,
                            convoy_error *error)
{
    *result = NULL;
    cv_deadline deadline;
    options = cv_deadline_start(&deadline, options);
    cv_ranks_reunite(options->ranks);
    resumption r = {.path = path, .plan = plan ? *plan : (convoy_resume_plan){0}, .error = error};
    convoy_status status = open_resumption(&r);
    if (status == CONVOY_OK)
        status = go_on(&r, options, result);
    convoy_input_free(r.input);
    convoy_result_free(r.earlier);
    return cv_end_run(options->ranks, status, result, error);
}

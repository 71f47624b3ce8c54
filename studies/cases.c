#include "studies/cases.h"

#include <string.h>

#include "core/error.h"
#include "core/input/values.h"

enum {
    MOST_VALUES = 1000, /* of one list */
    OPTION_LISTS = 4
};

/* One option's values. With none, the option stays as it is. */
typedef struct {
    const char *name, *text;
    cv_values values;
} option_list;

static convoy_status read_sizes(const convoy_input *input, const char *text, cv_cases *cases,
                                convoy_error *error)
{
    cv_values values = {NULL, 1};
    convoy_status status =
        text ? cv_parse_values(&cases->arena, "histories", text, MOST_VALUES, &values, error)
             : CONVOY_OK;
    cases->sizes = cv_arena_array(&cases->arena, values.count, sizeof *cases->sizes);
    if (!cases->sizes)
        return cv_out_of_memory(error);
    for (size_t i = 0; i < values.count && status == CONVOY_OK; i++) {
        cv_variant *size = &cases->sizes[cases->size_count++];
        cv_variant_open(size, input, error);
        if (values.items)
            cv_variant_put(size, "histories", values.items[i], error);
        status = cv_variant_build(size, error);
        if (status == CONVOY_OK && size->problem.solve)
            return cv_fail(error, CONVOY_BAD_INPUT,
                           "compare times the schedulers of histories, and the method of "
                           "characteristics has none; use run or sweep");
    }
    return status;
}

static bool run_alike(const cv_case *a, const cv_case *b)
{
    return a->size == b->size && a->plan.backend == b->plan.backend &&
           a->plan.threads == b->plan.threads &&
           a->plan.schedule.scheduler == b->plan.schedule.scheduler &&
           a->plan.one_bank == b->plan.one_bank &&
           a->plan.schedule.bank_size == b->plan.schedule.bank_size;
}

static convoy_status refuse_count(convoy_error *error)
{
    return cv_fail(error, CONVOY_BAD_INPUT,
                   "the comparison has more cases than the limit of %d; shorten its lists",
                   CV_MAX_CASES);
}

static convoy_status find_or_add(cv_cases *cases, cv_case c, size_t *index, convoy_error *error)
{
    const convoy_status status =
        cv_plan_run(&cases->sizes[c.size].problem, &c.options, &c.plan, error);
    if (status != CONVOY_OK)
        return status;
    for (*index = 0; *index < cases->count; ++*index)
        if (run_alike(&cases->items[*index], &c))
            return CONVOY_OK;
    if (cases->count == CV_MAX_CASES)
        return refuse_count(error);
    cases->items[cases->count++] = c;
    return CONVOY_OK;
}

static convoy_status add_combinations(cv_cases *cases, cv_case c, const option_list *lists,
                                      int left, convoy_error *error)
{
    if (left == 0)
        return find_or_add(cases, c, &(size_t){0}, error);
    if (!lists->text)
        return add_combinations(cases, c, lists + 1, left - 1, error);
    convoy_status status = CONVOY_OK;
    for (size_t i = 0; i < lists->values.count && status == CONVOY_OK; i++) {
        status = convoy_options_set(&c.options, lists->name, lists->values.items[i]->text, error);
        if (status == CONVOY_OK)
            status = add_combinations(cases, c, lists + 1, left - 1, error);
    }
    return status;
}

static convoy_status add_listed(cv_cases *cases, const convoy_compare_plan *plan,
                                const convoy_options *options, convoy_error *error)
{
    option_list lists[OPTION_LISTS] = {{.name = "backend", .text = plan->backends},
                                       {.name = "threads", .text = plan->threads},
                                       {.name = "bank_size", .text = plan->bank_sizes},
                                       {.name = "scheduler", .text = plan->schedulers}};
    if (!plan->backends && options->backend == CONVOY_BACKEND_AUTO)
        lists[0].text = convoy_cuda_device_count(NULL) > 0 ? "cpu,cuda" : "cpu";
    if (!plan->schedulers && options->scheduler == CONVOY_SCHEDULER_AUTO)
        lists[3].text = "history,event,event-classic,hybrid";
    convoy_status status = CONVOY_OK;
    size_t combinations = cases->size_count;
    for (option_list *list = lists; list < lists + OPTION_LISTS && status == CONVOY_OK; list++) {
        if (list->text)
            status = cv_parse_values(&cases->arena, list->name, list->text, MOST_VALUES,
                                     &list->values, error);
        combinations *= list->text ? list->values.count : 1;
    }
    if (status == CONVOY_OK && combinations > CV_MAX_CASES)
        return refuse_count(error);
    for (size_t size = 0; size < cases->size_count && status == CONVOY_OK; size++)
        status = add_combinations(cases, (cv_case){.size = size, .options = *options}, lists,
                                  OPTION_LISTS, error);
    return status;
}

static convoy_status apply_term(char *term, convoy_options *options, convoy_error *error)
{
    term += strspn(term, " ");
    char *value = term;
    const char *name = strsep(&value, "=");
    if (value && cv_word_index("scheduler backend threads bank_size", name) >= 0) {
        /* Threads are the CPU's, so that a GPU's case can be compared with a serial one. */
        options->backend = cv_same_name(name, "threads") ? CONVOY_BACKEND_CPU : options->backend;
        return convoy_options_set(options, name, value, error);
    }
    if (!value && cv_word_index(CV_SCHEDULER_NAMES, name) >= 0)
        return convoy_options_set(options, "scheduler", name, error);
    if (!value && cv_word_index(CV_BACKEND_NAMES, name) >= 0)
        return convoy_options_set(options, "backend", name, error);
    return cv_fail(error, CONVOY_BAD_INPUT, "a baseline cannot hold '%.60s'; %s", name,
                   cv_suggest(CV_SCHEDULER_NAMES " cpu cuda threads=T bank_size=N", name).text);
}

static convoy_status link_baseline(cv_cases *cases, size_t index, size_t baseline,
                                   convoy_error *error)
{
    cv_case c = cases->items[index];
    cv_phrase terms = cv_suffixed(cases->baselines[baseline], "");
    convoy_status status = CONVOY_OK;
    for (char *rest = terms.text; rest && status == CONVOY_OK;)
        status = apply_term(strsep(&rest, ","), &c.options, error);
    return status == CONVOY_OK
               ? find_or_add(cases, c, &cases->items[index].baselines[baseline], error)
               : status;
}

convoy_status cv_cases_read(const convoy_input *input, const convoy_compare_plan *plan,
                            const convoy_options *options, cv_cases *cases, convoy_error *error)
{
    static const char *const usual[] = {"history"};
    *cases = (cv_cases){.baselines = plan->baseline_count ? plan->baselines : usual,
                        .baseline_count = plan->baseline_count ? plan->baseline_count : 1};
    if (cases->baseline_count > CV_MAX_BASELINES)
        return cv_fail(error, CONVOY_BAD_INPUT, "give at most %d baselines", CV_MAX_BASELINES);
    for (size_t i = 0; i < cases->baseline_count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(cases->baselines[earlier], cases->baselines[i]) == 0)
                return cv_fail(error, CONVOY_BAD_INPUT,
                               "the baseline '%.100s' is given twice; remove one",
                               cases->baselines[i]);
    cases->items = cv_arena_array(&cases->arena, CV_MAX_CASES, sizeof *cases->items);
    convoy_status status =
        cases->items ? read_sizes(input, plan->histories, cases, error) : cv_out_of_memory(error);
    if (status == CONVOY_OK)
        status = add_listed(cases, plan, options, error);
    /* This also reaches the cases that it adds. */
    for (size_t i = 0; i < cases->count; i++)
        for (size_t baseline = 0; baseline < cases->baseline_count && status == CONVOY_OK;
             baseline++)
            status = link_baseline(cases, i, baseline, error);
    return status;
}

void cv_cases_free(cv_cases *cases)
{
    for (size_t i = 0; i < cases->size_count; i++)
        cv_variant_close(&cases->sizes[i]);
    cv_arena_free(&cases->arena);
}

cv_phrase cv_case_label(const cv_case *c)
{
    cv_phrase label;
    snprintf(label.text, sizeof label.text, "%s on %s (%d thread%s, bank of %u)",
             cv_word_at(CV_SCHEDULER_NAMES, (int)c->plan.schedule.scheduler).text,
             cv_word_at(CV_BACKEND_NAMES, (int)c->plan.backend).text, c->plan.threads,
             c->plan.threads == 1 ? "" : "s", c->plan.schedule.bank_size);
    return label;
}

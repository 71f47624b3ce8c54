/* options.c - run options from text, so that every interface spells and checks them alike. */
#include "backends/plan.h"
#include "core/error.h"

static convoy_status parse_choice(const char *name, const char *value, const char *choices,
                                  int *index, convoy_error *error)
{
    const int found = cv_word_index(choices, value);
    if (found < 0)
        return cv_fail(error, CONVOY_BAD_INPUT, "%s cannot be '%.60s'; %s", name, value,
                       cv_suggest(choices, value).text);
    *index = found;
    return CONVOY_OK;
}

static convoy_status parse_size(const char *name, const char *value, int most, int *size,
                                convoy_error *error)
{
    uint64_t count = 0;
    if (!cv_same_name(value, "auto") &&
        !(cv_parse_count(value, &count) && count >= 1 && count <= (uint64_t)most))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s is '%.60s', but must be a whole number from 1 to %d, or auto", name,
                       value, most);
    *size = (int)count;
    return CONVOY_OK;
}

convoy_status convoy_options_set(convoy_options *options, const char *name, const char *value,
                                 convoy_error *error)
{
    const char *names = "scheduler backend vector threads bank_size";
    const char *choices[] = {CV_SCHEDULER_NAMES, CV_BACKEND_NAMES, CV_VECTOR_NAMES, NULL, NULL};
    const int limits[] = {0, 0, 0, CV_MAX_THREADS, CV_MAX_BANK_SIZE};
    int values[] = {(int)options->scheduler, (int)options->backend, (int)options->vector,
                    options->threads, (int)options->bank_size};
    const int i = cv_word_index(names, name);
    if (i < 0)
        return cv_fail(error, CONVOY_BAD_INPUT, "unknown option '%.60s'; %s", name,
                       cv_suggest(names, name).text);
    const convoy_status status = choices[i]
                                     ? parse_choice(name, value, choices[i], &values[i], error)
                                     : parse_size(name, value, limits[i], &values[i], error);
    options->scheduler = (convoy_scheduler)values[0];
    options->backend = (convoy_backend)values[1];
    options->vector = (convoy_vector)values[2];
    options->threads = values[3];
    options->bank_size = (uint32_t)values[4];
    return status;
}

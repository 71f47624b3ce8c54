/* options.c - run options from text, so that every interface spells and checks them alike. */
#include <ctype.h>
#include <stdlib.h>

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

/* A number with one of the units s, m, min, h and d, or none for seconds. NaN if it is not that. */
static double seconds_with_unit(const char *text)
{
    static const double units[] = {1, 60, 60, 3600, 86400};
    cv_phrase number = cv_suffixed(text, "");
    size_t length = strlen(number.text);
    while (length > 0 && isalpha((unsigned char)number.text[length - 1]))
        length--;
    const int unit = number.text[length] ? cv_word_index("s m min h d", number.text + length) : 0;
    while (length > 0 && number.text[length - 1] == ' ')
        length--;
    number.text[length] = '\0';
    double value = NAN;
    return unit >= 0 && cv_parse_number(number.text, &value) ? value * units[unit] : NAN;
}

/* H:MM:SS or D-H:MM:SS, as Slurm has them. Not H:MM, which it reads as minutes and seconds. */
static double seconds_on_clock(const char *text)
{
    static const struct {
        char end;
        double seconds;
    } fields[] = {{'-', 86400}, {':', 3600}, {':', 60}, {'\0', 1}};
    double seconds = 0;
    for (size_t i = strchr(text, '-') ? 0 : 1; i < sizeof fields / sizeof *fields; i++) {
        const size_t digits = strspn(text, "0123456789");
        if (digits == 0 || text[digits] != fields[i].end)
            return NAN;
        seconds += (double)strtoull(text, NULL, 10) * fields[i].seconds;
        text += digits + 1;
    }
    return seconds;
}

static convoy_status parse_time(const char *name, const char *value, double *seconds,
                                convoy_error *error)
{
    const double parsed = cv_same_name(value, "never") ? INFINITY
                          : strchr(value, ':')         ? seconds_on_clock(value)
                                                       : seconds_with_unit(value);
    if (!(parsed > 0))
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s is '%.60s', but must be a time above zero, as in 90s, 30m, 12h, 2d or "
                       "11:55:00; or never",
                       name, value);
    *seconds = parsed;
    return CONVOY_OK;
}

convoy_status convoy_options_set(convoy_options *options, const char *name, const char *value,
                                 convoy_error *error)
{
    if (cv_same_name(name, "max_time"))
        return parse_time(name, value, &options->max_seconds, error);
    if (cv_same_name(name, "checkpoint")) {
        options->skip_state = cv_same_name(value, "never");
        return parse_time(name, value, &options->checkpoint_seconds, error);
    }
    const char *names = "scheduler backend vector threads bank_size max_time checkpoint";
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

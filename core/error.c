#include "core/error.h"

#include <stdarg.h>

#include "core/text.h"

void cv_set_message(convoy_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        *c = cv_printable(*c);
}

convoy_status cv_executor_status(const convoy_executor *executor, convoy_error *error)
{
    const char *failure = convoy_executor_error(executor);
    return failure ? cv_fail(error, CONVOY_FAILED, "%s", failure) : CONVOY_OK;
}

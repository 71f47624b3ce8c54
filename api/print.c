/* print.c - print each kind of result in the form that suits it. */
#include "core/output/print.h"

#include <string.h>

convoy_status convoy_result_print(const convoy_result *result, FILE *stream, convoy_error *error)
{
    const cv_phrase kind = cv_result_value(result, "kind");
    if (strcmp(kind.text, "run") == 0)
        cv_print_run(result, stream);
    else if (strcmp(kind.text, "sweep") == 0)
        cv_print_sweep(result, stream);
    else if (strcmp(kind.text, "compare") == 0)
        cv_print_comparison(result, stream);
    else
        cv_print_attributes(result, stream);
    return cv_finish_printing(stream, error);
}

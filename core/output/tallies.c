#include "core/output/tallies.h"

#include <inttypes.h>
#include <string.h>

const char *cv_mesh_axis_names(const char *type)
{
    return strcmp(type, "cylindrical") == 0 ? "r phi z"
           : strcmp(type, "spherical") == 0 ? "r theta phi"
                                            : "x y z";
}

cv_word cv_part_name(const char *table, int64_t id, const char *part)
{
    cv_word name;
    snprintf(name.text, sizeof name.text, "%.10s_%" PRId64 "%s%.24s", table, id, *part ? "_" : "",
             part);
    return name;
}

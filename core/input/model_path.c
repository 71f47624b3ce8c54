/* model_path.c - the paths that people type for the values of a model. */
#include "core/input/model.h"

const char *cv_coefficient_names(int type)
{
    static const char *const names[] = {"x0",          "y0",          "z0",
                                        "y0 z0 r",     "x0 z0 r",     "x0 y0 r",
                                        "x0 y0 z0 r2", "x0 y0 z0 r2", "x0 y0 z0 r2",
                                        "a b c d",     "x0 y0 z0 r",  "a b c d e f g h j k"};
    return names[type];
}

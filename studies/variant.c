#include "studies/variant.h"

#include "core/error.h"
#include "problems/families.h"

void cv_variant_open(cv_variant *variant, const convoy_input *original, convoy_error *error)
{
    *variant = (cv_variant){.input = *original};
    variant->input.arena = (cv_arena){0};
    variant->input.root = cv_node_copy(&variant->input.arena, NULL, NULL, original->root);
    variant->status = variant->input.root ? CONVOY_OK : cv_out_of_memory(error);
}

void cv_variant_put(cv_variant *variant, const char *path, const cv_node *value,
                    convoy_error *error)
{
    if (variant->status == CONVOY_OK)
        variant->status =
            value ? cv_input_put(&variant->input, path, value, error) : cv_out_of_memory(error);
}

convoy_status cv_variant_build(cv_variant *variant, convoy_error *error)
{
    return variant->status == CONVOY_OK
               ? cv_problem_build(&variant->input, &variant->problem, error)
               : variant->status;
}

void cv_variant_close(cv_variant *variant)
{
    cv_problem_free(&variant->problem);
    cv_arena_free(&variant->input.arena);
}

#include "core/problem.h"

static bool make_room(cv_arena *arena, cv_problem *problem, size_t count)
{
    cv_quantity *quantities = cv_arena_array(arena, count, sizeof *quantities);
    cv_quantity_place *places = cv_arena_array(arena, count + 1, sizeof *places);
    if (!quantities || !places)
        return false;
    for (size_t q = 0; q < problem->quantity_count; q++) {
        quantities[q] = problem->quantities[q];
        places[q + 1] = problem->places[q + 1];
    }
    problem->quantities = quantities;
    problem->places = places;
    return true;
}

void cv_add_quantities(cv_arena *arena, cv_problem *problem, const cv_quantity *added, size_t count)
{
    if (!make_room(arena, problem, problem->quantity_count + count))
        return;
    for (const cv_quantity *quantity = added; quantity < added + count; quantity++) {
        const size_t q = problem->quantity_count++;
        problem->quantities[q] = *quantity;
        problem->places[q + 1].value = problem->places[q].value + cv_quantity_size(quantity);
        problem->places[q + 1].scalar = problem->places[q].scalar + !quantity->axes[0];
    }
}

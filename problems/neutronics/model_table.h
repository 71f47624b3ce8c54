/* model_table.h - make one of the tables that a problem's model points to. */
#ifndef CV_PROBLEMS_NEUTRONICS_MODEL_TABLE_H
#define CV_PROBLEMS_NEUTRONICS_MODEL_TABLE_H

#include "core/input/reader.h"
#include "core/problem.h"

/* Zeroed room in the problem's arena, for at least one entry. The pointer at `member`, in the
 * problem's model, is set to it and listed for back ends to copy. NULL once reading has failed. */
static inline void *cv_new_model_table(cv_reader *reader, cv_problem *problem, void *member,
                                       size_t count, size_t size)
{
    count += count == 0;
    void *table = cv_is_reading(reader) ? cv_arena_array(&problem->arena, count, size) : NULL;
    if (!table) {
        reader->arena->failed |= problem->arena.failed;
        return NULL;
    }
    memcpy(member, (const void *)&table, sizeof table);
    cv_list_table(problem, member, count * size);
    return table;
}

/* The same for a table that exists already. */
#define CV_SET_TABLE(problem, member, table, count) \
    ((member) = (table), cv_list_table(problem, &(member), (count) * sizeof *(member)))

#endif

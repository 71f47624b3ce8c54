#include <stdlib.h>

#include "problems/continuous/nuclide.h"

typedef struct {
    const cv_reaction *reaction;
    uint32_t opening_row; /* the first at which it is not 0 */
} member;

static int by_opening(const void *first, const void *second)
{
    const member *a = first, *b = second;
    if (a->opening_row != b->opening_row)
        return a->opening_row < b->opening_row ? -1 : 1;
    return (int)a->reaction->mt - (int)b->reaction->mt;
}

static uint32_t list_members(const cv_nuclide_reading *reading, bool (*is_member)(uint32_t mt),
                             member *members)
{
    uint32_t count = 0;
    for (uint32_t mt = 0; mt < CV_MT_LIMIT; mt++) {
        const cv_reaction *reaction = cv_own_reaction(reading, mt);
        if (!reaction || !is_member(mt))
            continue;
        uint32_t zeros = 0;
        while (zeros < reaction->rows && reaction->values[zeros] == 0)
            zeros++;
        members[count++] = (member){reaction, reaction->first_row + zeros};
    }
    qsort(members, count, sizeof *members, by_opening);
    return count;
}

/* Add the alias table of the first `open` members at a row, and return their cross section. */
static double append_row(cv_table_builder *builder, const member *members, uint32_t open,
                         uint32_t row)
{
    double weights[CV_MT_LIMIT], sum = 0;
    for (uint32_t i = 0; i < open; i++) {
        const cv_reaction *reaction = members[i].reaction;
        const uint32_t place = row - reaction->first_row;
        weights[i] = place < reaction->rows ? reaction->values[place] : 0;
        sum += weights[i];
    }
    const uint32_t start = CV_APPEND(builder, channel_picks, NULL, open);
    if (open && cv_is_building(builder))
        cv_alias_build(weights, open, (cv_alias_entry *)builder->channel_picks.items + start);
    return sum;
}

cv_channel_picker cv_build_picker(cv_nuclide_reading *reading, bool (*is_member)(uint32_t mt))
{
    cv_table_builder *builder = reading->builder;
    member members[CV_MT_LIMIT];
    cv_channel_picker picker = {.count = list_members(reading, is_member, members),
                                .first_row = CV_ABSENT,
                                .channels = builder->words.count};
    for (uint32_t i = 0; i < picker.count; i++)
        CV_APPEND(builder, words, &members[i].reaction->channel, 1);
    /* A fission that is alone needs no picking, and would cost a table at every row. */
    if (!picker.count || (picker.count == 1 && is_member(18)))
        return picker;
    picker.first_row = members[0].opening_row - (members[0].opening_row > 0);
    picker.starts = CV_APPEND(builder, words, &builder->channel_picks.count, 1);
    picker.sums = builder->numbers.count;
    for (uint32_t row = picker.first_row, open = 0; row < reading->row_count; row++) {
        while (open < picker.count && members[open].opening_row <= row)
            open++;
        const double sum = append_row(builder, members, open, row);
        CV_APPEND(builder, numbers, &sum, 1);
        CV_APPEND(builder, words, &builder->channel_picks.count, 1);
    }
    return picker;
}

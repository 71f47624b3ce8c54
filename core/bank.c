#include "core/bank.h"

cv_bank cv_bank_open(convoy_executor *executor, const cv_kernels *kernels, uint32_t capacity)
{
    cv_bank bank = {.executor = executor, .kernels = kernels, .capacity = capacity};
    const size_t slots = (size_t)capacity + CV_LANES;
    for (int field = 0; field < kernels->field_count; field++)
        bank.columns.column[field] = convoy_allocate(executor, slots * kernels->field_width[field]);
    bank.spare[0] = convoy_allocate(executor, slots * 4);
    bank.spare[1] = convoy_allocate(executor, slots * 8);
    return bank;
}

void cv_bank_close(cv_bank *bank)
{
    for (int field = 0; field < CV_MAX_FIELDS; field++)
        convoy_release(bank->executor, bank->columns.column[field]);
    convoy_release(bank->executor, bank->spare[0]);
    convoy_release(bank->executor, bank->spare[1]);
}

uint32_t *cv_bank_events(const cv_bank *bank)
{
    return bank->columns.column[CV_EVENT_COLUMN];
}

void cv_bank_keep(cv_bank *bank, const uint32_t *map, uint32_t count)
{
    /* Gathering in place would race, so each column goes to a spare, which then takes its place.
     * Spares are kept zeroed: that frees the other slots, and gives masked lanes safe indices. */
    for (int field = 0; field < bank->kernels->field_count; field++) {
        const size_t width = bank->kernels->field_width[field];
        void *from = bank->columns.column[field], *to = bank->spare[width == 8];
        convoy_gather(bank->executor, from, width, map, count, to);
        convoy_clear(bank->executor, from, bank->extent * width);
        bank->columns.column[field] = to;
        bank->spare[width == 8] = from;
    }
    bank->extent = count;
}

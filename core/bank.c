#include "core/bank.h"

#include "primitives/executor.h"

static cv_columns allocate_columns(const cv_bank *bank, size_t slots)
{
    cv_columns columns = {{NULL}};
    for (int field = 0; field < bank->kernels->field_count; field++)
        columns.column[field] =
            convoy_allocate(bank->executor, slots * bank->kernels->field_width[field]);
    return columns;
}

static void release_columns(const cv_bank *bank, const cv_columns *columns)
{
    for (int field = 0; field < CV_MAX_FIELDS; field++)
        convoy_release(bank->executor, columns->column[field]);
}

static void open_stores(cv_bank *bank, uint32_t store_bytes)
{
    /* An odd number of cache lines, or the same place in every store would share one cache set. */
    cv_reserves *reserves = &bank->reserves;
    reserves->store_bytes = ((store_bytes + 63) / 64 | 1) * 64;
    reserves->stores =
        convoy_allocate(bank->executor, (size_t)bank->capacity * reserves->store_bytes);
    reserves->store_of_slot = convoy_allocate(bank->executor, bank->capacity * sizeof(uint32_t));
    /* Every slot is free, so the map of the free ones is 0, 1, 2 ... */
    uint64_t *count = convoy_allocate(bank->executor, sizeof *count);
    convoy_select(bank->executor, cv_bank_events(bank), bank->capacity, CV_FREE, CV_FREE,
                  reserves->store_of_slot, count);
    convoy_release(bank->executor, count);
}

cv_bank cv_bank_open(convoy_executor *executor, const cv_kernels *kernels, uint32_t capacity,
                     uint32_t store_bytes)
{
    cv_bank bank = {.executor = executor, .kernels = kernels, .capacity = capacity};
    const size_t slots = (size_t)capacity + CV_LANES;
    bank.columns = allocate_columns(&bank, slots);
    bank.spare[0] = convoy_allocate(executor, slots * 4);
    bank.spare[1] = convoy_allocate(executor, slots * 8);
    bank.cursors = convoy_allocate(executor, 2 * sizeof *bank.cursors);
    if (bank.cursors)
        cv_bank_turn_cursor(&bank);
    if (store_bytes)
        open_stores(&bank, store_bytes);
    return bank;
}

void cv_bank_close(cv_bank *bank)
{
    release_columns(bank, &bank->columns);
    release_columns(bank, &bank->reserves.stack);
    void *arrays[] = {bank->spare[0], bank->spare[1], bank->cursors, bank->reserves.stores,
                      bank->reserves.store_of_slot};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        convoy_release(bank->executor, arrays[i]);
}

uint32_t *cv_bank_events(const cv_bank *bank)
{
    return bank->columns.column[CV_EVENT_COLUMN];
}

void cv_bank_turn_cursor(cv_bank *bank)
{
    const bool wrote_first = bank->reserves.cursor_after == &bank->cursors[0];
    bank->reserves.cursor = &bank->cursors[!wrote_first];
    bank->reserves.cursor_after = &bank->cursors[wrote_first];
}

void cv_bank_reserve_stack(cv_bank *bank, uint32_t stacked, size_t more)
{
    if (stacked + more <= bank->stack_capacity)
        return;
    if (stacked + more > INT32_MAX) {
        cv_executor_fail(bank->executor,
                         "over 2^31 secondaries could be waiting; use a smaller bank");
        return;
    }
    bank->stack_capacity = 2 * (stacked + more);
    const cv_columns larger = allocate_columns(bank, bank->stack_capacity);
    for (int field = 0; field < bank->kernels->field_count; field++)
        convoy_copy(bank->executor, larger.column[field], bank->reserves.stack.column[field],
                    (size_t)stacked * bank->kernels->field_width[field]);
    release_columns(bank, &bank->reserves.stack);
    bank->reserves.stack = larger;
}

/* The live particles' stores go to the front with them, and the other stores follow. */
static void keep_stores(cv_bank *bank, const uint32_t *live_map, uint32_t live, uint64_t *count)
{
    convoy_executor *executor = bank->executor;
    uint32_t *stores = bank->reserves.store_of_slot, *moved = bank->spare[0],
             *free_map = bank->spare[1];
    const size_t bytes = bank->extent * sizeof *stores;
    convoy_select(executor, cv_bank_events(bank), bank->extent, CV_FREE, CV_FREE, free_map, count);
    convoy_gather(executor, stores, sizeof *stores, live_map, live, moved);
    convoy_gather(executor, stores, sizeof *stores, free_map, bank->extent - live, moved + live);
    convoy_copy(executor, stores, moved, bytes);
    convoy_clear(executor, moved, bytes);
    convoy_clear(executor, free_map, bytes);
}

void cv_bank_keep(cv_bank *bank, const uint32_t *map, uint32_t live, uint64_t *count)
{
    if (bank->reserves.stores)
        keep_stores(bank, map, live, count);
    /* Gathering in place would race, so each column goes to a spare, which then takes its place.
     * Spares are kept zeroed: that frees the other slots, and gives masked lanes safe indices. */
    for (int field = 0; field < bank->kernels->field_count; field++) {
        const size_t width = bank->kernels->field_width[field];
        void *from = bank->columns.column[field], *to = bank->spare[width == 8];
        convoy_gather(bank->executor, from, width, map, live, to);
        convoy_clear(bank->executor, from, bank->extent * width);
        bank->columns.column[field] = to;
        bank->spare[width == 8] = from;
    }
    bank->extent = live;
}

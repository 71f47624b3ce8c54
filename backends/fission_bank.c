#include "backends/fission_bank.h"

#include <stdlib.h>

#include "backends/mpi/ranks.h"
#include "core/error.h"
#include "core/random.h"
#include "primitives/executor.h"

enum {
    STRETCH = 1024 /* of sites or indices, copied to or from the back end at once */
};

/* A rank's teeth beside its next stretch: how many lie before it, in it and after it; and how many
 * of the stretch's histories come before the teeth that it keeps, and after them. */
typedef struct {
    size_t to_earlier, kept, to_later, from_earlier, from_later;
} traffic;

static size_t own_count(const cv_fission_bank *bank, const uint64_t *bounds)
{
    return bounds[cv_rank(bank->ranks) + 1] - bounds[cv_rank(bank->ranks)];
}

static void *grown(const cv_fission_bank *bank, void *array, size_t width, size_t length)
{
    void *larger = convoy_allocate(bank->executor, length * width);
    convoy_copy(bank->executor, larger, array, bank->capacity * width);
    convoy_release(bank->executor, array);
    return larger;
}

/* A vector loop of births runs on past the last history, and follows whatever index it finds
 * there. So `parent_of` is padded, and the two arrays of sites are always of one length. */
static void reserve(cv_fission_bank *bank, size_t needed)
{
    if (needed <= bank->capacity && bank->parents)
        return;
    cv_lineage *lineage = &bank->lineage;
    const size_t capacity = bank->ranks ? needed + needed / 4 + 1 : needed;
    lineage->parents = bank->parents = grown(bank, bank->parents, sizeof(cv_site), capacity);
    lineage->sites = grown(bank, lineage->sites, sizeof(cv_site), capacity);
    lineage->yields = grown(bank, lineage->yields, sizeof(uint64_t), capacity);
    lineage->parent_of = bank->parent_of =
        grown(bank, bank->parent_of, sizeof(uint32_t), capacity + CV_LANES);
    bank->capacity = capacity;
}

convoy_status cv_fission_bank_open(cv_fission_bank *bank, convoy_executor *executor,
                                   convoy_ranks *ranks, const cv_settings *settings,
                                   convoy_error *error)
{
    const size_t size = settings->generation_size, count = (size_t)cv_rank_count(ranks);
    const uint64_t units = ((uint64_t)1 << __builtin_clzll(size)) / 2 / (uint64_t)CV_MOST_YIELD;
    *bank = (cv_fission_bank){executor,
                              ranks,
                              settings->seed,
                              .size = size,
                              .bounds = calloc(2 * (count + 1), sizeof(uint64_t)),
                              .lineage = {.k = 1, .units_per_neutron = (double)units}};
    if (!bank->bounds)
        return cv_out_of_memory(error);
    bank->teeth = bank->bounds + count + 1;
    for (size_t rank = 0; rank <= count; rank++)
        bank->bounds[rank] = size * rank / count;
    reserve(bank, own_count(bank, bank->bounds));
    return cv_executor_status(executor, error);
}

void cv_fission_bank_close(cv_fission_bank *bank)
{
    void *arrays[] = {bank->parents, bank->lineage.sites, bank->parent_of, bank->lineage.yields};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        convoy_release(bank->executor, arrays[i]);
    free(bank->bounds);
}

cv_lineage cv_fission_bank_begin(cv_fission_bank *bank, uint64_t first_history, bool is_active)
{
    bank->first_history = first_history;
    bank->lineage.first_history = first_history + bank->bounds[cv_rank(bank->ranks)];
    bank->lineage.is_active = is_active;
    return bank->lineage;
}

/* Copy to the host the sites that `count` entries of `parent_of` point to. Those mostly ascend, so
 * a stretch of them needs only a stretch of the sites. */
static void download_parents(const cv_fission_bank *bank, const cv_site *from, size_t first_entry,
                             size_t count, cv_site *to)
{
    uint32_t indices[STRETCH] = {0};
    cv_site sites[STRETCH] = {0};
    for (size_t i = 0, first = 0, held = 0; i < count; i++) {
        if (i % STRETCH == 0)
            convoy_download(bank->executor, indices, bank->parent_of + first_entry + i,
                            cv_least(STRETCH, count - i) * sizeof *indices);
        const size_t index = indices[i % STRETCH];
        if (index - first >= held) {
            first = index;
            held = cv_least(STRETCH, bank->capacity - first);
            convoy_download(bank->executor, sites, from + first, held * sizeof *sites);
        }
        to[i] = sites[index - first];
    }
}

/* Point `count` entries of `parent_of` at as many sites in a row. */
static void number_parents(const cv_fission_bank *bank, size_t first_entry, size_t count,
                           size_t first_site)
{
    uint32_t indices[STRETCH];
    for (size_t done = 0; done < count; done += STRETCH) {
        for (size_t i = 0; i < STRETCH; i++)
            indices[i] = (uint32_t)(first_site + done + i);
        convoy_upload(bank->executor, bank->parent_of + first_entry + done, indices,
                      cv_least(STRETCH, count - done) * sizeof *indices);
    }
}

/* Turn the ranks' total yields, in `teeth`, into the bounds of their teeth. Returns their sum. A
 * tooth that rounding leaves past the end is on the last rank with any yield. */
static uint64_t lay_comb(cv_fission_bank *bank, cv_comb *comb)
{
    const int count = cv_rank_count(bank->ranks), own = cv_rank(bank->ranks);
    uint64_t total = 0, before = 0;
    for (int rank = 0; rank < count; rank++)
        total += bank->teeth[rank];
    if (total == 0)
        return 0;
    const cv_comb whole = {
        .density = (double)bank->size / (double)total,
        .offset = cv_uniforms_in(bank->seed, CV_STREAM_COMB, bank->first_history, 0).first};
    for (int rank = 0; rank < count; rank++) {
        const uint64_t yield = bank->teeth[rank];
        bank->teeth[rank] =
            before < total ? cv_least(cv_teeth_within(whole, before), bank->size) : bank->size;
        if (rank == own)
            *comb = (cv_comb){whole.density, whole.offset, before, bank->teeth[rank]};
        before += yield;
    }
    bank->teeth[count] = bank->size;
    return total;
}

static size_t part_before(const uint64_t *stretch, uint64_t place)
{
    return cv_least(stretch[1], place > stretch[0] ? place : stretch[0]) - stretch[0];
}

static traffic plan_traffic(const uint64_t *have, const uint64_t *want)
{
    const size_t to_earlier = part_before(have, want[0]), from_earlier = part_before(want, have[0]);
    const size_t kept = part_before(have, want[1]) - to_earlier;
    return (traffic){to_earlier, kept, have[1] - have[0] - to_earlier - kept, from_earlier,
                     want[1] - want[0] - from_earlier - kept};
}

/* List the sites under `count` of this rank's teeth, from its `first` on, in `parent_of`. */
static void comb_into(const cv_fission_bank *bank, cv_comb comb, size_t first, size_t count,
                      size_t first_entry)
{
    comb.first_tooth += first;
    cv_comb_through(bank->executor, bank->lineage.yields, own_count(bank, bank->bounds), comb,
                    count, bank->parent_of + first_entry);
}

/* Sites that arrive go after this rank's own, which stay where they are. */
static convoy_status move_sites(cv_fission_bank *bank, cv_comb comb, traffic t,
                                const uint64_t *bounds, convoy_error *error)
{
    const size_t own = own_count(bank, bank->bounds);
    const size_t leaving = t.to_earlier + t.to_later, arriving = t.from_earlier + t.from_later;
    reserve(bank, own + arriving > leaving + t.kept ? own + arriving : leaving + t.kept);
    reserve(bank, own_count(bank, bounds));
    cv_site *buffer = malloc((leaving + arriving + 1) * sizeof *buffer);
    convoy_status status =
        buffer ? cv_executor_status(bank->executor, error) : cv_out_of_memory(error);
    if (status == CONVOY_OK) {
        comb_into(bank, comb, 0, t.to_earlier, 0);
        comb_into(bank, comb, t.to_earlier + t.kept, t.to_later, t.to_earlier);
        download_parents(bank, bank->lineage.sites, 0, leaving, buffer);
        status = cv_executor_status(bank->executor, error);
    }
    status = cv_ranks_meet(bank->ranks, CV_TO_MOVE_SITES, status, error);
    if (status == CONVOY_OK) {
        cv_messenger *messenger = bank->ranks->messenger;
        messenger->shift(messenger,
                         (cv_shift){bank->teeth, bounds, buffer, buffer + leaving, sizeof *buffer});
        convoy_upload(bank->executor, bank->lineage.sites + own, buffer + leaving,
                      arriving * sizeof *buffer);
        number_parents(bank, 0, t.from_earlier, own);
        number_parents(bank, t.from_earlier + t.kept, t.from_later, own + t.from_earlier);
        bank->bytes_moved += (leaving + arriving) * sizeof *buffer;
    }
    free(buffer);
    return status;
}

static convoy_status sum_yields(cv_fission_bank *bank, convoy_error *error)
{
    const size_t own = own_count(bank, bank->bounds);
    uint64_t total = 0;
    cv_accumulate(bank->executor, bank->lineage.yields, own);
    if (own)
        convoy_download(bank->executor, &total, bank->lineage.yields + own - 1, sizeof total);
    bank->teeth[0] = total;
    const convoy_status status =
        cv_ranks_meet(bank->ranks, CV_TO_BREED, cv_executor_status(bank->executor, error), error);
    if (status == CONVOY_OK && bank->ranks)
        bank->ranks->messenger->gather(bank->ranks->messenger, &total, bank->teeth, sizeof total);
    return status;
}

static void start_from_parents(cv_fission_bank *bank, double k)
{
    bank->lineage.history_mask = UINT64_MAX;
    bank->lineage.has_parents = 1;
    bank->lineage.k = k;
}

convoy_status cv_fission_bank_breed(cv_fission_bank *bank, const uint64_t *bounds, double *k,
                                    convoy_error *error)
{
    cv_lineage *lineage = &bank->lineage;
    cv_comb comb = {0};
    convoy_status status = sum_yields(bank, error);
    const uint64_t total = status == CONVOY_OK ? lay_comb(bank, &comb) : 0;
    *k = (double)total / lineage->units_per_neutron / (double)bank->size;
    if (total == 0)
        return status;
    const int rank = cv_rank(bank->ranks);
    const traffic t = plan_traffic(bank->teeth + rank, bounds + rank);
    if (bank->ranks && (status = move_sites(bank, comb, t, bounds, error)) != CONVOY_OK)
        return status;
    comb_into(bank, comb, t.to_earlier, t.kept, t.from_earlier);
    convoy_clear(bank->executor, lineage->yields, own_count(bank, bank->bounds) * sizeof(uint64_t));
    memmove(bank->bounds, bounds, ((size_t)cv_rank_count(bank->ranks) + 1) * sizeof *bounds);
    cv_site *spent = bank->parents;
    lineage->parents = bank->parents = lineage->sites;
    lineage->sites = spent;
    start_from_parents(bank, *k);
    return cv_executor_status(bank->executor, error);
}

/* A rank sends only when it is told to, so that rank 0 is not flooded. */
static void stream_parents(const cv_fission_bank *bank, int sender, cv_site *parents)
{
    cv_messenger *messenger = bank->ranks->messenger;
    const size_t begin = bank->bounds[sender], count = bank->bounds[sender + 1] - begin;
    cv_site sites[STRETCH] = {0};
    if (messenger->rank == 0)
        messenger->send(messenger, sender, CV_TAG_DATA, sites, 0);
    else
        messenger->receive(messenger, 0, CV_TAG_DATA, sites, 0);
    for (size_t done = 0; done < count; done += STRETCH) {
        const size_t length = cv_least(STRETCH, count - done), bytes = length * sizeof *sites;
        if (messenger->rank == 0) {
            messenger->receive(messenger, sender, CV_TAG_DATA, parents + begin + done, bytes);
        } else {
            download_parents(bank, bank->parents, done, length, sites);
            messenger->send(messenger, 0, CV_TAG_DATA, sites, bytes);
        }
    }
}

convoy_status cv_fission_bank_export(const cv_fission_bank *bank, cv_site *parents,
                                     convoy_error *error)
{
    const convoy_status status = cv_ranks_meet(bank->ranks, CV_TO_EXPORT_SITES, CONVOY_OK, error);
    if (status != CONVOY_OK)
        return status;
    const int rank = cv_rank(bank->ranks);
    if (rank == 0)
        download_parents(bank, bank->parents, 0, bank->bounds[1], parents);
    for (int sender = 1; sender < cv_rank_count(bank->ranks); sender++)
        if (rank == 0 || rank == sender)
            stream_parents(bank, sender, parents);
    return cv_ranks_meet(bank->ranks, CV_TO_EXPORT_SITES, cv_executor_status(bank->executor, error),
                         error);
}

convoy_status cv_fission_bank_import(cv_fission_bank *bank, const cv_site *parents, double k,
                                     convoy_error *error)
{
    const size_t own = own_count(bank, bank->bounds);
    number_parents(bank, 0, own, 0);
    convoy_upload(bank->executor, bank->parents, parents + bank->bounds[cv_rank(bank->ranks)],
                  own * sizeof *parents);
    start_from_parents(bank, k);
    return cv_executor_status(bank->executor, error);
}

bool cv_fission_bank_parent(const cv_fission_bank *bank, uint64_t history, cv_site *parent)
{
    if (!bank->lineage.has_parents)
        return false;
    download_parents(bank, bank->parents, history - bank->lineage.first_history, 1, parent);
    return true;
}

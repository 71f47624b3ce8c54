#include "backends/fission_bank.h"

#include "core/random.h"
#include "primitives/executor.h"

enum {
    STRETCH = 1024 /* of sites or indices, copied to or from the back end at once */
};

cv_fission_bank cv_fission_bank_open(convoy_executor *executor, const cv_settings *settings)
{
    const size_t size = settings->generation_size;
    cv_fission_bank bank = {.executor = executor, .seed = settings->seed, .size = size};
    for (int i = 0; i < 2; i++)
        bank.sites[i] = convoy_allocate(executor, size * sizeof(cv_site));
    /* A vector loop of births runs on past the last history. */
    bank.parent_of = convoy_allocate(executor, (size + CV_LANES) * sizeof *bank.parent_of);
    const uint64_t units = ((uint64_t)1 << __builtin_clzll(size)) / 2 / (uint64_t)CV_MOST_YIELD;
    bank.lineage = (cv_lineage){.parents = bank.sites[1],
                                .parent_of = bank.parent_of,
                                .k = 1,
                                .sites = bank.sites[0],
                                .yields = convoy_allocate(executor, size * sizeof(uint64_t)),
                                .units_per_neutron = (double)units};
    return bank;
}

void cv_fission_bank_close(cv_fission_bank *bank)
{
    void *arrays[] = {bank->sites[0], bank->sites[1], bank->parent_of, bank->lineage.yields};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        convoy_release(bank->executor, arrays[i]);
}

cv_lineage cv_fission_bank_begin(cv_fission_bank *bank, uint64_t first_history, bool is_active)
{
    bank->lineage.first_history = first_history;
    bank->lineage.is_active = is_active;
    return bank->lineage;
}

double cv_fission_bank_breed(cv_fission_bank *bank)
{
    cv_lineage *lineage = &bank->lineage;
    uint64_t total = 0;
    cv_accumulate(bank->executor, lineage->yields, bank->size);
    convoy_download(bank->executor, &total, lineage->yields + bank->size - 1, sizeof total);
    if (total == 0)
        return 0;
    const cv_comb comb = {
        (double)bank->size / (double)total,
        cv_uniforms_in(bank->seed, CV_STREAM_COMB, lineage->first_history, 0).first};
    cv_comb_through(bank->executor, lineage->yields, bank->size, comb, bank->size, bank->parent_of);
    convoy_clear(bank->executor, lineage->yields, bank->size * sizeof *lineage->yields);
    lineage->parents = lineage->sites;
    lineage->sites = bank->sites[lineage->sites == bank->sites[0]];
    lineage->history_mask = UINT64_MAX;
    lineage->has_parents = 1;
    lineage->k = (double)total / lineage->units_per_neutron / (double)bank->size;
    return lineage->k;
}

/* The comb's indices ascend, so a stretch of them needs only a stretch of the sites. */
void cv_fission_bank_export(const cv_fission_bank *bank, cv_site *parents)
{
    uint32_t indices[STRETCH] = {0};
    cv_site sites[STRETCH] = {0};
    size_t first = 0, count = 0;
    for (size_t i = 0; i < bank->size; i++) {
        if (i % STRETCH == 0)
            convoy_download(bank->executor, indices, bank->parent_of + i,
                            cv_least(STRETCH, bank->size - i) * sizeof *indices);
        const size_t index = indices[i % STRETCH];
        if (index - first >= count) {
            first = index;
            count = cv_least(STRETCH, bank->size - first);
            convoy_download(bank->executor, sites, bank->lineage.parents + first,
                            count * sizeof *sites);
        }
        parents[i] = sites[index - first];
    }
}

void cv_fission_bank_import(cv_fission_bank *bank, const cv_site *parents, double k)
{
    uint32_t indices[STRETCH];
    for (size_t first = 0; first < bank->size; first += STRETCH) {
        for (size_t i = 0; i < STRETCH; i++)
            indices[i] = (uint32_t)(first + i);
        convoy_upload(bank->executor, bank->parent_of + first, indices,
                      cv_least(STRETCH, bank->size - first) * sizeof *indices);
    }
    convoy_upload(bank->executor, bank->sites[1], parents, bank->size * sizeof *parents);
    bank->lineage.history_mask = UINT64_MAX;
    bank->lineage.has_parents = 1;
    bank->lineage.k = k;
}

bool cv_fission_bank_parent(const cv_fission_bank *bank, uint64_t history, cv_site *parent)
{
    const cv_lineage *lineage = &bank->lineage;
    uint32_t index = 0;
    if (!lineage->has_parents)
        return false;
    convoy_download(bank->executor, &index, &bank->parent_of[history - lineage->first_history],
                    sizeof index);
    convoy_download(bank->executor, parent, &lineage->parents[index], sizeof *parent);
    return true;
}

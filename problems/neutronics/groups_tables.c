/* groups_tables.c - lay the mixtures out as the tables of cv_groups. */
#include "problems/neutronics/groups_mixture.h"
#include "problems/neutronics/model_table.h"

#define ISOTROPIC_LAW ((uint64_t)1 << CV_LAW_START_BITS) /* one bin, whose table comes first */

typedef struct {
    cv_reader *reader;
    const cv_group_data *data;
    cv_problem *problem;
    cv_groups *groups;
    bool delta_tracking, survival_biasing;
    /* One row's outcomes that can happen. */
    double *weights;
    uint32_t *outcomes;
    size_t count;
    cv_alias_entry *scratch;
} builder;

void cv_pack_outcomes(const double *weights, const uint32_t *outcomes, size_t count,
                      cv_alias_entry *scratch, uint64_t *table)
{
    cv_alias_build(weights, count, scratch);
    for (size_t i = 0; i < count; i++) {
        const size_t alias = (size_t)scratch[i].alias;
        const uint64_t own = outcomes ? outcomes[i] : i;
        const uint64_t other = outcomes ? outcomes[alias] : alias;
        const uint64_t share = (uint64_t)(cv_max(scratch[i].threshold, 0) * 0x1p36 + 0.5);
        /* A share of 1 has no room, so it is written as all the other outcome's. */
        table[i] = share >> 36 ? own : (share << CV_OUTCOME_BITS | own) << CV_OUTCOME_BITS | other;
    }
}

/* Zeroed room for a table of 8-byte entries, which `member` of the model then points to. */
static void *new_table(const builder *b, void *member, size_t count)
{
    if (count > CV_MAX_GROUP_TABLE)
        cv_reject(b->reader, b->data->mixtures->library.description->library_node,
                  "the multigroup tables would need %zu entries, and the limit is 2^28; use fewer "
                  "groups or materials",
                  count);
    return cv_new_model_table(b->reader, b->problem, member, count, sizeof(uint64_t));
}

static void copy_table(const builder *b, void *member, const double *values, size_t count)
{
    double *table = new_table(b, member, count);
    if (table)
        memcpy(table, values, count * sizeof *table);
}

static void add_cross_sections(const builder *b)
{
    const cv_group_data *data = b->data;
    cv_groups *groups = b->groups;
    copy_table(b, (void *)&groups->edges, data->edges, data->count + 1);
    copy_table(b, (void *)&groups->total, data->total, data->row_count);
    copy_table(b, (void *)&groups->nu_fission, data->nu_fission, data->row_count);
    double *absorption = new_table(b, (void *)&groups->absorption, data->row_count);
    double *majorant = new_table(b, (void *)&groups->majorant, data->count);
    double *responses =
        new_table(b, (void *)&groups->responses, data->mixtures->response_count * data->row_count);
    if (!cv_is_reading(b->reader))
        return;
    cv_fill_group_responses(data, responses);
    for (size_t row = CV_FIRST_MATTER * data->count; row < data->row_count; row++) {
        const cv_mixed_medium medium = data->mixtures->media[row / data->count];
        const size_t g = row % data->count;
        absorption[row] = medium.scale * medium.mixture->constants.vectors[CV_MG_ABSORPTION][g];
        majorant[g] = cv_max(majorant[g], data->total[row]);
    }
    for (size_t g = 0; g < data->count; g++)
        majorant[g] = majorant[g] > 0 ? majorant[g] : 1e-30;
}

static void offer(builder *b, size_t outcome, double weight)
{
    if (weight > 0) {
        b->outcomes[b->count] = (uint32_t)outcome;
        b->weights[b->count++] = weight;
    }
}

/* The total less the absorption is the chance to scatter, and the matrix only shares that out. */
static void list_collisions(builder *b, const cv_mixture *mixture, size_t row)
{
    const size_t g = row % b->data->count;
    const double total = b->groups->total[row], absorption = b->groups->absorption[row];
    if (b->delta_tracking)
        offer(b, CV_OUTCOME_NOTHING, b->groups->majorant[g] - total);
    const double absorbed = b->survival_biasing && absorption < total ? 0 : absorption;
    offer(b, CV_OUTCOME_ABSORBED, absorbed);
    const cv_transfers *matrix = &mixture->constants.transfers;
    const double nu_scatter = mixture->constants.vectors[CV_MG_NU_SCATTER][g];
    for (size_t t = matrix->start[g], to = matrix->first[g]; t < matrix->start[g + 1]; t++, to++)
        if (matrix->nu_scatter[t] > 0)
            offer(b, CV_OUTCOME_FIRST_GROUP + to,
                  (total - absorbed) * (matrix->nu_scatter[t] / nu_scatter));
}

static void list_births(builder *b, const cv_mixture *mixture, size_t row)
{
    const size_t g = row % b->data->count;
    const cv_group_emission *emissions = mixture->constants.emissions;
    for (size_t to = 0; b->data->nu_fission[row] > 0 && to < b->data->count; to++) {
        double weight = 0;
        for (size_t e = 0; e < b->data->mixtures->library.emission_count; e++)
            weight += emissions[e].yield[g] * emissions[e].spectrum[g * emissions[e].stride + to];
        offer(b, CV_OUTCOME_FIRST_GROUP + to, weight);
    }
}

typedef void lister(builder *b, const cv_mixture *mixture, size_t row);

static void list_row(builder *b, lister *list, size_t row, size_t otherwise)
{
    const cv_mixture *mixture = b->data->mixtures->media[row / b->data->count].mixture;
    b->count = 0;
    if (mixture)
        list(b, mixture, row);
    if (b->count == 0)
        offer(b, otherwise, 1);
}

/* Returns the width, which is that of the widest row. */
static size_t add_picks(builder *b, void *member, lister *list, size_t otherwise)
{
    const size_t rows = b->data->row_count;
    size_t width = 1;
    for (size_t row = 0; row < rows && rows * width <= CV_MAX_GROUP_TABLE; row++) {
        list_row(b, list, row, otherwise);
        width = b->count > width ? b->count : width;
    }
    uint64_t *table = new_table(b, member, rows * width);
    for (size_t row = 0; table && row < rows; row++) {
        list_row(b, list, row, otherwise);
        for (size_t i = b->count; i < width; i++) {
            b->weights[i] = 0;
            b->outcomes[i] = b->outcomes[0];
        }
        cv_pack_outcomes(b->weights, b->outcomes, width, b->scratch, table + row * width);
    }
    return width;
}

typedef struct {
    size_t transfers, cosines;
    bool has_multiplicity;
} census;

static census number_transfers(const cv_group_data *data)
{
    census found = {0, 1, false};
    for (size_t material = 0; material < data->mixtures->material_count; material++) {
        for (cv_mixture *m = data->mixtures->by_material[material]; m; m = m->next) {
            const cv_transfers *matrix = &m->constants.transfers;
            m->first_transfer = found.transfers;
            found.transfers += matrix->start[data->count];
            found.cosines += m->cosine_count;
            for (size_t t = 0; t < matrix->start[data->count]; t++)
                found.has_multiplicity |= matrix->multiplicity[t] != 1;
        }
    }
    return found;
}

static void copy_transfers(const cv_group_data *data, double *multiplicity, uint64_t *laws,
                           uint64_t *cosines)
{
    size_t used = 1;
    for (size_t material = 0; material < data->mixtures->material_count; material++) {
        for (const cv_mixture *m = data->mixtures->by_material[material]; m; m = m->next) {
            const cv_transfers *matrix = &m->constants.transfers;
            const size_t count = matrix->start[data->count];
            if (count)
                memcpy(multiplicity + m->first_transfer, matrix->multiplicity,
                       count * sizeof(double));
            for (size_t t = 0; laws && t < count; t++)
                laws[m->first_transfer + t] =
                    m->laws && m->laws[t] ? m->laws[t] + used : ISOTROPIC_LAW;
            if (cosines && m->cosines)
                memcpy(cosines + used, m->cosines, m->cosine_count * sizeof *cosines);
            used += m->cosine_count;
        }
    }
}

static void add_transfers(const builder *b)
{
    const cv_group_data *data = b->data;
    const census found = number_transfers(data);
    const bool has_laws = found.cosines > 1;
    cv_groups *groups = b->groups;
    groups->multiplies = found.has_multiplicity;
    uint64_t *base = new_table(b, (void *)&groups->transfer_base, data->row_count);
    double *multiplicity = new_table(b, (void *)&groups->multiplicity, found.transfers + 1);
    uint64_t *laws = has_laws ? new_table(b, (void *)&groups->law_start, found.transfers) : NULL;
    uint64_t *cosines = has_laws ? new_table(b, (void *)&groups->cosines, found.cosines) : NULL;
    if (!cv_is_reading(b->reader))
        return;
    copy_transfers(data, multiplicity, laws, cosines);
    for (size_t row = CV_FIRST_MATTER * data->count; row < data->row_count; row++) {
        const cv_mixture *mixture = data->mixtures->media[row / data->count].mixture;
        const cv_transfers *matrix = &mixture->constants.transfers;
        const size_t g = row % data->count;
        base[row] = mixture->first_transfer + matrix->start[g] - matrix->first[g];
    }
}

void cv_group_tables(cv_reader *reader, cv_group_data *data, bool delta_tracking,
                     bool survival_biasing, cv_problem *problem, cv_groups *in_model)
{
    if (!cv_is_reading(reader))
        return;
    *in_model = (cv_groups){.count = data->count, .row_count = data->row_count};
    const size_t most = CV_OUTCOME_FIRST_GROUP + data->count;
    builder b = {reader,
                 data,
                 problem,
                 in_model,
                 delta_tracking,
                 survival_biasing,
                 .weights = cv_reader_array(reader, most, sizeof(double)),
                 .outcomes = cv_reader_array(reader, most, sizeof(uint32_t)),
                 .scratch = cv_reader_array(reader, most, sizeof(cv_alias_entry))};
    add_cross_sections(&b);
    if (!cv_is_reading(reader))
        return;
    in_model->outcome_width =
        add_picks(&b, (void *)&in_model->outcomes, list_collisions, CV_OUTCOME_NOTHING);
    in_model->birth_width =
        add_picks(&b, (void *)&in_model->births, list_births, CV_OUTCOME_FIRST_GROUP);
    add_transfers(&b);
}

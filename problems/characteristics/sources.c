/* sources.c - share a model's fixed sources among regions and groups.
 *
 * A source that is even throughout a box is shared exactly, since the box cuts the regions. Any
 * other is sampled, with random numbers that are the same in every run.
 */
#include "problems/characteristics/layout.h"

enum {
    MOST_BOXES = 64,
    POSITIONS = 1 << 20, /* over all sources */
    ENERGIES = 1 << 20,  /* over all sources and pieces */
    LEAST_SAMPLES = 256
};

bool cv_box_of_source(const cv_sources *sources, size_t index, double (*edges)[2])
{
    const cv_source *source = &sources->list[index];
    bool is_box = source->coordinates == CV_CARTESIAN && sources->choice.count <= MOST_BOXES;
    for (int axis = 0; axis < 3 && is_box; axis++) {
        const cv_source_piece *piece = &sources->pieces[source->position[axis].first];
        is_box = source->position[axis].count == 1 && piece->kind == CV_PIECE_FLAT;
        edges[axis][0] = piece->low + cv_component(source->origin, axis);
        edges[axis][1] = piece->high + cv_component(source->origin, axis);
    }
    return is_box;
}

static double *chances_of(cv_workshop *shop, const cv_sources *sources, cv_mixed_law law)
{
    double *chances = cv_scratch(shop, (size_t)law.count, sizeof *chances);
    chances[0] = law.count == 1;
    for (int32_t i = 0; law.count > 1 && i < law.count; i++) {
        const cv_alias_entry entry = sources->picks[law.first + i];
        chances[i] += entry.threshold / law.count;
        chances[entry.alias] += (1 - entry.threshold) / law.count;
    }
    return chances;
}

static size_t samples_for(double share, size_t all)
{
    return (size_t)fmax(LEAST_SAMPLES, share * (double)all);
}

/* Evenly spaced quantiles, where a piece has them. */
static double nth_energy(const cv_source_piece *piece, double u, cv_stream *stream)
{
    if (piece->kind == CV_PIECE_FLAT)
        return piece->low + u * (piece->high - piece->low);
    return piece->kind < CV_PIECE_CUT_NORMAL ? cv_piece_quantile(piece, u)
                                             : cv_sample_piece(piece, stream);
}

static void find_spectrum(const cv_layout *layout, const cv_source *source, double share,
                          double *spectrum)
{
    const cv_neutron_model *model = layout->plan->model;
    const double *chances = chances_of(layout->shop, &model->sources, source->energy);
    cv_stream stream = {0};
    memset(spectrum, 0, model->groups.count * sizeof *spectrum);
    for (int32_t p = 0; p < source->energy.count; p++) {
        const cv_source_piece *piece = &model->sources.pieces[source->energy.first + p];
        const size_t count =
            piece->low == piece->high ? 1 : samples_for(share * chances[p], ENERGIES);
        for (size_t i = 0; i < count; i++) {
            const double energy = nth_energy(piece, ((double)i + 0.5) / (double)count, &stream);
            if (energy >= source->lowest && energy <= source->highest)
                spectrum[cv_group_of(&model->groups, energy)] += chances[p] / (double)count;
        }
    }
}

/* A region, and its part of one source. */
typedef struct {
    size_t region;
    double weight;
} portion;

static double volume_of(const cv_layout *layout, size_t region)
{
    const cv_moc *m = &layout->tables;
    const double *z = m->z_edges + region % m->layers;
    return cv_column_of(layout, region / m->layers)->area * (z[1] - z[0]);
}

static void fill_box(const cv_layout *layout, const cv_source *source, const double (*edges)[2],
                     cv_growing *portions)
{
    const cv_frame *frame = &layout->plan->frame;
    const cv_moc *m = &layout->tables;
    for (size_t region = 0; region < m->regions; region++) {
        const cv_xyz r = cv_point_in(layout, region);
        bool is_in =
            cv_meets_constraints(&layout->plan->model->sources, source, layout->places[region]);
        for (int i = 0; i < frame->rank && !frame->is_infinite; i++) {
            const int axis = frame->axis[i];
            is_in &=
                cv_component(r, axis) > edges[axis][0] && cv_component(r, axis) < edges[axis][1];
        }
        const portion part = {region, volume_of(layout, region)};
        if (is_in)
            cv_push(&layout->shop->arena, portions, &part, sizeof part);
    }
}

/* A point in a column that no track has met is left out. */
static void sample_positions(cv_layout *layout, const cv_source *source, size_t count,
                             cv_growing *portions)
{
    const cv_moc_plan *plan = layout->plan;
    const cv_frame *frame = &plan->frame;
    cv_stream stream = {.identity = (uint64_t)(source - plan->model->sources.list)};
    for (size_t tries = 0; count > 0 && tries < (size_t)CV_MAX_SOURCE_TRIES * 4; tries++) {
        cv_source_particle p = {.u = cv_sample_isotropic(&stream)};
        if (!cv_try_position(&plan->model->sources, source, &plan->model->graph,
                             &plan->model->boundaries, &p, &stream))
            continue;
        count--;
        cv_heading at = cv_in_plane(frame, p.r);
        at.y = frame->rank > 1 ? at.y : frame->low[1];
        at.x = frame->is_infinite
                   ? frame->low[0] + cv_uniform(&stream) * (frame->high[0] - frame->low[0])
                   : at.x;
        const uint64_t key = cv_cut_at(plan, at, (cv_heading){1, 0}).key;
        const size_t column = cv_number_of(layout->shop, &layout->columns, &key, sizeof key);
        size_t layer = 0;
        while (layer + 1 < frame->layers &&
               cv_component(p.r, frame->axis[2]) >= frame->layer_edges[layer + 1])
            layer++;
        if (column < layout->tables.columns)
            cv_push(&layout->shop->arena, portions, &(portion){column * frame->layers + layer, 1},
                    sizeof(portion));
    }
}

static void spread_source(cv_layout *layout, size_t index, double share, cv_growing *portions,
                          double *external)
{
    const cv_sources *sources = &layout->plan->model->sources;
    const cv_moc *m = &layout->tables;
    double edges[3][2], *spectrum = cv_scratch(layout->shop, m->groups, sizeof *spectrum);
    portions->count = 0;
    if (cv_box_of_source(sources, index, edges))
        fill_box(layout, &sources->list[index], (const double(*)[2])edges, portions);
    if (portions->count == 0)
        sample_positions(layout, &sources->list[index], samples_for(share, POSITIONS), portions);
    find_spectrum(layout, &sources->list[index], share, spectrum);
    const portion *parts = portions->items;
    double weight = 0, chance = 0;
    for (size_t i = 0; i < portions->count; i++)
        weight += parts[i].weight;
    for (size_t g = 0; g < m->groups; g++)
        chance += spectrum[g];
    if (!(weight * chance > 0))
        cv_give_up(layout->shop, layout->shop->blame,
                   "no track crosses source %zu, or its energies are too rare; lower moc.spacing",
                   index + 1);
    for (size_t i = 0; i < portions->count; i++)
        for (size_t g = 0; g < m->groups; g++)
            external[parts[i].region * m->width + g] +=
                share * parts[i].weight / weight * spectrum[g] / chance;
}

static double volume_with_source(const cv_layout *layout, const double *external)
{
    const cv_moc *m = &layout->tables;
    double volume = 0;
    for (size_t region = 0; region < m->regions; region++) {
        double sum = 0;
        for (size_t g = 0; g < m->groups; g++)
            sum += external[region * m->width + g];
        volume += sum > 0 ? volume_of(layout, region) : 0;
    }
    return volume;
}

/* Their total is one that gives a flux of about 1, where floats have the most room. */
void cv_spread_sources(cv_layout *layout)
{
    const cv_sources *sources = &layout->plan->model->sources;
    cv_moc *m = &layout->tables;
    double volume = 0;
    for (size_t column = 0; column < m->columns; column++)
        volume += cv_column_of(layout, column)->area * m->z_edges[m->layers];
    layout->source_total = volume * (layout->plan->opacity + m->least_total);
    const double *shares = chances_of(layout->shop, sources, sources->choice);
    double *exact = cv_scratch(layout->shop, m->regions * m->width, sizeof *exact);
    cv_growing portions = {0};
    for (size_t s = 0; s < (size_t)sources->choice.count; s++)
        spread_source(layout, s, shares[s], &portions, exact);
    layout->source_share = volume_with_source(layout, exact) / volume;
    float *external = cv_product(layout->shop, m->regions * m->width, sizeof *external);
    for (size_t i = 0; i < m->regions * m->width; i++)
        external[i] = (float)(layout->source_total * exact[i]);
    m->external = external;
}

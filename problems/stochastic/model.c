/* model.c - from a medium's description to the constants and tables that its kernels read. */
#include "problems/stochastic/medium.h"

#include <stddef.h>

CV_KERNEL_SET(slab_cls);
CV_KERNEL_SET(slab_cls_in_zones);
CV_KERNEL_SET(slab_layers);
CV_KERNEL_SET(slab_layers_general);
CV_KERNEL_SET(slab_cops);
CV_KERNEL_SET(slab_cops_general);
CV_KERNEL_SET(box_realizations);

/* The tables, as they grow. In atomic mix, the regions' mixed materials come before the real ones.
 */
typedef struct {
    const medium *m;
    double width; /* of a cell, in cm */
    slab_material *materials;
    slab_region *regions;
    cv_alias_entry *aliases;
    size_t mixed_count, alias_count;
    double *weights; /* scratch, for one alias table */
} tables;

static slab_material material_rates(const medium_material *given, double chord, double width)
{
    const double total = fmax(given->total * width, 1 / SLAB_ENDLESS);
    const double absorption = given->total * width * (1 - given->scattering_ratio);
    const double length = fmin(chord / width, SLAB_ENDLESS);
    return (slab_material){.total = total,
                           .absorption = absorption,
                           .absorbed = 1 - given->scattering_ratio,
                           .cosine_scale = total > absorption ? 2 / (total - absorption) : 0,
                           .linear_cosine = given->linear_cosine,
                           .peaked_cosine = given->peaked_cosine,
                           .chord = length,
                           .switching = 1 / length,
                           .fraction = given->fraction};
}

static int32_t add_alias_table(tables *t, size_t n)
{
    cv_alias_build(t->weights, n, t->aliases + t->alias_count);
    t->alias_count += n;
    return (int32_t)(t->alias_count - n);
}

static void add_materials(tables *t, const medium_region *given, slab_region *region)
{
    const medium_material *materials = t->m->materials + given->first;
    /* See events/stochastic/layers.h on realizations of more than two materials. */
    const bool independent = t->m->method == METHOD_REALIZATIONS && given->count > 2;
    region->first = (int32_t)(t->mixed_count + given->first);
    region->count = (int32_t)given->count;
    for (size_t j = 0; j < given->count; j++)
        t->weights[j] = materials[j].fraction;
    region->fractions = add_alias_table(t, given->count);
    for (size_t i = 0; i < given->count; i++) {
        slab_material *material = &t->materials[(size_t)region->first + i];
        *material = material_rates(
            &materials[i], independent ? given->correlation_length : materials[i].mean_chord,
            t->width);
        material->first_peer = region->first;
        material->peers = region->count;
        t->weights[i] = 0;
        material->successors = independent ? region->fractions : add_alias_table(t, given->count);
        t->weights[i] = materials[i].fraction;
    }
}

/* Put one endless material, of the mean cross sections, in front of a region's real ones. */
static void mix_atomically(tables *t, size_t index)
{
    const medium_region *given = &t->m->regions[index];
    slab_region *region = &t->regions[index];
    medium_material mixed = {.total = cv_medium_mean_total(t->m, given), .fraction = 1};
    double absorption = 0;
    for (size_t i = 0; i < given->count; i++) {
        const medium_material *material = &t->m->materials[given->first + i];
        t->weights[i] = material->fraction * material->total;
        absorption += t->weights[i] * (1 - material->scattering_ratio);
    }
    mixed.scattering_ratio = mixed.total > 0 ? 1 - absorption / mixed.total : 0;
    region->collisions = add_alias_table(t, given->count);
    region->first_component = region->first;
    region->component_count = region->count;
    region->first = (int32_t)index;
    region->count = 1;
    region->fractions = add_alias_table(t, 1);
    t->materials[index] = material_rates(&mixed, INFINITY, t->width);
    t->materials[index].successors = region->fractions;
    t->materials[index].first_peer = region->first;
    t->materials[index].peers = 1;
}

static void fill_tables(tables *t)
{
    const medium *m = t->m;
    for (size_t r = 0; r < m->region_count; r++) {
        slab_region *region = &t->regions[r];
        /* A region too thin to tell from a face has no width, and is never entered. */
        const double edge = (m->regions[r].start + m->regions[r].thickness) / t->width;
        region->low = r ? t->regions[r - 1].high : -SLAB_ENDLESS;
        region->high = r + 1 < m->region_count && edge < m->cells ? edge : SLAB_ENDLESS;
        region->mixing_rate = fmax(t->width / m->regions[r].correlation_length, 1e-100);
        add_materials(t, &m->regions[r], region);
        if (m->method == METHOD_ATOMIC_MIX)
            mix_atomically(t, r);
    }
}

static void lay_out_tessellation(tables *t, slab_model *model, cv_problem *problem)
{
    size_t words =
        (t->m->region_count + SLAB_PLANE_BLOCK - 1) / SLAB_PLANE_BLOCK * SLAB_PLANE_BLOCK;
    for (size_t r = 0; r < t->m->region_count; r++) {
        t->regions[r].planes = (int32_t)words;
        t->regions[r].plane_capacity = (int32_t)cv_medium_plane_capacity(t->m, &t->m->regions[r]);
        words += SLAB_PLANE_ARRAYS * (size_t)t->regions[r].plane_capacity;
    }
    model->tessellation_words = (uint32_t)words;
    model->half_width = t->m->width / t->width / 2;
    model->half_height = t->m->height / t->width / 2;
    problem->ensemble.table =
        (cv_model_table){offsetof(slab_model, tessellations), words * sizeof(uint32_t)};
    problem->ensemble.fill_table = cv_medium_fill_tessellation;
}

static slab_model constants(const medium *m, double width)
{
    const double cells = m->cells, zones = m->zones, majorant = cv_medium_majorant(m) * width;
    slab_model model = {.rules = m->reduction.rules,
                        .cells = (int32_t)m->cells,
                        .zones = m->zones,
                        .zones_per_cell = zones / cells,
                        .zone_width = cells / zones,
                        .mirrors = (uint32_t)m->left_reflects << SLAB_BIN_REFLECTION |
                                   (uint32_t)m->right_reflects << SLAB_BIN_TRANSMISSION,
                        .source_depth = m->source == SOURCE_INTERIOR ? cells : 0,
                        .beam_cosine = m->source == SOURCE_BEAM ? m->beam_cosine : 0,
                        .is_rod = m->is_rod,
                        .measures_spread = m->histories_per_realization > 1,
                        .mixes_atomically = m->method == METHOD_ATOMIC_MIX,
                        .mixes_isotropically = m->is_box,
                        .remembers_walls = m->method >= METHOD_LRP,
                        .remembers_neighbours = m->method == METHOD_ALGORITHM_C,
                        .realizes = m->method == METHOD_REALIZATIONS,
                        .is_paired = m->is_paired,
                        .majorant = majorant,
                        .majorant_path = 1 / majorant,
                        .memory = m->cops_memory,
                        .second_reach = m->cops_points == 3 ? INFINITY : 0};
    while (cells * model.zones_per_cell >= zones)
        model.zones_per_cell *= CV_JUST_BELOW_ONE;
    return model;
}

static bool is_plain(const medium *m)
{
    const bool mixed = m->method == METHOD_ATOMIC_MIX;
    bool plain = m->region_count == 1 && (m->material_count <= 2 || mixed) && !m->is_rod &&
                 (!m->is_box || mixed) && !cv_reduction_is_used(&m->reduction);
    for (size_t i = 0; i < m->material_count; i++)
        plain &= m->materials[i].linear_cosine == 0 && m->materials[i].peaked_cosine == 0;
    return plain && (m->material_count == 2 || m->method <= METHOD_CLS);
}

static const cv_kernel_set *choose_kernels(const medium *m)
{
    const bool plain = is_plain(m);
    if (m->method == METHOD_COPS)
        return plain ? &slab_cops_kernels : &slab_cops_general_kernels;
    if (m->is_box && m->method == METHOD_REALIZATIONS)
        return &box_realizations_kernels;
    if (!plain || m->method == METHOD_ALGORITHM_C)
        return &slab_layers_general_kernels;
    if (m->method > METHOD_CLS)
        return &slab_layers_kernels;
    return m->cells % m->zones ? &slab_cls_kernels : &slab_cls_in_zones_kernels;
}

/* Only the general kernels read target weights, which are 1 where none are listed. */
static const double *target_weights(cv_arena *arena, const medium *m, size_t *count)
{
    *count = is_plain(m) && m->method != METHOD_ALGORITHM_C ? 1 : m->cells;
    double *ones = m->reduction.rules.targets ? NULL : cv_arena_array(arena, *count, sizeof *ones);
    for (size_t cell = 0; ones && cell < *count; cell++)
        ones[cell] = 1;
    return ones ? ones : m->reduction.rules.targets;
}

/* The longest histories are those that get deep inside, and their lengths are about exponential.
 * This is only a first guess, since the engine gives a store that fills up more room. */
static uint32_t cops_store_bytes(const medium *m)
{
    medium deep = *m;
    deep.source = SOURCE_INTERIOR;
    const double points = fmin(fmin(4000 + 40 * cv_medium_flights(&deep), 1e6), m->cops_memory);
    return ((uint32_t)points + 2 * SLAB_POINT_BLOCK + 1) * (uint32_t)(2 * sizeof(int64_t));
}

void cv_medium_build_model(cv_arena *arena, const medium *m, cv_problem *problem)
{
    tables t = {.m = m, .width = m->thickness / m->cells};
    t.mixed_count = m->method == METHOD_ATOMIC_MIX ? m->region_count : 0;
    const size_t material_count = t.mixed_count + m->material_count;
    size_t alias_room = 0, target_count = 0;
    for (size_t r = 0; r < m->region_count; r++)
        alias_room += m->regions[r].count * (m->regions[r].count + 3);
    slab_model *model = cv_arena_array(arena, 1, sizeof *model);
    t.materials = cv_arena_array(arena, material_count, sizeof *t.materials);
    t.regions = cv_arena_array(arena, m->region_count, sizeof *t.regions);
    t.aliases = cv_arena_array(arena, alias_room, sizeof *t.aliases);
    t.weights = cv_arena_array(arena, m->material_count, sizeof *t.weights);
    const double *targets = target_weights(arena, m, &target_count);
    if (!model || !t.materials || !t.regions || !t.aliases || !t.weights || !targets)
        return;
    fill_tables(&t);
    *model = constants(m, t.width);
    model->pair[0] = t.materials[0];
    model->pair[1] = t.materials[t.regions->count > 1];
    model->materials = t.materials;
    model->regions = t.regions;
    model->aliases = t.aliases;
    model->rules.targets = targets;
    if (m->is_box && m->method == METHOD_REALIZATIONS)
        lay_out_tessellation(&t, model, problem);

    problem->model = model;
    problem->model_bytes = sizeof *model;
    problem->windows_offset = offsetof(slab_model, rules.targets);
    problem->tables[0] = (cv_model_table){problem->windows_offset, target_count * sizeof *targets};
    problem->tables[1] =
        (cv_model_table){offsetof(slab_model, materials), material_count * sizeof *t.materials};
    problem->tables[2] =
        (cv_model_table){offsetof(slab_model, regions), m->region_count * sizeof *t.regions};
    problem->tables[3] =
        (cv_model_table){offsetof(slab_model, aliases), t.alias_count * sizeof *t.aliases};
    problem->kernels = choose_kernels(m);
    problem->store_bytes = m->method == METHOD_COPS ? cops_store_bytes(m) : 0;
}

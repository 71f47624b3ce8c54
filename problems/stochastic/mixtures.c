/* mixtures.c - the input's materials, and the regions that they are mixed in.
 *
 * A Markov mixture of N materials is a Poisson process of correlation length l whose cells take
 * material i with probability p_i. A layer of i then has mean chord l / (1 - p_i), so the chords
 * give l = (N - 1) / sum(1 / chord_i). An input gives either description.
 */
#include "problems/stochastic/medium.h"

static const cv_number_rule thickness_rule = {MEDIUM_TINY, MEDIUM_HUGE, CV_REQUIRED,
                                              "the thickness in cm"};
static const char material_form[] =
    "each of the form {total: 1.0, scattering_ratio: 0.9, mean_chord: 0.5}";

static void read_scattering(cv_reader *reader, cv_node *node, medium_material *material)
{
    const cv_node *cosine = cv_node_child(node, "mean_cosine");
    if (!cosine && !cv_node_child(node, "scattering"))
        return;
    const int law =
        cv_read_choice(reader, node, "scattering", "isotropic linear henyey-greenstein", NULL);
    if (law == 1)
        material->linear_cosine = cv_read_number(
            reader, node, "mean_cosine",
            (cv_number_rule){
                -1.0 / 3, 1.0 / 3, CV_REQUIRED,
                "the mean cosine of scattering; past 1/3 a linear law turns negative"});
    else if (law == 2)
        material->peaked_cosine = cv_read_number(
            reader, node, "mean_cosine",
            (cv_number_rule){-0.99999, 0.99999, CV_REQUIRED, "the mean cosine of scattering, g"});
    else if (cosine)
        cv_reject(reader, cosine,
                  "isotropic scattering has no mean_cosine; remove it, or choose "
                  "linear or henyey-greenstein scattering");
}

static void read_share(cv_reader *reader, cv_node *node, bool by_fraction, bool alone,
                       medium_material *material)
{
    const cv_node *other = cv_node_child(node, by_fraction ? "mean_chord" : "fraction");
    if (other)
        cv_reject(reader, other,
                  "give either a mean_chord for each material, or a fraction for "
                  "each and a correlation_length beside 'materials'");
    if (by_fraction)
        material->fraction = cv_read_number(
            reader, node, "fraction",
            (cv_number_rule){MEDIUM_TINY, 1, CV_REQUIRED, "its share of the volume"});
    else if (!alone || cv_node_child(node, "mean_chord"))
        material->mean_chord =
            cv_read_number(reader, node, "mean_chord",
                           (cv_number_rule){MEDIUM_TINY, MEDIUM_HUGE, CV_REQUIRED,
                                            "the mean thickness of a layer in cm"});
}

static medium_material read_material(cv_reader *reader, cv_node *node, bool by_fraction)
{
    medium_material material = {0};
    cv_expect_keys(reader, node,
                   "total scattering_ratio mean_chord fraction scattering mean_cosine name");
    cv_read_text(reader, node, "name");
    material.total =
        cv_read_number(reader, node, "total",
                       (cv_number_rule){0, MEDIUM_HUGE, CV_REQUIRED,
                                        "the total cross section in 1/cm; 0 for a void"});
    material.scattering_ratio =
        cv_read_number(reader, node, "scattering_ratio",
                       (cv_number_rule){0, 1, material.total > 0 ? CV_REQUIRED : 0,
                                        "the share of collisions that scatter"});
    read_share(reader, node, by_fraction, node->parent->count == 1, &material);
    read_scattering(reader, node, &material);
    return material;
}

static void mix_by_chords(cv_reader *reader, const cv_node *list, medium_region *region,
                          medium_material *materials)
{
    double rates = 0;
    for (size_t i = 0; i < region->count; i++)
        rates += 1 / materials[i].mean_chord;
    region->correlation_length = (double)(region->count - 1) / rates;
    const cv_node *node = list->first;
    for (size_t i = 0; node; i++, node = node->next) {
        const double chord = materials[i].mean_chord;
        /* For two materials this is 1 - l / chord with no cancellation. */
        materials[i].fraction = region->count == 2
                                    ? chord / (materials[0].mean_chord + materials[1].mean_chord)
                                    : 1 - region->correlation_length / chord;
        if (region->count > 2 && materials[i].fraction < 1e-12)
            cv_reject(reader, node,
                      "no Markov mixture has these mean chords: %s would have a volume fraction of "
                      "%.3g; lengthen its mean_chord, or give fractions and a correlation_length",
                      cv_node_path(node).text, materials[i].fraction);
    }
}

static void mix_by_fractions(cv_reader *reader, const cv_node *list, const medium_region *region,
                             medium_material *materials)
{
    double sum = 0;
    for (size_t i = 0; i < region->count; i++)
        sum += materials[i].fraction;
    if (fabs(sum - 1) > 1e-4)
        cv_reject(reader, list, "the fractions of %s add up to %.6g; make them add up to 1",
                  cv_node_path(list).text, sum);
    for (size_t i = 0; i < region->count; i++) {
        double others = 0;
        for (size_t j = 0; j < region->count; j++)
            others += j == i ? 0 : materials[j].fraction;
        materials[i].mean_chord = region->correlation_length * sum / others;
    }
    for (size_t i = 0; i < region->count; i++)
        materials[i].fraction /= sum;
}

/* `node` is an entry of `regions`, or the whole input if that has one region. */
static void read_region(cv_reader *reader, cv_node *node, medium *m)
{
    medium_region *region = &m->regions[m->region_count++];
    region->start = m->thickness;
    region->thickness = cv_read_number(reader, node, "thickness", thickness_rule);
    m->thickness += region->thickness;
    const bool by_fraction = cv_node_child(node, "correlation_length");
    if (by_fraction)
        region->correlation_length =
            cv_read_number(reader, node, "correlation_length",
                           (cv_number_rule){MEDIUM_TINY, MEDIUM_HUGE, CV_REQUIRED,
                                            "the mixture's correlation length in cm"});
    const cv_node *list =
        cv_read_list(reader, node, "materials", 1, SLAB_MAX_MATERIALS, material_form);
    if (list && m->material_count + list->count > SLAB_MAX_MATERIALS)
        cv_reject(reader, list, "there are over %d materials in all; merge some",
                  SLAB_MAX_MATERIALS);
    if (!list || reader->status != CONVOY_OK)
        return;
    medium_material *materials = m->materials + m->material_count;
    region->first = m->material_count;
    for (cv_node *entry = list->first; entry; entry = entry->next)
        materials[region->count++] = read_material(reader, entry, by_fraction);
    m->material_count += region->count;
    if (by_fraction)
        mix_by_fractions(reader, list, region, materials);
    if (region->count == 1) {
        region->correlation_length = materials->mean_chord = INFINITY;
        materials->fraction = 1;
    } else if (!by_fraction) {
        mix_by_chords(reader, list, region, materials);
    }
}

/* Enough room for the materials of a region that may be malformed. */
static size_t listed_materials(const cv_node *region)
{
    const cv_node *list = cv_node_child(region, "materials");
    return list ? list->count : 0;
}

void cv_medium_read_regions(cv_reader *reader, cv_node *root, medium *m)
{
    const cv_node *list = NULL;
    if (cv_node_child(root, "regions"))
        list = cv_read_list(reader, root, "regions", 1, SLAB_MAX_MATERIALS,
                            "from left to right, each with a thickness and materials");
    size_t materials = listed_materials(root);
    for (const cv_node *node = list ? list->first : NULL; node; node = node->next)
        materials += listed_materials(node);
    m->regions = cv_arena_array(reader->arena, list ? list->count : 1, sizeof *m->regions);
    m->materials = cv_arena_array(reader->arena, materials, sizeof *m->materials);
    if (!m->regions || !m->materials)
        return;
    if (!list) {
        read_region(reader, root, m);
        return;
    }
    const char *keys = "thickness materials correlation_length";
    for (const cv_node *node = root->first; node; node = node->next)
        if (cv_word_index(keys, node->key) >= 0)
            cv_reject(reader, node, "with 'regions', '%s' belongs inside each region; move it",
                      node->key);
    for (cv_node *node = list->first; node; node = node->next) {
        cv_expect_keys(reader, node, cv_suffixed(keys, " name").text);
        cv_read_text(reader, node, "name");
        read_region(reader, node, m);
    }
}

/* read_tallies.c - filters and tallies. */
#include <string.h>

#include "problems/neutronics/read.h"

enum {
    MAX_TALLY_FILTERS = 16,
    MAX_SCORES = 1000,
    MAX_TALLY_NUCLIDES = 10000
};

static const cv_catalogue *members_of(const cv_description *description, cv_filter_kind kind)
{
    switch (kind) {
    case CV_FILTER_MATERIAL:
        return &description->catalogues.materials;
    case CV_FILTER_UNIVERSE:
        return &description->catalogues.universes;
    case CV_FILTER_SURFACE:
        return &description->catalogues.surfaces;
    case CV_FILTER_MESH:
    case CV_FILTER_MESH_SURFACE:
        return &description->catalogues.meshes;
    default:
        return &description->catalogues.cells;
    }
}

/* OpenMC would score only one of two like bins, and leave the other at 0. */
static void reject_repeats(cv_reader *reader, cv_references list)
{
    cv_id_entry *sorted = cv_reader_array(reader, list.count, sizeof *sorted);
    if (!sorted)
        return;
    for (uint32_t i = 0; i < list.count; i++)
        sorted[i] = (cv_id_entry){list.indices[i], i};
    cv_sort_ids(sorted, list.count);
    for (size_t i = 1; i < list.count && cv_is_reading(reader); i++)
        if (sorted[i].id == sorted[i - 1].id)
            cv_reject(reader, list.node, "%s has one ID twice, at positions %u and %u; remove one",
                      cv_node_path(list.node).text, sorted[i - 1].index, sorted[i].index);
}

static void read_mesh_filter(cv_reader *reader, cv_node *node, const cv_mesh *mesh,
                             cv_filter *filter)
{
    /* A bin has two faces on each axis, and each is crossed outwards and inwards. */
    const size_t currents = filter->kind == CV_FILTER_MESH_SURFACE ? 4 * (size_t)mesh->rank : 1;
    filter->bins = cv_mesh_bin_count(mesh) * currents;
    const cv_motion motion = cv_read_motion(reader, node);
    filter->translation = motion.origin;
    if (!cv_is_translation(&motion))
        cv_refuse_feature(reader, node, "rotation", "a rotated mesh filter");
}

static void read_filter(cv_reader *reader, cv_node *node, const cv_description *description,
                        cv_filter *filter)
{
    const cv_node *type = cv_node_child(node, "type");
    if (type && cv_word_index(CV_FILTER_NAMES, type->text) < 0)
        cv_reject(reader, type, "%s: the filter type '%.60s' is not supported; %s",
                  cv_node_path(node).text, type->text, cv_suggest(CV_FILTER_NAMES, "").text);
    const cv_filter_kind kind = filter->kind =
        (cv_filter_kind)cv_read_choice(reader, node, "type", CV_FILTER_NAMES, NULL);
    const bool has_mesh = kind == CV_FILTER_MESH || kind == CV_FILTER_MESH_SURFACE;
    cv_expect_keys(reader, node, has_mesh ? "type bins translation rotation" : "type bins");
    if (kind == CV_FILTER_ENERGY || kind == CV_FILTER_ENERGY_OUT) {
        const cv_numbers edges = cv_read_edges(reader, node, "bins",
                                               (cv_number_rule){0, INFINITY, CV_REQUIRED, "in eV"});
        filter->edges = edges.values;
        filter->bins = edges.count - 1;
    } else if (kind == CV_FILTER_PARTICLE) {
        const cv_words particles = cv_read_words(reader, node, "bins", 1, SIZE_MAX, "particles");
        if (particles.count > 1 ||
            (particles.count && !cv_same_name(particles.items[0], "neutron")))
            cv_reject(reader, particles.node, "%s: only 'neutron' is supported",
                      cv_node_path(particles.node).text);
        filter->bins = 1;
    } else {
        const size_t most = has_mesh || kind == CV_FILTER_DISTRIBCELL ? 1 : SIZE_MAX;
        const cv_references members =
            cv_read_references(reader, node, "bins", 1, most, members_of(description, kind));
        reject_repeats(reader, members);
        filter->members = members.indices;
        filter->bins = members.count;
        if (has_mesh && members.count)
            read_mesh_filter(reader, node, &description->meshes[members.indices[0]].mesh, filter);
    }
}

/* Reactions such as H3-production and (n,2nd) keep their case. */
static const char *lowered_if_word(cv_arena *arena, const char *score)
{
    char *copy = strpbrk(score, "0123456789(") ? NULL : cv_arena_text(arena, score);
    for (char *c = copy; c && *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    return copy ? copy : score;
}

static void read_scores(cv_reader *reader, cv_node *node, cv_neutron_tally *tally)
{
    static const char *const whole_material[] = {"total"};
    const cv_words scores = cv_read_words(reader, node, "scores", 1, MAX_SCORES,
                                          "what to score, as in \"flux fission\"");
    for (size_t i = 0; i < scores.count; i++)
        scores.items[i] = lowered_if_word(reader->arena, scores.items[i]);
    tally->scores = scores.items;
    tally->score_count = scores.count;
    tally->scores_node = scores.node ? scores.node : node;
    const cv_words nuclides =
        cv_read_words(reader, node, "nuclides", 0, MAX_TALLY_NUCLIDES, "nuclides, or 'total'");
    tally->nuclides = nuclides.count ? nuclides.items : whole_material;
    tally->nuclide_count = nuclides.count ? nuclides.count : 1;
    tally->nuclides_node = nuclides.node ? nuclides.node : node;
}

static cv_estimator read_estimator(cv_reader *reader, cv_node *node)
{
    cv_node *named = cv_node_child(node, "estimator");
    if (!named)
        return CV_ESTIMATOR_ANY;
    if (cv_word_index("track-length pathlength path-length", named->text) >= 0)
        named->text = "tracklength";
    return (cv_estimator)(CV_ESTIMATOR_TRACK_LENGTH + cv_read_choice(reader, node, "estimator",
                                                                     "tracklength collision analog",
                                                                     NULL));
}

static void read_tally(cv_reader *reader, cv_node *node, const cv_description *description,
                       cv_neutron_tally *tally)
{
    cv_refuse_feature(reader, node, "derivative", "a tally derivative");
    cv_expect_keys(
        reader, node,
        "name filters scores nuclides estimator multiply_density trigger higher_moments");
    tally->name = cv_read_name(reader, node);
    const cv_references filters = cv_read_references(reader, node, "filters", 0, MAX_TALLY_FILTERS,
                                                     &description->catalogues.filters);
    tally->filters = filters.indices;
    tally->filter_count = filters.count;
    for (size_t i = 0; i < filters.count; i++) {
        const cv_filter *filter = &description->filters[filters.indices[i]];
        for (size_t bin = 0; filter->kind == CV_FILTER_SURFACE && bin < filter->bins; bin++)
            description->csg.surfaces[filter->members[bin]].is_tallied = true;
    }
    read_scores(reader, node, tally);
    tally->estimator = read_estimator(reader, node);
    tally->multiplies_density = !cv_node_child(node, "multiply_density") ||
                                cv_read_flag(reader, node, "multiply_density", true);
}

void cv_read_tallies(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue filters = cv_read_catalogue(reader, root, "filters", "filter");
    description->catalogues.filters = filters;
    description->filters = cv_reader_array(reader, filters.count, sizeof(cv_filter));
    for (size_t i = 0; i < filters.count && cv_is_reading(reader); i++) {
        cv_filter *filter = &description->filters[description->filter_count++];
        *filter = (cv_filter){.node = filters.nodes[i], .id = filters.ids[i]};
        read_filter(reader, filters.nodes[i], description, filter);
    }
    const cv_catalogue tallies = cv_read_catalogue(reader, root, "tallies", "tally");
    description->tallies = cv_reader_array(reader, tallies.count, sizeof(cv_neutron_tally));
    for (size_t i = 0; i < tallies.count && cv_is_reading(reader); i++) {
        cv_neutron_tally *tally = &description->tallies[description->tally_count++];
        *tally = (cv_neutron_tally){.node = tallies.nodes[i], .id = tallies.ids[i]};
        read_tally(reader, tallies.nodes[i], description, tally);
    }
}

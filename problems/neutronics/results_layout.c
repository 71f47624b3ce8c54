#include "problems/neutronics/results_layout.h"

#include <stdlib.h>

#include "core/file.h"
#include "core/output/tallies.h"

typedef struct {
    convoy_result *result;
    const char *name;
    size_t rows;
} table;

/* TABLE_PROPERTY, or with an empty property the IDs. */
static void *add_column(table t, const char *property, convoy_type type, const char *description)
{
    const cv_phrase name = cv_suffixed(t.name, cv_suffixed(*property ? "_" : "", property).text);
    return cv_result_add(t.result,
                         cv_vector(name.text, type, t.name, t.rows, NULL, NULL, description));
}

static cv_xyz *add_points(table t, const char *name, const char *description)
{
    cv_result_add(t.result, cv_vector("xyz", CONVOY_STRING, "xyz", 3,
                                      (const char *[]){"x", "y", "z"}, NULL, "component"));
    return cv_result_add(t.result, (convoy_array){.name = name,
                                                  .rank = 2,
                                                  .shape = {t.rows, 3},
                                                  .dimensions = {t.name, "xyz"},
                                                  .units = "cm",
                                                  .description = description});
}

static void *add_part(table t, int64_t id, const char *part, convoy_array array)
{
    const cv_word name = cv_part_name(t.name, id, part);
    array.name = array.dimensions[0] = name.text;
    return cv_result_add(t.result, array);
}

static void describe_meshes(const cv_description *d, table t)
{
    int64_t *ids = add_column(t, "", CONVOY_INTEGER, "mesh ID");
    const char **types = add_column(t, "type", CONVOY_STRING, "kind of mesh");
    cv_xyz *origins = add_points(t, "mesh_origin", "where its edges are measured from");
    for (size_t i = 0; origins && i < t.rows; i++) {
        const cv_mesh *mesh = &d->meshes[i].mesh;
        const cv_word type = cv_word_at(CV_MESH_TYPES, (int)mesh->kind);
        ids[i] = d->meshes[i].id;
        types[i] = cv_arena_text(&t.result->arena, type.text);
        origins[i] = mesh->origin;
        for (int axis = 0; axis < mesh->rank; axis++) {
            const cv_word name = cv_word_at(cv_mesh_axis_names(type.text), axis);
            const char *units = cv_word_index("phi theta", name.text) < 0 ? "cm" : "rad";
            add_part(t, ids[i], name.text,
                     cv_vector(NULL, CONVOY_DOUBLE, NULL, mesh->size[axis] + 1, mesh->edges[axis],
                               units, "bin edges"));
        }
    }
}

static int64_t member_id(const cv_description *d, cv_filter_kind kind, uint32_t member)
{
    switch (kind) {
    case CV_FILTER_MATERIAL:
        return d->materials[member].id;
    case CV_FILTER_UNIVERSE:
        return d->csg.universes[member].id;
    case CV_FILTER_SURFACE:
        return d->csg.surfaces[member].id;
    case CV_FILTER_MESH:
    case CV_FILTER_MESH_SURFACE:
        return d->meshes[member].id;
    default:
        return d->csg.cells[member].id;
    }
}

static void describe_bins(const cv_description *d, table t, const cv_filter *filter)
{
    const cv_filter_kind kind = filter->kind;
    if (kind == CV_FILTER_PARTICLE) {
        add_part(
            t, filter->id, "bins",
            cv_vector(NULL, CONVOY_STRING, NULL, 1, &(const char *){"neutron"}, NULL, "particle"));
    } else if (kind == CV_FILTER_ENERGY || kind == CV_FILTER_ENERGY_OUT) {
        add_part(t, filter->id, "bins",
                 cv_vector(NULL, CONVOY_DOUBLE, NULL, filter->bins + 1, filter->edges, "eV",
                           "bin edges"));
    } else {
        const bool has_one = kind == CV_FILTER_DISTRIBCELL || kind == CV_FILTER_MESH ||
                             kind == CV_FILTER_MESH_SURFACE;
        const size_t count = has_one ? 1 : filter->bins;
        int64_t *ids = add_part(t, filter->id, "bins",
                                cv_vector(NULL, CONVOY_INTEGER, NULL, count, NULL, NULL,
                                          has_one ? "ID of the cell or mesh" : "ID of each bin"));
        for (size_t i = 0; ids && i < count; i++)
            ids[i] = member_id(d, kind, filter->members[i]);
    }
}

static void describe_filters(const cv_description *d, table t)
{
    int64_t *ids = add_column(t, "", CONVOY_INTEGER, "filter ID");
    const char **types = add_column(t, "type", CONVOY_STRING, "kind of filter");
    int64_t *sizes = add_column(t, "size", CONVOY_INTEGER, "number of bins");
    cv_xyz *translations = add_points(t, "filter_translation", "how far its mesh is moved");
    for (size_t i = 0; translations && i < t.rows; i++) {
        const cv_filter *filter = &d->filters[i];
        ids[i] = filter->id;
        types[i] =
            cv_arena_text(&t.result->arena, cv_word_at(CV_FILTER_NAMES, (int)filter->kind).text);
        sizes[i] = (int64_t)filter->bins;
        translations[i] = filter->translation;
        describe_bins(d, t, filter);
    }
}

const char *cv_score_units(const cv_neutron_tally *tally, const char *score)
{
    if (strcmp(score, "flux") == 0)
        return "cm";
    if (strcmp(score, "inverse-velocity") == 0)
        return "s";
    if (cv_word_index("kappa-fission heating heating-local damage-energy", score) >= 0)
        return tally->multiplies_density ? "eV" : "eV barn cm";
    return tally->multiplies_density || strcmp(score, "current") == 0 ? "1" : "barn cm";
}

typedef enum {
    FILTERS,
    NUCLIDES,
    SCORES,
    UNITS,
    LIST_COUNT
} tally_list;

/* Entries are separated by spaces; but units, which may hold one, by commas. */
static const char *list_of(const cv_description *d, const cv_neutron_tally *tally, tally_list list,
                           cv_arena *arena)
{
    const size_t count = list == FILTERS    ? tally->filter_count
                         : list == NUCLIDES ? tally->nuclide_count
                                            : tally->score_count;
    cv_bytes bytes = {NULL, 0};
    FILE *stream = open_memstream(&bytes.data, &bytes.size);
    for (size_t i = 0; stream && i < count; i++) {
        fputs(i == 0 ? "" : list == UNITS ? "," : " ", stream);
        if (list == FILTERS)
            fprintf(stream, "%lld", (long long)d->filters[tally->filters[i]].id);
        else if (list == UNITS)
            fputs(cv_score_units(tally, tally->scores[i]), stream);
        else
            fputs(list == NUCLIDES ? tally->nuclides[i] : tally->scores[i], stream);
    }
    arena->failed |= !cv_close_memory_stream(stream, &bytes);
    const char *text = cv_arena_text(arena, bytes.data);
    free(bytes.data);
    return text;
}

static void describe_tallies(const cv_description *d, table t)
{
    static const char *const estimator_names[] = {"tracklength", "tracklength", "collision",
                                                  "analog"};
    int64_t *ids = add_column(t, "", CONVOY_INTEGER, "tally ID");
    const char **names = add_column(t, "name", CONVOY_STRING, "name in the model");
    const char **estimators = add_column(t, "estimator", CONVOY_STRING, "estimator used");
    const char **lists[LIST_COUNT];
    lists[FILTERS] = add_column(t, "filters", CONVOY_STRING, "filter IDs, slowest first");
    lists[NUCLIDES] = add_column(t, "nuclides", CONVOY_STRING, "nuclides");
    lists[SCORES] = add_column(t, "scores", CONVOY_STRING, "scores");
    lists[UNITS] = add_column(t, "units", CONVOY_STRING, "each score's units, between commas");
    int64_t *multiplies =
        add_column(t, "multiply_density", CONVOY_INTEGER, "0 if its scores are microscopic");
    for (size_t i = 0; multiplies && i < t.rows; i++) {
        const cv_neutron_tally *tally = &d->tallies[i];
        ids[i] = tally->id;
        names[i] = tally->name ? cv_arena_text(&t.result->arena, tally->name) : "";
        estimators[i] = estimator_names[tally->estimator];
        multiplies[i] = tally->multiplies_density;
        for (tally_list list = FILTERS; list < LIST_COUNT; list++)
            lists[list][i] = list_of(d, tally, list, &t.result->arena);
    }
}

void cv_describe_tallies(const cv_description *description, convoy_result *result)
{
    const cv_description *d = description;
    if (d->tally_count)
        describe_tallies(d, (table){result, "tally", d->tally_count});
    if (d->filter_count)
        describe_filters(d, (table){result, "filter", d->filter_count});
    if (d->mesh_count)
        describe_meshes(d, (table){result, "mesh", d->mesh_count});
}

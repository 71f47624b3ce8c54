/* slice.c - a plane through an OpenMC model, as a result. It needs no nuclear data. */

#include "core/geometry/slice.h"
#include "core/error.h"
#include "core/input/model.h"
#include "core/output/result.h"
#include "core/report.h"
#include "problems/neutronics/description.h"

enum {
    DEFAULT_PIXELS = 800,
    MOST_PIXELS = 8192,
    MOST_STRETCH = 8, /* the shorter side gets at least this fraction of the pixels */
    VOID_ID = -1,
    NO_CELL_ID = -2
};

static const char *const axis_names[] = {"x", "y", "z"};

typedef struct {
    int normal, axes[2]; /* across, then up */
    double position, low[3], high[3];
    size_t sizes[2];
} view;

/* z, unless a model that is endless in only x or y varies along z. */
static int default_normal(const cv_geometry *geometry)
{
    const cv_xyz size = cv_minus(geometry->high, geometry->low);
    return size.z >= CV_FAR ? 2 : size.y >= CV_FAR ? 1 : size.x >= CV_FAR ? 0 : 2;
}

static convoy_status choose_view(const cv_geometry *geometry, const convoy_slice_plan *plan,
                                 view *v, convoy_error *error)
{
    v->normal = plan->axis ? cv_word_index("x y z", plan->axis) : default_normal(geometry);
    if (v->normal < 0)
        return cv_fail(error, CONVOY_BAD_INPUT, "a slice's axis is x, y or z, not '%.60s'",
                       plan->axis);
    if (plan->pixels > MOST_PIXELS)
        return cv_fail(error, CONVOY_BAD_INPUT, "a slice has at most %d pixels a side",
                       MOST_PIXELS);
    for (int axis = 0; axis < 3; axis++) {
        v->low[axis] = cv_component(geometry->view_low, axis);
        v->high[axis] = cv_component(geometry->view_high, axis);
    }
    v->position = plan->position ? *plan->position : (v->low[v->normal] + v->high[v->normal]) / 2;
    v->axes[0] = v->normal == 0 ? 1 : 0;
    v->axes[1] = v->normal == 2 ? 1 : 2;
    double spans[2];
    for (size_t i = 0; i < 2; i++) {
        double *low = &v->low[v->axes[i]], *high = &v->high[v->axes[i]];
        *low = plan->extent ? plan->extent[2 * i] : *low;
        *high = plan->extent ? plan->extent[2 * i + 1] : *high;
        spans[i] = *high - *low;
        if (!(spans[i] > 0 && spans[i] < CV_FAR && fabs(v->position) < CV_FAR))
            return cv_fail(
                error, CONVOY_BAD_INPUT,
                "a slice needs a finite position, and an extent of left < right and bottom < top");
    }
    const double pixels = plan->pixels ? plan->pixels : DEFAULT_PIXELS;
    for (size_t i = 0; i < 2; i++)
        v->sizes[i] =
            (size_t)ceil(pixels * fmax(spans[i] / fmax(spans[0], spans[1]), 1.0 / MOST_STRETCH));
    return CONVOY_OK;
}

static void add_axis(const view *v, size_t side, convoy_result *result)
{
    const int axis = v->axes[side];
    const size_t size = v->sizes[side];
    double *edges = cv_arena_array(&result->arena, size + 1, sizeof *edges);
    for (size_t i = 0; edges && i <= size; i++)
        edges[i] = v->low[axis] + (v->high[axis] - v->low[axis]) * (double)i / (double)size;
    if (edges)
        cv_report_axis(&(cv_axis){axis_names[axis], "cm", "pixel centre", size, edges}, result);
}

static int64_t *add_picture(const view *v, const char *name, const char *description,
                            convoy_result *result)
{
    return cv_result_add(
        result, (convoy_array){.name = name,
                               .type = CONVOY_INTEGER,
                               .rank = 2,
                               .shape = {v->sizes[1], v->sizes[0]},
                               .dimensions = {axis_names[v->axes[1]], axis_names[v->axes[0]]},
                               .description = description});
}

static void add_pictures(const cv_description *d, const cv_geometry *geometry, const view *v,
                         convoy_result *result)
{
    const size_t count = v->sizes[0] * v->sizes[1];
    uint32_t *regions = cv_arena_array(&result->arena, count, sizeof *regions);
    int64_t *materials =
        add_picture(v, "material", "material ID; -1 in a void, and -2 in no cell", result);
    int64_t *cells = add_picture(v, "cell", "ID of the innermost cell; -2 in none", result);
    if (!cells)
        return;
    cv_geometry_slice(geometry, v->normal, v->position, cv_xyz_of(v->low[0], v->low[1], v->low[2]),
                      cv_xyz_of(v->high[0], v->high[1], v->high[2]), v->sizes[0], v->sizes[1],
                      regions);
    for (size_t i = 0; i < count; i++) {
        const cv_region *region = &geometry->regions[regions[i]];
        cells[i] = regions[i] == CV_NO_CELL ? NO_CELL_ID : d->csg.cells[region->nesting.cell].id;
        materials[i] = regions[i] == CV_NO_CELL ? NO_CELL_ID
                       : region->medium == CV_VOID
                           ? VOID_ID
                           : d->materials[d->media[region->medium].material].id;
    }
}

static void add_materials(const cv_description *d, convoy_result *result)
{
    const size_t count = d->material_count;
    int64_t *ids = cv_result_add(result, cv_vector("material_id", CONVOY_INTEGER, "material_id",
                                                   count, NULL, NULL, "material ID"));
    const char **names =
        cv_result_add(result, cv_vector("material_name", CONVOY_STRING, "material_id", count, NULL,
                                        NULL, "name in the model"));
    for (size_t i = 0; names && i < count; i++) {
        ids[i] = d->materials[i].id;
        names[i] = d->materials[i].name ? cv_arena_text(&result->arena, d->materials[i].name) : "";
    }
}

static convoy_status slice(const cv_description *d, const cv_geometry *geometry,
                           const convoy_slice_plan *plan, convoy_result **result,
                           convoy_error *error)
{
    view v = {0};
    const convoy_status status = choose_view(geometry, plan, &v, error);
    convoy_result *built = status == CONVOY_OK ? cv_result_new("slice") : NULL;
    if (!built)
        return status == CONVOY_OK ? cv_out_of_memory(error) : status;
    cv_result_set_text(built, "problem", CV_MODEL_FAMILY);
    cv_result_set_text(built, "title", d->settings.title);
    cv_result_set_text(built, "axis", axis_names[v.normal]);
    cv_result_set_number(built, "position", v.position);
    add_axis(&v, 0, built);
    add_axis(&v, 1, built);
    add_pictures(d, geometry, &v, built);
    if (d->material_count)
        add_materials(d, built);
    return cv_result_finish(built, result, error);
}

convoy_status convoy_slice(const convoy_input *input, const convoy_slice_plan *plan,
                           convoy_result **result, convoy_error *error)
{
    *result = NULL;
    if (!cv_is_model(input->root))
        return cv_fail(error, CONVOY_BAD_INPUT, "%s: only an OpenMC model has a geometry to slice",
                       input->name);
    cv_arena arena = {0};
    cv_node *root = cv_node_copy(&arena, NULL, NULL, input->root);
    cv_reader reader = {&arena, input->name, error, CONVOY_OK, NULL};
    cv_description description = {0};
    cv_geometry geometry = {0};
    if (root)
        cv_description_read(&reader, root, &description);
    if (reader.status == CONVOY_OK && !arena.failed)
        geometry = cv_geometry_compile(&reader, &description.csg, (cv_distinctions){0});
    convoy_status status =
        reader.status == CONVOY_OK && arena.failed ? cv_out_of_memory(error) : reader.status;
    if (status == CONVOY_OK)
        status =
            slice(&description, &geometry, plan ? plan : &(convoy_slice_plan){0}, result, error);
    cv_arena_free(&arena);
    return status;
}

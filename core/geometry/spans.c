#include "core/geometry/spans.h"

#include <stdlib.h>

typedef struct {
    double at[2];     /* ascending; CV_FAR for none */
    bool is_positive; /* the side before the first */
} crossings;

static crossings crossings_of(const cv_surface *surface, const cv_ray *ray)
{
    const cv_parabola f = cv_form_along(&surface->form, surface->kind, ray->r, ray->u);
    const double a = f.curvature, b = f.half_slope, c = f.value - surface->level;
    if (a == 0 && b != 0)
        return (crossings){{-0.5 * c / b, CV_FAR}, b < 0};
    if (a == 0 || b * b <= a * c)
        return (crossings){{CV_FAR, CV_FAR}, a == 0 ? c > 0 : a > 0};
    const double q = -(b + copysign(sqrt(b * b - a * c), b));
    return (crossings){{cv_min(q / a, c / q), cv_max(q / a, c / q)}, a > 0};
}

static void add(cv_spans *spans, const cv_ray *ray, double from, double to)
{
    const cv_span span = {cv_max(from, ray->from), cv_min(to, ray->to), CV_NONE};
    if (span.from >= span.to)
        return;
    if (spans->count == spans->capacity)
        spans->items = cv_grown(spans->shop, spans->items, &spans->capacity, sizeof span);
    spans->items[spans->count++] = span;
}

static int by_start(const void *a, const void *b)
{
    const cv_span *p = a, *q = b;
    if (p->from != q->from)
        return p->from < q->from ? -1 : 1;
    return (p->cell > q->cell) - (p->cell < q->cell);
}

static void sort_from(cv_spans *spans, size_t first)
{
    if (spans->count > first + 1)
        qsort(spans->items + first, spans->count - first, sizeof *spans->items, by_start);
}

/* Replace the spans from `first` on by what none of them covers. */
static void invert(cv_spans *spans, const cv_ray *ray, size_t first)
{
    sort_from(spans, first);
    const size_t end = spans->count;
    double covered = ray->from;
    spans->count = first;
    for (size_t i = first; i < end; i++) {
        const cv_span span = spans->items[i];
        add(spans, ray, covered, span.from);
        covered = cv_max(covered, span.to);
    }
    add(spans, ray, covered, ray->to);
}

/* Add spans that cover the region, or else its complement. Those of a union may overlap. */
static void add_region(cv_spans *spans, const cv_csg_region *region, bool is_inside,
                       const cv_ray *ray)
{
    if (region->kind == CV_HALF_SPACE) {
        const crossings x = crossings_of(&spans->csg->surfaces[region->surface], ray);
        spans->effort++;
        if (x.is_positive == (region->is_positive == is_inside)) {
            add(spans, ray, ray->from, x.at[0]);
            add(spans, ray, x.at[1], ray->to);
        } else {
            add(spans, ray, x.at[0], x.at[1]);
        }
        return;
    }
    const size_t first = spans->count;
    const bool is_union = region->kind == CV_UNION;
    for (size_t i = 0; i < region->count; i++)
        add_region(spans, &region->parts[i], is_union, ray);
    if (is_union != is_inside)
        invert(spans, ray, first);
}

void cv_add_spans(cv_spans *spans, const cv_universe *universe, const cv_ray *ray)
{
    const size_t first = spans->count;
    for (size_t c = 0; c < universe->cell_count; c++) {
        const size_t own = spans->count;
        add_region(spans, &spans->csg->cells[universe->cells[c]].region, false, ray);
        invert(spans, ray, own);
        for (size_t i = own; i < spans->count; i++)
            spans->items[i].cell = universe->cells[c];
    }
    sort_from(spans, first);
}

bool cv_meets_boundary(const cv_csg *csg, const cv_csg_region *region, const cv_ray *ray)
{
    if (region->kind != CV_HALF_SPACE) {
        for (size_t i = 0; i < region->count; i++)
            if (cv_meets_boundary(csg, &region->parts[i], ray))
                return true;
        return false;
    }
    if (csg->surfaces[region->surface].condition == CV_TRANSMISSION)
        return false;
    const crossings x = crossings_of(&csg->surfaces[region->surface], ray);
    return (x.at[0] > ray->from ? x.at[0] : x.at[1] > ray->from ? x.at[1] : CV_FAR) < ray->to;
}

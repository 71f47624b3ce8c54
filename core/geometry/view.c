#include "core/geometry/view.h"

#include "core/geometry/direct.h"

static void take_in_bounds(cv_box *detail, const cv_box *box)
{
    for (int i = 0; i < 6 && !cv_box_is_empty(box); i++) {
        const double bound = i < 3 ? box->low[i] : box->high[i - 3];
        if (cv_is_bound(bound)) {
            detail->low[i % 3] = cv_min(detail->low[i % 3], bound);
            detail->high[i % 3] = cv_max(detail->high[i % 3], bound);
        }
    }
}

/* `size` gets the largest distance of a surface from the origin, roughly. */
static void take_in_claim(const cv_claims *claims, cv_claim claim, cv_box *detail, double *size)
{
    const cv_term *term = cv_term_of(claims, claim);
    take_in_bounds(detail, &term->box);
    if (term->surface.form)
        *size = cv_max(*size, fabs(term->surface.level) / term->surface.gradient);
    for (size_t i = 0; i < term->count; i++)
        take_in_claim(claims, term->parts[i], detail, size);
}

static void take_in_lattice(const cv_lattice *lattice, cv_box *detail)
{
    cv_box box = CV_ALL_SPACE;
    for (int i = 0; i < 3; i++) {
        const double pitch = cv_component(lattice->tiling.pitch, i);
        const cv_xyz first = cv_tile_centre(lattice, cv_xyz_of(0, 0, 0));
        const cv_xyz last = cv_tile_centre(lattice, lattice->tiling.last);
        const double middle = 0.5 * (cv_component(first, i) + cv_component(last, i));
        const double half = 0.5 * pitch * (cv_component(lattice->tiling.last, i) + 1);
        if (pitch > 0)
            cv_box_limit(&box, i, middle - half, middle + half);
    }
    take_in_bounds(detail, &box);
}

cv_box cv_view_of(const cv_outline *outline)
{
    cv_box detail = CV_NO_SPACE,
           view = cv_box_is_empty(&outline->box) ? CV_ALL_SPACE : outline->box;
    double size = 0;
    for (size_t c = 0; c < outline->csg->cell_count; c++) {
        const cv_cell *cell = &outline->csg->cells[c];
        const cv_usage *usage = &outline->usage[cell->universe];
        if (usage->height == 0 || usage->is_displaced)
            continue;
        take_in_claim(&outline->claims, outline->regions[c], &detail, &size);
        if (cell->fill_kind == CV_FILL_LATTICE && !cell->is_moved)
            take_in_lattice(&outline->csg->lattices[cell->fill], &detail);
    }
    for (int i = 0; i < 3; i++) {
        const double border = 0.1 * (detail.high[i] - detail.low[i]);
        if (border > 0 && !cv_box_is_finite(&view, i))
            cv_box_limit(&view, i, detail.low[i] - border, detail.high[i] + border);
    }
    const double longest = cv_box_longest(&view);
    return cv_box_closed(view, longest > 0 ? longest : size > 0 ? 5 * size : 2);
}

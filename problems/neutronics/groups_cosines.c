/* groups_cosines.c - turn a mixture's angular data into tables of the scattering cosine.
 *
 * A truncated Legendre series may be negative somewhere. As in OpenMC that part is cut off and the
 * rest scaled up: in each data set if the series are tabulated, and else in their sum.
 */
#include "problems/neutronics/groups_mixture.h"

enum {
    USUAL_POINTS = 33, /* OpenMC's */
    /* For a series that OpenMC would sample exactly. Its mean cosine is then good to about 1e-4. */
    FINE_POINTS = 257,
    FINE_ORDERS = 8, /* from this order on, four times as many */
};

typedef struct {
    cv_mixture *mixture;
    size_t points;
    bool is_linear, clips_each;
    double *chances, *own; /* of each point or bin: in the mixture, and in one set */
    double *series;        /* (l + 1/2) P_l at each point, as [l][point] */
    cv_alias_entry *scratch;
    double shift; /* of the mean cosine by clipping, times nu-scatter, over the present group */
} tabulator;

static size_t points_of(const cv_mgxs_set *set, int legendre_points)
{
    if (set->format != CV_MG_LEGENDRE)
        return set->terms;
    if (legendre_points == 0)
        return set->terms > FINE_ORDERS ? 4 * FINE_POINTS - 3 : FINE_POINTS;
    return legendre_points < 0 ? USUAL_POINTS : (size_t)legendre_points;
}

/* Returns the most terms in any Legendre series. Isotropic sets suit any grid. */
static size_t choose_grid(const cv_mgxs *library, tabulator *tab)
{
    const cv_material *material = tab->mixture->material;
    const cv_mgxs_set *first = NULL;
    size_t terms = 0;
    for (size_t n = 0; n < material->nuclide_count; n++) {
        const cv_mgxs_set *set = tab->mixture->shares[n].set;
        if (set->is_isotropic)
            continue;
        const size_t points = points_of(set, library->description->legendre_points);
        const bool both_series =
            first && first->format == CV_MG_LEGENDRE && set->format == CV_MG_LEGENDRE;
        if (first && !both_series &&
            (points != tab->points || tab->is_linear != (set->format != CV_MG_HISTOGRAM)))
            cv_reject(library->root.reader, material->node,
                      "material %lld mixes '%s' and '%s', whose scattering angles are on different "
                      "grids; give them one scatter_format and order",
                      (long long)material->id, first->name, set->name);
        first = first && first->format != CV_MG_LEGENDRE ? first : set;
        tab->points = points > tab->points ? points : tab->points;
        tab->is_linear = set->format != CV_MG_HISTOGRAM;
        terms = set->format == CV_MG_LEGENDRE && set->terms > terms ? set->terms : terms;
    }
    if (tab->points > CV_MAX_COSINE_POINTS || (tab->points == 1 && tab->is_linear))
        cv_reject(library->root.reader, material->node,
                  "tabular_legendre needs from 2 to %d points", CV_MAX_COSINE_POINTS);
    return terms;
}

static double cosine_at(const tabulator *tab, size_t point)
{
    return 2 * (double)point / (double)(tab->points - 1) - 1;
}

static void tabulate_series(tabulator *tab, size_t terms)
{
    for (size_t i = 0; terms > 0 && i < tab->points; i++) {
        double before = 0, now = 1;
        for (size_t order = 0; order < terms; order++) {
            const double l = (double)order;
            tab->series[order * tab->points + i] = (l + 0.5) * now;
            const double next = ((2 * l + 1) * cosine_at(tab, i) * now - l * before) / (l + 1);
            before = now;
            now = next;
        }
    }
}

/* The chance of each point or bin, to within a factor. */
static void find_chances(const tabulator *tab, const cv_mgxs_set *set, size_t transfer)
{
    const double *values = set->angular + transfer * set->stride;
    const bool is_series = !set->is_isotropic && set->format == CV_MG_LEGENDRE;
    for (size_t i = 0; i < tab->points; i++)
        tab->own[i] = is_series           ? 0
                      : set->is_isotropic ? set->constants.transfers.nu_scatter[transfer] / 2
                                          : values[i];
    for (size_t l = 0; is_series && l < set->terms; l++)
        for (size_t i = 0; i < tab->points; i++)
            tab->own[i] += values[l] * tab->series[l * tab->points + i];
    if (tab->is_linear) {
        tab->own[0] /= 2;
        tab->own[tab->points - 1] /= 2;
    }
}

/* Cut off what is negative, and scale to a sum of `total`. If nothing is left, it is isotropic. */
static void clip(tabulator *tab, double *chances, double total)
{
    double sum = 0, moment = 0, kept = 0, kept_moment = 0;
    for (size_t i = 0; i < tab->points; i++) {
        const double mu = tab->is_linear ? cosine_at(tab, i) : 0;
        sum += chances[i];
        moment += chances[i] * mu;
        chances[i] = cv_max(chances[i], 0);
        kept += chances[i];
        kept_moment += chances[i] * mu;
    }
    if (sum > 0)
        tab->shift += total * (kept_moment / kept - moment / sum);
    for (size_t i = 0; i < tab->points; i++)
        chances[i] = kept > 0 ? chances[i] / kept * total : total / (double)tab->points;
}

static void mix_chances(tabulator *tab, size_t from, size_t to, double nu_scatter)
{
    memset(tab->chances, 0, tab->points * sizeof(double));
    for (size_t n = 0; n < tab->mixture->material->nuclide_count; n++) {
        const cv_set_share part = tab->mixture->shares[n];
        const cv_transfers *own = &part.set->constants.transfers;
        const size_t t = own->start[from] + to - own->first[from];
        if (to < own->first[from] || t >= own->start[from + 1] || own->nu_scatter[t] == 0)
            continue;
        find_chances(tab, part.set, t);
        if (tab->clips_each)
            clip(tab, tab->own, part.density * own->nu_scatter[t]);
        for (size_t i = 0; i < tab->points; i++)
            tab->chances[i] += tab->clips_each ? tab->own[i] : part.density * tab->own[i];
    }
    if (!tab->clips_each)
        clip(tab, tab->chances, nu_scatter);
}

/* Whether the density is one straight line, which its two ends then describe as well. */
static bool is_straight(const tabulator *tab)
{
    const double left = 2 * tab->chances[0], right = 2 * tab->chances[tab->points - 1];
    for (size_t i = 1; i + 1 < tab->points; i++) {
        const double line = left + (right - left) * (cosine_at(tab, i) + 1) / 2;
        if (fabs(tab->chances[i] - line) > 1e-12 * (left + right))
            return false;
    }
    return true;
}

static uint64_t add_law(tabulator *tab)
{
    size_t points = tab->points;
    if (tab->is_linear && is_straight(tab)) {
        tab->chances[1] = tab->chances[points - 1];
        points = 2;
        if (tab->chances[0] == tab->chances[1])
            return 0;
    }
    const size_t start = tab->mixture->cosine_count;
    cv_pack_outcomes(tab->chances, NULL, points, tab->scratch, tab->mixture->cosines + start);
    tab->mixture->cosine_count += points;
    return (uint64_t)tab->is_linear << 63 | (uint64_t)points << CV_LAW_START_BITS | start;
}

static void tabulate_group(tabulator *tab, size_t g)
{
    cv_mixture *mixture = tab->mixture;
    const cv_transfers *matrix = &mixture->constants.transfers;
    tab->shift = 0;
    for (size_t t = matrix->start[g], to = matrix->first[g]; t < matrix->start[g + 1]; t++, to++) {
        if (matrix->nu_scatter[t] == 0)
            continue;
        mix_chances(tab, g, to, matrix->nu_scatter[t]);
        mixture->laws[t] = add_law(tab);
    }
    const double nu_scatter = mixture->constants.vectors[CV_MG_NU_SCATTER][g];
    if (fabs(tab->shift) > fabs(mixture->worst_shift) * nu_scatter) {
        mixture->worst_shift = tab->shift / nu_scatter;
        mixture->worst_group = g;
    }
}

void cv_mix_cosines(const cv_mgxs *library, cv_mixture *mixture)
{
    cv_reader *reader = library->root.reader;
    tabulator tab = {.mixture = mixture};
    const size_t terms = choose_grid(library, &tab);
    const size_t count = mixture->constants.transfers.start[library->groups];
    if (tab.points == 0)
        return;
    if (count * tab.points > CV_MAX_GROUP_TABLE)
        cv_reject(reader, mixture->material->node,
                  "material %lld needs more than 2^28 values for its scattering angles; give "
                  "tabular_legendre fewer points",
                  (long long)mixture->material->id);
    tab.clips_each = terms == 0 || library->description->legendre_points != 0;
    mixture->laws = cv_reader_array(reader, count, sizeof(uint64_t));
    mixture->cosines = cv_reader_array(reader, count * tab.points, sizeof(uint64_t));
    cv_arena scratch = {0};
    tab.chances = cv_arena_array(&scratch, tab.points, sizeof(double));
    tab.own = cv_arena_array(&scratch, tab.points, sizeof(double));
    tab.series = cv_arena_array(&scratch, terms * tab.points, sizeof(double));
    tab.scratch = cv_arena_array(&scratch, tab.points, sizeof *tab.scratch);
    reader->arena->failed |= scratch.failed;
    if (cv_is_reading(reader)) {
        tabulate_series(&tab, terms);
        for (size_t g = 0; g < library->groups; g++)
            tabulate_group(&tab, g);
    }
    cv_arena_free(&scratch);
}

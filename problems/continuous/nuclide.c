#include "problems/continuous/nuclide.h"

#include "events/continuous/functions.h"
#include "problems/continuous/reactions.h"

/* The rows of a probability table in the file. The first is the cumulative probability. */
enum {
    TABLE_ELASTIC = 2, /* fission and capture follow */
    TABLE_ROWS = 6
};

/* Processing leaves small negative values, which count as 0. This is of a reaction's peak. */
static const double NEGATIVE_TOLERANCE = 0.01;

static void list_reaction(cv_nuclide_reading *reading, const cv_hdf5 *group)
{
    const double *number = cv_checked_counts(group, "mt", 1, INT32_MAX);
    const bool is_redundant = cv_hdf5_attribute_number(group, "redundant") != 0;
    cv_reaction *reaction = cv_builder_scratch(reading->builder, 1, sizeof *reaction);
    if (!reaction || (is_redundant && *number >= CV_MT_LIMIT))
        return;
    const uint32_t mt = (uint32_t)*number;
    *reaction = (cv_reaction){.group = *group, .mt = mt, .is_redundant = is_redundant};
    if (!is_redundant && mt != CV_MT_ELASTIC && !cv_is_part_of(mt, 3))
        cv_hdf5_reject(group, NULL, "is not marked redundant, yet neither scatters nor absorbs");
    else if (reading->by_mt[mt])
        cv_hdf5_reject(group, NULL, "repeats reaction %u", mt);
    else
        reading->by_mt[mt] = reaction;
}

static void list_reactions(cv_nuclide_reading *reading)
{
    const cv_hdf5 reactions = cv_hdf5_child(reading->group, "reactions");
    const cv_hdf5_names members = cv_hdf5_members(&reactions);
    for (size_t i = 0; i < members.count; i++) {
        const cv_hdf5 group = cv_hdf5_child(&reactions, members.names[i]);
        if (!strncmp(members.names[i], "reaction_", strlen("reaction_")))
            list_reaction(reading, &group);
    }
    if (!cv_own_reaction(reading, CV_MT_ELASTIC))
        cv_hdf5_reject(&reactions, NULL, "has no elastic scattering");
}

static void drop_negative_values(const cv_hdf5 *dataset, cv_hdf5_array xs)
{
    double least = 0, peak = 0;
    for (size_t i = 0; i < xs.count; i++) {
        least = cv_min(xs.values[i], least);
        peak = cv_max(xs.values[i], peak);
        xs.values[i] = cv_max(xs.values[i], 0);
    }
    if (-least > NEGATIVE_TOLERANCE * cv_max(peak, 1))
        cv_hdf5_reject(dataset, NULL, "holds the negative cross section %g b", least);
}

/* A reaction may stop short of the grid's end only if it has fallen to 0 there. */
static void read_values(const cv_nuclide_reading *reading, cv_reaction *reaction)
{
    if (reaction->values)
        return;
    const cv_hdf5 group = cv_hdf5_child(&reaction->group, reading->temperature);
    const cv_hdf5 dataset = cv_hdf5_child(&group, "xs");
    const cv_hdf5_array xs = cv_checked_array(&group, "xs", 1, 0);
    const double *first = cv_checked_counts(&dataset, "threshold_idx", 1, reading->row_count - 1);
    if (!first)
        return;
    const size_t room = reading->row_count - (size_t)*first;
    if (xs.count > room || (xs.count < room && xs.values[xs.count - 1] != 0)) {
        cv_hdf5_reject(&dataset, NULL, "has %zu values for the %zu energies from its threshold on",
                       xs.count, room);
        return;
    }
    if (!reaction->is_redundant)
        drop_negative_values(&dataset, xs);
    reaction->first_row = (uint32_t)*first;
    reaction->rows = (uint32_t)xs.count;
    reaction->values = xs.values;
}

static void add_to_rows(const cv_reaction *reaction, cv_xs_row *rows)
{
    const bool is_fission = cv_is_fission(reaction->mt);
    const bool absorbs = is_fission || cv_is_disappearance(reaction->mt);
    for (uint32_t i = 0; i < reaction->rows; i++) {
        cv_xs_row *row = &rows[reaction->first_row + i];
        row->total += reaction->values[i];
        row->absorption += absorbs ? reaction->values[i] : 0;
        row->fission += is_fission ? reaction->values[i] : 0;
        row->elastic += reaction->mt == CV_MT_ELASTIC ? reaction->values[i] : 0;
    }
}

static void build_rows(cv_nuclide_reading *reading, const double *energies)
{
    cv_table_builder *builder = reading->builder;
    cv_nuclide *nuclide = &reading->nuclide;
    nuclide->grid.count = reading->row_count;
    nuclide->grid.first = CV_APPEND(builder, rows, NULL, reading->row_count);
    if (!cv_is_building(builder))
        return;
    cv_xs_row *rows = (cv_xs_row *)builder->rows.items + nuclide->grid.first;
    for (uint32_t mt = 0; mt < CV_MT_LIMIT; mt++) {
        cv_reaction *reaction = cv_own_reaction(reading, mt);
        if (reaction) {
            read_values(reading, reaction);
            add_to_rows(reaction, rows);
        }
    }
    const cv_function nu = nuclide->per_fission[CV_PER_FISSION_NU];
    for (uint32_t i = 0; i < reading->row_count; i++) {
        rows[i].energy = energies[i];
        rows[i].nu_fission = rows[i].fission * cv_function_at(&builder->view, nu, energies[i]);
        if (!(rows[i].nu_fission >= 0 && isfinite(rows[i].nu_fission)))
            cv_hdf5_reject(reading->group, NULL, "has an impossible fission yield at %g eV",
                           energies[i]);
    }
}

/* Gas production, MT 203 to 207, is in a file only if its processing added it. Where the file has
 * the reaction that frees that gas alone, MT 103 to 107, some is made all the same. */
static bool makes_gas(const cv_nuclide_reading *reading, uint32_t production)
{
    for (uint32_t mt = 0; production >= 203 && production <= 207 && mt < CV_MT_LIMIT; mt++)
        if (reading->by_mt[mt] && cv_is_part_of(mt, production - 100))
            return true;
    return false;
}

/* The reaction as the file has it, or else the sum of its parts. */
static cv_reaction_curve append_curve(cv_nuclide_reading *reading, uint32_t whole)
{
    cv_table_builder *builder = reading->builder;
    cv_reaction_curve curve = {CV_ABSENT, 0};
    double *sums = whole ? cv_builder_scratch(builder, reading->row_count, sizeof *sums) : NULL;
    for (uint32_t mt = 0; sums && mt < CV_MT_LIMIT; mt++) {
        cv_reaction *part = reading->by_mt[mt];
        if (!part ||
            (reading->by_mt[whole] ? mt != whole : part->is_redundant || !cv_is_part_of(mt, whole)))
            continue;
        read_values(reading, part);
        for (uint32_t i = 0; i < part->rows; i++)
            sums[part->first_row + i] += part->values[i];
        curve.first_row = part->first_row < curve.first_row ? part->first_row : curve.first_row;
    }
    if (curve.first_row != CV_ABSENT)
        curve.values = CV_APPEND(builder, numbers, sums + curve.first_row,
                                 reading->row_count - curve.first_row);
    else if (makes_gas(reading, whole))
        curve.values = CV_ABSENT;
    return curve;
}

static uint32_t append_bands(cv_table_builder *builder, const cv_hdf5_array *table)
{
    const uint32_t first = builder->numbers.count;
    const size_t bands = table->shape[2];
    for (size_t energy = 0; energy < table->shape[0]; energy++)
        for (size_t band = 0; band < bands; band++) {
            const double *in = table->values + energy * TABLE_ROWS * bands + band;
            const double *xs = in + TABLE_ELASTIC * bands;
            const double out[CV_BAND_COLUMNS] = {band ? in[-1] : 0, xs[0], xs[bands],
                                                 xs[2 * bands]};
            CV_APPEND(builder, numbers, out, CV_BAND_COLUMNS);
        }
    return first;
}

/* The attribute "inelastic" is the reaction that competes with the tables', if it is positive. */
static void read_competitor(cv_nuclide_reading *reading, const cv_hdf5 *group)
{
    const double flag = cv_hdf5_attribute_number(group, "inelastic");
    const uint32_t mt = flag >= 1 && flag < CV_MT_LIMIT ? (uint32_t)flag : 0;
    cv_unresolved *tables = &reading->nuclide.unresolved;
    const cv_reaction *own = cv_own_reaction(reading, mt);
    tables->inelastic = append_curve(reading, mt);
    tables->inelastic_channel = own ? own->channel : CV_ABSENT;
    if (flag > 0 && (!cv_is_inelastic(mt) || tables->inelastic.first_row == CV_ABSENT))
        cv_hdf5_reject(group, NULL, "names the inelastic reaction %g, which is missing", flag);
}

static void read_unresolved(cv_nuclide_reading *reading)
{
    const cv_hdf5 all = cv_hdf5_child(reading->group, "urr");
    const cv_hdf5 group = cv_hdf5_child(&all, reading->temperature);
    const cv_hdf5_array energies = cv_checked_array(&group, "energy", 1, 0);
    const cv_hdf5_array table = cv_checked_array(&group, "table", 3, energies.count);
    const double code = cv_hdf5_attribute_number(&group, "interpolation");
    if (table.shape[1] != TABLE_ROWS || energies.count < 2 || !(energies.values[0] > 0))
        cv_hdf5_reject(&group, "table", "needs 6 rows at each of 2 or more positive energies");
    if (code != CV_LINEAR && code != CV_LOG_LOG)
        cv_hdf5_reject(&group, NULL, "has the interpolation law %g; 2 and 5 are supported", code);
    if (!cv_is_building(reading->builder))
        return;
    cv_unresolved *tables = &reading->nuclide.unresolved;
    tables->grid =
        cv_append_grid(reading->builder, &group, "energy", energies.values, energies.count);
    tables->bands = (uint32_t)table.shape[2];
    tables->values = append_bands(reading->builder, &table);
    tables->is_logarithmic = code == CV_LOG_LOG;
    tables->multiplies_smooth = cv_hdf5_attribute_number(&group, "multiply_smooth") == 1;
    read_competitor(reading, &group);
    reading->nuclide.unresolved_low = energies.values[0];
    reading->nuclide.unresolved_high = energies.values[energies.count - 1];
}

/* The nuclide's energies, or NULL. */
static const double *read_outline(cv_nuclide_reading *reading)
{
    const cv_hdf5 grids = cv_hdf5_child(reading->group, "energy");
    const cv_hdf5 temperatures = cv_hdf5_child(reading->group, "kTs");
    const cv_hdf5_array energies = cv_checked_array(&grids, reading->temperature, 1, 0);
    if (energies.count < 2 || !(energies.values[0] > 0))
        cv_hdf5_reject(&grids, reading->temperature, "needs 2 or more positive energies");
    cv_check_energies(&grids, reading->temperature, energies.values, energies.count);
    reading->row_count = (uint32_t)energies.count;
    reading->nuclide.kt = cv_hdf5_number(&temperatures, reading->temperature);
    reading->nuclide.mass = cv_hdf5_attribute_number(reading->group, "atomic_weight_ratio");
    if (!(reading->nuclide.mass > 1e-3 && reading->nuclide.mass < 1e30))
        cv_hdf5_reject(reading->group, NULL, "has an impossible atomic weight ratio");
    list_reactions(reading);
    return cv_is_building(reading->builder) ? energies.values : NULL;
}

uint32_t cv_read_nuclide(cv_table_builder *builder, const cv_hdf5 *group, const char *temperature,
                         uint32_t species, uint32_t twin, const cv_nuclide_needs *needs)
{
    cv_nuclide_reading reading = {builder, group, temperature, needs, .nuclide.species = species};
    const double *energies = read_outline(&reading);
    if (!energies)
        return 0;
    if (twin == CV_ABSENT)
        cv_read_emissions(&reading);
    else
        cv_share_emissions(&reading, &builder->view.nuclides[twin]);
    build_rows(&reading, energies);
    reading.nuclide.inelastic = cv_build_picker(&reading, cv_is_inelastic);
    reading.nuclide.fission = cv_build_picker(&reading, cv_is_fission);
    if (needs->uses_probability_tables && cv_hdf5_has(group, "urr"))
        read_unresolved(&reading);
    reading.nuclide.first_curve = builder->curves.count;
    for (uint32_t i = 0; i < needs->curve_count; i++) {
        const cv_reaction_curve curve = append_curve(&reading, needs->curve_mts[i]);
        CV_APPEND(builder, curves, &curve, 1);
    }
    return CV_APPEND(builder, nuclides, &reading.nuclide, 1);
}

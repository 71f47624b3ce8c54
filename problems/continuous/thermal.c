#include "problems/continuous/products.h"

enum {
    COSINE_OFFSETS = 4, /* the last row of a continuous table's energies */
    FEWEST_SKEWED_ENERGIES = 4
};

/* Refuse a cross section that could be negative anywhere, or has not the form that its law needs.
 */
static void check_term(cv_table_builder *builder, const cv_hdf5 *part, cv_function xs,
                       cv_term_kind kind)
{
    if (!cv_is_building(builder))
        return;
    if (xs.count != 1 || builder->view.terms[xs.first].kind != kind) {
        cv_hdf5_reject(part, "xs", "is not the type of function that its distribution needs");
        return;
    }
    const cv_term *term = &builder->view.terms[xs.first];
    const double *values = builder->view.numbers + term->values;
    for (uint32_t i = 0; i < term->grid.count; i++)
        if (values[i] < (kind == CV_TERM_BRAGG && i ? values[i - 1] : 0)) {
            cv_hdf5_reject(part, "xs", "holds a negative cross section");
            return;
        }
}

/* A dataset with an entry for each energy of a tabulated cross section. */
static cv_hdf5_array read_by_energy(cv_table_builder *builder, const cv_hdf5 *law, const char *name,
                                    int rank, cv_function xs)
{
    const size_t rows = cv_is_building(builder) ? builder->view.terms[xs.first].grid.count : 0;
    return cv_checked_array(law, name, rank, rows);
}

static void read_incoherent(cv_table_builder *builder, const cv_hdf5 *part, const cv_hdf5 *law,
                            cv_thermal_table *table)
{
    const char *type = cv_hdf5_attribute_text(law, "type");
    if (!strcmp(type, "incoherent_elastic")) {
        const bool is_tabulated =
            cv_is_building(builder) && table->incoherent.count &&
            builder->view.terms[table->incoherent.first].kind == CV_TERM_TABULATED;
        check_term(builder, part, table->incoherent,
                   is_tabulated ? CV_TERM_TABULATED : CV_TERM_DEBYE_WALLER);
        table->debye_waller = cv_hdf5_number(law, "debye_waller");
    } else if (!strcmp(type, "incoherent_elastic_discrete")) {
        check_term(builder, part, table->incoherent, CV_TERM_TABULATED);
        const cv_hdf5_array cosines = read_by_energy(builder, law, "mu_out", 2, table->incoherent);
        table->elastic_cosine_count = (uint32_t)cosines.shape[1];
        table->elastic_cosines = CV_APPEND(builder, numbers, cosines.values, cosines.count);
    } else {
        cv_hdf5_reject(law, NULL, "has the elastic law '%s', which is not supported", type);
    }
}

static void read_elastic(cv_table_builder *builder, const cv_hdf5 *part, cv_thermal_table *table)
{
    const cv_function xs = cv_read_function(builder, part, "xs");
    cv_hdf5 law = cv_hdf5_child(part, "distribution");
    const char *type = cv_hdf5_attribute_text(&law, "type");
    const bool is_mixed = !strcmp(type, "mixed_elastic");
    table->incoherent = xs;
    if (is_mixed || !strcmp(type, "coherent_elastic")) {
        table->coherent = (cv_function){xs.first, is_mixed ? xs.count > 0 : xs.count};
        table->incoherent = (cv_function){xs.first + 1, xs.count - table->coherent.count};
        check_term(builder, part, table->coherent, CV_TERM_BRAGG);
        if (!is_mixed)
            return;
        law = cv_hdf5_child(&law, "incoherent");
    }
    read_incoherent(builder, part, &law, table);
}

static void read_discrete(cv_table_builder *builder, const cv_hdf5 *law, cv_thermal_table *table)
{
    const cv_hdf5_array energies = read_by_energy(builder, law, "energy_out", 2, table->inelastic);
    const cv_hdf5_array cosines = read_by_energy(builder, law, "mu_out", 3, table->inelastic);
    table->form = cv_hdf5_number(law, "skewed") != 0 ? CV_THERMAL_SKEWED : CV_THERMAL_EQUIPROBABLE;
    if (cosines.shape[1] != energies.shape[1])
        cv_hdf5_reject(law, "mu_out", "needs cosines for each outgoing energy");
    if (table->form == CV_THERMAL_SKEWED && energies.shape[1] < FEWEST_SKEWED_ENERGIES)
        cv_hdf5_reject(law, "energy_out", "needs 4 or more outgoing energies, as it is skewed");
    table->energy_count = (uint32_t)energies.shape[1];
    table->cosine_count = (uint32_t)cosines.shape[2];
    table->energies = CV_APPEND(builder, numbers, energies.values, energies.count);
    table->cosines = CV_APPEND(builder, numbers, cosines.values, cosines.count);
}

static void read_continuous(cv_table_builder *builder, const cv_hdf5 *law, cv_thermal_table *table)
{
    cv_tabulation energies;
    table->form = CV_THERMAL_CONTINUOUS;
    table->continuous =
        cv_read_distributions(builder, law, "energy_out", COSINE_OFFSETS + 1, &energies);
    const cv_hdf5_array cosines = cv_checked_array(law, "mu", 2, 3);
    if (!cv_is_building(builder))
        return;
    const size_t points = energies.points.shape[1], each = cosines.shape[1] / points;
    bool is_even = each * points == cosines.shape[1];
    for (size_t i = 0; i < points; i++)
        is_even &= energies.points.values[COSINE_OFFSETS * points + i] == (double)(i * each);
    if (!is_even)
        cv_hdf5_reject(law, "mu", "needs equally many cosines for each outgoing energy");
    if (!(builder->view.numbers[table->continuous.grid.first] > 0))
        cv_hdf5_reject(law, "energy", "must be positive");
    table->cosine_count = (uint32_t)each;
    const uint32_t first = CV_APPEND(builder, numbers, cosines.values, cosines.shape[1]);
    for (size_t i = 0; i < energies.count && cv_is_building(builder); i++) {
        const size_t start = cv_tabulation_start(&energies, i);
        if (energies.lines[i] != 0 || cv_tabulation_start(&energies, i + 1) < start + 2)
            cv_hdf5_reject(law, "energy_out", "needs 2 or more points and no lines in each table");
        cv_set_angles(builder, table->continuous, i, first + (uint32_t)(start * each));
    }
}

static void read_inelastic(cv_table_builder *builder, const cv_hdf5 *part, cv_thermal_table *table)
{
    table->inelastic = cv_read_function(builder, part, "xs");
    check_term(builder, part, table->inelastic, CV_TERM_TABULATED);
    const cv_hdf5 law = cv_hdf5_child(part, "distribution");
    const char *type = cv_hdf5_attribute_text(&law, "type");
    if (!strcmp(type, "incoherent_inelastic_discrete"))
        read_discrete(builder, &law, table);
    else if (!strcmp(type, "incoherent_inelastic"))
        read_continuous(builder, &law, table);
    else
        cv_hdf5_reject(&law, NULL, "has the inelastic law '%s', which is not supported", type);
}

uint32_t cv_read_thermal_table(cv_table_builder *builder, const cv_hdf5 *group)
{
    cv_thermal_table table = {0};
    const cv_hdf5 elastic = cv_hdf5_child(group, "elastic");
    const cv_hdf5 inelastic = cv_hdf5_child(group, "inelastic");
    if (cv_hdf5_has(group, "elastic"))
        read_elastic(builder, &elastic, &table);
    read_inelastic(builder, &inelastic, &table);
    return CV_APPEND(builder, thermal_tables, &table, 1);
}

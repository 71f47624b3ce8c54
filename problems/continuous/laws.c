#include "problems/continuous/products.h"

enum {
    MOST_LAWS = 64, /* of one product */
    MOST_BODIES = 16
};

/* The rows of a tabulation, after the three that all have. */
enum {
    PLAIN_ROWS = 3,
    KALBACH_R = 3,
    KALBACH_A = 4,
    COSINE_CODES = 3,
    COSINE_OFFSETS = 4,
    ANGLE_ROWS = 5
};

cv_distribution_set cv_read_cosines(cv_table_builder *builder, const cv_hdf5 *law)
{
    if (!cv_hdf5_has(law, "angle"))
        return (cv_distribution_set){0};
    const cv_hdf5 angle = cv_hdf5_child(law, "angle");
    cv_tabulation cosines;
    return cv_read_distributions(builder, &angle, "mu", PLAIN_ROWS, &cosines);
}

/* The attribute has a row of breakpoints and a row of codes. */
static bool has_steps(const cv_hdf5 *group)
{
    const cv_hdf5 incident = cv_hdf5_child(group, "energy");
    const cv_hdf5_array regions = cv_hdf5_attribute_numbers(&incident, "interpolation");
    return regions.count == 2 &&
           cv_check_counts(&incident, "interpolation", regions.values + 1, 1,
                           CV_MAX_INTERPOLATION_CODE) &&
           cv_interpolation_of(regions.values[1]) == CV_HISTOGRAM;
}

static void read_energy_law(cv_table_builder *builder, const cv_hdf5 *group, cv_law *law)
{
    const char *type = cv_hdf5_attribute_text(group, "type");
    const bool is_watt = !strcmp(type, "watt"), is_evaporation = !strcmp(type, "evaporation");
    if (!strcmp(type, "level")) {
        law->kind = CV_LAW_LEVEL;
        law->slope = cv_hdf5_attribute_number(group, "mass_ratio");
        law->threshold = cv_hdf5_attribute_number(group, "threshold");
    } else if (!strcmp(type, "continuous")) {
        cv_tabulation energies;
        law->energies =
            cv_read_distributions(builder, group, "distribution", PLAIN_ROWS, &energies);
        law->kind = has_steps(group) ? CV_LAW_TABULAR_STEPS : CV_LAW_TABULAR;
    } else if (is_watt || is_evaporation || !strcmp(type, "maxwell")) {
        law->kind = is_evaporation ? CV_LAW_EVAPORATION : CV_LAW_WATT;
        law->slope = 1;
        law->threshold = cv_hdf5_attribute_number(group, "u");
        law->a = cv_read_function(builder, group, is_watt ? "a" : "theta");
        if (is_watt)
            law->b = cv_read_function(builder, group, "b");
    } else {
        cv_hdf5_reject(group, NULL,
                       "has the energy law '%s', which is not supported; use a library in which "
                       "it is tabulated",
                       type);
    }
}

/* The most energy is (M - 1) / M (A E / (A + 1) + Q), for a total mass M. */
static void read_phase_space(const cv_hdf5 *group, cv_law *law)
{
    const double *bodies = cv_checked_counts(group, "n_particles", 1, MOST_BODIES);
    const double total = cv_hdf5_attribute_number(group, "total_mass");
    const double mass = cv_hdf5_attribute_number(group, "atomic_weight_ratio");
    const double q = cv_hdf5_attribute_number(group, "q_value");
    if (!bodies || *bodies < 3 || !(total > 1 && mass > 0)) {
        cv_hdf5_reject(group, NULL, "needs 3 or more bodies, and masses that they could have");
        return;
    }
    law->kind = CV_LAW_N_BODY;
    law->bodies = (uint32_t)*bodies;
    law->slope = (total - 1) / total * mass / (mass + 1);
    law->threshold = -q * (mass + 1) / mass;
}

/* Give each piece what its law needs at each end: r and a, or else its distribution of cosines. */
static void append_angles(cv_table_builder *builder, const cv_law *law,
                          const cv_tabulation *energies, uint32_t first_cosines)
{
    const bool is_kalbach = law->kind == CV_LAW_KALBACH_MANN;
    const double *values = energies->points.values;
    const size_t columns = energies->points.shape[1];
    for (size_t i = 0; i < energies->count && cv_is_building(builder); i++) {
        cv_set_angles(builder, law->energies, i,
                      is_kalbach ? builder->numbers.count : builder->words.count);
        const size_t pieces = builder->view.distributions[law->energies.first + i].count;
        for (size_t end = 0; end < 2 * pieces; end++) {
            const size_t column = end % 2 ? cv_piece_far_column(energies, i, end / 2)
                                          : cv_tabulation_start(energies, i) + end / 2;
            const double r_and_a[] = {values[KALBACH_R * columns + column],
                                      values[KALBACH_A * columns + column]};
            const uint32_t cosines = first_cosines + (uint32_t)column;
            if (is_kalbach)
                CV_APPEND(builder, numbers, r_and_a, 2);
            else
                CV_APPEND(builder, words, &cosines, 1);
        }
    }
}

static void read_kalbach_mann(cv_table_builder *builder, const cv_hdf5 *group, cv_law *law)
{
    cv_tabulation energies;
    law->kind = CV_LAW_KALBACH_MANN;
    law->energies = cv_read_distributions(builder, group, "distribution", ANGLE_ROWS, &energies);
    append_angles(builder, law, &energies, 0);
}

static void read_correlated(cv_table_builder *builder, const cv_hdf5 *group, cv_law *law)
{
    cv_tabulation energies;
    law->kind = CV_LAW_CORRELATED;
    law->energies = cv_read_distributions(builder, group, "energy_out", ANGLE_ROWS, &energies);
    const cv_hdf5_array points = cv_checked_array(group, "mu", 2, PLAIN_ROWS);
    if (!cv_is_building(builder))
        return;
    const size_t count = energies.points.shape[1];
    const cv_tabulation cosines = {.dataset = cv_hdf5_child(group, "mu"),
                                   .points = points,
                                   .count = count,
                                   .offsets = energies.points.values + COSINE_OFFSETS * count,
                                   .codes = energies.points.values + COSINE_CODES * count};
    cv_check_counts(&energies.dataset, "row of offsets", cosines.offsets, count, points.shape[1]);
    cv_check_counts(&energies.dataset, "row of interpolation laws", cosines.codes, count,
                    CV_MAX_INTERPOLATION_CODE);
    append_angles(builder, law, &energies, cv_append_distributions(builder, &cosines));
}

static cv_law read_law(cv_table_builder *builder, const cv_hdf5 *group, bool needs_cosines)
{
    cv_law law = {0};
    const char *type = cv_hdf5_attribute_text(group, "type");
    if (!strcmp(type, "uncorrelated")) {
        const cv_hdf5 energy = cv_hdf5_child(group, "energy");
        read_energy_law(builder, &energy, &law);
        if (needs_cosines)
            law.cosines = cv_read_cosines(builder, group);
    } else if (!strcmp(type, "kalbach-mann")) {
        read_kalbach_mann(builder, group, &law);
    } else if (!strcmp(type, "correlated")) {
        read_correlated(builder, group, &law);
    } else if (!strcmp(type, "nbody")) {
        read_phase_space(group, &law);
    } else {
        cv_hdf5_reject(group, NULL, "has the angle-energy law '%s', which is not supported", type);
    }
    return law;
}

cv_channel cv_read_channel(cv_table_builder *builder, const cv_hdf5 *product, bool needs_cosines)
{
    cv_channel channel = {.first_law = builder->laws.count};
    const double *count = cv_checked_counts(product, "n_distribution", 1, MOST_LAWS);
    channel.law_count = count ? (uint32_t)*count : 0;
    if (!channel.law_count)
        cv_hdf5_reject(product, NULL, "has no distribution of its neutrons");
    channel.yield = cv_read_function(builder, product, "yield");
    for (uint32_t i = 0; i < channel.law_count; i++) {
        cv_word name;
        snprintf(name.text, sizeof name.text, "distribution_%u", i);
        const cv_hdf5 group = cv_hdf5_child(product, name.text);
        cv_law law = read_law(builder, &group, needs_cosines);
        if (channel.law_count > 1)
            law.applicability = cv_read_function(builder, &group, "applicability");
        CV_APPEND(builder, laws, &law, 1);
    }
    return channel;
}

/* mgxs_fission.c - read a data set's fission neutrons, in any of the six forms that they may take.
 *
 * Yields are vectors with a spectrum beside them, or else matrices. Delayed neutrons are absent,
 * or a share `beta` of the whole, or have yields of their own.
 */
#include "problems/neutronics/mgxs.h"

double cv_normalise_row(double *row, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += row[i];
    for (size_t i = 0; sum > 0 && i < count; i++)
        row[i] /= sum;
    return sum;
}

static void read_matrices(const cv_hdf5 *at, const char *name, size_t groups, size_t count,
                          cv_group_emission *emissions)
{
    double *rows = cv_mgxs_values(at, name, count * groups * groups);
    double *yields = cv_reader_array(at->reader, count * groups, sizeof(double));
    for (size_t row = 0; yields && row < count * groups; row++)
        yields[row] = cv_normalise_row(rows + row * groups, groups);
    for (size_t e = 0; yields && e < count; e++)
        emissions[e] = (cv_group_emission){yields + e * groups, rows + e * groups * groups, groups};
}

/* Several yields may share one spectrum. */
static void read_vectors(const cv_hdf5 *at, const char *name, const char *chi, size_t groups,
                         size_t count, cv_group_emission *emissions)
{
    const bool is_shared = count == 1 || cv_hdf5_numbers(at, chi).count == groups;
    double *yields = cv_mgxs_values(at, name, count * groups);
    double *spectra = cv_mgxs_values(at, chi, is_shared ? groups : count * groups);
    for (size_t e = 0; spectra && e < count; e++) {
        emissions[e] =
            (cv_group_emission){yields + e * groups, spectra + (is_shared ? 0 : e * groups), 0};
        const bool is_empty = cv_normalise_row(emissions[e].spectrum, groups) == 0;
        for (size_t g = 0; is_empty && g < groups; g++)
            if (emissions[e].yield[g] > 0)
                cv_hdf5_reject(at, chi, "is all zeros, so the neutrons of %s have no spectrum",
                               name);
    }
}

/* `chi` is NULL if the yields are matrices. */
static void read_emissions(const cv_hdf5 *at, const char *name, const char *chi, size_t groups,
                           size_t count, cv_group_emission *emissions)
{
    if (chi)
        read_vectors(at, name, chi, groups, count, emissions);
    else if (groups > 1 && cv_hdf5_numbers(at, name).count == count * groups)
        cv_hdf5_reject(at, name, "has no spectrum: add chi, or make it a matrix");
    else
        read_matrices(at, name, groups, count, emissions);
}

/* Move the share beta, which may depend on the incoming group, from the prompt neutrons to the
 * delayed. They keep the same spectrum. */
static void split_by_beta(const cv_hdf5 *at, size_t groups, size_t delayed,
                          cv_group_emission *emissions)
{
    const bool has_beta = cv_hdf5_has(at, "beta");
    const size_t across = has_beta && cv_hdf5_numbers(at, "beta").count != delayed ? groups : 1;
    const double *beta = has_beta ? cv_mgxs_values(at, "beta", delayed * across) : NULL;
    double *yields = cv_reader_array(at->reader, delayed * groups, sizeof(double));
    for (size_t d = 0; yields && d < delayed; d++)
        emissions[1 + d] =
            (cv_group_emission){yields + d * groups, emissions[0].spectrum, emissions[0].stride};
    for (size_t g = 0; yields && beta && g < groups; g++) {
        double sum = 0;
        for (size_t d = 0; d < delayed; d++) {
            const double share = beta[d * across + g % across];
            yields[d * groups + g] = share * emissions[0].yield[g];
            sum += share;
        }
        if (sum > 1)
            cv_hdf5_reject(at, "beta", "sums to %g in group %zu, which is more than 1", sum, g + 1);
        emissions[0].yield[g] *= 1 - sum;
    }
}

/* The first of two names that the file has, or NULL. */
static const char *either(const cv_hdf5 *at, const char *first, const char *second)
{
    return cv_hdf5_has(at, first) ? first : cv_hdf5_has(at, second) ? second : NULL;
}

void cv_mgxs_read_fission(const cv_mgxs *library, const cv_hdf5 *at, cv_group_constants *constants)
{
    const size_t groups = library->groups, delayed = library->delayed_groups;
    cv_group_emission *emissions = cv_reader_array(at->reader, 1 + delayed, sizeof *emissions);
    if (!emissions)
        return;
    if (delayed > 0 && !cv_hdf5_has(at, "beta") &&
        either(at, "prompt-nu-fission", "delayed-nu-fission")) {
        const char *chi = either(at, "chi-prompt", "chi");
        read_emissions(at, "prompt-nu-fission", chi, groups, 1, emissions);
        read_emissions(at, "delayed-nu-fission", chi ? "chi-delayed" : NULL, groups, delayed,
                       emissions + 1);
    } else {
        read_emissions(at, "nu-fission", either(at, "chi", "chi-prompt") ? "chi" : NULL, groups, 1,
                       emissions);
        if (delayed > 0)
            split_by_beta(at, groups, delayed, emissions);
    }
    for (size_t e = 0; e < library->emission_count && cv_is_reading(at->reader); e++) {
        double *part = constants->vectors[e ? CV_MG_DELAYED_NU_FISSION : CV_MG_PROMPT_NU_FISSION];
        for (size_t g = 0; g < groups; g++) {
            part[g] += emissions[e].yield[g];
            constants->vectors[CV_MG_NU_FISSION][g] += emissions[e].yield[g];
        }
    }
    constants->emissions = emissions;
}

#include "problems/neutronics/groups_mixture.h"

#include "problems/neutronics/densities.h"

/* Cross sections that differ by less than this share may have been equal before rounding. */
#define ROUNDING 1e-6

/* The most neutrons that one absorption may yield. Each is banked as one weighted site, so a higher
 * yield would leave a few rare histories to carry the whole fission source. */
#define MAX_YIELD 100

static void find_densities(cv_reader *reader, cv_mixture *mixture)
{
    const cv_material *material = mixture->material;
    const bool needs_masses = cv_is_in_grams(material) || material->nuclides[0].is_by_weight;
    cv_material_sums sums = {0};
    for (size_t n = 0; n < material->nuclide_count; n++) {
        cv_set_share *part = &mixture->shares[n];
        if (needs_masses && part->set->mass == 0)
            cv_reject(reader, material->nuclides[n].node,
                      "the data set '%s' has no atomic_weight_ratio, so amounts by mass cannot be "
                      "used; give atoms",
                      part->set->name);
        part->density = cv_add_atoms(&sums, &material->nuclides[n], part->set->mass);
    }
    const double scale = cv_atom_scale(material, sums, 0);
    mixture->density = sums.atoms * scale;
    for (size_t n = 0; n < material->nuclide_count; n++)
        mixture->shares[n].density *= scale;
}

static void add_scaled(double *sum, const double *values, double factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

static void mix_vectors(cv_reader *reader, size_t groups, cv_mixture *mixture)
{
    for (int v = 0; v < CV_MG_INVERSE_VELOCITY; v++) {
        double *sum = mixture->constants.vectors[v] = cv_reader_array(reader, groups, sizeof *sum);
        for (size_t n = 0; sum && n < mixture->material->nuclide_count; n++) {
            const cv_set_share part = mixture->shares[n];
            add_scaled(sum, part.set->constants.vectors[v], part.density, groups);
        }
    }
    mixture->constants.vectors[CV_MG_INVERSE_VELOCITY] =
        mixture->shares[0].set->constants.vectors[CV_MG_INVERSE_VELOCITY];
}

/* The narrowest band that holds all of a group's transfers that can happen. */
static void find_band(size_t g, cv_mixture *mixture)
{
    size_t first = SIZE_MAX, end = 0;
    for (size_t n = 0; n < mixture->material->nuclide_count; n++) {
        const cv_transfers *own = &mixture->shares[n].set->constants.transfers;
        for (size_t t = own->start[g], to = own->first[g]; t < own->start[g + 1]; t++, to++) {
            first = own->nu_scatter[t] > 0 && to < first ? to : first;
            end = own->nu_scatter[t] > 0 && to >= end ? to + 1 : end;
        }
    }
    cv_transfers *matrix = &mixture->constants.transfers;
    matrix->first[g] = end > 0 ? first : 0;
    matrix->start[g + 1] = matrix->start[g] + (end - matrix->first[g]);
}

/* Until all are in, `multiplicity` holds the cross section without it. */
static void add_transfers(cv_set_share part, size_t groups, cv_transfers *matrix)
{
    const cv_transfers *own = &part.set->constants.transfers;
    for (size_t g = 0; g < groups; g++) {
        size_t place = matrix->start[g] + own->first[g] - matrix->first[g];
        for (size_t t = own->start[g]; t < own->start[g + 1]; t++, place++) {
            if (own->nu_scatter[t] == 0)
                continue;
            matrix->nu_scatter[place] += part.density * own->nu_scatter[t];
            matrix->multiplicity[place] += part.density * own->nu_scatter[t] / own->multiplicity[t];
        }
    }
}

static void mix_transfers(cv_reader *reader, size_t groups, cv_mixture *mixture)
{
    cv_transfers *matrix = &mixture->constants.transfers;
    matrix->start = cv_reader_array(reader, groups + 1, sizeof(size_t));
    matrix->first = cv_reader_array(reader, groups, sizeof(size_t));
    if (!matrix->first)
        return;
    for (size_t g = 0; g < groups; g++)
        find_band(g, mixture);
    const size_t count = matrix->start[groups];
    matrix->nu_scatter = cv_reader_array(reader, count, sizeof(double));
    matrix->multiplicity = cv_reader_array(reader, count, sizeof(double));
    if (!matrix->multiplicity)
        return;
    for (size_t n = 0; n < mixture->material->nuclide_count; n++)
        add_transfers(mixture->shares[n], groups, matrix);
    for (size_t t = 0; t < count; t++)
        matrix->multiplicity[t] =
            matrix->multiplicity[t] > 0 ? matrix->nu_scatter[t] / matrix->multiplicity[t] : 1;
    cv_sum_transfers(&mixture->constants, groups);
}

/* As in OpenMC, a nuclide's spectrum counts by its yield summed over all incoming groups. */
static cv_group_emission mix_emission(cv_reader *reader, size_t groups, const cv_mixture *mixture,
                                      size_t e)
{
    cv_group_emission mixed = {cv_reader_array(reader, groups, sizeof(double)), NULL, 0};
    for (size_t n = 0; n < mixture->material->nuclide_count; n++) {
        const cv_group_emission *own = mixture->shares[n].set->constants.emissions;
        mixed.stride = own && own[e].stride ? groups : mixed.stride;
    }
    const size_t rows = mixed.stride ? groups : 1;
    mixed.spectrum = cv_reader_array(reader, rows * groups, sizeof(double));
    for (size_t n = 0; mixed.spectrum && n < mixture->material->nuclide_count; n++) {
        const cv_set_share part = mixture->shares[n];
        if (!part.set->constants.emissions)
            continue;
        const cv_group_emission own = part.set->constants.emissions[e];
        double weight = 0;
        for (size_t g = 0; g < groups; g++)
            weight += part.density * own.yield[g];
        add_scaled(mixed.yield, own.yield, part.density, groups);
        for (size_t g = 0; g < rows; g++)
            add_scaled(mixed.spectrum + g * groups, own.spectrum + g * own.stride, weight, groups);
    }
    for (size_t g = 0; mixed.spectrum && g < rows; g++)
        cv_normalise_row(mixed.spectrum + g * groups, groups);
    return mixed;
}

static void mix_fission(const cv_mgxs *library, cv_mixture *mixture)
{
    cv_reader *reader = library->root.reader;
    bool is_fissile = false;
    for (size_t n = 0; n < mixture->material->nuclide_count; n++)
        is_fissile |= mixture->shares[n].set->constants.emissions != NULL;
    if (!is_fissile)
        return;
    cv_group_emission *emissions =
        cv_reader_array(reader, library->emission_count, sizeof *emissions);
    for (size_t e = 0; emissions && e < library->emission_count; e++)
        emissions[e] = mix_emission(reader, library->groups, mixture, e);
    mixture->constants.emissions = emissions;
}

/* Refuse a group that cannot be sampled. Where nothing scatters, all of the total is absorption. */
static void check_group(const cv_mgxs *library, cv_mixture *mixture, size_t g)
{
    double *const *vectors = mixture->constants.vectors;
    const double total = vectors[CV_MG_TOTAL][g], absorption = vectors[CV_MG_ABSORPTION][g];
    const double nu_fission = vectors[CV_MG_NU_FISSION][g];
    const bool scatters = vectors[CV_MG_NU_SCATTER][g] > 0;
    const char *fault = NULL;
    if (absorption > total * (1 + ROUNDING))
        fault = "its absorption is above its total";
    else if (!scatters && absorption < total * (1 - ROUNDING))
        fault = "its total leaves room for scattering, but that row of its matrix is empty";
    else if (nu_fission > MAX_YIELD * absorption)
        fault = "its absorption is too small for its nu-fission; absorption must include fission";
    if (fault)
        cv_reject(library->root.reader, mixture->material->node,
                  "material %lld ('%s'%s in %s) cannot be used in group %zu: %s (total %g, "
                  "absorption %g, nu-fission %g)",
                  (long long)mixture->material->id, mixture->shares[0].set->name,
                  mixture->material->nuclide_count > 1 ? " and others" : "",
                  library->root.file_name, g + 1, fault, total, absorption, nu_fission);
    if (!scatters || absorption > total)
        vectors[CV_MG_ABSORPTION][g] = total;
}

static bool suits(const cv_mgxs *library, const cv_mixture *mixture, double temperature)
{
    for (size_t n = 0; n < mixture->material->nuclide_count; n++) {
        const cv_mgxs_set *set = mixture->shares[n].set;
        if (set != cv_mgxs_loaded(library, set->name, temperature))
            return false;
    }
    return true;
}

static cv_mixture *mix(const cv_mgxs *library, const cv_material *material, double temperature)
{
    cv_reader *reader = library->root.reader;
    cv_mixture *mixture = cv_reader_array(reader, 1, sizeof *mixture);
    cv_set_share *parts = cv_reader_array(reader, material->nuclide_count, sizeof *parts);
    if (!parts)
        return NULL;
    *mixture = (cv_mixture){.material = material, .shares = parts};
    for (size_t n = 0; n < material->nuclide_count; n++)
        parts[n].set = cv_mgxs_loaded(library, material->nuclides[n].name, temperature);
    find_densities(reader, mixture);
    mix_vectors(reader, library->groups, mixture);
    mix_transfers(reader, library->groups, mixture);
    mix_fission(library, mixture);
    for (size_t g = 0; g < library->groups && cv_is_reading(reader); g++)
        check_group(library, mixture, g);
    if (cv_is_reading(reader))
        cv_mix_cosines(library, mixture);
    return cv_is_reading(reader) ? mixture : NULL;
}

cv_mixture *cv_mixture_for(cv_mgxs *library, const cv_medium *medium, cv_mixture **list)
{
    const cv_material *material = &library->description->materials[medium->material];
    for (size_t n = 0; n < material->nuclide_count; n++)
        if (!cv_mgxs_load(library, material->nuclides[n].node, material->nuclides[n].name,
                          medium->temperature))
            return NULL;
    for (cv_mixture *known = *list; known; known = known->next)
        if (suits(library, known, medium->temperature))
            return known;
    cv_mixture *mixture = mix(library, material, medium->temperature);
    if (mixture) {
        mixture->next = *list;
        *list = mixture;
    }
    return mixture;
}

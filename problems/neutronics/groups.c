#include "problems/neutronics/groups.h"

#include "problems/neutronics/densities.h"
#include "problems/neutronics/groups_mixture.h"

#define NOTICEABLE_SHIFT 0.005 /* of a mean cosine */

/* Scores that are not vectors of the data, and other spellings of those that are. */
#define FLUX CV_MG_VECTORS
#define ALIASES "1 (n,total) 27 (n,absorption) 18 (n,fission)"

struct cv_group_response_entry {
    int vector;
    const char *nuclide; /* or NULL */
    bool multiplies_density;
    size_t index;
    cv_group_response_entry *next;
};

static const char *find_warning(cv_arena *arena, const struct cv_group_mixtures *all)
{
    const cv_mixture *worst = NULL, *rescaled = NULL;
    for (size_t m = CV_FIRST_MATTER; m < all->medium_count; m++) {
        const cv_mixture *mixture = all->media[m].mixture;
        if (fabs(mixture->worst_shift) > (worst ? fabs(worst->worst_shift) : NOTICEABLE_SHIFT))
            worst = mixture;
        if (all->library.description->media[m].cell_density > 0 &&
            cv_is_in_grams(mixture->material))
            rescaled = mixture;
    }
    const char *clipped =
        worst ? cv_arena_format(arena,
                                "the scattering law of material %lld is negative at some angles; "
                                "cutting that off, as OpenMC does, moves the mean cosine of group "
                                "%zu by %.3f",
                                (long long)worst->material->id, worst->worst_group + 1,
                                worst->worst_shift)
              : NULL;
    if (!rescaled)
        return clipped;
    return cv_arena_format(arena,
                           "%s%sa cell's density is in atoms per barn cm in multigroup mode, as in "
                           "OpenMC, although that of its material %lld is by mass",
                           clipped ? clipped : "", clipped ? "; and " : "",
                           (long long)rescaled->material->id);
}

static void mix_media(const cv_description *description, struct cv_group_mixtures *all)
{
    for (size_t m = CV_FIRST_MATTER; m < all->medium_count; m++) {
        const cv_medium *medium = &description->media[m];
        cv_mixture *mixture =
            cv_mixture_for(&all->library, medium, &all->by_material[medium->material]);
        if (!mixture)
            return;
        const bool is_scaled = medium->cell_density > 0;
        all->media[m] =
            (cv_mixed_medium){mixture, is_scaled ? medium->cell_density / mixture->density : 1};
    }
}

/* What a medium has of one nuclide, times that nuclide's vector; or else the medium's own. */
static void fill_medium(const cv_group_data *data, const cv_group_response_entry *response,
                        size_t m, double *values)
{
    const struct cv_group_mixtures *all = data->mixtures;
    const cv_mixture *mixture = all->media[m].mixture;
    const cv_group_constants *constants = &mixture->constants;
    double factor = all->media[m].scale;
    if (response->nuclide) {
        const double temperature = all->library.description->media[m].temperature;
        const cv_mgxs_set *set = cv_mgxs_loaded(&all->library, response->nuclide, temperature);
        double density = 0;
        for (size_t n = 0; n < mixture->material->nuclide_count; n++)
            density += mixture->shares[n].set == set ? mixture->shares[n].density : 0;
        factor = response->multiplies_density ? factor * density : 1;
        constants = &set->constants;
    }
    factor = response->vector == CV_MG_INVERSE_VELOCITY ? 1 : factor;
    for (size_t g = 0; g < data->count; g++)
        values[g] = factor * constants->vectors[response->vector][g];
}

/* `values` starts as zeros. */
static void fill_response(const cv_group_data *data, const cv_group_response_entry *response,
                          double *values)
{
    if (response->vector == FLUX) {
        for (size_t row = CV_VOID * data->count; row < data->row_count; row++)
            values[row] = 1;
        return;
    }
    for (size_t m = CV_FIRST_MATTER; m < data->mixtures->medium_count; m++)
        fill_medium(data, response, m, values + m * data->count);
    for (size_t g = 0; response->vector == CV_MG_INVERSE_VELOCITY && g < data->count; g++)
        values[CV_VOID * data->count + g] = data->mixtures->library.inverse_velocities[g];
}

void cv_fill_group_responses(const cv_group_data *data, double *values)
{
    for (const cv_group_response_entry *r = data->mixtures->responses; r; r = r->next)
        fill_response(data, r, values + r->index * data->row_count);
}

static const double *by_row(cv_reader *reader, const cv_group_data *data, cv_group_vector vector)
{
    double *values = cv_reader_array(reader, data->row_count, sizeof *values);
    if (values)
        fill_response(data, &(cv_group_response_entry){.vector = (int)vector}, values);
    return values;
}

cv_group_data *cv_group_data_read(cv_reader *reader, const cv_description *description)
{
    cv_group_data *data = cv_reader_array(reader, 1, sizeof *data);
    struct cv_group_mixtures *all = cv_reader_array(reader, 1, sizeof *all);
    if (!all)
        return NULL;
    all->medium_count = description->medium_count;
    all->material_count = description->material_count;
    all->media = cv_reader_array(reader, all->medium_count, sizeof *all->media);
    all->by_material =
        (cv_mixture **)cv_reader_array(reader, all->material_count, sizeof(cv_mixture *));
    cv_mgxs_open(reader, description, &all->library);
    *data = (cv_group_data){.count = all->library.groups,
                            .row_count = all->library.groups * all->medium_count,
                            .edges = all->library.edges,
                            .mixtures = all};
    if (data->row_count > CV_MAX_GROUP_TABLE)
        cv_reject(reader, description->library_node,
                  "%zu media of %zu groups are more than the 2^28 that can be held",
                  all->medium_count, data->count);
    if (cv_is_reading(reader))
        mix_media(description, all);
    cv_hdf5_close(&all->library.root);
    data->total = by_row(reader, data, CV_MG_TOTAL);
    data->nu_fission = by_row(reader, data, CV_MG_NU_FISSION);
    bool *is_fissile = cv_reader_array(reader, all->medium_count, sizeof *is_fissile);
    if (!is_fissile)
        return NULL;
    for (size_t m = CV_FIRST_MATTER; m < all->medium_count; m++)
        is_fissile[m] = all->media[m].mixture->constants.emissions != NULL;
    data->is_fissile = is_fissile;
    data->warning = find_warning(reader->arena, all);
    return cv_is_reading(reader) ? data : NULL;
}

static cv_group_response_entry name_response(cv_reader *reader, const cv_group_data *data,
                                             const cv_node *blame, const char *score,
                                             const char *nuclide)
{
    const int alias = cv_word_index(ALIASES, score);
    cv_group_response_entry response = {
        .vector = alias >= 0 ? alias / 2 : cv_word_index(CV_GROUP_VECTOR_NAMES " flux", score),
        .nuclide = strcmp(nuclide, "total") == 0 ? NULL : nuclide};
    if (response.vector < 0)
        cv_reject(reader, blame, "the score '%.60s' is not supported in multigroup mode; %s", score,
                  cv_suggest("flux " CV_GROUP_VECTOR_NAMES, score).text);
    else if (response.nuclide && response.vector == FLUX)
        cv_reject(reader, blame, "flux cannot be tallied for the nuclide '%.60s'; use 'total'",
                  nuclide);
    else if (response.nuclide && !cv_mgxs_loaded(&data->mixtures->library, nuclide, 0))
        cv_reject(reader, blame, "the nuclide '%.60s' is in none of the geometry's materials",
                  nuclide);
    return response;
}

int cv_group_response(cv_reader *reader, cv_group_data *data, const cv_node *blame,
                      const char *score, const char *nuclide, bool multiplies_density)
{
    if (!cv_is_reading(reader))
        return 0;
    struct cv_group_mixtures *all = data->mixtures;
    cv_group_response_entry wanted = name_response(reader, data, blame, score, nuclide);
    wanted.multiplies_density = multiplies_density || !wanted.nuclide;
    for (const cv_group_response_entry *r = all->responses; r; r = r->next)
        if (r->vector == wanted.vector && r->multiplies_density == wanted.multiplies_density &&
            strcmp(r->nuclide ? r->nuclide : "total", nuclide) == 0)
            return (int)r->index;
    if ((all->response_count + 1) * data->row_count > CV_MAX_GROUP_TABLE)
        cv_reject(reader, blame, "the tallies need more than 2^28 cross sections; score fewer");
    cv_group_response_entry *added = cv_reader_array(reader, 1, sizeof *added);
    if (!added)
        return 0;
    *added = wanted;
    added->index = all->response_count++;
    added->next = all->responses;
    all->responses = added;
    return (int)added->index;
}

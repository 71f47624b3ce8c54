#include "problems/neutronics/mgxs.h"

#include <sleef.h>
#include <stdlib.h>

#include "events/neutronics/groups.h"

#define BOLTZMANN 8.617333262e-5      /* eV/K */
#define NEUTRON_ENERGY 939.56542052e6 /* eV, at rest */
#define LIGHT_SPEED 2.99792458e10     /* cm/s */

enum {
    MAX_DELAYED_GROUPS = 64
};

struct cv_mgxs_entry {
    cv_hdf5_names labels; /* as "294K" */
    double *temperatures;
    cv_mgxs_set *loaded;
};

static size_t read_count(const cv_hdf5 *root, const char *name, int least, int most)
{
    const double value = cv_hdf5_attribute_number(root, name);
    if (value >= least && value <= most && value == floor(value))
        return (size_t)value;
    cv_hdf5_reject(root, NULL, "has %s = %g, which must be a whole number from %d to %d", name,
                   value, least, most);
    return (size_t)least;
}

/* The integral of dE / (E v), in s/cm, to within a constant. */
static double slowness_integral(double energy)
{
    const double t = energy / NEUTRON_ENERGY, momentum = sqrt(t * (t + 2));
    return (Sleef_cinz_asinhd1_u10purec(momentum) - momentum / t) / LIGHT_SPEED;
}

/* The mean of 1 / v in a flux of 1 / E, which OpenMC takes if the file gives none. */
static double usual_inverse_velocity(double high, double low)
{
    low = low > 0 ? low : cv_min(1e-5, high / 2);
    return (slowness_integral(high) - slowness_integral(low)) /
           Sleef_cinz_logd1_u10purec(high / low);
}

static void read_edges(cv_mgxs *library)
{
    const cv_hdf5_array edges = cv_hdf5_attribute_numbers(&library->root, "group structure");
    bool is_sound = edges.count == library->groups + 1 && edges.values[0] >= 0;
    for (size_t i = 1; is_sound && i < edges.count; i++)
        is_sound = edges.values[i] > edges.values[i - 1] && isfinite(edges.values[i]);
    if (!is_sound)
        cv_hdf5_reject(&library->root, NULL,
                       "needs a 'group structure' of %zu energies in eV, rising from 0 or more",
                       library->groups + 1);
    library->edges = cv_reader_array(library->root.reader, edges.count, sizeof(double));
    for (size_t i = 0; library->edges && i < edges.count; i++)
        library->edges[i] = edges.values[edges.count - 1 - i];
    double *usual = cv_reader_array(library->root.reader, library->groups, sizeof *usual);
    for (size_t g = 0; usual && library->edges && g < library->groups; g++)
        usual[g] = usual_inverse_velocity(library->edges[g], library->edges[g + 1]);
    library->inverse_velocities = usual;
}

void cv_mgxs_open(cv_reader *reader, const cv_description *description, cv_mgxs *library)
{
    *library =
        (cv_mgxs){.root = cv_hdf5_open(reader, description->library_node, description->library),
                  .description = description};
    const cv_hdf5 *root = &library->root;
    if (!cv_hdf5_has_attribute(root, "filetype") ||
        strcmp(cv_hdf5_attribute_text(root, "filetype"), "mgxs") != 0)
        cv_hdf5_reject(root, NULL, "is not a multigroup library: its filetype is not 'mgxs'");
    const cv_hdf5_array version = cv_hdf5_attribute_numbers(root, "version");
    if (version.count == 0 || version.values[0] != 1)
        cv_hdf5_reject(root, NULL, "is not in version 1 of OpenMC's multigroup format");
    library->groups = read_count(root, "energy_groups", 1, CV_MAX_GROUPS);
    if (cv_hdf5_has_attribute(root, "delayed_groups"))
        library->delayed_groups = read_count(root, "delayed_groups", 0, MAX_DELAYED_GROUPS);
    library->emission_count =
        1 + (description->makes_delayed_neutrons ? library->delayed_groups : 0);
    read_edges(library);
    library->names = cv_hdf5_members(root);
    library->entries = cv_reader_array(reader, library->names.count, sizeof *library->entries);
}

double *cv_mgxs_values(const cv_hdf5 *at, const char *name, size_t count)
{
    const cv_hdf5_array array = cv_hdf5_numbers(at, name);
    if (array.count != count)
        cv_hdf5_reject(at, name, "has %zu values, but needs %zu", array.count, count);
    for (size_t i = 0; i < array.count && cv_is_reading(at->reader); i++)
        if (!(array.values[i] >= 0 && array.values[i] <= 1e100))
            cv_hdf5_reject(at, name, "has %g as value %zu; it must be finite, and not negative",
                           array.values[i], i + 1);
    return cv_is_reading(at->reader) ? array.values : NULL;
}

static void read_vector(const cv_mgxs *library, const cv_hdf5 *at, cv_group_vector vector,
                        cv_group_constants *constants)
{
    const cv_word name = cv_word_at(CV_GROUP_VECTOR_NAMES, (int)vector);
    if (vector == CV_MG_ABSORPTION || cv_hdf5_has(at, name.text))
        constants->vectors[vector] = cv_mgxs_values(at, name.text, library->groups);
}

static void read_constants(const cv_mgxs *library, const cv_hdf5 *home, const cv_hdf5 *at,
                           cv_mgxs_set *set)
{
    cv_reader *reader = at->reader;
    double **vectors = set->constants.vectors;
    for (int v = 0; v < CV_MG_VECTORS; v++)
        vectors[v] = cv_reader_array(reader, library->groups, sizeof(double));
    read_vector(library, at, CV_MG_ABSORPTION, &set->constants);
    cv_mgxs_read_scattering(library, home, at, set);
    for (size_t g = 0; g < library->groups && cv_is_reading(reader); g++) {
        vectors[CV_MG_TOTAL][g] = vectors[CV_MG_ABSORPTION][g] + vectors[CV_MG_NU_SCATTER][g];
        vectors[CV_MG_INVERSE_VELOCITY][g] = library->inverse_velocities[g];
    }
    read_vector(library, at, CV_MG_TOTAL, &set->constants);
    read_vector(library, at, CV_MG_INVERSE_VELOCITY, &set->constants);
    if (cv_hdf5_attribute_number(home, "fissionable") != 0) {
        read_vector(library, at, CV_MG_FISSION, &set->constants);
        read_vector(library, at, CV_MG_KAPPA_FISSION, &set->constants);
        cv_mgxs_read_fission(library, at, &set->constants);
    }
}

static cv_mgxs_set *read_set(const cv_mgxs *library, const cv_hdf5 *home, const char *label)
{
    cv_mgxs_set *set = cv_reader_array(home->reader, 1, sizeof *set);
    if (!set)
        return NULL;
    if (cv_hdf5_has_attribute(home, "representation") &&
        !cv_same_name(cv_hdf5_attribute_text(home, "representation"), "isotropic"))
        cv_hdf5_reject(home, NULL,
                       "has the representation '%.40s': cross sections that depend on the "
                       "direction of flight are not supported; use 'isotropic'",
                       cv_hdf5_attribute_text(home, "representation"));
    if (cv_hdf5_has_attribute(home, "atomic_weight_ratio"))
        set->mass = cv_max(cv_hdf5_attribute_number(home, "atomic_weight_ratio"), 0);
    const cv_hdf5 at = cv_hdf5_child(home, label);
    read_constants(library, home, &at, set);
    return cv_is_reading(home->reader) ? set : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct cv_mgxs_entry *find_entry(const cv_mgxs *library, const char *name)
{
    const cv_hdf5_names names = library->names;
    const char **found = (const char **)bsearch((const void *)&name, (const void *)names.names,
                                                names.count, sizeof name, compare_names);
    return found ? &library->entries[found - names.names] : NULL;
}

static void reject_unknown(const cv_mgxs *library, const cv_node *blame, const char *name)
{
    cv_phrase known = {""};
    for (size_t i = 0; i < library->names.count && i < 12; i++)
        known = cv_suffixed(cv_suffixed(known.text, i ? ", " : "").text, library->names.names[i]);
    cv_reject(library->root.reader, blame, "%s has no data set '%.60s'; it has %s%s",
              library->root.file_name, name, known.text[0] ? known.text : "none",
              library->names.count > 12 ? " and more" : "");
}

static void read_temperatures(const cv_hdf5 *home, struct cv_mgxs_entry *entry)
{
    const cv_hdf5 group = cv_hdf5_child(home, "kTs");
    entry->labels = cv_hdf5_members(&group);
    if (entry->labels.count == 0)
        cv_hdf5_reject(&group, NULL, "lists no temperature");
    entry->temperatures = cv_reader_array(home->reader, entry->labels.count, sizeof(double));
    for (size_t t = 0; entry->temperatures && t < entry->labels.count; t++)
        entry->temperatures[t] = round(cv_hdf5_number(&group, entry->labels.names[t]) / BOLTZMANN);
}

/* Of two that are equally near, the colder is the nearer. */
static bool is_nearer(double candidate, double best, double wanted)
{
    const double gain = fabs(best - wanted) - fabs(candidate - wanted);
    return gain > 0 || (gain == 0 && candidate < best);
}

const cv_mgxs_set *cv_mgxs_loaded(const cv_mgxs *library, const char *name, double temperature)
{
    const struct cv_mgxs_entry *entry = find_entry(library, name);
    const cv_mgxs_set *best = entry ? entry->loaded : NULL;
    for (const cv_mgxs_set *set = best; set; set = set->next)
        best = is_nearer(set->temperature, best->temperature, temperature) ? set : best;
    return best;
}

const cv_mgxs_set *cv_mgxs_load(cv_mgxs *library, const cv_node *blame, const char *name,
                                double temperature)
{
    cv_reader *reader = library->root.reader;
    struct cv_mgxs_entry *entry = cv_is_reading(reader) ? find_entry(library, name) : NULL;
    if (!entry) {
        reject_unknown(library, blame, name);
        return NULL;
    }
    cv_hdf5 home = cv_hdf5_child(&library->root, name);
    home.blame = blame;
    if (!entry->temperatures)
        read_temperatures(&home, entry);
    if (!entry->temperatures || !cv_is_reading(reader))
        return NULL;
    size_t best = 0;
    for (size_t t = 1; t < entry->labels.count; t++)
        best = is_nearer(entry->temperatures[t], entry->temperatures[best], temperature) ? t : best;
    const double nearest = entry->temperatures[best];
    if (fabs(nearest - temperature) > library->description->temperature_tolerance)
        cv_hdf5_reject(&home, NULL,
                       "has no data within %g K of %g K; the nearest is at %g K, so change the "
                       "temperature or temperature_tolerance",
                       library->description->temperature_tolerance, temperature, nearest);
    const cv_mgxs_set *known = cv_mgxs_loaded(library, name, nearest);
    if (known && known->temperature == nearest)
        return cv_is_reading(reader) ? known : NULL;
    cv_mgxs_set *set = read_set(library, &home, entry->labels.names[best]);
    if (set) {
        set->name = name;
        set->temperature = nearest;
        set->next = entry->loaded;
        entry->loaded = set;
    }
    return set;
}

#include "problems/continuous/nuclide.h"
#include "problems/continuous/reactions.h"

enum {
    LUMPED_MT = 5,
    MOST_DELAYED_GROUPS = 64
};

/* The parts of "fission_energy_release" that each energy sums. */
static const char *const RELEASES[CV_PER_FISSION_COUNT] = {
    [CV_PER_FISSION_PROMPT_Q] = "q_prompt",
    [CV_PER_FISSION_RECOVERABLE_Q] = "q_recoverable",
    [CV_PER_FISSION_HEAT] = "fragments betas",
    [CV_PER_FISSION_LOCAL_HEAT] = "fragments betas prompt_photons delayed_photons",
};

/* Whether the reaction has such a product, which is then in `product`. */
static bool find_product(const cv_reaction *reaction, uint32_t index, cv_hdf5 *product)
{
    cv_word name;
    snprintf(name.text, sizeof name.text, "product_%u", index);
    *product = cv_hdf5_child(&reaction->group, name.text);
    return cv_hdf5_has(&reaction->group, name.text);
}

static bool is_neutron(const cv_hdf5 *product)
{
    return !strcmp(cv_hdf5_attribute_text(product, "particle"), "neutron");
}

/* The first product is the neutron. A lumped reaction may have none, and then has no yield. */
static void read_reaction_channel(cv_table_builder *builder, cv_reaction *reaction)
{
    cv_hdf5 product;
    cv_channel channel = {.law_count = 1};
    if (find_product(reaction, 0, &product) && is_neutron(&product))
        channel = cv_read_channel(builder, &product, !cv_is_fission(reaction->mt));
    else if (reaction->mt == LUMPED_MT)
        channel.first_law = CV_APPEND(builder, laws, NULL, 1);
    else
        cv_hdf5_reject(&reaction->group, NULL, "needs a neutron as its first product");
    channel.mt = reaction->mt;
    channel.is_in_centre_of_mass =
        cv_hdf5_attribute_number(&reaction->group, "center_of_mass") != 0;
    reaction->channel = CV_APPEND(builder, channels, &channel, 1);
}

/* Every partial fission has the same delayed neutrons, so they are taken from the first. */
static void read_delayed(cv_nuclide_reading *reading, const cv_reaction *fission)
{
    cv_table_builder *builder = reading->builder;
    cv_nuclide *nuclide = &reading->nuclide;
    cv_hdf5 groups[MOST_DELAYED_GROUPS], product;
    nuclide->first_delayed = builder->channels.count;
    for (uint32_t i = 1; find_product(fission, i, &product); i++) {
        if (!is_neutron(&product) ||
            strcmp(cv_hdf5_attribute_text(&product, "emission_mode"), "delayed") != 0)
            continue;
        if (nuclide->delayed_groups == MOST_DELAYED_GROUPS) {
            cv_hdf5_reject(&fission->group, NULL, "is past the limit of 64 delayed groups");
            return;
        }
        groups[nuclide->delayed_groups++] = product;
        const cv_channel channel = cv_read_channel(builder, &product, false);
        CV_APPEND(builder, channels, &channel, 1);
        if (cv_is_building(builder))
            nuclide->most_delayed_nu += cv_function_bound(builder, channel.yield);
    }
    const cv_per_fission sums[] = {CV_PER_FISSION_DELAYED_NU, CV_PER_FISSION_DECAY_RATE};
    for (int s = 0; s < 2; s++)
        for (uint32_t g = 0; reading->needs->per_fission[sums[s]] && g < nuclide->delayed_groups;
             g++)
            cv_add_function(builder, &nuclide->per_fission[sums[s]],
                            cv_read_function(builder, &groups[g], "yield"),
                            s ? cv_hdf5_attribute_number(&groups[g], "decay_rate") : 1);
}

static void read_energy_release(cv_nuclide_reading *reading)
{
    if (!cv_hdf5_has(reading->group, "fission_energy_release"))
        return;
    const cv_hdf5 release = cv_hdf5_child(reading->group, "fission_energy_release");
    for (int i = 0; i < CV_PER_FISSION_COUNT; i++)
        for (int part = 0; RELEASES[i] && reading->needs->per_fission[i]; part++) {
            const cv_word name = cv_word_at(RELEASES[i], part);
            if (!name.text[0])
                break;
            cv_add_function(reading->builder, &reading->nuclide.per_fission[i],
                            cv_read_function(reading->builder, &release, name.text), 1);
        }
}

static void read_per_fission(cv_nuclide_reading *reading, const cv_reaction *fission)
{
    cv_table_builder *builder = reading->builder;
    cv_function *gives = reading->nuclide.per_fission;
    gives[CV_PER_FISSION_PROMPT_NU] = builder->view.channels[fission->channel].yield;
    gives[CV_PER_FISSION_NU] = gives[CV_PER_FISSION_PROMPT_NU];
    gives[CV_PER_FISSION_Q] =
        cv_constant_function(builder, cv_hdf5_attribute_number(&fission->group, "Q_value"));
    read_energy_release(reading);
    if (!reading->needs->makes_delayed_neutrons)
        return;
    if (cv_hdf5_has(reading->group, "total_nu"))
        gives[CV_PER_FISSION_NU] = cv_read_function(builder, reading->group, "total_nu/yield");
    read_delayed(reading, fission);
}

void cv_read_emissions(cv_nuclide_reading *reading)
{
    const cv_hdf5 elastic =
        cv_hdf5_child(&reading->by_mt[CV_MT_ELASTIC]->group, "product_0/distribution_0");
    if (strcmp(cv_hdf5_attribute_text(&elastic, "type"), "uncorrelated") != 0)
        cv_hdf5_reject(&elastic, NULL, "must be uncorrelated, as it is elastic");
    reading->nuclide.elastic_cosines = cv_read_cosines(reading->builder, &elastic);
    const cv_reaction *first_fission = NULL;
    for (uint32_t mt = 0; mt < CV_MT_LIMIT; mt++) {
        cv_reaction *reaction = cv_own_reaction(reading, mt);
        if (reaction && (cv_is_inelastic(mt) || cv_is_fission(mt)))
            read_reaction_channel(reading->builder, reaction);
        if (!first_fission && cv_is_fission(mt))
            first_fission = reaction;
    }
    if (first_fission && cv_is_building(reading->builder))
        read_per_fission(reading, first_fission);
}

void cv_share_emissions(cv_nuclide_reading *reading, const cv_nuclide *twin)
{
    const cv_continuous *data = &reading->builder->view;
    cv_nuclide *nuclide = &reading->nuclide;
    nuclide->elastic_cosines = twin->elastic_cosines;
    nuclide->first_delayed = twin->first_delayed;
    nuclide->delayed_groups = twin->delayed_groups;
    nuclide->most_delayed_nu = twin->most_delayed_nu;
    memcpy(nuclide->per_fission, twin->per_fission, sizeof twin->per_fission);
    const cv_channel_picker pickers[] = {twin->inelastic, twin->fission};
    for (int p = 0; p < 2; p++)
        for (uint32_t i = 0; i < pickers[p].count; i++) {
            const uint32_t channel = data->words[pickers[p].channels + i];
            cv_reaction *reaction = reading->by_mt[data->channels[channel].mt];
            if (reaction)
                reaction->channel = channel;
        }
}

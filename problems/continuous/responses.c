#include "problems/continuous/media.h"
#include "problems/continuous/reactions.h"
#include "problems/neutronics/estimators.h"

/* The scores that have no reaction number, and what they are, in the same order. */
#define WORDS                                                                        \
    "flux inverse-velocity fission nu-fission scatter nu-scatter prompt-nu-fission " \
    "delayed-nu-fission decay-rate kappa-fission fission-q-prompt fission-q-recoverable"
static const cv_nuclear_response MEANINGS[] = {
    {.kind = CV_NUCLEAR_FLUX},
    {.kind = CV_NUCLEAR_INVERSE_VELOCITY},
    {.kind = CV_NUCLEAR_FISSION},
    {.kind = CV_NUCLEAR_NU_FISSION},
    {.kind = CV_NUCLEAR_SCATTER},
    {.kind = CV_NUCLEAR_NU_SCATTER},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_PROMPT_NU},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_DELAYED_NU},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_DECAY_RATE},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_Q},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_PROMPT_Q},
    {.kind = CV_NUCLEAR_PER_FISSION, .per_fission = CV_PER_FISSION_RECOVERABLE_Q},
};

enum {
    DISAPPEARANCE_MT = 101
};

static cv_nuclear_response meaning_of_number(uint32_t mt)
{
    switch (mt) {
    case CV_MT_TOTAL:
        return (cv_nuclear_response){.kind = CV_NUCLEAR_TOTAL};
    case CV_MT_ELASTIC:
        return (cv_nuclear_response){.kind = CV_NUCLEAR_ELASTIC, .mt = mt};
    case CV_MT_ABSORPTION:
        return (cv_nuclear_response){.kind = CV_NUCLEAR_ABSORPTION};
    case DISAPPEARANCE_MT:
        return (cv_nuclear_response){.kind = CV_NUCLEAR_DISAPPEARANCE};
    case CV_MT_HEATING:
    case CV_MT_LOCAL_HEATING:
        return (cv_nuclear_response){
            .kind = CV_NUCLEAR_HEATING,
            .mt = mt,
            .per_fission = mt == CV_MT_HEATING ? CV_PER_FISSION_HEAT : CV_PER_FISSION_LOCAL_HEAT};
    default:
        return (cv_nuclear_response){.kind = CV_NUCLEAR_REACTION, .mt = mt};
    }
}

static cv_nuclear_response meaning_of(cv_reader *reader, const cv_node *node, const char *score)
{
    const int word = cv_word_index(WORDS, cv_same_name(score, "(n,fission)") ? "fission" : score);
    if (word >= 0)
        return MEANINGS[word];
    const uint32_t mt = cv_reaction_number(score);
    if (!mt)
        cv_reject(
            reader, node,
            "the score '%s' is not supported; give a reaction such as (n,gamma), its MT "
            "number, or a name: %s",
            score,
            cv_suggest(WORDS " total absorption elastic heating heating-local damage-energy", score)
                .text);
    return meaning_of_number(mt);
}

static bool is_same(const cv_wanted_response *a, const cv_wanted_response *b)
{
    return a->response.kind == b->response.kind && a->response.mt == b->response.mt &&
           a->response.per_fission == b->response.per_fission &&
           a->response.multiplies_density == b->response.multiplies_density &&
           (a->nuclide && b->nuclide ? !strcmp(a->nuclide, b->nuclide) : a->nuclide == b->nuclide);
}

/* Responses of one reaction share a curve. */
static uint32_t curve_for(cv_nuclear_plan *plan, uint32_t mt)
{
    for (uint32_t i = 0; i < plan->response_count; i++)
        if (plan->responses[i].response.mt == mt)
            return plan->responses[i].response.curve;
    return plan->curve_count++;
}

/* Only a score that counts outgoing neutrons can be; see cv_admits_neutron. */
static void bin_by_outgoing_energy(cv_reader *reader, cv_wanted_response *wanted)
{
    cv_nuclear_response *response = &wanted->response;
    if (response->per_fission == CV_PER_FISSION_PROMPT_NU ||
        response->per_fission == CV_PER_FISSION_DELAYED_NU)
        response->kind = CV_NUCLEAR_NU_FISSION;
    if (response->kind != CV_NUCLEAR_NU_FISSION && !cv_is_scattering_response(response))
        cv_reject(reader, wanted->tally->scores_node,
                  "an energyout filter is not supported with the score '%s'; it goes with a kind "
                  "of nu-fission, or of scattering such as elastic or (n,2n)",
                  wanted->score);
}

uint32_t cv_continuous_add_response(cv_nuclear_plan *plan, const cv_neutron_tally *tally,
                                    const char *nuclide, const char *score)
{
    cv_wanted_response wanted = {meaning_of(plan->reader, tally->scores_node, score), tally,
                                 cv_same_name(nuclide, "total") ? NULL : nuclide, score};
    wanted.response.multiplies_density = !wanted.nuclide || tally->multiplies_density;
    if (cv_filter_of_kind(plan->description, tally, CV_FILTER_ENERGY_OUT))
        bin_by_outgoing_energy(plan->reader, &wanted);
    if (wanted.nuclide && wanted.response.kind == CV_NUCLEAR_FLUX)
        cv_reject(plan->reader, tally->nuclides_node,
                  "the flux belongs to no nuclide; give it a tally of its own");
    if (!wanted.response.multiplies_density && tally->estimator == CV_ESTIMATOR_ANALOG)
        cv_reject(plan->reader, tally->node,
                  "an analog tally counts reactions, and cannot score per atom; turn "
                  "multiply_density on, or use track lengths or collisions");
    for (uint32_t i = 0; i < plan->response_count; i++)
        if (is_same(&plan->responses[i], &wanted))
            return i;
    if (plan->response_count == CV_MAX_NUCLEAR_RESPONSES)
        cv_reject(plan->reader, tally->node,
                  "the tallies are past the limit of %d different pairs of a nuclide and a score",
                  CV_MAX_NUCLEAR_RESPONSES);
    if (!plan->responses)
        plan->responses = cv_reader_array(plan->reader, CV_MAX_NUCLEAR_RESPONSES, sizeof wanted);
    if (!cv_is_reading(plan->reader))
        return 0;
    if (wanted.response.kind >= CV_NUCLEAR_REACTION)
        wanted.response.curve = curve_for(plan, wanted.response.mt);
    plan->responses[plan->response_count] = wanted;
    return plan->response_count++;
}

bool cv_is_scattering_response(const cv_nuclear_response *response)
{
    return response->kind == CV_NUCLEAR_SCATTER || response->kind == CV_NUCLEAR_NU_SCATTER ||
           response->mt == CV_MT_ELASTIC || cv_is_inelastic(response->mt);
}

static uint32_t append_scatterings(cv_table_builder *builder, const cv_nuclear_response *response)
{
    if (!cv_is_scattering_response(response))
        return CV_ABSENT;
    uint32_t bits[CV_MT_LIMIT / 32] = {0};
    for (uint32_t mt = 0; mt < CV_MT_LIMIT; mt++)
        if (response->mt ? cv_is_part_of(mt, response->mt) : mt != CV_MT_ABSORPTION)
            bits[mt / 32] |= 1U << mt % 32;
    return CV_APPEND(builder, words, bits, CV_MT_LIMIT / 32);
}

/* Give the entry a row of words that finds it in each medium. For a score per atom, a medium that
 * lacks it, even a void, gets a trace, outside its composition, at the nearest temperature that
 * there is. */
static void place_in_media(cv_nuclear_loading *loading, const cv_wanted_response *wanted,
                           cv_library_entry *entry)
{
    const cv_description *description = loading->plan->description;
    cv_table_builder *builder = &loading->builder;
    const cv_continuous *data = &builder->view;
    const bool is_new = entry->ingredients == CV_ABSENT;
    if (is_new)
        entry->ingredients = CV_APPEND(builder, words, NULL, description->medium_count);
    else if (wanted->response.multiplies_density)
        return;
    for (size_t m = 0; m < description->medium_count && cv_is_building(builder); m++) {
        const cv_composition composition = data->compositions[m];
        uint32_t found = is_new ? CV_ABSENT : data->words[entry->ingredients + m];
        for (uint32_t i = composition.first; is_new && i < composition.first + composition.count;
             i++)
            if (data->nuclides[data->ingredients[i].nuclide].species == entry->species)
                found = i;
        if (found == CV_ABSENT && !wanted->response.multiplies_density) {
            const double kelvin = composition.count ? description->media[m].temperature
                                                    : description->default_temperature;
            const cv_ingredient trace = {.nuclide =
                                             cv_load_nuclide(loading, wanted->tally->nuclides_node,
                                                             entry, kelvin, INFINITY)};
            found = CV_APPEND(builder, ingredients, &trace, 1);
        }
        ((uint32_t *)builder->words.items)[entry->ingredients + m] = found;
    }
}

void cv_load_responses(cv_nuclear_loading *loading)
{
    cv_table_builder *builder = &loading->builder;
    for (uint32_t i = 0; i < loading->plan->response_count && cv_is_building(builder); i++) {
        cv_wanted_response *wanted = &loading->plan->responses[i];
        cv_library_entry *entry =
            wanted->nuclide ? cv_library_find(&loading->library, wanted->tally->nuclides_node,
                                              wanted->nuclide, false)
                            : NULL;
        if (entry && entry->species == CV_ABSENT)
            entry->species = loading->species_count++;
        if (entry)
            place_in_media(loading, wanted, entry);
        wanted->response.species = entry ? entry->species : CV_ABSENT;
        wanted->response.ingredients = entry ? entry->ingredients : CV_ABSENT;
        wanted->response.scatterings = append_scatterings(builder, &wanted->response);
        CV_APPEND(builder, responses, &wanted->response, 1);
        if (cv_is_building(builder))
            cv_check_omissions(loading, wanted);
    }
}

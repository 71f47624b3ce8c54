/* nuclear_probe MODEL [biased] - the continuous-energy kernels on their own, for Python to test.
 *
 * For each pair of doubles on stdin, a medium and an energy, it writes a row of doubles: the
 * members of `row`, and then two for each nuclide and score of each tally, by the flux and analog.
 * A neutron flies along x, and has its row's number as its identity. */
#include <stdlib.h>

#include "events/continuous/responses.h"
#include "problems/continuous/continuous.h"

static const double K = 1.25;

typedef struct {
    double total, absorption, fission, nu_fission, elastic;
    double species, is_absorbed, absorbed_share, nu_per_absorption, mt, yield;
    cv_flight_state out;
    double fission_energy, is_fissile, lowest, highest;
} row;

typedef struct {
    cv_continuous data;
    cv_nuclear_plan plan;
    uint32_t responses[CV_MAX_NUCLEAR_RESPONSES];
    size_t response_count;
    bool is_biased;
} probe;

static void add_responses(probe *p, const cv_neutron_tally *tally)
{
    for (size_t i = 0; i < tally->nuclide_count * tally->score_count; i++)
        p->responses[p->response_count++] =
            cv_continuous_add_response(&p->plan, tally, tally->nuclides[i / tally->score_count],
                                       tally->scores[i % tally->score_count]);
}

static void write_row(const probe *p, const cv_nuclear_state *state)
{
    const cv_continuous *data = &p->data;
    cv_stream stream = {state->key.seed, state->key.identity, 0, 0};
    const cv_macro_xs xs = cv_lookup(data, state->medium, state->energy, &state->key);
    const cv_flight_state in = {state->energy, {1, 0, 0}};
    const cv_nuclear_collision c = xs.total > 0 ? cv_collide(data, state->medium, in, &state->key,
                                                             xs.total, p->is_biased, &stream)
                                                : (cv_nuclear_collision){.out = in};
    const double born = c.nu_per_absorption > 0
                            ? cv_free_neutron(data, c.nuclide, state->energy, &stream).energy
                            : 0;
    const row out = {xs.total,
                     xs.absorption,
                     xs.fission,
                     xs.nu_fission,
                     xs.elastic,
                     data->nuclides[c.nuclide].species,
                     c.is_absorbed,
                     c.absorbed_share,
                     c.nu_per_absorption,
                     c.mt,
                     c.yield,
                     c.out,
                     born,
                     p->plan.is_fissile[state->medium],
                     data->lowest_energy,
                     data->highest_energy};
    fwrite(&out, sizeof out, 1, stdout);
    cv_recent_xs recent;
    cv_forget_xs(&recent);
    for (size_t i = 0; i < p->response_count; i++) {
        const double values[] = {cv_flux_response(data, p->responses[i], state, &xs, &recent),
                                 xs.total > 0 ? cv_analog_response(data, p->responses[i], state,
                                                                   xs.total, p->is_biased, &c)
                                              : 0};
        fwrite(values, sizeof values, 1, stdout);
    }
}

static convoy_status probe_model(convoy_input *input, bool is_biased, convoy_error *error)
{
    cv_description description;
    probe p = {.is_biased = is_biased};
    cv_problem problem = {.model = &p.data};
    cv_reader reader = {&problem.arena, input->name, error, CONVOY_OK, NULL};
    p.plan = (cv_nuclear_plan){.reader = &reader, .description = &description};
    cv_description_read(&reader, input->root, &description);
    for (size_t t = 0; cv_is_reading(&reader) && t < description.tally_count; t++)
        add_responses(&p, &description.tallies[t]);
    cv_continuous_build(&p.plan, &problem, &p.data);
    for (size_t i = 0; i < p.plan.warning_count; i++)
        fprintf(stderr, "%s\n", p.plan.warnings[i]);
    double asked[2];
    for (uint64_t i = 0; cv_is_reading(&reader) && fread(asked, sizeof asked, 1, stdin); i++)
        write_row(&p, &(cv_nuclear_state){
                          (uint32_t)(CV_FIRST_MATTER + asked[0]), asked[1], {1, i, 0, 0}, K});
    cv_arena_free(&problem.arena);
    return reader.status;
}

int main(int argc, char **argv)
{
    convoy_input *input = NULL;
    convoy_error error;
    convoy_status status = convoy_input_read(argv[1], &input, &error);
    if (status == CONVOY_OK)
        status = probe_model(input, argc > 2, &error);
    if (status != CONVOY_OK)
        fprintf(stderr, "%s\n", error.message);
    convoy_input_free(input);
    return status == CONVOY_OK ? EXIT_SUCCESS : 2;
}

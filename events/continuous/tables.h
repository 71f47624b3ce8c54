/* tables.h - continuous-energy nuclear data, as kernels read them.
 *
 * A few flat tables refer to each other by index, so a copy of them works on any device. Whatever
 * has no table of its own is a run of `numbers` or of `words`. Every index was checked when the
 * tables were built. Energies are in eV, and the cross sections of a nuclide in barns.
 */
#ifndef CV_EVENTS_CONTINUOUS_TABLES_H
#define CV_EVENTS_CONTINUOUS_TABLES_H

#include "core/alias.h"

#define CV_ABSENT UINT32_MAX /* in place of an index */

/* ENDF's reaction numbers. */
enum {
    CV_MT_TOTAL = 1,
    CV_MT_ELASTIC = 2,
    CV_MT_ABSORPTION = 27,
    CV_MT_CAPTURE = 102,
    CV_MT_HEATING = 301,
    CV_MT_DAMAGE = 444,
    CV_MT_LOCAL_HEATING = 901,
    CV_MT_LIMIT = 1024
};

/* Two or more energies that never descend, and a hash of them; see search.h. */
typedef struct {
    uint32_t first, count; /* in `rows` for a nuclide's own grid, and else in `numbers` */
    uint32_t hash;         /* in `words` */
    uint16_t first_octave, last_octave;
} cv_energy_grid;

typedef struct {
    double energy, total, absorption, fission, nu_fission, elastic;
} cv_xs_row;

/* ENDF's interpolation codes. */
enum {
    CV_HISTOGRAM = 1,
    CV_LINEAR,
    CV_LINEAR_IN_LOG_X,
    CV_LOG_LINEAR_IN_X,
    CV_LOG_LOG
};

typedef enum {
    CV_TERM_TABULATED,
    CV_TERM_POLYNOMIAL,  /* grid.count coefficients, from the constant up */
    CV_TERM_BRAGG,       /* value / E, from each edge of the grid to the next */
    CV_TERM_DEBYE_WALLER /* the bound cross section, and the Debye-Waller integral */
} cv_term_kind;

typedef struct {
    cv_term_kind kind;
    cv_energy_grid grid;
    uint32_t values; /* in `numbers` */
    uint32_t codes;  /* in `words`, one for each interval; CV_ABSENT if all are linear */
    double factor;
} cv_term;

/* A function of energy: a sum of `terms`, and so zero if it has none. */
typedef struct {
    uint32_t first, count;
} cv_function;

/* A stretch of a distribution over which the density is linear. A discrete line has no width. */
typedef struct {
    double low, width;
    double first_density; /* over the piece's mean: 1 in a histogram */
} cv_density_piece;

typedef struct {
    uint32_t first, count; /* its `pieces`, and their alias table in `piece_picks` */
    uint32_t lines;        /* the first so many are discrete */
    uint32_t angles;       /* where its law keeps the angles that go with each piece */
    double low, span;      /* of its continuous part */
} cv_distribution;

/* One of `distributions` for each incident energy; none if grid.count is 0. */
typedef struct {
    cv_energy_grid grid;
    uint32_t first;
} cv_distribution_set;

typedef enum {
    CV_LAW_LEVEL,
    CV_LAW_WATT, /* Maxwell's has no `b` */
    CV_LAW_EVAPORATION,
    CV_LAW_N_BODY,
    CV_LAW_TABULAR,
    CV_LAW_TABULAR_STEPS, /* not interpolated between incident energies */
    CV_LAW_KALBACH_MANN,  /* `angles` in `numbers`: r and a at each end of each piece */
    CV_LAW_CORRELATED     /* `angles` in `words`: a distribution for each half of each piece */
} cv_law_kind;

/* How a neutron leaves a reaction. */
typedef struct {
    cv_law_kind kind;
    cv_function applicability;
    cv_distribution_set cosines, energies;
    cv_function a, b; /* a temperature, and Watt's second parameter */
    /* The most energy that the neutron can have is slope (E - threshold). */
    double slope, threshold;
    uint32_t bodies;
} cv_law;

/* The neutrons of one reaction, or of one group of delayed neutrons. */
typedef struct {
    uint32_t mt;
    bool is_in_centre_of_mass;
    cv_function yield;
    uint32_t first_law, law_count;
} cv_channel;

/* Picks among channels in constant time. Each row of the nuclide's grid, from `first_row` on, has
 * an alias table of those that are open there. */
typedef struct {
    uint32_t count, first_row;
    uint32_t channels; /* in `words`, by rising threshold */
    uint32_t starts;   /* in `words`: where each row's table starts in `channel_picks`, and ends */
    uint32_t sums;     /* in `numbers`: each row's cross section */
} cv_channel_picker;

/* One reaction's cross section, from a row of the nuclide's grid to its end. If the reaction can
 * happen but the library leaves it out, `values` is CV_ABSENT too. */
typedef struct {
    uint32_t first_row, values; /* CV_ABSENT if the nuclide lacks it; in `numbers` */
} cv_reaction_curve;

/* The columns of a band in a probability table. */
enum {
    CV_BAND_START, /* the probability of all earlier bands */
    CV_BAND_ELASTIC,
    CV_BAND_FISSION,
    CV_BAND_CAPTURE,
    CV_BAND_COLUMNS
};

/* Probability tables for the unresolved resonances. */
typedef struct {
    cv_energy_grid grid;
    uint32_t bands, values; /* in `numbers`: [energy][band][column] */
    bool is_logarithmic, multiplies_smooth;
    cv_reaction_curve inelastic;
    uint32_t inelastic_channel; /* CV_ABSENT if `inelastic` is a sum of several */
} cv_unresolved;

/* What one fission gives. All but the first two are loaded only for tallies. */
typedef enum {
    CV_PER_FISSION_NU,
    CV_PER_FISSION_DELAYED_NU,
    CV_PER_FISSION_PROMPT_NU,
    CV_PER_FISSION_DECAY_RATE,
    CV_PER_FISSION_Q,
    CV_PER_FISSION_PROMPT_Q,
    CV_PER_FISSION_RECOVERABLE_Q,
    CV_PER_FISSION_HEAT,       /* fragments and betas */
    CV_PER_FISSION_LOCAL_HEAT, /* and photons */
    CV_PER_FISSION_COUNT
} cv_per_fission;

/* A nuclide at one temperature. */
typedef struct {
    cv_energy_grid grid;
    double unresolved_low, unresolved_high; /* both 0 if it has no probability tables */
    uint32_t species;                       /* the same at every temperature */
    uint32_t first_curve;                   /* in `curves`: those that tallies need */
    double mass, kt;                        /* in neutron masses, and in eV */
    cv_distribution_set elastic_cosines;
    cv_channel_picker inelastic, fission;
    uint32_t first_delayed, delayed_groups; /* in `channels` */
    double most_delayed_nu;                 /* a bound over all energies */
    cv_function per_fission[CV_PER_FISSION_COUNT];
    cv_unresolved unresolved;
} cv_nuclide;

typedef enum {
    CV_THERMAL_EQUIPROBABLE,
    CV_THERMAL_SKEWED,
    CV_THERMAL_CONTINUOUS /* `angles` in `numbers`: the cosines at each end of each piece */
} cv_thermal_form;

/* Scattering from bound atoms, S(alpha, beta), at one temperature. */
typedef struct {
    cv_function inelastic, coherent, incoherent; /* cross sections, of one term or none */
    cv_thermal_form form;
    cv_distribution_set continuous;
    uint32_t energy_count, cosine_count;
    uint32_t energies, cosines; /* in `numbers`: [in][out] and [in][out][cosine] */
    /* Incoherent elastic scattering has cosines, [in][cosine], or else a Debye-Waller integral. */
    uint32_t elastic_cosine_count, elastic_cosines;
    double debye_waller; /* 1/eV */
} cv_thermal_table;

/* A nuclide in a medium. */
typedef struct {
    double density;       /* atoms per barn cm */
    double thermal_limit; /* the thermal table applies up to here; 0 if there is none */
    double bound_fraction;
    uint32_t nuclide, thermal_table;
} cv_ingredient;

typedef struct {
    uint32_t first, count; /* in `ingredients`, the densest first; a void has none */
    /* In `cascade`: the first ingredient's level, if that is the search. */
    uint32_t cascade, cascade_count;
} cv_composition;

/* How a lookup finds an energy on each nuclide's grid; see search.h. */
typedef enum {
    CV_SEARCH_BINARY,
    CV_SEARCH_HASH,
    CV_SEARCH_UNION,
    CV_SEARCH_CASCADE
} cv_search;

typedef struct {
    double energy;
    uint32_t interval; /* of this level's nuclide */
    uint32_t next;     /* in `cascade`: the last entry so far that came from the next level */
} cv_cascade_entry;

/* A lookup's sort key: its medium, and then the leading bits of its energy above the lowest. */
typedef struct {
    uint32_t energy_bits, energy_shift;
} cv_key_format;

typedef enum {
    CV_NUCLEAR_FLUX,
    CV_NUCLEAR_INVERSE_VELOCITY,
    CV_NUCLEAR_TOTAL,
    CV_NUCLEAR_ABSORPTION,
    CV_NUCLEAR_FISSION,
    CV_NUCLEAR_NU_FISSION,
    CV_NUCLEAR_SCATTER,
    CV_NUCLEAR_NU_SCATTER, /* for analog tallies only */
    CV_NUCLEAR_ELASTIC,
    CV_NUCLEAR_DISAPPEARANCE,
    CV_NUCLEAR_PER_FISSION,
    CV_NUCLEAR_REACTION,
    CV_NUCLEAR_HEATING
} cv_nuclear_response_kind;

/* One score of one nuclide, or of all. */
typedef struct {
    cv_nuclear_response_kind kind;
    uint32_t species;     /* CV_ABSENT for all */
    uint32_t ingredients; /* in `words`: that species' in each medium, or CV_ABSENT */
    bool multiplies_density;
    uint32_t mt, curve; /* `curve` counts from a nuclide's first */
    cv_per_fission per_fission;
    /* In `words`: a bit for each MT that counts. CV_ABSENT unless it is a kind of scattering. */
    uint32_t scatterings;
} cv_nuclear_response;

#define CV_CONTINUOUS_TABLES(X)         \
    X(cv_composition, compositions)     \
    X(cv_ingredient, ingredients)       \
    X(cv_nuclide, nuclides)             \
    X(cv_xs_row, rows)                  \
    X(uint64_t, union_cells)            \
    X(cv_cascade_entry, cascade)        \
    X(uint32_t, words)                  \
    X(double, numbers)                  \
    X(cv_term, terms)                   \
    X(cv_thermal_table, thermal_tables) \
    X(cv_channel, channels)             \
    X(cv_alias_entry, channel_picks)    \
    X(cv_law, laws)                     \
    X(cv_distribution, distributions)   \
    X(cv_density_piece, pieces)         \
    X(cv_alias_entry, piece_picks)      \
    X(cv_reaction_curve, curves)        \
    X(cv_nuclear_response, responses)

/* `compositions` is by medium. */
typedef struct {
#define CV_DECLARE_TABLE(type, name) const type *name;
    CV_CONTINUOUS_TABLES(CV_DECLARE_TABLE)
#undef CV_DECLARE_TABLE
    double lowest_energy, highest_energy; /* what every nuclide in a medium covers */
    cv_search search;
    cv_energy_grid union_grid;
    uint32_t nuclide_count;
    cv_key_format key_format;
} cv_continuous;

#endif

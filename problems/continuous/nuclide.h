/* nuclide.h - read one nuclide at one temperature. */
#ifndef CV_PROBLEMS_CONTINUOUS_NUCLIDE_H
#define CV_PROBLEMS_CONTINUOUS_NUCLIDE_H

#include "problems/continuous/products.h"

/* What is needed of a nuclide, beyond what transport always needs. */
typedef struct {
    bool uses_probability_tables, makes_delayed_neutrons;
    bool per_fission[CV_PER_FISSION_COUNT];
    const uint32_t *curve_mts; /* for each of its `curves`; 0 for one that no tally asks of it */
    uint32_t curve_count;
} cv_nuclide_needs;

/* `temperature` is the file's name for it, as in "294K". `twin` is the same species at another
 * temperature, whose laws it shares, or CV_ABSENT. Returns its index in `nuclides`. */
uint32_t cv_read_nuclide(cv_table_builder *builder, const cv_hdf5 *group, const char *temperature,
                         uint32_t species, uint32_t twin, const cv_nuclide_needs *needs);

/* The rest is shared by the files that do that. */

typedef struct {
    cv_hdf5 group;
    uint32_t mt;
    bool is_redundant; /* it is counted in others, or is no cross section */
    uint32_t channel;  /* if neutrons come out */
    /* Once it has been read: the rows for which it has values. Below the first it is 0. */
    uint32_t first_row, rows;
    const double *values;
} cv_reaction;

typedef struct {
    cv_table_builder *builder;
    const cv_hdf5 *group;
    const char *temperature;
    const cv_nuclide_needs *needs;
    uint32_t row_count;
    cv_reaction *by_mt[CV_MT_LIMIT]; /* NULL for those that it lacks */
    cv_nuclide nuclide;
} cv_nuclide_reading;

/* The reaction, if the nuclide has it and it is not redundant; else NULL. */
static inline cv_reaction *cv_own_reaction(const cv_nuclide_reading *reading, uint32_t mt)
{
    return reading->by_mt[mt] && !reading->by_mt[mt]->is_redundant ? reading->by_mt[mt] : NULL;
}

/* channels.c: the laws of every reaction that emits neutrons, and what a fission gives. */
void cv_read_emissions(cv_nuclide_reading *reading);

/* The same, taken from the species at another temperature. */
void cv_share_emissions(cv_nuclide_reading *reading, const cv_nuclide *twin);

/* picker.c: a picker among the nuclide's own reactions of one class. */
cv_channel_picker cv_build_picker(cv_nuclide_reading *reading, bool (*is_member)(uint32_t mt));

#endif

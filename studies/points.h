/* points.h - the points of a sweep: its parameters, their values, and the problem at each.
 *
 * Points are numbered in C order over the sweep's dimensions. They are built when wanted, so only a
 * few numbers are kept for each.
 */
#ifndef CV_STUDIES_POINTS_H
#define CV_STUDIES_POINTS_H

#include "core/input/table.h"
#include "core/input/values.h"
#include "studies/shard.h"
#include "studies/team.h"
#include "studies/variant.h"

enum {
    CV_MAX_POINTS = 1000000,
    CV_MAX_SWEEP_RANK = CONVOY_MAX_RANK - CV_MAX_AXES
};

typedef struct {
    const char *path;
    cv_values values;
    bool zipped;
    size_t stride; /* points from one value to the next */

    /* From cv_points_validate, as the family's reader took them. */
    const char *name;
    const char **resolved;
    bool has_text, has_fractions;
} cv_parameter;

typedef struct {
    cv_arena arena;
    const convoy_input *input;
    const convoy_sweep_plan *plan;
    cv_parameter *parameters;
    size_t parameter_count, count;
    cv_shard shard;
    size_t zipped_length; /* of the dimension "point", or 0 */
    cv_table table;       /* of the points file; it has no rows if there is none */

    /* From cv_points_validate. */
    double *steps;        /* roughly, for each point */
    bool *is_bulky;       /* its tally is too large to have one for each thread */
    uint64_t *seeds;      /* if they are independent, or else NULL */
    uint64_t fingerprint; /* of every point's resolved input */
} cv_points;

/* Free the arena even if this fails. */
convoy_status cv_points_read(const convoy_input *input, const convoy_sweep_plan *plan,
                             cv_points *points, convoy_error *error);

/* Build every point, and report the first that is invalid. */
convoy_status cv_points_validate(cv_points *points, cv_team *team, int threads,
                                 convoy_error *error);

/* Which of its values a parameter has at a point. */
size_t cv_value_index(const cv_parameter *parameter, size_t point);

/* Close the variant even if this fails. */
convoy_status cv_point_build(const cv_points *points, size_t point, cv_variant *variant,
                             convoy_error *error);

/* For messages: "thickness=1, zones=10". */
cv_phrase cv_point_label(const cv_points *points, size_t point);

#endif

/* sources_laws.c - read OpenMC's distributions of one variable, as pieces.
 *
 * As in OpenMC, a part of a mixture counts by its probability times its integral, which for a
 * discrete or a tabular law need not be 1. So weights are left unscaled until a law is whole.
 */
#include <sleef.h>

#include "problems/neutronics/sources_draft.h"

#define TYPES "discrete tabular mixture uniform powerlaw maxwell watt normal"
enum {
    DISCRETE,
    TABULAR,
    MIXTURE,
    UNIFORM,
    POWER_LAW,
    MAXWELL,
    WATT,
    NORMAL
};

#define INTERPOLATIONS "histogram linear-linear log-linear log-log"
enum {
    HISTOGRAM,
    LINEAR,
    LOG_LINEAR,
    LOG_LOG
};

/* An exponent, times the range that it acts over, below which it is taken for zero. */
#define NEGLIGIBLE 1e-7

static double logarithm(double x)
{
    return Sleef_cinz_logd1_u10purec(x);
}

static double exponential(double x)
{
    return Sleef_cinz_expd1_u10purec(x);
}

void cv_add_piece(cv_piece_pool *pool, const cv_node *blame, cv_source_piece piece, double weight)
{
    if (weight == 0)
        return;
    if (!(weight <= 1e200))
        cv_reject(pool->reader, blame, "the probabilities of %s are too large; scale them down",
                  cv_node_path(blame).text);
    if (pool->count == CV_MAX_PIECES)
        cv_reject(pool->reader, blame, "the sources have more than 2^24 lines, bins and elements");
    if (pool->count == pool->capacity) {
        const size_t capacity = pool->capacity ? 2 * pool->capacity : 16;
        cv_source_piece *pieces = cv_reader_array(pool->reader, capacity, sizeof *pieces);
        double *weights = cv_reader_array(pool->reader, capacity, sizeof *weights);
        if (!weights)
            return;
        for (size_t i = 0; i < pool->count; i++) {
            pieces[i] = pool->pieces[i];
            weights[i] = pool->weights[i];
        }
        *pool = (cv_piece_pool){pool->reader, pieces, weights, pool->count, capacity};
    }
    pool->pieces[pool->count] = piece;
    pool->weights[pool->count++] = weight;
}

cv_mixed_law cv_law_since(cv_piece_pool *pool, const cv_node *blame, size_t first)
{
    if (pool->count == first)
        cv_reject(pool->reader, blame, "%s has no probability anywhere", cv_node_path(blame).text);
    return (cv_mixed_law){(int32_t)first, (int32_t)(pool->count - first)};
}

cv_mixed_law cv_law_of_piece(cv_piece_pool *pool, const cv_node *blame, cv_source_piece piece)
{
    const size_t first = pool->count;
    cv_add_piece(pool, blame, piece, 1);
    return cv_law_since(pool, blame, first);
}

cv_source_piece cv_power_piece(double low, double high, double exponent)
{
    if (exponent == 0 || low == high)
        return cv_flat_piece(low, high);
    if (exponent == 1)
        return (cv_source_piece){CV_PIECE_RAMP, low, high, low / (low + high), 0};
    const double a = exponent + 1, span = low > 0 ? logarithm(high) - logarithm(low) : INFINITY;
    if (fabs(a) * span < NEGLIGIBLE)
        return (cv_source_piece){CV_PIECE_RECIPROCAL, low, high, span, 0};
    return (cv_source_piece){CV_PIECE_POWER, low, high, a, exponential(-fabs(a) * span)};
}

/* The mean of a quantity whose logarithm runs evenly between those of two positive ends. */
static double logarithmic_mean(double a, double b)
{
    const double rise = logarithm(b) - logarithm(a);
    return fabs(rise) < NEGLIGIBLE ? (a + b) / 2 : (b - a) / rise;
}

/* From x[0] to x[1], where the densities are p[0] and p[1]. Returns the piece's integral. */
static double interval(int interpolation, const double *x, const double *p, cv_source_piece *piece)
{
    const double width = x[1] - x[0];
    *piece = cv_flat_piece(x[0], x[1]);
    if (interpolation == HISTOGRAM || p[0] == p[1] || width == 0)
        return p[0] * width;
    if (interpolation == LINEAR) {
        *piece = (cv_source_piece){CV_PIECE_RAMP, x[0], x[1], p[0] / (p[0] + p[1]), 0};
        return (p[0] + p[1]) / 2 * width;
    }
    const double rise = logarithm(p[1]) - logarithm(p[0]);
    if (interpolation == LOG_LOG) {
        const double span = logarithm(x[1] / x[0]);
        *piece = cv_power_piece(x[0], x[1], rise / span);
        return logarithmic_mean(x[0] * p[0], x[1] * p[1]) * span;
    }
    if (fabs(rise) >= NEGLIGIBLE)
        *piece = (cv_source_piece){CV_PIECE_EXPONENTIAL, x[0], x[1], rise / width,
                                   exponential(-fabs(rise))};
    return logarithmic_mean(p[0], p[1]) * width;
}

static cv_numbers read_parameters(cv_reader *reader, cv_node *node, size_t least, size_t most,
                                  const char *meaning)
{
    return cv_read_numbers(reader, node, "parameters", least, most,
                           (cv_number_rule){-CV_HUGE, CV_HUGE, CV_REQUIRED, meaning});
}

static void require(cv_reader *reader, const cv_node *node, bool condition, const char *need)
{
    if (!condition)
        cv_reject(reader, node, "%s needs %s", cv_node_path(node).text, need);
}

static void add_lines(cv_piece_pool *pool, cv_node *node, double weight)
{
    const cv_numbers given = read_parameters(pool->reader, node, 2, SIZE_MAX,
                                             "the values, and then their probabilities");
    const size_t count = given.count / 2;
    require(pool->reader, node, given.count % 2 == 0, "as many probabilities as values");
    for (size_t i = 0; i < count && cv_is_reading(pool->reader); i++) {
        const double x = given.values[i], p = given.values[count + i];
        require(pool->reader, node, p >= 0, "probabilities that are not negative");
        cv_add_piece(pool, node, cv_flat_piece(x, x), weight * p);
    }
}

static void add_table(cv_piece_pool *pool, cv_node *node, double weight)
{
    cv_reader *reader = pool->reader;
    const int interpolation =
        cv_read_choice(reader, node, "interpolation", INTERPOLATIONS, "histogram");
    const cv_numbers given =
        read_parameters(reader, node, 3, SIZE_MAX, "the values, and then the densities at them");
    const size_t count = (given.count + 1) / 2;
    const bool is_histogram = interpolation == HISTOGRAM;
    require(reader, node, is_histogram || given.count % 2 == 0, "as many densities as values");
    for (size_t i = 0; i + 1 < count && cv_is_reading(reader); i++) {
        const double *x = given.values + i, *p = x + count;
        const double least = is_histogram ? p[0] : cv_min(p[0], p[1]);
        require(reader, node, x[1] >= x[0], "values in ascending order");
        require(reader, node, least >= 0, "densities that are not negative");
        require(reader, node,
                (interpolation < LOG_LINEAR || least > 0) && (interpolation != LOG_LOG || x[0] > 0),
                "positive numbers wherever it takes logarithms");
        cv_source_piece piece;
        const double integral = interval(interpolation, x, p, &piece);
        cv_add_piece(pool, node, piece, weight * integral);
    }
}

/* Its bounds may be infinite. They are drawn in to where the density is e^-40 of its peak. */
static cv_source_piece read_normal(cv_reader *reader, cv_node *node)
{
    const cv_number_rule rule = {-INFINITY, INFINITY, CV_REQUIRED,
                                 "the mean and the standard deviation, and perhaps two bounds"};
    const cv_numbers given = cv_read_numbers(reader, node, "parameters", 2, 4, rule);
    const double *p = given.values;
    if (!p)
        return cv_flat_piece(0, 0);
    require(reader, node, fabs(p[0]) <= CV_HUGE && p[1] > 0 && p[1] <= CV_HUGE,
            "a finite mean and a positive standard deviation");
    if (given.count == 2)
        return (cv_source_piece){CV_PIECE_NORMAL, -INFINITY, INFINITY, p[0], p[1]};
    require(reader, node, given.count == 4 && p[2] < p[3],
            "a lower bound and a higher, or neither");
    if (!cv_is_reading(reader))
        return cv_flat_piece(0, 0);
    const double z = (cv_max(p[2], cv_min(p[0], p[3])) - p[0]) / p[1];
    const double reach = p[1] * sqrt(z * z + 80);
    const cv_source_piece piece = {CV_PIECE_CUT_NORMAL, cv_max(p[2], p[0] - reach),
                                   cv_min(p[3], p[0] + reach), p[0], p[1]};
    require(reader, node, fabs(z) < 40,
            "bounds that come within 40 standard deviations of the mean");
    return piece;
}

static cv_source_piece read_formula(cv_reader *reader, cv_node *node, int type)
{
    const size_t count = type == MAXWELL ? 1 : type == POWER_LAW ? 3 : 2;
    const char *meaning = type == MAXWELL     ? "the temperature, in eV"
                          : type == WATT      ? "a in eV, and b in 1/eV"
                          : type == POWER_LAW ? "the two ends, and the exponent"
                                              : "the two ends";
    const double *p = read_parameters(reader, node, count, count, meaning).values;
    if (!p || type == UNIFORM)
        return p ? cv_flat_piece(p[0], p[1]) : cv_flat_piece(0, 0);
    if (type == POWER_LAW) {
        require(reader, node, p[0] <= p[1] && (p[0] > 0 || p[2] == 0 || (p[0] == 0 && p[2] > -1)),
                "ends in ascending order, from above 0, or from 0 if the exponent is above -1");
        return cv_power_piece(p[0], p[1], p[2]);
    }
    require(reader, node, p[0] > 0 && p[count - 1] >= 0, "positive parameters");
    return (cv_source_piece){CV_PIECE_WATT, 0, INFINITY, p[0], type == WATT ? p[1] : 0};
}

int cv_read_distribution_type(cv_reader *reader, cv_node *node, const char *types)
{
    const cv_node *bias = cv_node_child(node, "bias");
    if (bias)
        cv_reject(reader, bias,
                  "biased sources are not supported; remove %s, which changes only the "
                  "variance",
                  cv_node_path(bias).text);
    if (node->kind != CV_MAPPING)
        cv_expect_keys(reader, node, "type");
    return cv_read_choice(reader, node, "type", types, NULL);
}

static void add_distribution(cv_piece_pool *pool, cv_node *node, double weight);

static void add_mixture(cv_piece_pool *pool, cv_node *node, double weight)
{
    cv_reader *reader = pool->reader;
    const cv_node *pairs =
        cv_read_list(reader, node, "pair", 1, SIZE_MAX, "a probability and a dist");
    for (cv_node *pair = pairs ? pairs->first : NULL; pair; pair = pair->next) {
        cv_expect_keys(reader, pair, "probability dist");
        const cv_number_rule rule = {0, CV_HUGE, CV_REQUIRED, "this part's share of the mixture"};
        const double probability = cv_read_number(reader, pair, "probability", rule);
        cv_node *part = cv_node_child(pair, "dist");
        if (part)
            add_distribution(pool, part, weight * probability);
        else
            cv_reject_missing(reader, pair, "dist", "a distribution");
    }
}

static void add_distribution(cv_piece_pool *pool, cv_node *node, double weight)
{
    cv_reader *reader = pool->reader;
    const int type = cv_read_distribution_type(reader, node, TYPES);
    cv_expect_keys(reader, node,
                   type == MIXTURE   ? "type pair"
                   : type == TABULAR ? "type parameters interpolation"
                                     : "type parameters");
    if (type == DISCRETE)
        add_lines(pool, node, weight);
    else if (type == TABULAR)
        add_table(pool, node, weight);
    else if (type == MIXTURE)
        add_mixture(pool, node, weight);
    else
        cv_add_piece(pool, node,
                     type == NORMAL ? read_normal(reader, node) : read_formula(reader, node, type),
                     weight);
}

cv_mixed_law cv_read_mixed_law(cv_piece_pool *pool, cv_node *mapping, const char *key,
                               cv_source_piece otherwise)
{
    cv_node *node = cv_node_child(mapping, key);
    if (!node)
        return cv_law_of_piece(pool, mapping, otherwise);
    const size_t first = pool->count;
    add_distribution(pool, node, 1);
    return cv_law_since(pool, node, first);
}

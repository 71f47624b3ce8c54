/* trust.c - tell the user when an error bar may be too small.
 *
 * A standard error is itself an estimate. It is poor when few histories have scored, or when one
 * score is so large that others like it are probably still unsampled.
 */
#include "core/report.h"

#include "core/output/result.h"

/* Equal scores give this relative error when there are 16 of them. */
static const double few_scores_error = 0.25;

enum {
    LEAST_BATCHES = 10
};

typedef struct {
    size_t unscored, few, dominated;
} weaknesses;

/* Whether one batch holds too much of the sum of squares: over half, which puts the error
 * itself in doubt by a quarter; and more when batches are so few that chance alone could do that.
 */
static bool is_dominated(const cv_statistics *s, size_t value)
{
    const double batches = (double)s->batches, histories = (double)s->histories;
    const double excess = s->largest[value] - s->totals[value] / histories;
    const double share = excess * excess * (histories / batches) / s->squares[value];
    return s->squares[value] > 1e-20 * s->largest[value] * s->totals[value] &&
           share > cv_max(0.5, 30 / (batches + 25));
}

static weaknesses examine(const cv_estimates *e, size_t quantity)
{
    const cv_statistics *s = e->statistics;
    const size_t first = cv_place_of(s->problem, quantity).value;
    weaknesses found = {0, 0, 0};
    for (size_t i = first; i < first + cv_quantity_size(&s->problem->quantities[quantity]); i++) {
        if (s->totals[i] == 0)
            found.unscored++;
        else if (s->batches >= LEAST_BATCHES && is_dominated(s, i))
            found.dominated++;
        else if (e->errors[i] > few_scores_error * fabs(e->means[i]))
            found.few++;
    }
    return found;
}

static void warn(const cv_quantity *quantity, size_t count, const char *fault,
                 convoy_result *result)
{
    if (count == 0)
        return;
    cv_word where = {""};
    if (quantity->axes[0])
        snprintf(where.text, sizeof where.text, ", in %zu of %zu bins,", count,
                 cv_quantity_size(quantity));
    cv_phrase warning;
    snprintf(warning.text, sizeof warning.text,
             "%s%s %s, so its error cannot be trusted; run more histories, or use weight windows",
             quantity->name, where.text, fault);
    cv_result_warn(result, warning.text);
}

void cv_warn_of_weak_errors(const cv_estimates *estimates, convoy_result *result)
{
    const cv_statistics *s = estimates->statistics;
    if (s->batches < LEAST_BATCHES)
        cv_result_warn(result, s->batches < 2
                                   ? "one batch gives no standard errors; run at least ten"
                                   : "with under ten batches, standard errors are only rough");
    for (size_t q = 0; q < s->problem->quantity_count; q++) {
        const cv_quantity *quantity = &s->problem->quantities[q];
        if (quantity->role != CV_WATCHED && quantity->role != CV_MAIN)
            continue;
        const weaknesses found = examine(estimates, q);
        warn(quantity, found.unscored, "was never scored", result);
        warn(quantity, found.few, "rests on too few scores", result);
        warn(quantity, found.dominated, "is dominated by one score", result);
    }
}

#include "core/alias.h"

/* The first entry from `i` on that has too little probability, or else more than enough. */
static size_t next_entry(const cv_alias_entry *table, size_t n, size_t i, bool is_short)
{
    while (i < n && (table[i].threshold < 1) != is_short)
        i++;
    return i;
}

/* Each short entry is topped up from a rich one, which may then be short itself (Vose, 1991). */
void cv_alias_build(const double *weights, size_t n, cv_alias_entry *table)
{
    double total = 0;
    size_t heaviest = 0;
    for (size_t i = 0; i < n; i++) {
        total += weights[i];
        heaviest = weights[i] > weights[heaviest] ? i : heaviest;
    }
    /* An entry that rounding leaves unmatched must not fall to an outcome of weight zero. */
    for (size_t i = 0; i < n; i++)
        table[i] =
            (cv_alias_entry){total > 0 ? weights[i] / total * (double)n : 1, (int64_t)heaviest};
    size_t scan = next_entry(table, n, 0, true), poor = scan, rich = next_entry(table, n, 0, false);
    while (poor < n && rich < n) {
        table[poor].alias = (int64_t)rich;
        table[rich].threshold -= 1 - table[poor].threshold;
        const size_t donor = rich;
        if (table[donor].threshold < 1)
            rich = next_entry(table, n, donor + 1, false);
        if (rich != donor && donor < scan)
            poor = donor; /* the scan has passed it */
        else
            poor = scan = next_entry(table, n, scan + 1, true);
    }
}

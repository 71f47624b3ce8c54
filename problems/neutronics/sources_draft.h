/* sources_draft.h - sources while they are being read; for sources*.c alone. */
#ifndef CV_PROBLEMS_NEUTRONICS_SOURCES_DRAFT_H
#define CV_PROBLEMS_NEUTRONICS_SOURCES_DRAFT_H

#include "problems/neutronics/sources.h"

enum {
    CV_MAX_PIECES = 1 << 24
};

#define CV_HUGE 1e50 /* the limit on every number in a source */

/* The pieces of every law, each with its weight within its law. */
typedef struct {
    cv_reader *reader;
    cv_source_piece *pieces;
    double *weights;
    size_t count, capacity;
} cv_piece_pool;

typedef struct {
    const cv_node *node;
    double strength;
    cv_source source;  /* whose energies are bounded only by its constraints, so far */
    uint32_t *domains; /* labels, ascending */
} cv_source_draft;

struct cv_source_drafts {
    const cv_description *description;
    cv_piece_pool pool;
    cv_source_draft *list; /* those that have any strength */
    size_t count;
    bool is_default; /* the input gave none */
};

/* `kind` is CV_FILTER_CELL, CV_FILTER_MATERIAL or CV_FILTER_UNIVERSE. */
static inline uint32_t cv_domain_label(cv_filter_kind kind, uint32_t index)
{
    return 3 * index + (uint32_t)kind;
}

static inline cv_source_piece cv_flat_piece(double low, double high)
{
    return (cv_source_piece){CV_PIECE_FLAT, cv_min(low, high), cv_max(low, high), 0, 0};
}

/* Density x^exponent. It must be integrable, and `low` not negative. */
cv_source_piece cv_power_piece(double low, double high, double exponent);

/* A piece of no weight is left out. */
void cv_add_piece(cv_piece_pool *pool, const cv_node *blame, cv_source_piece piece, double weight);

/* The law of the pieces that have been added since the pool held `first`. */
cv_mixed_law cv_law_since(cv_piece_pool *pool, const cv_node *blame, size_t first);

cv_mixed_law cv_law_of_piece(cv_piece_pool *pool, const cv_node *blame, cv_source_piece piece);

/* The distribution under a key, or else the one piece. */
cv_mixed_law cv_read_mixed_law(cv_piece_pool *pool, cv_node *mapping, const char *key,
                               cv_source_piece otherwise);

/* The position in a word list of a distribution's type. One that is biased is refused. */
int cv_read_distribution_type(cv_reader *reader, cv_node *node, const char *types);

/* From a source's keys `space` and `angle`. */
void cv_read_source_space(struct cv_source_drafts *drafts, cv_node *node, cv_source *source);
void cv_read_source_angle(cv_piece_pool *pool, cv_node *node, cv_source *source);

#endif

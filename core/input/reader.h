/* reader.h - take checked values from an input tree.
 *
 * The first problem is kept, with its file, its line and the fix. After it, every call does nothing
 * and returns a harmless value, so a family reads straight through and checks once.
 *
 * Reading also resolves the tree: defaults are added, and keys and values take their proper
 * spelling. What is left is the input as it was run.
 */
#ifndef CV_CORE_INPUT_READER_H
#define CV_CORE_INPUT_READER_H

#include <math.h>

#include "core/input/tree.h"

typedef struct {
    cv_arena *arena; /* owns the tree */
    const char *name;
    convoy_error *error;
    convoy_status status;
} cv_reader;

/* As a default, this means that there is none. */
#define CV_REQUIRED NAN

typedef struct {
    double low, high; /* both allowed */
    double fallback;
    const char *meaning; /* for messages, as in "the slab's thickness in cm" */
} cv_number_rule;

/* Refuse the input at a node. */
void cv_reject(cv_reader *reader, const cv_node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Require a mapping whose keys are all in a word list, once each. Call it before reading them, so
 * that a misspelt key is reported as such and not as a missing one. */
void cv_expect_keys(cv_reader *reader, cv_node *mapping, const char *keys);

double cv_read_number(cv_reader *reader, cv_node *mapping, const char *key, cv_number_rule rule);

/* The same, for an entry of a list. */
double cv_read_entry(cv_reader *reader, cv_node *entry, cv_number_rule rule);

/* A whole number, exact up to 2^63 - 1. */
uint64_t cv_read_count(cv_reader *reader, cv_node *mapping, const char *key, cv_number_rule rule);

/* The position of the value in a word list. With a NULL fallback the key is required. */
int cv_read_choice(cv_reader *reader, cv_node *mapping, const char *key, const char *choices,
                   const char *fallback);

bool cv_read_flag(cv_reader *reader, cv_node *mapping, const char *key, bool fallback);

/* Optional free text; NULL if absent. */
const char *cv_read_text(cv_reader *reader, cv_node *mapping, const char *key);

/* A required list of `least` to `most` entries, or NULL. `meaning` says what the entries are. */
cv_node *cv_read_list(cv_reader *reader, cv_node *mapping, const char *key, size_t least,
                      size_t most, const char *meaning);

#endif

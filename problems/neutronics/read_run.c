/* read_run.c - what kind of run a model asks for, and how long it is. */
#include <float.h>
#include <inttypes.h>

#include "problems/neutronics/read.h"

enum {
    MAX_GENERATION_SIZE = 1 << 29,
    MAX_GENERATIONS_PER_BATCH = 1000000
};

static bool is_overridden(const cv_node *node)
{
    return node->line == CV_OVERRIDDEN;
}

/* OpenMC's `particles` and our `histories` each set the size of a run. An override of either takes
 * the other's place. Returns the key that is left. */
static const char *settle_size_key(cv_reader *reader, cv_node *root)
{
    cv_node *particles = cv_node_child(root, "particles");
    cv_node *histories = cv_node_child(root, "histories");
    if (particles && histories && is_overridden(particles) == is_overridden(histories))
        cv_reject(reader, histories, "give either 'particles' or 'histories', not both");
    else if (particles && histories)
        cv_node_remove(is_overridden(particles) ? histories : particles);
    return cv_node_child(root, "histories") ? "histories" : "particles";
}

static uint64_t read_batches(cv_reader *reader, cv_node *root)
{
    return cv_read_count(reader, root, "batches",
                         (cv_number_rule){1, CV_MAX_BATCHES, CV_REQUIRED,
                                          "the number of batches, with any that are inactive"});
}

static uint64_t read_inactive(cv_reader *reader, cv_node *root)
{
    return cv_read_count(
        reader, root, "inactive",
        (cv_number_rule){0, CV_MAX_BATCHES, 0, "the batches that let the fission source settle"});
}

static cv_settings read_fixed_source(cv_reader *reader, cv_node *root, const char *size_key)
{
    /* OpenMC ignores `inactive` here, so many models have it. */
    const cv_node *inactive = cv_node_child(root, "inactive");
    if (inactive && is_overridden(inactive) && read_inactive(reader, root) > 0)
        cv_reject(reader, inactive, "a fixed-source run has no inactive batches; leave them out");
    if (cv_same_name(size_key, "histories"))
        return cv_read_settings(reader, root, 1);
    const uint64_t batches = read_batches(reader, root);
    const uint64_t particles =
        cv_read_count(reader, root, size_key,
                      (cv_number_rule){1, floor(CV_MAX_HISTORIES / (double)batches), CV_REQUIRED,
                                       "the source particles in a batch"});
    return cv_settings_for(reader, root, particles * batches, batches, 1);
}

static cv_settings read_eigenvalue(cv_reader *reader, cv_node *root, const char *size_key)
{
    const uint64_t size = cv_read_count(
        reader, root, size_key,
        (cv_number_rule){1, MAX_GENERATION_SIZE, CV_REQUIRED, "the particles in a generation"});
    const uint64_t batches = read_batches(reader, root), inactive = read_inactive(reader, root);
    const double most = floor(CV_MAX_HISTORIES / (double)(size * batches));
    const uint64_t generations =
        cv_read_count(reader, root, "generations_per_batch",
                      (cv_number_rule){1, fmin(most, MAX_GENERATIONS_PER_BATCH), 1,
                                       "the generations in a batch"});
    if (inactive >= batches && !cv_node_child(root, "precision") && cv_is_reading(reader)) {
        const cv_node *node = cv_node_child(root, "inactive");
        cv_reject(reader, is_overridden(node) ? node : cv_node_child(root, "batches"),
                  "none of the %" PRIu64 " batches is left after %" PRIu64
                  " inactive ones; raise 'batches', which counts both kinds, or lower 'inactive'",
                  batches, inactive);
    }
    cv_settings settings = cv_read_generations(reader, root, size * generations,
                                               batches > inactive ? batches - inactive : 1);
    settings.generation_size = size;
    settings.inactive = inactive;
    return settings;
}

static void read_replay(cv_reader *reader, cv_node *root, cv_description *description)
{
    const char *meaning = "a history's number, and then perhaps the 5 numbers of its fission site";
    if (!cv_node_child(root, "replay"))
        return;
    const cv_words words =
        cv_read_words(reader, root, "replay", 1, 1 + CV_REPLAY_SITE_VALUES, meaning);
    if (!words.count)
        return;
    description->is_replay = true;
    description->has_replay_site = words.count > 1;
    bool is_valid = cv_parse_count(words.items[0], &description->replay_history) &&
                    (words.count == 1 || words.count == 1 + CV_REPLAY_SITE_VALUES);
    for (size_t i = 1; i < words.count; i++)
        is_valid &= cv_parse_number(words.items[i], &description->replay_site[i - 1]) &&
                    fabs(description->replay_site[i - 1]) <= DBL_MAX;
    if (!is_valid)
        cv_reject(reader, words.node, "replay must be %s, as a lost particle's message gives them",
                  meaning);
}

void cv_read_run_settings(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_node *mode = cv_node_child(root, "run_mode");
    if (mode && cv_word_index("plot volume particle_restart", mode->text) >= 0)
        cv_reject(reader, mode,
                  "the run mode '%s' is not supported; use eigenvalue or fixed source", mode->text);
    const bool is_eigenvalue =
        cv_read_choice(reader, root, "run_mode", "eigenvalue fixed_source", NULL) == 0;
    const char *size_key = settle_size_key(reader, root);
    description->settings = is_eigenvalue ? read_eigenvalue(reader, root, size_key)
                                          : read_fixed_source(reader, root, size_key);
    description->tracking =
        (cv_tracking)cv_read_choice(reader, root, "tracking", "auto surface delta", "auto");
    description->is_deterministic =
        cv_read_choice(reader, root, "method", "monte-carlo moc", "monte-carlo") == 1;
    if (!description->is_deterministic && cv_node_child(root, "moc"))
        cv_reject(reader, cv_node_child(root, "moc"), "the keys under 'moc' need method=moc");
    read_replay(reader, root, description);
}

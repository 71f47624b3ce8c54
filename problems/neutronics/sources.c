#include <stdlib.h>

#include "problems/neutronics/sources_draft.h"

#define CONSTRAINT_KEYS \
    "domain_type domain_ids fissionable energy_bounds time_bounds rejection_strategy"
#define DOMAINS "cell material universe" /* in the order of cv_filter_kind */

/* OpenMC's default: the spectrum of thermal fission in U-235. */
static const cv_source_piece usual_energy = {CV_PIECE_WATT, 0, INFINITY, 0.988e6, 2.249e-6};

typedef struct {
    bool *cells, *universes;
} marks;

static int compare_labels(const void *a, const void *b)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void read_domains(cv_reader *reader, const cv_description *description, cv_node *node,
                         marks marked, cv_source_draft *draft)
{
    const int kind = cv_read_choice(reader, node, "domain_type", DOMAINS, NULL);
    const cv_number_rule rule = {0, 0x1p53, CV_REQUIRED, "the IDs of the domains"};
    const cv_numbers ids = cv_read_numbers(reader, node, "domain_ids", 0, SIZE_MAX, rule);
    if (!cv_node_child(node, "domain_ids"))
        cv_reject_missing(reader, node, "domain_ids", rule.meaning);
    draft->domains = cv_reader_array(reader, ids.count, sizeof *draft->domains);
    if (!draft->domains)
        return;
    for (size_t i = 0; i < ids.count; i++) {
        const int64_t id = (int64_t)ids.values[i];
        const uint32_t index = cv_description_find(description, (cv_filter_kind)kind, id);
        if (index == CV_NONE || (double)id != ids.values[i]) {
            cv_reject(reader, ids.node, "%s names %s %.17g, but there is none with that ID",
                      cv_node_path(ids.node).text, cv_word_at(DOMAINS, kind).text, ids.values[i]);
            return;
        }
        draft->domains[i] = cv_domain_label((cv_filter_kind)kind, index);
        if (kind != CV_FILTER_MATERIAL)
            (kind == CV_FILTER_CELL ? marked.cells : marked.universes)[index] = true;
    }
    qsort(draft->domains, ids.count, sizeof *draft->domains, compare_labels);
    draft->source.domain_count = (uint32_t)ids.count;
}

/* Time has no bearing on any result. OpenMC resamples an independent source whatever its
 * rejection_strategy, and so do we. */
static void read_constraints(cv_reader *reader, const cv_description *description, cv_node *node,
                             marks marked, cv_source_draft *draft)
{
    if (cv_node_child(node, "domain_type") || cv_node_child(node, "domain_ids"))
        read_domains(reader, description, node, marked, draft);
    if (cv_node_child(node, "fissionable"))
        draft->source.needs_fissile = cv_read_flag(reader, node, "fissionable", false);
    if (cv_node_child(node, "rejection_strategy"))
        cv_read_choice(reader, node, "rejection_strategy", "resample kill", NULL);
    const cv_number_rule rule = {-INFINITY, INFINITY, CV_REQUIRED,
                                 "two energies in eV, both left out"};
    const double *bounds = cv_node_child(node, "energy_bounds")
                               ? cv_read_numbers(reader, node, "energy_bounds", 2, 2, rule).values
                               : NULL;
    draft->source.lowest = bounds ? nextafter(bounds[0], INFINITY) : -INFINITY;
    draft->source.highest = bounds ? nextafter(bounds[1], -INFINITY) : INFINITY;
}

static void refuse_other_kinds(cv_reader *reader, const cv_node *node)
{
    const cv_node *type = cv_node_child(node, "type"), *particle = cv_node_child(node, "particle");
    const char *kind = cv_node_child(node, "file")      ? "file"
                       : cv_node_child(node, "library") ? "compiled"
                       : type                           ? type->text
                                                        : "independent";
    if (!cv_same_name(kind, "independent"))
        cv_reject(reader, node,
                  "a source of type '%.40s' is not supported; use independent sources", kind);
    if (particle && cv_word_index("neutron n 2112", particle->text) < 0)
        cv_reject(reader, particle,
                  "a source of the particle '%.40s' is not supported; only "
                  "neutrons are",
                  particle->text);
}

static void read_source(struct cv_source_drafts *drafts, cv_node *node, marks marked)
{
    cv_piece_pool *pool = &drafts->pool;
    cv_reader *reader = pool->reader;
    cv_node *constraints = cv_node_child(node, "constraints");
    refuse_other_kinds(reader, node);
#define SOURCE_KEYS "space angle energy time type particle strength constraints"
    cv_expect_keys(reader, node, constraints ? SOURCE_KEYS : SOURCE_KEYS " " CONSTRAINT_KEYS);
    if (constraints)
        cv_expect_keys(reader, constraints, CONSTRAINT_KEYS);
    if (!cv_is_reading(reader))
        return;
    const cv_number_rule rule = {0, CV_HUGE, 1, "neutrons per second, or in all"};
    cv_source_draft draft = {.node = node,
                             .strength = cv_read_number(reader, node, "strength", rule)};
    read_constraints(reader, drafts->description, constraints ? constraints : node, marked, &draft);
    cv_read_source_space(drafts, node, &draft.source);
    cv_read_source_angle(pool, node, &draft.source);
    draft.source.energy = cv_read_mixed_law(pool, node, "energy", usual_energy);
    if (draft.strength > 0)
        drafts->list[drafts->count++] = draft;
}

/* One source with no keys, which has every default. It is no part of the input's tree. */
static cv_node *default_source(cv_reader *reader, const cv_description *description)
{
    const int line = description->library_node->line;
    cv_node *list = cv_node_add(reader->arena, NULL, CV_LIST, "sources", line);
    cv_node *source = list ? cv_node_add(reader->arena, list, CV_MAPPING, NULL, line) : NULL;
    if (source)
        source->file = description->library_node->file;
    return source;
}

cv_source_list *cv_sources_read(cv_reader *reader, const cv_description *description, bool *cells,
                                bool *universes)
{
    if (!cv_is_reading(reader))
        return NULL;
    const size_t given = description->sources ? description->sources->count : 0;
    cv_node *first = given ? description->sources->first : default_source(reader, description);
    cv_source_list *list = cv_reader_array(reader, 1, sizeof *list);
    struct cv_source_drafts *drafts = cv_reader_array(reader, 1, sizeof *drafts);
    cv_source_draft *room = cv_reader_array(reader, given + 1, sizeof *room);
    if (!room)
        return NULL;
    *drafts = (struct cv_source_drafts){description, {.reader = reader}, room, 0, given == 0};
    for (cv_node *node = first; node && cv_is_reading(reader); node = node->next)
        read_source(drafts, node, (marks){cells, universes});
    for (size_t s = 0; s < drafts->count; s++)
        list->strength += drafts->list[s].strength;
    if (drafts->count == 0)
        cv_reject(reader, first, "every source has a strength of 0");
    list->drafts = drafts;
    return cv_is_reading(reader) ? list : NULL;
}

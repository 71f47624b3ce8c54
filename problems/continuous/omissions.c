/* omissions.c - scores that need data which a library leaves out, and so would come out low. */
#include "problems/continuous/media.h"

/* Heating numbers that are all zero were never worked out. A reaction that is missing, though, is
 * one that cannot happen, unless its curve says otherwise. */
static bool lacks_data(const cv_continuous *data, const cv_nuclear_response *response,
                       const cv_nuclide *nuclide)
{
    if (response->kind == CV_NUCLEAR_PER_FISSION)
        return response->per_fission > CV_PER_FISSION_Q &&
               !nuclide->per_fission[response->per_fission].count;
    const cv_reaction_curve curve = data->curves[nuclide->first_curve + response->curve];
    if (response->kind != CV_NUCLEAR_HEATING && response->mt != CV_MT_DAMAGE)
        return curve.values == CV_ABSENT;
    for (uint32_t row = curve.first_row; row < nuclide->grid.count; row++)
        if (data->numbers[curve.values + row - curve.first_row] != 0)
            return false;
    return true;
}

/* A total is of the media's nuclides, and not of those that only some tally names. */
static bool takes_part(const cv_nuclear_loading *loading, const cv_nuclear_response *response,
                       const cv_library_entry *entry)
{
    if (entry->first_loaded == CV_ABSENT ||
        (response->kind == CV_NUCLEAR_PER_FISSION &&
         !loading->builder.view.nuclides[entry->first_loaded].fission.count))
        return false;
    return response->species == CV_ABSENT ? entry->species < loading->species_in_media
                                          : entry->species == response->species;
}

static void warn(cv_nuclear_plan *plan, const char *score, const char *nuclides)
{
    if (!plan->warnings)
        plan->warnings =
            (const char **)cv_reader_array(plan->reader, plan->response_count, sizeof(char *));
    if (plan->warnings)
        plan->warnings[plan->warning_count++] =
            cv_arena_format(plan->reader->arena, "the score '%s' leaves out%s, whose data lack it",
                            score, nuclides);
}

void cv_check_omissions(cv_nuclear_loading *loading, const cv_wanted_response *wanted)
{
    if (wanted->response.kind < CV_NUCLEAR_PER_FISSION)
        return;
    const cv_continuous *data = &loading->builder.view;
    cv_phrase lacking = {""};
    bool has_any = false;
    for (size_t i = 0; i < loading->library.count; i++) {
        const cv_library_entry *entry = &loading->library.entries[i];
        if (!takes_part(loading, &wanted->response, entry))
            continue;
        if (lacks_data(data, &wanted->response, &data->nuclides[entry->first_loaded]))
            lacking = cv_suffixed(cv_suffixed(lacking.text, " ").text, entry->name);
        else
            has_any = true;
    }
    if (lacking.text[0] && has_any)
        warn(loading->plan, wanted->score, lacking.text);
    else if (lacking.text[0])
        cv_reject(loading->plan->reader, wanted->tally->scores_node,
                  "the library has no data for the score '%s' of%s; use one that has",
                  wanted->score, lacking.text);
}

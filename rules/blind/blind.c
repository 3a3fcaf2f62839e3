#include "rules/blind/blind.h"

#include "rules/blind/survey.h"

static GPtrArray *find_spots(Engine *engine, Exclusion exclusion, const GPtrArray *asked)
{
    g_autoptr(GHashTable) lock_pointers = g_hash_table_new(NULL, NULL);
    Survey survey = {engine, exclusion, exposures_new(engine, asked), spots_new(), lock_pointers};
    note_linking_losses(&survey);
    find_bounds(&survey);
    find_unseen_locks(&survey);
    find_semaphores(&survey);
    find_unknown_calls(&survey);
    find_partial_calls(&survey);
    find_long_jumps(&survey);
    find_hidden_code(&survey);
    exposures_free(survey.exposures);
    return survey.spots;
}

void blind_survey(Engine *engine, Exclusion exclusion, Results *results)
{
    g_autoptr(GPtrArray) spots = find_spots(engine, exclusion, NULL);
    spots_publish(spots, results);
    results->lock_count = count_locks(engine);
    results->has_survey = true;
}

GPtrArray *blind_spots_round(Engine *engine, const GPtrArray *functions)
{
    return find_spots(engine, (Exclusion){0}, functions);
}

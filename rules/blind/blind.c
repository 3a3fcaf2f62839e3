#include "rules/blind/blind.h"

#include "rules/blind/survey.h"

void blind_survey(Engine *engine, Exclusion exclusion, Results *results)
{
    g_autoptr(GHashTable) lock_pointers = g_hash_table_new(NULL, NULL);
    Survey survey = {engine, exclusion, exposures_new(engine), spots_new(), lock_pointers};
    find_bounds(&survey);
    find_unseen_locks(&survey);
    find_semaphores(&survey);
    find_unknown_calls(&survey);
    find_partial_calls(&survey);
    find_long_jumps(&survey);
    find_hidden_code(&survey);
    spots_publish(survey.spots, results);
    results->lock_count = count_locks(engine);
    results->has_survey = true;
    g_ptr_array_unref(survey.spots);
    exposures_free(survey.exposures);
}

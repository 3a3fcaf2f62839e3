/* A semaphore that its taker gives back is a lock if it starts at one. These are not seen to start. */
#include "rules/blind/survey.h"
#include "rules/engine/query/lock_identity.h"

static bool posts(const Function *function, guint site, const Sym *semaphore)
{
    const Action *post = site_action(function, site, ACTION_GIVE_ONE);
    return post && value_sym(function, operand_value(function, site, post->a)) == semaphore;
}

/* The engine has no record for one behind a pointer, such as sem_open returns. */
static bool is_given_back(const Engine *engine, const HeldSite *held)
{
    Sym *word = hold_word(&(Hold){held->lock, .mode = held->mode});
    if (word)
        return g_hash_table_contains(engine->solver->given_back, word);
    const Function *callee = held->function->callees[held->site];
    for (guint site = 0; callee && site < function_site_count(callee); site++)
        if (posts(callee, site, lock_sym(held->lock)))
            return true;
    return posts(held->function, held->site, lock_sym(held->lock));
}

static void add_spot(Survey *survey, GArray *places)
{
    places_sort(places);
    spots_add(survey->spots, SPOT_UNRECOGNISED_LOCK, places,
              g_strdup_printf("the semaphore '%s' is held here like a lock, but its first count is not known",
                              g_array_index(places, SpotPlace, 0).subject),
              g_strdup("If that is one, wait and post in two functions of their own, and give those a model "
                       "with `locks` and `unlocks`."));
}

void find_semaphores(Survey *survey)
{
    const GArray *sites = survey->engine->solver->held_sites;
    g_autoptr(GHashTable) locks = g_hash_table_new(NULL, NULL);
    g_auto(Groups) groups = groups_new();
    for (guint i = 0; i < sites->len; i++) {
        const HeldSite *held = &g_array_index(sites, HeldSite, i);
        Sym *sym = held->mode & HOLD_SEMAPHORE ? lock_sym(held->lock) : NULL;
        if (!sym || !function_is_surveyed(held->function) || !is_given_back(survey->engine, held))
            continue;
        const char *name = sym->symbol.name;
        if (held_site_is_lock(survey->engine, held) || sym->starts_otherwise)
            g_hash_table_add(locks, (char *)name);
        groups_add(survey, &groups, sym,
                   (SpotPlace){held->function, function_site(held->function, held->site), name, NOT_EXPOSED});
    }
    for (guint i = 0; i < groups.lists->len; i++) {
        GArray *places = groups.lists->pdata[i];
        if (!g_hash_table_contains(locks, g_array_index(places, SpotPlace, 0).subject))
            add_spot(survey, places);
    }
}

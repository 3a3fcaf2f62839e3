/* A longjmp ends its path, so a lock that it leaves held is not seen where it lands. */
#include "rules/blind/survey.h"

static bool acts(const Function *function, ActionKind kind)
{
    return function && model_action(function->model, kind);
}

static bool has_landing(const Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++)
        if (acts(site_special_callee(function, site), ACTION_LANDING))
            return true;
    return false;
}

/* A jump is taken to land in the nearest caller that has a setjmp. */
static void add_jumper(GHashTable *jumpers, Function *function)
{
    if (function_is_wide(function) || !(function_body_runs(function) || acts(function, ACTION_JUMP)) ||
        has_landing(function) || !g_hash_table_add(jumpers, function))
        return;
    FOR_EACH (Function, caller, function->callers)
        add_jumper(jumpers, caller);
}

static bool lands_under_lock(const Survey *survey, const Function *holder)
{
    for (guint site = 0; site < function_site_count(holder); site++) {
        Exposure exposure = exposure_of_site(survey->exposures, holder, site);
        if (acts(holder->callees[site], ACTION_LANDING) && exposure.origin == holder)
            return true;
    }
    return false;
}

void find_long_jumps(Survey *survey)
{
    const GPtrArray *functions = survey->engine->codebase->functions;
    const GArray *sites = survey->engine->solver->held_sites;
    g_autoptr(GHashTable) jumpers = g_hash_table_new(NULL, NULL);
    g_auto(Groups) groups = groups_new();
    for (guint i = 0; i < functions->len; i++)
        if (acts(functions->pdata[i], ACTION_JUMP))
            add_jumper(jumpers, functions->pdata[i]);
    for (guint i = 0; i < sites->len; i++) {
        const HeldSite *held = &g_array_index(sites, HeldSite, i);
        Function *holder = held->function;
        if (g_hash_table_contains(jumpers, holder->callees[held->site]) && function_is_surveyed(holder) &&
            held_site_is_lock(survey->engine, held) && !lands_under_lock(survey, holder))
            groups_add(survey, &groups, NULL,
                       (SpotPlace){holder, function_site(holder, held->site), "a jump",
                                   exposure_of_site(survey->exposures, holder, held->site)});
    }
    if (!groups.lists->len)
        return;
    places_sort(groups.lists->pdata[0]);
    spots_add(survey->spots, SPOT_HIDDEN_CODE, groups.lists->pdata[0],
              g_strdup("this call can end in a longjmp, which is not followed"),
              g_strdup("Check that the code after the setjmp releases the lock, or unlock before the jump."));
}

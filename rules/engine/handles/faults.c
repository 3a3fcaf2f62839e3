/* Which functions are walked: first for their own threads, and then for each member or static that gets one.
 */
#include "rules/engine/handles/faults.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/handles/life.h"
#include "rules/engine/query/reach.h"

typedef struct {
    Engine *engine;
    Census census;
    GHashTable *starts;  /* Function *: those that start a thread, or get one from a callee */
    GHashTable *givers;  /* those that return one, or leave one in an argument */
    GHashTable *at_exit; /* those that an exit handler can call */
    GHashTable *keepers; /* Sym * */
    GArray *faults;
    RoutineFilter *is_wanted; /* NULL unless the faults are those of an exit */
    void *data;
} Survey;

/* A constructor is also called through a factory, such as make_unique. */
static void queue_callers(GPtrArray *queue, GHashTable *queued, const Function *function)
{
    g_autoptr(GPtrArray) callers = function_callers(function);
    functions_sort(callers);
    for (guint i = 0; i < callers->len; i++) {
        Function *caller = callers->pdata[i];
        if (!function_is_project(caller) && !function_has(function, SYMBOL_CONSTRUCTOR) &&
            function_is_project(function))
            continue;
        if (!g_hash_table_add(queued, caller))
            continue;
        if (function_is_project(caller))
            g_ptr_array_add(queue, caller);
        else
            queue_callers(queue, queued, caller);
    }
}

/* A thread that is still joinable where the caller can get at it, or NULL. */
static const Handle *left_running(const Way *ways, const Sym *keeper)
{
    for (const Way *way = ways; way; way = way->next) {
        for (guint i = 0; i < way->handle_count; i++) {
            const Handle *handle = &way->handles[i];
            const Term *root = term_root(handle->place);
            bool is_reachable = root->kind == TERM_PARAMETER || root->kind == TERM_GLOBAL ||
                                root == way->state.returned || (keeper && root->kind == TERM_FRESH);
            if (handle->state == HANDLE_JOINABLE && handle->place->sym == keeper && is_reachable)
                return handle;
        }
    }
    return NULL;
}

static bool is_joined_at_exit(const Survey *survey, const Function *routine)
{
    FOR_EACH (const Registration, join, registrations_of(survey->engine, ROLE_JOINED, routine))
        if (g_hash_table_contains(survey->at_exit, join->from))
            return true;
    return false;
}

/* An exit destroys the static that has the thread, but its destructor or another handler may well join it. */
static void sift_exits(Survey *survey, guint first, bool is_fragile)
{
    guint kept = first;
    for (guint i = first; i < survey->faults->len; i++) {
        Fault fault = g_array_index(survey->faults, Fault, i);
        fault.handler = is_fragile ? fault.handler : NULL;
        if (fault.kind != FAULT_EXITED || (fault.routine && !is_joined_at_exit(survey, fault.routine)))
            g_array_index(survey->faults, Fault, kept++) = fault;
    }
    g_array_set_size(survey->faults, kept);
}

static Walk walk_for(Survey *survey, Sym *keeper, GHashTable *relevant)
{
    return (Walk){.engine = survey->engine,
                  .census = &survey->census,
                  .keeper = keeper,
                  .relevant = relevant,
                  .givers = survey->givers,
                  .keepers = keeper ? NULL : survey->keepers,
                  .faults = survey->faults,
                  .seeks_exits = survey->is_wanted};
}

/* Returns whether the function turns out to give its caller a thread. */
static bool walk_start(Survey *survey, Function *function)
{
    Walk walk = walk_for(survey, NULL, survey->givers);
    walk_begin(&walk);
    bool gives = left_running(walk_function(&walk, function, way_new(&walk)), NULL);
    walk_end(&walk);
    return gives && g_hash_table_add(survey->givers, function);
}

static void survey_locals(Survey *survey)
{
    g_autoptr(GPtrArray) queue = functions_in(survey->census.users);
    for (guint i = 0; i < queue->len; i++) {
        g_hash_table_add(survey->starts, queue->pdata[i]);
        g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
        if (walk_start(survey, queue->pdata[i]))
            queue_callers(queue, queued, queue->pdata[i]);
    }
    sift_exits(survey, 0, false);
}

/* A class that is safe in any order of calls can go wrong only in its own code, as in a constructor. */
static bool is_worth_climbing(const Survey *survey, const Handle *running, bool is_fragile)
{
    return survey->is_wanted
               ? is_fragile || (running->routine && survey->is_wanted(running->routine, survey->data) &&
                                !is_joined_at_exit(survey, running->routine))
               : is_fragile;
}

/* A walk does not enter a call through a pointer. */
static void add_with_direct_callers(GHashTable *set, Function *function)
{
    if ((function->kind != FUNCTION_CHOICE || function->choice <= CHOICE_VIRTUAL) &&
        g_hash_table_add(set, function))
        FOR_EACH (Function, caller, function->callers)
            add_with_direct_callers(set, caller);
}

/* From each start up through its callers, for as long as the thread outlives the call. */
static void survey_callers(Survey *survey, Walk *walk, bool is_fragile)
{
    g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    FOR_EACH (Function, function, walk->keeper->mentions)
        add_with_direct_callers(users, function);
    GHashTableIter members;
    gpointer member;
    for (g_hash_table_iter_init(&members, users); g_hash_table_iter_next(&members, &member, NULL);)
        if (g_hash_table_contains(survey->starts, member))
            g_hash_table_add(queued, member);
    g_autoptr(GPtrArray) queue = functions_in(queued);
    bool is_wanted = false;
    for (guint i = 0; i < queue->len; i++) {
        Function *function = queue->pdata[i];
        if (!is_wanted && !g_hash_table_contains(survey->starts, function) &&
            !is_of_family(survey->engine->codebase, walk->keeper, function))
            continue;

        Way *ways = walk_function(walk, function, way_new(walk));
        const Handle *running = left_running(ways, walk->keeper);
        is_wanted |= running && is_worth_climbing(survey, running, is_fragile);
        if (running)
            queue_callers(queue, queued, function);
        ways_drop(walk, ways);
    }
}

/* Returns whether some order of calls leads to a fault of the kind that the survey is for. */
static bool survey_life(Survey *survey, Walk *walk)
{
    g_autoptr(GArray) scratch = walk->faults = g_array_new(FALSE, FALSE, sizeof(Fault));
    walk->seeks_exits = false;
    Life life = life_explore(walk);
    life_judge(&life, scratch);
    const ExitHandler *handler = engine_destroyer(survey->engine, walk->keeper);
    bool is_fragile = survey->is_wanted
                          ? handler && g_hash_table_contains(survey->census.enders, handler->code)
                          : life.incidents->len;
    life_clear(&life);
    for (guint i = 0; i < scratch->len; i++) {
        const Fault *fault = &g_array_index(scratch, Fault, i);
        is_fragile |= fault->handler != NULL;
        if (!fault->handler == !survey->is_wanted)
            g_array_append_vals(survey->faults, fault, 1);
    }
    walk->faults = survey->faults;
    walk->seeks_exits = survey->is_wanted;
    return is_fragile;
}

/* Whether the keeper is a static with a destructor, or a static's destructor can lead to its class's. */
static bool can_end_at_exit(const Survey *survey, const Sym *keeper)
{
    if (keeper->symbol.kind != SYMBOL_FIELD)
        return engine_destroyer(survey->engine, keeper);
    Function *destructor = class_destructor(survey->engine->codebase, keeper->owner);
    if (!destructor)
        return false;
    g_autoptr(GHashTable) destroyers = g_hash_table_new(NULL, NULL);
    add_with_callers(destroyers, destructor);
    for (guint i = 0; i < destructor->target_count; i++)
        add_with_callers(destroyers, destructor->targets[i]);
    GHashTableIter members;
    gpointer member;
    for (g_hash_table_iter_init(&members, destroyers); g_hash_table_iter_next(&members, &member, NULL);)
        if (g_hash_table_contains(survey->census.statics, member))
            return true;
    return false;
}

static void survey_keeper(Survey *survey, Sym *keeper)
{
    g_autoptr(GHashTable) relevant = g_hash_table_new(NULL, NULL);
    FOR_EACH (Function, function, keeper->mentions)
        add_with_callers(relevant, function);
    Walk walk = walk_for(survey, keeper, relevant);
    walk_begin(&walk);
    bool is_fragile = (!survey->is_wanted || can_end_at_exit(survey, keeper)) && survey_life(survey, &walk);
    guint first = survey->faults->len;
    survey_callers(survey, &walk, is_fragile);
    sift_exits(survey, first, is_fragile);
    walk_end(&walk);
}

/* A lambda's capture is gone with the call that it was made for. */
static bool has_life(const Sym *keeper)
{
    return keeper->symbol.kind != SYMBOL_FIELD ||
           (keeper->owner && !g_str_has_suffix(keeper->owner->symbol.name, "(lambda)"));
}

static int compare_keepers(gconstpointer left, gconstpointer right)
{
    Key a = ((const Sym *)left)->symbol.key;
    Key b = ((const Sym *)right)->symbol.key;
    return (a > b) - (a < b);
}

static void add_with_callees(Codebase *codebase, GHashTable *set, Function *function)
{
    if (!function || !(function->traits & TRAIT_THREADS) || !g_hash_table_add(set, function))
        return;
    for (guint i = 0; i < function->target_count; i++)
        add_with_callees(codebase, set, function->targets[i]);
    for (guint site = 0; site < function_site_count(function); site++) {
        add_with_callees(codebase, set, function->callees[site]);
        add_with_callees(codebase, set, graph_indirect_callee(codebase, function, site));
    }
}

GArray *handle_faults_at_exit(Engine *engine, RoutineFilter *is_wanted, void *data)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) givers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) at_exit = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) keepers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; is_wanted && i < engine->handlers->len; i++)
        add_with_callees(engine->codebase, at_exit, ((const ExitHandler *)engine->handlers->pdata[i])->code);
    Survey survey = {engine,
                     census_new(engine, is_wanted),
                     starts,
                     givers,
                     at_exit,
                     keepers,
                     g_array_new(FALSE, FALSE, sizeof(Fault)),
                     is_wanted,
                     data};
    survey_locals(&survey);
    g_autoptr(GList) found = g_list_sort(g_hash_table_get_keys(keepers), compare_keepers);
    for (const GList *at = found; at; at = at->next)
        if (has_life(at->data))
            survey_keeper(&survey, at->data);
    census_clear(&survey.census);
    return survey.faults;
}

GArray *handle_faults(Engine *engine)
{
    return handle_faults_at_exit(engine, NULL, NULL);
}

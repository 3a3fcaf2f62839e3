/* Which functions are walked: first for their own threads, and then for each member or static that gets one.
 */
#include "rules/engine/handles/faults.h"

#include "rules/engine/handles/life.h"
#include "rules/engine/query/reach.h"

typedef struct {
    Engine *engine;
    Census census;
    GPtrArray *starts;  /* Function *: those that start a thread, or get one from a callee */
    GHashTable *givers; /* those that return one, or leave one in an argument */
    GPtrArray *keepers; /* Sym * */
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

static Walk walk_for(Survey *survey, Sym *keeper, GHashTable *relevant)
{
    return (Walk){.engine = survey->engine,
                  .census = &survey->census,
                  .keeper = keeper,
                  .relevant = relevant,
                  .keepers = survey->keepers,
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
    GPtrArray *starts = survey->starts;
    g_ptr_array_extend(starts, survey->census.users, NULL, NULL);
    for (guint i = 0; i < starts->len; i++) {
        g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
        if (walk_start(survey, starts->pdata[i]))
            queue_callers(starts, queued, starts->pdata[i]);
    }
}

/* A class that is safe in any order of calls can go wrong only in its own code, as in a constructor. */
static bool is_worth_climbing(const Survey *survey, const Handle *running, bool is_fragile)
{
    return survey->is_wanted
               ? is_fragile || (running->routine && survey->is_wanted(running->routine, survey->data))
               : is_fragile;
}

/* From each start up through its callers, for as long as the thread outlives the call. */
static void survey_callers(Survey *survey, Walk *walk, bool is_fragile)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < survey->starts->len; i++)
        if (g_hash_table_contains(walk->relevant, survey->starts->pdata[i]) &&
            g_hash_table_add(queued, survey->starts->pdata[i]))
            g_ptr_array_add(queue, survey->starts->pdata[i]);

    bool is_wanted = false;
    for (guint i = 0; i < queue->len; i++) {
        Function *function = queue->pdata[i];
        if (!is_wanted && !g_ptr_array_find(survey->starts, function, NULL) &&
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

/* An exit destroys the static that has the thread, but its destructor or another handler may well join it. */
static void forget_handlers(Engine *engine, GArray *faults, guint first, bool is_fragile)
{
    for (guint i = first; i < faults->len; i++) {
        Fault *fault = &g_array_index(faults, Fault, i);
        if (fault->handler && (!is_fragile || !fault->routine || is_joined_at_exit(engine, fault->routine)))
            fault->handler = NULL;
    }
}

static void survey_keeper(Survey *survey, Sym *keeper)
{
    g_autoptr(GHashTable) relevant = g_hash_table_new(NULL, NULL);
    FOR_EACH (Function, function, keeper->mentions)
        add_with_callers(relevant, function);
    for (guint i = 0; i < survey->starts->len; i++)
        if (g_hash_table_contains(survey->givers, survey->starts->pdata[i]))
            g_hash_table_add(relevant, survey->starts->pdata[i]);
    Walk walk = walk_for(survey, keeper, relevant);
    walk_begin(&walk);
    bool is_fragile = survey_life(survey, &walk);
    guint first = survey->faults->len;
    survey_callers(survey, &walk, is_fragile);
    forget_handlers(survey->engine, survey->faults, first, is_fragile);
    walk_end(&walk);
}

/* A lambda's capture is gone with the call that it was made for. */
static bool has_life(const Sym *keeper)
{
    return keeper->symbol.kind != SYMBOL_FIELD ||
           (keeper->owner && !g_str_has_suffix(keeper->owner->symbol.name, "(lambda)"));
}

GArray *handle_faults_at_exit(Engine *engine, RoutineFilter *is_wanted, void *data)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GHashTable) givers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) keepers = g_ptr_array_new();
    Survey survey = {engine,    census_new(engine, is_wanted),
                     starts,    givers,
                     keepers,   g_array_new(FALSE, FALSE, sizeof(Fault)),
                     is_wanted, data};
    survey_locals(&survey);
    for (guint i = 0; i < keepers->len; i++)
        if (has_life(keepers->pdata[i]))
            survey_keeper(&survey, keepers->pdata[i]);
    census_clear(&survey.census);
    return survey.faults;
}

GArray *handle_faults(Engine *engine)
{
    return handle_faults_at_exit(engine, NULL, NULL);
}

bool is_joined_at_exit(Engine *engine, const Function *routine)
{
    g_autoptr(GHashTable) joining = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Registration, join, registrations_of(engine, ROLE_JOINED, routine))
        add_with_callers(joining, join->from);
    for (guint i = 0; i < engine->handlers->len; i++)
        if (g_hash_table_contains(joining, ((const ExitHandler *)engine->handlers->pdata[i])->code))
            return true;
    return false;
}

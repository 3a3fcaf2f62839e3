#include "rules/engine/handles/entries.h"

#include "rules/engine/graph/classes.h"

#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"

typedef struct {
    Engine *engine;
    const Sym *keeper;
    GHashTable *inner;
    GArray *entries;
} Search;

bool is_of_family(Codebase *codebase, const Sym *keeper, const Function *function)
{
    if (!function_is_project(function) || function_is_main(function))
        return false;
    if (keeper->symbol.kind != SYMBOL_FIELD)
        return !function_runs_at_load(function) && (!function_has(function, SYMBOL_EXTERNAL) ||
                                                    function_has(function, SYMBOL_PRIVATE | SYMBOL_LAMBDA));
    const Sym *class = function->sym->owner;
    return class &&
           (class_derives(codebase, class, keeper->owner) || class_derives(codebase, keeper->owner, class) ||
            (function_has(function, SYMBOL_LAMBDA) &&
             g_str_has_prefix(function->sym->symbol.name, keeper->owner->symbol.name)));
}

/* No source calls an exported function of a program, but a library's user can call any that a header shows.
 */
static bool can_be_called_unseen(const Function *function)
{
    return function_is_library(function) && function_has(function, SYMBOL_EXTERNAL) &&
           !function_has(function, SYMBOL_PRIVATE | SYMBOL_LAMBDA);
}

static bool destroys_keeper(const Search *search, const Function *function)
{
    Sym *class = search->keeper->symbol.kind == SYMBOL_FIELD ? search->keeper->owner : NULL;
    Function *destructor = class ? class_destructor(search->engine->codebase, class) : NULL;
    return destructor && function_has(function, SYMBOL_DESTRUCTOR) &&
           (function->sym->owner == class || function_can_reach(search->engine, function, destructor));
}

static void add_entry(Search *search, Function *function, EntryKind kind, bool is_called)
{
    for (guint i = 0; i < search->entries->len; i++)
        if (g_array_index(search->entries, Entry, i).function == function)
            return;
    g_array_append_vals(search->entries, &(Entry){.function = function, .kind = kind, .is_called = is_called},
                        1);
}

static void classify(Search *search, Function *function, bool is_called, bool is_handed_on)
{
    if (is_of_family(search->engine->codebase, search->keeper, function) &&
        function_has(function, SYMBOL_CONSTRUCTOR) && search->keeper->symbol.kind == SYMBOL_FIELD)
        add_entry(search, function, ENTRY_BUILD, true);
    else if (destroys_keeper(search, function))
        add_entry(search, function, ENTRY_END, true);
    else if (function_starts_as_thread(function))
        add_entry(search, function, ENTRY_THREAD, true);
    else if (is_called || can_be_called_unseen(function) || function_has(function, SYMBOL_DESTRUCTOR))
        add_entry(search, function, ENTRY_CALL,
                  is_called || is_handed_on || function_has(function, SYMBOL_DESTRUCTOR));
    else if (is_handed_on)
        add_entry(search, function, ENTRY_CALLBACK, true);
}

static void climb(Search *search, Function *function)
{
    if (!g_hash_table_add(search->inner, function))
        return;
    Codebase *codebase = search->engine->codebase;
    bool is_inner = is_of_family(codebase, search->keeper, function);
    bool is_called = function_is_main(function) || function_runs_at_load(function) ||
                     is_exit_handler(search->engine, function);
    bool is_handed_on = function->roles || (function->node && !function->callers);
    g_autoptr(GPtrArray) callers = function_callers(function);
    for (guint i = 0; i < callers->len; i++) {
        Function *caller = callers->pdata[i];
        if (is_inner && is_of_family(codebase, search->keeper, caller))
            climb(search, caller);
        else if (function_is_project(caller) || function_has(function, SYMBOL_DESTRUCTOR))
            is_called = true;
        else
            is_handed_on = true;
        if (function_is_project(caller) && !function_has(function, SYMBOL_DESTRUCTOR) &&
            destroys_keeper(search, caller))
            add_entry(search, caller, ENTRY_END, true);
    }
    classify(search, function, is_called, is_handed_on);
}

static int compare_entries(gconstpointer left, gconstpointer right)
{
    const Entry *a = left;
    const Entry *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind
                              : (int)a->function->index - (int)b->function->index;
}

GArray *entries_of(Engine *engine, const Sym *keeper, const GPtrArray *named, GHashTable *inner)
{
    Search search = {engine, keeper, inner, g_array_new(FALSE, FALSE, sizeof(Entry))};
    for (guint i = 0; i < named->len; i++)
        FOR_EACH (Function, function, ((const Sym *)named->pdata[i])->mentions)
            if (named->pdata[i] == keeper || function_has(function, SYMBOL_CONSTRUCTOR) ||
                writes_include(function->writes, named->pdata[i]))
                climb(&search, function);
    g_array_sort(search.entries, compare_entries);
    return search.entries;
}

typedef struct {
    const Census *census;
    GHashTable *stopping, *seen;
    const Function *starter;
    Owners owners;
} Ownership;

static bool is_forgetful(const Ownership *ownership, const Sym *class)
{
    bool starts = false;
    g_autoptr(GPtrArray) callers = function_callers(ownership->starter);
    for (guint i = 0; i < callers->len; i++)
        starts |= ((const Function *)callers->pdata[i])->sym->owner == class;
    GHashTableIter members;
    gpointer member;
    for (g_hash_table_iter_init(&members, ownership->stopping);
         starts && g_hash_table_iter_next(&members, &member, NULL);)
        if (((const Function *)member)->sym && ((const Function *)member)->sym->owner == class)
            return false;
    return starts;
}

/* A constructor's clean-ups run only if it throws, and a base's destructor only as a part of its subclass's.
 */
static void find_owners(Ownership *ownership, Function *destroyer, bool is_first)
{
    Owners *owners = &ownership->owners;
    bool is_project = function_is_project(destroyer);
    if (!g_hash_table_add(ownership->seen, destroyer) ||
        (is_project && function_has(destroyer, SYMBOL_CONSTRUCTOR)) ||
        (!is_first && is_project && g_hash_table_contains(ownership->stopping, destroyer)))
        return;
    if (is_project && !function_has(destroyer, SYMBOL_DESTRUCTOR)) {
        owners->has_careless |= destroyer->is_live;
        return;
    }
    owners->handler =
        owners->handler ? owners->handler : g_hash_table_lookup(ownership->census->statics, destroyer);
    g_autoptr(GPtrArray) callers = function_callers(destroyer);
    owners->has_careless |= is_project && !callers->len && can_be_called_unseen(destroyer);
    if (is_project && !is_first && !owners->forgetful && is_forgetful(ownership, destroyer->sym->owner))
        owners->forgetful = destroyer;
    for (guint i = 0; i < callers->len; i++)
        find_owners(ownership, callers->pdata[i], false);
}

Owners owners_of(const Census *census, Function *destructor, GHashTable *stopping, const Function *starter)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Ownership ownership = {census, stopping, seen, starter, {0}};
    find_owners(&ownership, destructor, true);
    return ownership.owners;
}

bool is_always_followed_by_stop(const Function *function, GHashTable *stopping)
{
    g_autoptr(GPtrArray) callers = function_callers(function);
    for (guint i = 0; i < callers->len; i++)
        if (!g_hash_table_contains(stopping, callers->pdata[i]))
            return false;
    return callers->len;
}

static bool site_calls(const Function *caller, guint site, const Function *function)
{
    const Function *callee = caller->callees[site];
    for (guint i = 0; callee && i < callee->target_count; i++)
        if (callee->targets[i] == function)
            return true;
    return callee == function;
}

static bool repeats(const Function *function, GHashTable *stopping, GHashTable *seen);

static bool repeats_at(const Function *caller, guint site, const Function *function, GHashTable *stopping,
                       GHashTable *seen)
{
    bool is_second = false;
    for (guint other = 0; other < caller->body.op_count; other++) {
        bool is_same = site_calls(caller, other, function);
        if ((!is_same && !g_hash_table_contains(stopping, caller->callees[other])) ||
            !op_can_follow(caller, function_site(caller, other), function_site(caller, site)))
            continue;
        if (!is_same)
            return false;
        is_second = true;
    }
    return is_second || (!g_hash_table_contains(stopping, caller) && repeats(caller, stopping, seen));
}

/* Each call of a constructor is for another object. */
static bool repeats(const Function *function, GHashTable *stopping, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)function) || function_is_main(function) ||
        function_runs_at_load(function) || function_has(function, SYMBOL_CONSTRUCTOR) ||
        function_starts_as_thread(function))
        return false;
    g_autoptr(GPtrArray) callers = function_callers(function);
    if (!callers->len)
        return can_be_called_unseen(function) || function->node || function_has(function, SYMBOL_VIRTUAL);
    guint users = 0;
    for (guint i = 0; i < callers->len; i++) {
        const Function *caller = callers->pdata[i];
        users += !g_hash_table_contains(stopping, caller);
        for (guint site = 0; site < caller->body.op_count; site++)
            if (site_calls(caller, site, function) && repeats_at(caller, site, function, stopping, seen))
                return true;
    }
    return users > 1;
}

bool can_repeat_unstopped(const Function *function, GHashTable *stopping)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return repeats(function, stopping, seen);
}

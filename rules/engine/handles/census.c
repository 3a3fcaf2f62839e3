#include "rules/engine/handles/census.h"

/* The facts give a library's method no class, but its name has one. */
static char *class_name(const Function *method)
{
    const char *name = method->sym->symbol.name;
    const char *end = g_strrstr(name, "::");
    return g_strndup(name, end ? (gsize)(end - name) : 0);
}

bool is_method_of_handle(const Census *census, const Function *method)
{
    g_autofree char *class = function_has(method, SYMBOL_METHOD) ? class_name(method) : NULL;
    return class && g_hash_table_contains(census->classes, class);
}

void add_with_callers(GHashTable *set, Function *function)
{
    if (g_hash_table_add(set, function))
        FOR_EACH (Function, caller, function->callers)
            add_with_callers(set, caller);
}

static void add_callers(GPtrArray *callers, const Function *function)
{
    FOR_EACH (Function, caller, function->callers) {
        if (caller->kind != FUNCTION_BODY)
            add_callers(callers, caller);
        else if (caller->is_live && !g_ptr_array_find(callers, caller, NULL))
            g_ptr_array_add(callers, caller);
    }
}

GPtrArray *function_callers(const Function *function)
{
    GPtrArray *callers = g_ptr_array_new();
    add_callers(callers, function);
    return callers;
}

static int compare_indices(gconstpointer left, gconstpointer right)
{
    return (int)(*(Function *const *)left)->index - (int)(*(Function *const *)right)->index;
}

void functions_sort(GPtrArray *functions)
{
    g_ptr_array_sort(functions, compare_indices);
}

GPtrArray *functions_in(GHashTable *set)
{
    GPtrArray *functions = g_ptr_array_new();
    GHashTableIter members;
    gpointer member;
    for (g_hash_table_iter_init(&members, set); g_hash_table_iter_next(&members, &member, NULL);)
        g_ptr_array_add(functions, member);
    functions_sort(functions);
    return functions;
}

static void add_with_wrappers(GHashTable *set, Function *function)
{
    if (!g_hash_table_add(set, function))
        return;
    FOR_EACH (Function, caller, function->callers)
        if (caller->sym && function_is_standard(caller) && !model_action(caller->model, ACTION_THREAD) &&
            !model_action(caller->model, ACTION_JOIN))
            add_with_wrappers(set, caller);
}

static void add_start(Census *census, Function *function, bool takes_all)
{
    const Action *start = model_action(function->model, ACTION_THREAD);
    if (!start || (start->b.kind != OPERAND_THIS && start->b.kind != OPERAND_PARAMETER))
        return;
    bool is_strict = model_action(function->model, ACTION_MUST_JOIN);
    if (start->b.kind == OPERAND_THIS)
        g_hash_table_add(census->classes, class_name(function));
    if (is_strict)
        add_with_wrappers(census->strict, function);
    if (is_strict || takes_all)
        add_with_wrappers(census->starters, function);
}

/* What a shared pointer destroys, no body says. */
static void add_end(Census *census, Function *function)
{
    if ((model_action(function->model, ACTION_MUST_JOIN) && !model_action(function->model, ACTION_THREAD)) ||
        model_action(function->model, ACTION_SHARED_OWNER))
        add_with_wrappers(census->enders, function);
}

static void find_users(Census *census)
{
    GHashTableIter starters;
    gpointer starter;
    for (g_hash_table_iter_init(&starters, census->starters);
         g_hash_table_iter_next(&starters, &starter, NULL);)
        FOR_EACH (Function, caller, ((Function *)starter)->callers)
            if (function_is_project(caller) && caller->is_live)
                g_hash_table_add(census->users, caller);
}

Census census_new(Engine *engine, bool takes_all)
{
    Census census = {
        g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
        g_hash_table_new(NULL, NULL), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    const GPtrArray *functions = engine->codebase->functions;
    for (guint i = 0; i < functions->len; i++) {
        add_start(&census, functions->pdata[i], takes_all);
        add_end(&census, functions->pdata[i]);
    }
    find_users(&census);
    for (guint i = engine->handlers->len; i-- > 0;) {
        ExitHandler *handler = engine->handlers->pdata[i];
        if (handler->phase == PHASE_STATIC)
            g_hash_table_insert(census.statics, handler->code, handler);
    }
    return census;
}

void census_clear(Census *census)
{
    g_hash_table_unref(census->starters);
    g_hash_table_unref(census->enders);
    g_hash_table_unref(census->strict);
    g_hash_table_unref(census->classes);
    g_hash_table_unref(census->users);
    g_hash_table_unref(census->statics);
}

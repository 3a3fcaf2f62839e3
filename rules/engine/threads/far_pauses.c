/* Loops at exit that poll, but sleep behind more wrappers, or larger ones, than site_polls looks through. */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/threads/waiting.h"

static void add_with_wrappers(const Runners *runners, GHashTable *pausing, Function *function)
{
    if (function->kind == FUNCTION_BODY && !function->model &&
        g_hash_table_contains(runners->at_exit, function) && g_hash_table_add(pausing, function))
        FOR_EACH (Function, caller, function->callers)
            add_with_wrappers(runners, pausing, caller);
}

/* A set of Function *: those that run at exit and lead to a pause. The caller frees it. */
static GHashTable *find_pausing(const Runners *runners)
{
    GHashTable *pausing = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runners->at_exit_list->len; i++) {
        Function *function = runners->at_exit_list->pdata[i];
        for (guint site = 0; site < function_site_count(function); site++)
            if (function_is_pause(runners->engine, function->callees[site]))
                add_with_wrappers(runners, pausing, function);
    }
    return pausing;
}

static bool changes(const Function *function, const Sym *sym)
{
    for (guint site = 0; site < function->body.op_count; site++)
        if (site_changes(function, site) == sym)
            return !function_has(function, SYMBOL_CONSTRUCTOR);
    return false;
}

/* Only then can the wait be a finding. */
static bool is_set_by_exiting_thread(Runners *runners, const Sym *sym)
{
    FOR_EACH (Function, function, sym->mentions)
        FOR_EACH (const Runner, runner, changes(function, sym) ? runners_of(runners, function) : NULL)
            if (!runner->handler && (runner->code->traits & TRAIT_EXITS))
                return true;
    return false;
}

static bool is_seen_polled(const Waiting *waiting, const Function *function, const Term *place)
{
    FOR_EACH_LIKE (const Signal, signal, waiting->index, SIGNAL_POLL, place)
        if (signal->path->function == function && signal->subject == place)
            return true;
    return false;
}

static void check_site(Waiting *waiting, const Function *function, const Op *op)
{
    Engine *engine = waiting->engine;
    const Block *block = op_block(&function->body, op);
    FOR_EACH (const Term, place, block ? loop_spins_on(engine, function, block) : NULL)
        if (!is_seen_polled(waiting, function, place) &&
            is_set_by_exiting_thread(&waiting->runners, term_sym(place)))
            function_note_loss_at(engine->codebase, function, op, LOSS_PAUSE);
}

void note_far_pauses(Waiting *waiting)
{
    const GPtrArray *at_exit = waiting->runners.at_exit_list;
    g_autoptr(GHashTable) pausing = find_pausing(&waiting->runners);
    for (guint i = 0; i < at_exit->len; i++) {
        const Function *function = at_exit->pdata[i];
        for (guint site = 0; function_is_project(function) && site < function->body.op_count; site++)
            if (g_hash_table_contains(pausing, function->callees[site]))
                check_site(waiting, function, function_site(function, site));
    }
}

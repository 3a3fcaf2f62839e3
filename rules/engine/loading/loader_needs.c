#include "rules/engine/loading/loader_needs.h"

#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/query/reach.h"

bool need_is_first_call_only(const Trace *needs)
{
    const Function *callee = trace_end(needs)->callee;
    const Action *action = callee ? model_action(callee->model, ACTION_LOADER) : NULL;
    return action && action->first_call;
}

static bool takes_loader(const Engine *engine, const Effect *take)
{
    return take->subject == engine->solver->loader;
}

static bool may_linger(Engine *engine, const Function *function, guint site)
{
    Function *callee = function->callees[site];
    return op_is_in_loop(function, function_site(function, site)) ||
           site_action(function, site, ACTION_WAIT) ||
           (callee && function_reaches_action(engine, callee, ACTION_WAIT));
}

/* What a thread does before any loop or wait, it has done long before the library is unloaded. */
static bool can_come_late(Engine *engine, const Trace *path)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next)) {
        const Function *function = step->function;
        if (!step->op || !op_block(&function->body, step->op))
            return true; /* a clean-up */
        for (guint site = 0; site < function->body.op_count; site++)
            if (op_can_follow(function, function_site(function, site), step->op) &&
                may_linger(engine, function, site))
                return true;
    }
    return trace_ends_thread(path);
}

/* A cancellation, say, has then loaded what the thread's own end needs. */
static bool makes_first_call(const Engine *engine, const LoaderHolder *holder)
{
    FOR_EACH_EFFECT (take, holder->summary, EFFECT_TAKE)
        if (takes_loader(engine, take) && need_is_first_call_only(take->path))
            return true;
    return false;
}

static bool is_thread_local_use(const Function *function, guint site)
{
    const Sym *variable = op_static_used(function, function_site(function, site));
    return variable && (variable->symbol.flags & SYMBOL_THREAD_LOCAL);
}

static bool reaches_thread_local(Engine *engine, Function *start)
{
    const GPtrArray *reached = reach_from(engine, start)->functions;
    for (guint i = 0; i < reached->len; i++)
        for (guint site = 0; site < ((const Function *)reached->pdata[i])->body.op_count; site++)
            if (is_thread_local_use(reached->pdata[i], site))
                return true;
    return false;
}

/* Whether the step is its function's one use, and is made once. */
static bool is_only_use(Engine *engine, const Trace *step)
{
    const Function *function = step->function;
    for (guint site = 0; step->next && site < function->body.op_count; site++)
        if (function_site(function, site) != step->op &&
            (is_thread_local_use(function, site) ||
             (function->callees[site] && reaches_thread_local(engine, function->callees[site]))))
            return false;
    return !step->op || !op_is_in_loop(function, step->op);
}

/* A library with a thread_local that awaits its destructor is not unloaded, so the use must be a late one
 * with none before it. */
static bool is_first_at_unload(Engine *engine, const Trace *path)
{
    if (!can_come_late(engine, path))
        return false;
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        if (!is_only_use(engine, step))
            return false;
    return true;
}

/* The first use of a thread_local with a destructor registers it with the loader. */
static const Trace *first_thread_local(Engine *engine, const LoaderHolder *holder, Function *routine)
{
    const Reach *reach = reach_from(engine, routine);
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *user = reach->functions->pdata[i];
        for (guint site = 0; site < user->body.op_count; site++) {
            if (!is_thread_local_use(user, site))
                continue;
            const Trace *path = reach_path(engine, reach, user, site);
            return !holder->is_unloading || is_first_at_unload(engine, path) ? path : NULL;
        }
    }
    return NULL;
}

const Trace *way_to_loader(Engine *engine, const LoaderHolder *holder, Function *routine)
{
    const Summary *summary = engine_summary(engine, routine, TRAIT_LOCKS | TRAIT_THREADS);
    const Trace *first_call = NULL;
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
        if (!takes_loader(engine, take) || (holder->is_unloading && !can_come_late(engine, take->path)))
            continue;
        if (!need_is_first_call_only(take->path))
            return take->path;
        first_call = makes_first_call(engine, holder) ? NULL : take->path;
    }
    const Trace *use = first_thread_local(engine, holder, routine);
    return use ? use : first_call;
}

/* A function that waits for a future names its promise, if it makes the one from the other. */
static Match wake_match(const Function *function, guint site, const Function *waiter, GHashTable *seen)
{
    const Function *callee = function->callees[site];
    if (site_action(function, site, ACTION_WAKE)) {
        const Sym *signal = value_sym(function, op_argument(function, function_site(function, site), 0));
        if (!signal || !function_mentions(waiter, signal))
            return MATCH_NONE;
        return signal->symbol.kind == SYMBOL_FIELD && signal->owner && signal->owner->owner_count > 1
                   ? MATCH_BY_TYPE
                   : MATCH_EXACT;
    }
    if (!callee || !function_is_project(callee) || !g_hash_table_add(seen, (void *)callee))
        return MATCH_NONE;
    Match best = MATCH_NONE;
    for (guint i = 0; i < function_site_count(callee); i++) {
        Match match = wake_match(callee, i, waiter, seen);
        best = MAX(best, match);
    }
    return best;
}

Match later_wake_match(const Trace *needs, const Effect *wait)
{
    const Trace *waits = trace_last_in_project(wait->path);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Match best = MATCH_NONE;
    for (const Trace *step = trace_first_in_project(needs); waits && step;
         step = trace_first_in_project(step->next)) {
        const Function *function = step->function;
        for (guint site = 0; site < function_site_count(function); site++) {
            bool is_later =
                function->callees[site] && (site >= function->body.op_count ||
                                            op_can_follow(function, step->op, function_site(function, site)));
            Match match = is_later ? wake_match(function, site, waits->function, seen) : MATCH_NONE;
            best = MAX(best, match);
        }
    }
    return best;
}

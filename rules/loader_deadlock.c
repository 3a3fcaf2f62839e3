#include "rules/engine/loading/modules.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

/* The first use of a thread_local with a destructor registers it with the loader. */
static const Trace *first_thread_local(Engine *engine, Function *routine)
{
    const Reach *reach = reach_from(engine, routine);
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *user = reach->functions->pdata[i];
        for (guint site = 0; site < user->body.op_count; site++) {
            const Sym *variable = op_static_used(user, &user->body.ops[site]);
            if (variable && (variable->symbol.flags & SYMBOL_THREAD_LOCAL))
                return reach_path(engine, reach, user, site);
        }
    }
    return NULL;
}

static bool is_first_call_only(const Trace *needs)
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

/* Code that runs under the loader's lock. */
typedef struct {
    Function *code;
    const Summary *summary;
    bool is_unloading;
} Holder;

/* A cancellation, say, has then loaded what the thread's own end needs. */
static bool makes_first_call(const Engine *engine, const Holder *holder)
{
    FOR_EACH_EFFECT (take, holder->summary, EFFECT_TAKE)
        if (takes_loader(engine, take) && is_first_call_only(take->path))
            return true;
    return false;
}

/* A library with a thread_local that awaits its destructor is not unloaded. */
static const Trace *way_to_loader(Engine *engine, const Holder *holder, Function *routine)
{
    const Summary *summary = engine_summary(engine, routine, TRAIT_LOCKS | TRAIT_THREADS);
    const Trace *first_call = NULL;
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
        if (!takes_loader(engine, take) || (holder->is_unloading && !can_come_late(engine, take->path)))
            continue;
        if (!is_first_call_only(take->path))
            return take->path;
        first_call = makes_first_call(engine, holder) ? NULL : take->path;
    }
    const Trace *use = holder->is_unloading ? NULL : first_thread_local(engine, routine);
    return use ? use : first_call;
}

static const char *need_text(const Trace *needs)
{
    if (is_first_call_only(needs))
        return "has to load the unwinder, and waits for the loader's lock";
    return trace_end(needs)->callee
               ? "calls into the loader, and waits for its lock"
               : "uses a thread_local with a destructor, and waits for the loader's lock";
}

static void tell(Engine *engine, Finding *finding, const Holder *holder, const Effect *wait,
                 const Trace *needs)
{
    g_autofree char *name = story_name(holder->code);
    finding_say(finding,
                holder->is_unloading
                    ? "stop the thread in a function that the program calls before dlclose"
                    : "wait on first use instead of at load time, or do the work on the loading thread",
                "%s runs under the loader's lock, and waits for a thread that needs that lock", name);
    StoryPart *part = finding_add_part(finding, holder->is_unloading ? "at unload" : "at load", 0);
    story_add_step(part->steps, holder->code, NULL,
                   g_strdup_printf("%s runs inside %s", name, holder->is_unloading ? "dlclose" : "dlopen"));
    story_add_event(engine, finding, part, wait);
    story_add_calls(finding, finding_add_part(finding, "thread", 1), needs, need_text(needs));
    if (wait->kind == EFFECT_WAIT)
        story_assume(finding, g_strdup("the wait is for that thread, which signals only after this point"));
    if (holder->is_unloading)
        story_assume(finding, g_strdup("the library is unloaded with dlclose while that thread runs"));
    if (is_first_call_only(needs))
        story_assume(finding, g_strdup("no thread of the process has been ended or cancelled before"));
}

static void check(Reporter *reporter, const Holder *holder, const Effect *wait, Function *routine)
{
    Engine *engine = reporter->engine;
    const Trace *needs = way_to_loader(engine, holder, routine);
    const Trace *at = trace_last_in_project(wait->path);
    if (!needs || !at)
        return;
    if (wait->kind == EFFECT_WAIT && trace_ends_thread(needs))
        return; /* it can signal nothing after its end */
    g_autofree char *cause = cause_at(holder->code, NULL, "");
    Claim claim = claim_of_path(wait->path);
    /* The wait may be over before the thread needs the loader. */
    if (wait->kind == EFFECT_WAIT && path_calls_first(needs, ACTION_WAKE) &&
        !path_calls_later(engine, needs, ACTION_WAKE))
        claim.evidence = EVIDENCE_THREAD_DONE;
    Look look = look_at(reporter, cause, claim);
    Look on_thread = look_at(reporter, cause, claim_of_path(needs));
    look_add(&look, &on_thread);
    Finding *finding =
        report(reporter, cause, &look, effect_cost(wait) + trace_cost(needs), at->function, at->op);
    if (finding)
        tell(engine, finding, holder, wait, on_thread.effect.path);
}

static void check_initialiser(Reporter *reporter, Function *initialiser)
{
    Engine *engine = reporter->engine;
    Holder holder = {initialiser, engine_summary(engine, initialiser, TRAIT_THREADS), false};
    FOR_EACH_EFFECT (join, holder.summary, EFFECT_JOIN)
        check(reporter, &holder, join, join->subject->function);
    FOR_EACH_EFFECT (spawn, holder.summary, EFFECT_SPAWN) {
        const Effect *wait = engine_effect(engine, initialiser, EFFECT_WAIT);
        if (wait && path_calls_later(engine, spawn->path, ACTION_WAIT))
            check(reporter, &holder, wait, spawn->subject->function);
    }
}

static void check_finaliser(Reporter *reporter, const ExitHandler *handler)
{
    Holder holder = {handler->code, engine_summary(reporter->engine, handler->bound, TRAIT_THREADS), true};
    FOR_EACH_EFFECT (join, holder.summary, EFFECT_JOIN)
        check(reporter, &holder, join, join->subject->function);
}

void loader_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->initialisers->len; i++)
        if (function_is_library(engine->initialisers->pdata[i]))
            check_initialiser(reporter, engine->initialisers->pdata[i]);
    for (guint i = 0; i < engine->handlers->len; i++)
        if (handler_runs_in_dlclose(engine->handlers->pdata[i]))
            check_finaliser(reporter, engine->handlers->pdata[i]);
}

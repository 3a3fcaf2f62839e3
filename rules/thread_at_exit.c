#include "rules/engine/graph/flow.h"
#include "rules/engine/program/link.h"
#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

static ProgramSet programs_that_wait(Engine *engine)
{
    ProgramSet programs = PROGRAMS_NONE;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Effect *wait = engine_effect(engine, handler->bound, EFFECT_WAIT);
        programs = programs_join(engine->codebase, programs, wait ? wait->path->programs : PROGRAMS_NONE);
    }
    return programs;
}

/* A handler can stop a detached thread by waiting for its signal. */
static bool is_awaited(Engine *engine, ProgramSet waiting, const Registration *thread)
{
    return engine_same_program(engine, waiting, thread->from->programs) &&
           function_reaches_action(engine, thread->code, ACTION_WAKE);
}

static void check_use(Reporter *reporter, const Registration *thread, const Reach *reach, Function *user,
                      guint site, Evidence evidence)
{
    Engine *engine = reporter->engine;
    Sym *variable = op_static_used(user, function_site(user, site));
    const ExitHandler *destroyer = variable ? engine_destroyer(engine, variable) : NULL;
    if (!destroyer || destroyer->phase != PHASE_STATIC)
        return;
    const Trace *path = reach_path(engine, reach, user, site);
    g_autofree char *cause = cause_at(thread->code, NULL, "");
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.evidence = EVIDENCE_AT_ONCE | evidence;
    Look look = look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, trace_cost(path), path->function, look.effect.path->op);
    if (!finding)
        return;
    finding->subject = g_strdup(variable->symbol.name);
    finding->subject_at = story_declaration(engine, variable);
    finding_say(finding, "stop and join the thread before exit, or never destroy the object",
                "the thread that runs %s is never joined, and uses '%s', which exit destroys",
                finding->function, finding->subject);
    StoryPart *part = finding_add_part(finding, "thread", 1);
    g_autofree char *last = g_strdup_printf("uses '%s'", finding->subject);
    story_add_role(part, thread, "starts on a new thread");
    story_add_calls(finding, part, look.effect.path, last);
    story_add_handler(finding_add_part(finding, "at exit", 0), destroyer);
    story_assume(finding, g_strdup("the thread is still running at exit"));
}

static const Registration *start_of(const Engine *engine, const Function *handle)
{
    while (handle && handle->target_count)
        handle = handle->targets[0];
    const List *starts = registrations_of(engine, ROLE_THREAD, handle);
    return starts ? starts->item : NULL;
}

/* `value` of `function` is a thread object that the handler destroys. */
static void check_joinable(Reporter *reporter, const ExitHandler *handler, Function *function, guint32 value)
{
    Engine *engine = reporter->engine;
    const Registration *thread =
        value_sym(function, value) ? start_of(engine, flow_targets(engine->codebase, function, value)) : NULL;
    if (!thread || function_has_role(thread->code, ROLE_JOINED) ||
        function_has_role(thread->code, ROLE_DETACHED))
        return;
    g_autofree char *cause = cause_at(thread->code, NULL, "");
    Look look = look_always("on every exit once the thread has started");
    Finding *finding = report(reporter, cause, &look, 0, handler->registrar,
                              function_site(handler->registrar, handler->site));
    if (!finding)
        return;
    finding->subject = g_strdup(value_sym(function, value)->symbol.name);
    finding->subject_at = story_declaration(engine, value_sym(function, value));
    finding_say(finding, "join or detach the thread before its object is destroyed",
                "'%s' is still joinable when exit destroys it, which ends the process with std::terminate",
                finding->subject);
    story_add_role(finding_add_part(finding, "thread", 0), thread,
                   "starts on a new thread, which nothing joins");
    story_add_handler(finding_add_part(finding, "at exit", 0), handler);
}

static bool must_be_joined(const Function *callee)
{
    return callee && model_action(callee->model, ACTION_MUST_JOIN);
}

static bool destroys_thread(G_GNUC_UNUSED Engine *engine, const Function *function, guint site)
{
    return must_be_joined(function->callees[site]) && function_has(function, SYMBOL_DESTRUCTOR) &&
           function_is_project(function);
}

static void check_static(Reporter *reporter, Sieve *destroyers, const ExitHandler *handler)
{
    Engine *engine = reporter->engine;
    if (must_be_joined(handler->code))
        check_joinable(reporter, handler, handler->registrar,
                       function_site(handler->registrar, handler->site)->target);
    const Reach *reach = sieve_reach(destroyers, handler->code);
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *function = reach->functions->pdata[i];
        for (guint site = 0; site < function_site_count(function); site++)
            if (destroys_thread(engine, function, site))
                check_joinable(reporter, handler, function,
                               op_argument(function, function_site(function, site), 0));
    }
}

static void check_thread(Reporter *reporter, Sieve *uses, ProgramSet waiting, const Registration *thread)
{
    Engine *engine = reporter->engine;
    if (function_has_role(thread->code, ROLE_JOINED) || !function_is_project(thread->code))
        return;
    const Reach *reach = sieve_reach(uses, thread->code);
    Evidence evidence =
        reach->functions->len && is_awaited(engine, waiting, thread) ? EVIDENCE_ALLOWED_FOR : 0;
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *user = reach->functions->pdata[i];
        for (guint site = 0; site < user->body.op_count; site++)
            check_use(reporter, thread, reach, user, site, evidence);
    }
}

void thread_at_exit(Reporter *reporter)
{
    const GPtrArray *threads = reporter->engine->roles[ROLE_THREAD];
    const GPtrArray *handlers = reporter->engine->handlers;
    if (!threads->len)
        return;
    g_autoptr(Sieve) uses = sieve_new(reporter->engine, site_uses_destroyed);
    g_autoptr(Sieve) destroyers = sieve_new(reporter->engine, destroys_thread);
    ProgramSet waiting = programs_that_wait(reporter->engine);
    for (guint i = 0; i < threads->len; i++)
        check_thread(reporter, uses, waiting, threads->pdata[i]);
    for (guint i = 0; i < handlers->len; i++)
        if (((const ExitHandler *)handlers->pdata[i])->object)
            check_static(reporter, destroyers, handlers->pdata[i]);
}

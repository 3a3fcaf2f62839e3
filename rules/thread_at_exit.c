#include "rules/engine/program/link.h"
#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"
#include "rules/support/thread_story.h"
#include "rules/support/verdict.h"

typedef struct {
    Reporter *reporter;
    Sieve *uses;
    ProgramSet waiting;
    GHashTable *skips; /* a routine to its Skip */
} Check;

/* The likeliest exit that comes between a thread's start and its join. */
typedef struct {
    const Fault *fault;
    Look look;
} Skip;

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

static void tell_exit(Engine *engine, Finding *finding, const Skip *skip)
{
    StoryPart *part = finding_add_part(finding, "exit", 0);
    if (skip->fault->event)
        story_add_event(engine, finding, part, &skip->look.effect);
    else
        story_add_calls(finding, part, skip->fault->end, "returns from main without joining the thread");
}

static void check_use(Check *check, const Registration *thread, const Trace *path, Sym *variable,
                      Evidence evidence)
{
    Reporter *reporter = check->reporter;
    const ExitHandler *destroyer = engine_destroyer(reporter->engine, variable);
    const Skip *skip = g_hash_table_lookup(check->skips, thread->code);
    g_autofree char *cause = cause_at(thread->code, NULL, "");
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.evidence = EVIDENCE_AT_ONCE | evidence | (skip ? skip->look.evidence : 0);
    Look look = look_at(reporter, cause, claim);
    look.trigger = skip && !look.is_refuted ? skip->look.trigger : look.trigger;
    Finding *finding = report(reporter, cause, &look, trace_cost(path), path->function, look.effect.path->op);
    if (!finding)
        return;
    finding->subject = g_strdup(variable->symbol.name);
    finding->subject_at = story_declaration(reporter->engine, variable);
    finding_say(finding, "stop and join the thread before exit, or never destroy the object",
                "the thread that runs %s %s, and uses '%s', which exit destroys", finding->function,
                skip ? "is still running when an exit skips its join" : "is never joined", finding->subject);
    StoryPart *part = finding_add_part(finding, "thread", 1);
    g_autofree char *last = g_strdup_printf("uses '%s'", finding->subject);
    if (skip)
        story_add_calls(finding, part, skip->fault->start, "starts the thread");
    else
        story_add_role(part, thread, "starts on a new thread");
    story_add_calls(finding, part, look.effect.path, last);
    if (skip)
        tell_exit(reporter->engine, finding, skip);
    story_add_handler(finding_add_part(finding, "at exit", 0), destroyer);
    story_assume(finding, g_strdup("the thread is still running at exit"));
}

static void check_thread(Check *check, const Registration *thread)
{
    Engine *engine = check->reporter->engine;
    if (!function_is_project(thread->code) ||
        (function_has_role(thread->code, ROLE_JOINED) && !g_hash_table_contains(check->skips, thread->code)))
        return;
    const Reach *reach = sieve_reach(check->uses, thread->code);
    Evidence evidence =
        reach->functions->len && is_awaited(engine, check->waiting, thread) ? EVIDENCE_ALLOWED_FOR : 0;
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *user = reach->functions->pdata[i];
        for (guint site = 0; site < user->body.op_count; site++) {
            Sym *variable = op_static_used(user, function_site(user, site));
            const ExitHandler *destroyer = variable ? engine_destroyer(engine, variable) : NULL;
            if (destroyer && destroyer->phase == PHASE_STATIC)
                check_use(check, thread, reach_path(engine, reach, user, site), variable, evidence);
        }
    }
}

static char *cause_of_thread(const Fault *fault)
{
    const Function *routine = fault->routine;
    while (routine && routine->target_count)
        routine = routine->targets[0];
    const Trace *start = trace_end(fault->start);
    return routine && routine->kind == FUNCTION_BODY ? cause_at(routine, NULL, "")
                                                     : cause_at(start->function, start->op, "");
}

static void check_joinable(Reporter *reporter, const Fault *fault)
{
    const ExitHandler *handler = fault->handler;
    g_autofree char *cause = cause_of_thread(fault);
    Skip skip = {fault, look_at_fault(reporter, cause, fault)};
    bool is_skipped = fault->kind == FAULT_EXITED;
    Finding *finding = report(reporter, cause, &skip.look, is_skipped ? trace_cost(fault->end) : 0,
                              handler->registrar, function_site(handler->registrar, handler->site));
    if (!finding)
        return;
    finding->subject = g_strdup(fault->keeper->symbol.name);
    finding->subject_at = story_declaration(reporter->engine, fault->keeper);
    finding_say(finding, "join or detach the thread before its object is destroyed",
                "'%s' %s joinable when exit destroys it, which ends the process with std::terminate",
                finding->subject,
                is_skipped || fault->stopper || fault->change ? "can still be" : "is still");
    story_add_thread(finding, fault);
    if (is_skipped)
        tell_exit(reporter->engine, finding, &skip);
    StoryPart *part = finding_add_part(finding, "at exit", 0);
    story_add_handler(part, handler);
    if (!is_skipped && fault->end)
        story_add_calls(finding, part, fault->end, "destroys the joinable thread");
}

static bool needs_its_join(Function *routine, void *data)
{
    Check *check = data;
    return function_is_project(routine) && function_has_role(routine, ROLE_JOINED) &&
           sieve_reach(check->uses, routine)->functions->len;
}

static void note_skip(Check *check, const Fault *fault)
{
    const Skip *known = g_hash_table_lookup(check->skips, fault->routine);
    if ((known && !evidence_doubt(known->look.evidence)) || !fault->routine ||
        !needs_its_join(fault->routine, check))
        return;
    g_autofree char *cause = cause_at(fault->routine, NULL, "exit");
    Skip skip = {fault, look_at_fault(check->reporter, cause, fault)};
    if (!skip.look.is_refuted &&
        (!known || evidence_doubt(skip.look.evidence) < evidence_doubt(known->look.evidence)))
        g_hash_table_insert(check->skips, fault->routine, g_memdup2(&skip, sizeof skip));
}

void thread_at_exit(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    const GPtrArray *threads = engine->roles[ROLE_THREAD];
    if (!threads->len || !g_hash_table_size(engine->destroyers))
        return;
    g_autoptr(Sieve) uses = sieve_new(engine, site_uses_destroyed);
    g_autoptr(GHashTable) skips = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Check check = {reporter, uses, programs_that_wait(engine), skips};
    g_autoptr(GArray) faults = handle_faults_at_exit(engine, needs_its_join, &check);
    for (guint i = 0; i < faults->len; i++)
        if (g_array_index(faults, Fault, i).kind == FAULT_EXITED)
            note_skip(&check, &g_array_index(faults, Fault, i));
    for (guint i = 0; i < threads->len; i++)
        check_thread(&check, threads->pdata[i]);
    for (guint i = 0; i < faults->len; i++)
        if (g_array_index(faults, Fault, i).handler)
            check_joinable(reporter, &g_array_index(faults, Fault, i));
}

#include "rules/engine/loading/loader_needs.h"
#include "rules/engine/loading/modules.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

typedef struct {
    Reporter *reporter;
    Modules *modules;       /* NULL until they are needed */
    GHashTable *threads[2]; /* at load and at unload: Module * to a List of Registration; see threads_of */
} Checker;

static Modules *modules_of(Checker *checker)
{
    if (!checker->modules)
        checker->modules = modules_new(checker->reporter->engine);
    return checker->modules;
}

/* The threads of the function's library that can need the loader at load, or at unload. One that is to hold
 * up an initialiser must have been started by another. */
static const List *threads_of(Checker *checker, const Function *function, bool is_unloading)
{
    Engine *engine = checker->reporter->engine;
    Modules *modules = modules_of(checker);
    const LoaderHolder anyone = {NULL, &(Summary){0}, is_unloading};
    GHashTable *table = checker->threads[is_unloading];
    guint count = table ? 0 : engine->roles[ROLE_THREAD]->len;
    table = checker->threads[is_unloading] = table ? table : g_hash_table_new(NULL, NULL);
    while (count-- > 0) {
        Registration *thread = engine->roles[ROLE_THREAD]->pdata[count];
        if (!function_is_library(thread->code) ||
            !(is_unloading || function_is_run(modules, thread->from, RUN_AT_LOAD)) ||
            !way_to_loader(engine, &anyone, thread->code))
            continue;
        List *threads = g_hash_table_lookup(table, module_of(modules, thread->code));
        list_push(engine->codebase, &threads, thread);
        g_hash_table_insert(table, module_of(modules, thread->code), threads);
    }
    return g_hash_table_lookup(table, module_of(modules, function));
}

static const char *need_text(const Trace *needs)
{
    if (need_is_first_call_only(needs))
        return "has to load the unwinder, and waits for the loader's lock";
    return trace_end(needs)->callee
               ? "calls into the loader, and waits for its lock"
               : "uses a thread_local with a destructor, and waits for the loader's lock";
}

static void tell(Engine *engine, Finding *finding, const LoaderHolder *holder, const Effect *wait,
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
    if (need_is_first_call_only(needs))
        story_assume(finding, g_strdup("no thread of the process has been ended or cancelled before"));
}

static void report_wait(Checker *checker, const LoaderHolder *holder, const Effect *wait, const Trace *needs,
                        Evidence evidence)
{
    Reporter *reporter = checker->reporter;
    const Trace *at = trace_last_in_project(wait->path);
    if (!at || (wait->kind == EFFECT_WAIT && trace_ends_thread(needs)))
        return; /* it can signal nothing after its end */
    g_autofree char *cause = cause_at(holder->code, NULL, "");
    Claim claim = claim_of_path(wait->path);
    claim.evidence = evidence;
    /* No dlclose runs the finaliser of a library that is part of its program, or that stays loaded. */
    if (holder->is_unloading)
        claim.evidence |=
            module_unload_evidence(modules_of(checker), at->function) & ~(Evidence)EVIDENCE_UNLOADED;
    Look look = look_at(reporter, cause, claim);
    Look on_thread = look_at(reporter, cause, claim_of_path(needs));
    /* It is no failure that a routine which never returns ends its thread. */
    if (trace_ends_thread(needs) &&
        !engine_summary(reporter->engine, needs->function, TRAIT_THREADS)->outcome_count)
        on_thread.evidence &= ~(Evidence)EVIDENCE_INVARIANT;
    look_add(&look, &on_thread);
    Finding *finding =
        report(reporter, cause, &look, effect_cost(wait) + trace_cost(needs), at->function, at->op);
    if (finding)
        tell(reporter->engine, finding, holder, wait, on_thread.effect.path);
}

/* The holder joins this thread, or starts it and then waits. */
static void check_thread(Checker *checker, const LoaderHolder *holder, const Effect *wait, Function *routine)
{
    Engine *engine = checker->reporter->engine;
    const Trace *needs = way_to_loader(engine, holder, routine);
    if (!needs)
        return;
    bool may_be_over = wait->kind == EFFECT_WAIT && path_calls_first(needs, ACTION_WAKE) &&
                       !path_calls_later(engine, needs, ACTION_WAKE);
    report_wait(checker, holder, wait, needs, may_be_over ? EVIDENCE_THREAD_DONE : 0);
}

/* Any thread of its library may be the one that ends a wait, by what the two name. */
static void check_wakers(Checker *checker, const LoaderHolder *holder, const Effect *wait)
{
    Engine *engine = checker->reporter->engine;
    const Trace *at = trace_first_in_project(wait->path);
    FOR_EACH (const Registration, thread,
              at ? threads_of(checker, at->function, holder->is_unloading) : NULL) {
        bool is_own = !holder->is_unloading && function_can_reach(engine, holder->code, thread->from);
        const Trace *needs = is_own ? NULL : way_to_loader(engine, holder, thread->code);
        Match match = needs ? later_wake_match(needs, wait) : MATCH_NONE;
        if (match)
            report_wait(checker, holder, wait, needs, match == MATCH_EXACT ? 0 : EVIDENCE_AT_ONCE);
    }
}

static void check_holder(Checker *checker, Function *code, Function *bound, bool is_unloading)
{
    Engine *engine = checker->reporter->engine;
    LoaderHolder holder = {code, engine_summary(engine, bound, TRAIT_THREADS), is_unloading};
    FOR_EACH_EFFECT (join, holder.summary, EFFECT_JOIN)
        check_thread(checker, &holder, join, join->subject->function);
    FOR_EACH_EFFECT (spawn, holder.summary, EFFECT_SPAWN) {
        const Effect *wait = is_unloading ? NULL : engine_effect(engine, bound, EFFECT_WAIT);
        if (wait && path_calls_later(engine, spawn->path, ACTION_WAIT))
            check_thread(checker, &holder, wait, spawn->subject->function);
    }
    FOR_EACH_EFFECT (wait, holder.summary, EFFECT_WAIT)
        check_wakers(checker, &holder, wait);
}

void loader_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    Checker checker = {.reporter = reporter};
    for (guint i = 0; i < engine->initialisers->len; i++)
        if (function_is_library(engine->initialisers->pdata[i]))
            check_holder(&checker, engine->initialisers->pdata[i], engine->initialisers->pdata[i], false);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        if (handler_runs_in_dlclose(handler))
            check_holder(&checker, handler->code, handler->bound, true);
    }
    g_clear_pointer(&checker.modules, modules_free);
    for (gsize i = 0; i < G_N_ELEMENTS(checker.threads); i++)
        g_clear_pointer(&checker.threads[i], g_hash_table_unref);
}

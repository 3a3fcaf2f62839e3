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

static const Trace *way_to_loader(Engine *engine, Function *routine)
{
    const Summary *summary = engine_summary(engine, routine, TRAIT_LOCKS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (take->subject == engine->solver->loader && !(take->path->evidence & EVIDENCE_WIDE))
            return take->path;
    return first_thread_local(engine, routine);
}

static void check(Reporter *reporter, Function *initialiser, const Effect *wait, Function *routine)
{
    Engine *engine = reporter->engine;
    const Trace *needs = way_to_loader(engine, routine);
    const Trace *at = trace_last_in_project(wait->path);
    if (needs && wait->kind == EFFECT_WAIT && path_calls_first(needs, ACTION_WAKE) &&
        !path_calls_later(engine, needs, ACTION_WAKE))
        return; /* the wait is over before the thread needs the loader */
    Finding *finding = needs && at ? report(reporter, cause_at(initialiser, NULL, ""),
                                            effect_cost(wait) + trace_cost(needs), at->function, at->op)
                                   : NULL;
    if (!finding)
        return;
    g_autofree char *name = story_name(initialiser);
    finding_say(finding, "wait on first use instead of at load time, or do the work on the loading thread",
                "%s runs under the loader's lock, and waits for a thread that needs that lock", name);
    StoryPart *loading = finding_add_part(finding, "at load", 0);
    story_add_step(loading->steps, initialiser, NULL, g_strdup_printf("%s runs inside dlopen", name));
    story_add_event(engine, finding, loading, wait);
    story_add_calls(finding, finding_add_part(finding, "thread", 1), needs,
                    trace_end(needs)->callee
                        ? "calls into the loader, and waits for its lock"
                        : "uses a thread_local with a destructor, and waits for the loader's lock");
    if (wait->kind == EFFECT_WAIT)
        story_assume(finding, g_strdup("the wait is for that thread, which signals only after this point"));
}

void loader_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->initialisers->len; i++) {
        Function *initialiser = engine->initialisers->pdata[i];
        const Summary *summary =
            engine_summary(engine, initialiser, function_is_library(initialiser) ? TRAIT_THREADS : 0);
        FOR_EACH_EFFECT (join, summary, EFFECT_JOIN)
            check(reporter, initialiser, join, join->subject->function);
        FOR_EACH_EFFECT (spawn, summary, EFFECT_SPAWN) {
            const Effect *wait = engine_effect(engine, initialiser, EFFECT_WAIT);
            if (wait && path_calls_later(engine, spawn->path, ACTION_WAIT))
                check(reporter, initialiser, wait, spawn->subject->function);
        }
    }
}

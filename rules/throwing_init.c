#include "rules/rule.h"

/* All the initialisers that end in one throw or exit are one finding, with a count. */
static void check(Reporter *reporter, Function *initialiser, EffectKind kind)
{
    const Effect *effect = engine_effect(reporter->engine, initialiser, kind);
    const Trace *last = effect ? trace_last_in_project(effect->path) : NULL;
    if (!last || (effect->path->doubts & DOUBT_WIDE))
        return;
    const Trace *entry = effect->path->next ? trace_first_in_project(effect->path->next) : NULL;
    g_autofree char *origin = cause_at(last->function, last->op, "");
    char *cause = entry ? cause_at(entry->function, NULL, origin) : g_steal_pointer(&origin);
    Finding *finding = report(reporter, cause, effect_cost(effect), initialiser, effect->path->op);
    if (!finding)
        return;
    finding->subject = kind == EFFECT_THROW ? story_exception_name(effect) : NULL;
    finding->cause = story_cause(effect);
    finding_say(finding, "do the work on first use, where the caller can be told of a failure",
                "%s can %s%s, which ends the process %s", finding->function,
                finding->subject ? "throw " : "exit", finding->subject ? finding->subject : "",
                initialiser->is_library ? "inside dlopen or before main" : "before main");
    story_add_event(reporter->engine, finding, finding_add_flow(finding, "at load", 0), effect);
}

void throwing_init(Reporter *reporter)
{
    const GPtrArray *initialisers = reporter->engine->initialisers;
    for (guint i = 0; i < initialisers->len; i++) {
        check(reporter, initialisers->pdata[i], EFFECT_THROW);
        check(reporter, initialisers->pdata[i], EFFECT_EXIT);
    }
}

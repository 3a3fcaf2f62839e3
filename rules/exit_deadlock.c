#include "rules/engine/query/start_up.h"
#include "rules/rules.h"

enum { BY_TYPE_PENALTY = 192 };

static void check(Reporter *reporter, const Effect *hazard)
{
    Engine *engine = reporter->engine;
    bool by_type = false;
    const Trace *at = story_anchor(hazard);
    const HandlerTake *blocked = at ? engine_blocked_handler(engine, hazard, &by_type) : NULL;
    if (!blocked || precedes_registration(blocked->handler, at))
        return;
    guint rank = effect_cost(hazard) + effect_cost(blocked->take) + (by_type ? BY_TYPE_PENALTY : 0);
    Finding *finding = report(reporter, cause_of_hold(&hazard->held), rank, at->function, at->op);
    if (!finding)
        return;
    const char *lock = finding_about_lock(reporter, finding, hazard->held.lock);
    finding_say(finding, "unlock before the call, make the mutex recursive, or try-lock in the handler",
                "'%s' is held %s, and an exit handler locks it", lock,
                function_is_main(hazard->subject->function) ? "when main returns"
                                                            : "across a call that can exit");
    g_autofree char *handler = story_handler_name(blocked->handler);
    finding->cause = g_strdup_printf("%s, which locks '%s' at exit", handler, lock);
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, holding, hazard);
    story_add_event(engine, finding, holding, hazard);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, blocked->handler);
    story_add_take(finding, at_exit, blocked->take->path, blocked->take->subject, " again and waits forever");
    if (by_type)
        story_assume(
            finding,
            g_strdup_printf("both paths lock the same '%s': they are matched by class and field", lock));
    finding_weigh(finding, hazard);
}

void exit_deadlock(Reporter *reporter)
{
    const GPtrArray *hazards = reporter->engine->hazards;
    for (guint i = 0; i < hazards->len; i++) {
        const Effect *hazard = hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hold_is_intended(&hazard->held))
            check(reporter, hazard);
    }
}

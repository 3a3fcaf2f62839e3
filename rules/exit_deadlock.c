#include "rules/engine/query/order.h"
#include "rules/rules.h"
#include "rules/support/verdict.h"

enum { BY_TYPE_PENALTY = 192 };

/* A program that exits while it starts may not have registered the handler yet. */
static bool precedes_registration(Engine *engine, const ExitHandler *handler, const Effect *hazard)
{
    if (!handler->registrar || handler->phase != PHASE_ATEXIT)
        return false;
    Moment registration = {handler->registrar, function_site(handler->registrar, handler->site)};
    return ran_before_end(engine, registration, hazard->path) == ORDER_NEVER;
}

static void tell(Reporter *reporter, Finding *finding, const Look *look, const ExitHandler *handler)
{
    const Effect *hazard = &look->effect;
    const char *lock = finding_about_lock(reporter, finding, hazard->held.lock);
    finding_say(finding, "unlock before the call, make the mutex recursive, or try-lock in the handler",
                "'%s' is held %s, and an exit handler locks it", lock,
                function_is_main(hazard->subject->function) ? "when main returns"
                                                            : "across a call that can exit");
    g_autofree char *name = story_handler_name(handler);
    finding->cause = g_strdup_printf("%s, which locks '%s' at exit", name, lock);
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, holding, hazard);
    story_add_event(reporter->engine, finding, holding, hazard);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, handler);
    story_add_take(finding, at_exit, look->then.path, look->then.subject, " again and waits forever");
    if (look->evidence & EVIDENCE_BY_TYPE)
        story_assume(
            finding,
            g_strdup_printf("both paths lock the same '%s': they are matched by class and field", lock));
}

/* Returns whether another handler is worth a try. */
static bool check_handler(Reporter *reporter, const Effect *hazard, const HandlerTake *blocked)
{
    Engine *engine = reporter->engine;
    const Trace *at = story_anchor(hazard);
    Claim in_handler = claim_of(blocked->take);
    in_handler.handler = blocked->handler;
    Claim claim = claim_of(hazard);
    claim.then = &in_handler;
    claim.evidence = handler_take_evidence(hazard, blocked->take);
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Look look = precedes_registration(engine, blocked->handler, hazard)
                    ? look_refuted("the handler is not registered yet")
                    : look_at(reporter, cause, claim);
    guint rank = effect_cost(hazard) + effect_cost(blocked->take) + (claim.evidence ? BY_TYPE_PENALTY : 0);
    Finding *finding = report(reporter, cause, &look, rank, at->function, at->op);
    if (finding)
        tell(reporter, finding, &look, blocked->handler);
    return look.is_refuted || (look.steps && evidence_doubt(look.evidence));
}

static void check(Reporter *reporter, const Effect *hazard)
{
    g_autoptr(GPtrArray) waits = engine_blockable_handlers(reporter->engine, hazard);
    guint next = 0;
    while (next < waits->len && check_handler(reporter, hazard, waits->pdata[next]))
        next++;
}

void exit_deadlock(Reporter *reporter)
{
    const GPtrArray *hazards = reporter->engine->hazards;
    for (guint i = 0; i < hazards->len; i++) {
        const Effect *hazard = hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hold_is_intended(&hazard->held) && story_anchor(hazard))
            check(reporter, hazard);
    }
}

#include "rules/engine/query/order.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/rules.h"
#include "rules/support/verdict.h"

enum { BY_TYPE_PENALTY = 192, MAX_DOUBTFUL_HANDLERS = 8 };

/* The handlers that are tried for one hazard. */
typedef struct {
    Reporter *reporter;
    const ExitHandler *keeper; /* the handler that returns with the lock, or NULL */
    guint doubtful;            /* how many have given a story with some doubt */
} Trial;

static bool is_worth_another(Trial *trial, const Look *look, Evidence evidence)
{
    return look->is_refuted ||
           (look->steps && evidence_doubt(evidence) && ++trial->doubtful < MAX_DOUBTFUL_HANDLERS);
}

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
static bool check_handler(const Effect *hazard, const HandlerTake *blocked, void *data)
{
    Reporter *reporter = ((Trial *)data)->reporter;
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
    return is_worth_another(data, &look, look.evidence);
}

static void tell_kept(Reporter *reporter, Finding *finding, const ExitHandler *keeper, const Effect *kept,
                      const HandlerTake *blocked)
{
    g_autofree char *name = story_handler_name(keeper);
    finding_say(finding, "unlock before the handler returns, or try-lock in the later one",
                "the exit handler %s returns with '%s' held, and a later one locks it", name,
                finding_about_lock(reporter, finding, kept->held.lock));
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_handler(holding, keeper);
    story_add_hold(finding, holding, kept);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, blocked->handler);
    story_add_take(finding, at_exit, blocked->take->path, blocked->take->subject, " again and waits forever");
}

/* Returns whether another handler is worth a try. */
static bool check_later_handler(const Effect *kept, const HandlerTake *wait, void *data)
{
    Trial *trial = data;
    Reporter *reporter = trial->reporter;
    Engine *engine = reporter->engine;
    const ExitHandler *keeper = trial->keeper;
    HandlerTake blocked = *wait;
    if (handler_is_over_in(engine, blocked.handler, keeper->code))
        return true;
    bool is_in_order = handler_is_over_in(engine, keeper, blocked.handler->code);
    Claim keeps = {.kind = CLAIM_LEAK, .effect = *kept, .handler = keeper};
    keeps.evidence = handler_take_evidence(kept, blocked.take) | hold_evidence(engine, kept) |
                     (is_in_order ? 0 : EVIDENCE_HANDLER_ORDER);
    Claim takes = claim_of(blocked.take);
    takes.handler = blocked.handler;
    g_autofree char *cause = cause_of_hold(&kept->held);
    Look look = look_at(reporter, cause, keeps);
    Look then = look_at(reporter, cause, takes);
    look_add(&look, &then);
    const Trace *at = kept->held.taken;
    Finding *finding = report(reporter, cause, &look, effect_cost(blocked.take), at->function, at->op);
    blocked.take = &then.effect;
    if (finding)
        tell_kept(reporter, finding, keeper, kept, &blocked);
    return is_worth_another(trial, &then, look.evidence);
}

/* A handler that returns with a lock leaves it to the handlers after it, as a call of exit would. */
static void check_kept(Reporter *reporter, const ExitHandler *keeper, const Hold *hold)
{
    Effect kept = {.kind = EFFECT_EXIT, .mode = handler_ending(keeper), .path = hold->taken, .held = *hold};
    engine_each_blockable(reporter->engine, &kept, check_later_handler, &(Trial){reporter, keeper, 0});
}

static void check_returns(Reporter *reporter, const ExitHandler *handler)
{
    const Summary *summary = engine_summary(reporter->engine, handler->code, TRAIT_LOCKS);
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].hold_count; k++) {
            const Hold *hold = &summary->outcomes[i].holds[k];
            if (hold->lock->is_closed && hold_is_intended(hold) &&
                !(hold->mode & (HOLD_CHILD | HOLD_UNPROVEN)))
                check_kept(reporter, handler, hold);
        }
}

void exit_deadlock(Reporter *reporter)
{
    const GPtrArray *hazards = reporter->engine->hazards;
    for (guint i = 0; i < hazards->len; i++) {
        const Effect *hazard = hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hold_is_intended(&hazard->held) && story_anchor(hazard))
            engine_each_blockable(reporter->engine, hazard, check_handler, &(Trial){reporter, NULL, 0});
    }
    const GPtrArray *handlers = reporter->engine->handlers;
    for (guint i = 0; i < handlers->len; i++)
        if (function_is_project(((const ExitHandler *)handlers->pdata[i])->code))
            check_returns(reporter, handlers->pdata[i]);
}

#include "rules/engine/query/plain_hold.h"
#include "rules/engine/summary/branches.h"
#include "rules/rules.h"

enum { MAX_BRANCHES = 7 };

/* Within one chain the two must be one object. A guess among many targets is no ground for an error. */
static bool is_retake(Engine *engine, const Effect *hazard)
{
    return hazard->kind == EFFECT_TAKE && hazard->held.lock == hazard->subject &&
           !(hazard->path->evidence & (EVIDENCE_GUESSED_TARGET | EVIDENCE_FLAG)) &&
           lock_blocks(engine, hazard->subject, hazard->held.mode, hazard->mode) &&
           !relock_is_handled(engine, &hazard->held, hazard);
}

/* A loop that comes round to its lock again has leaked it. */
static bool is_leak(const Effect *hazard)
{
    return hazard->held.taken->op == hazard->path->op && !(hazard->held.mode & HOLD_ONCE);
}

/* A thread that blocks itself does so every time, so code in use has some reason why it never goes that way.
 * The more branches lie on the way, the likelier it is that the reason is in data that the analysis cannot
 * see. */
static bool is_believable(Engine *engine, const Effect *hazard)
{
    return trace_branches(hazard->path->next) <= MAX_BRANCHES && hold_is_plain(engine, hazard);
}

static void report_retake(Reporter *reporter, const Effect *hazard)
{
    const Trace *at = story_anchor(hazard);
    if (!at)
        return;
    Finding *finding =
        report(reporter, cause_of_hold(&hazard->held), effect_cost(hazard), at->function, at->op);
    if (!finding)
        return;
    finding_say(finding, "unlock before the call, or call a variant that expects the lock to be held",
                "'%s' is locked again by the thread that holds it",
                finding_about_lock(reporter, finding, hazard->subject));
    StoryPart *part = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, part, hazard);
    story_add_take(finding, part, hazard->path, hazard->subject, " again and waits forever");
}

void self_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (is_retake(engine, hazard) && !is_leak(hazard) && is_believable(engine, hazard))
            report_retake(reporter, hazard);
    }
}

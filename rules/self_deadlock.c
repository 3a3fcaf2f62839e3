#include "rules/engine/query/plain_hold.h"
#include "rules/rules.h"

/* Within one chain the two must be one object. */
static bool is_retake(Engine *engine, const Effect *hazard)
{
    return hazard->kind == EFFECT_TAKE && hazard->held.lock == hazard->subject &&
           lock_blocks(engine, hazard, hazard) && !relock_is_handled(engine, hazard, hazard);
}

/* A loop that comes round to its lock again has leaked it. */
static bool is_leak(const Effect *hazard)
{
    return hazard->held.taken->op == hazard->path->op && !(hazard->held.mode & HOLD_ONCE);
}

/* A library that did this would not be in use, so it knows something that the analysis does not. */
static bool is_library_own(const Effect *hazard)
{
    const Sym *lock = lock_sym(hazard->subject);
    return lock && (lock->symbol.flags & SYMBOL_SYSTEM) && !trace_first_in_project(hazard->path);
}

/* It is known as a lock only because a guard is used with it. */
static bool is_unseen_lock(const Effect *hazard)
{
    const Function *lock = trace_end(hazard->path)->callee;
    return lock && lock->is_inferred && !lock->has_attributes;
}

static void report_retake(Reporter *reporter, const Effect *hazard)
{
    const Trace *at = story_anchor(hazard);
    if (!at)
        return;
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Claim claim = claim_of(hazard);
    claim.evidence =
        hold_evidence(reporter->engine, hazard) | (is_library_own(hazard) ? EVIDENCE_LIBRARY_OWN : 0);
    claim.evidence |= is_unseen_lock(hazard) ? EVIDENCE_UNSEEN_LOCK : 0;
    claim.evidence |= relock_is_ignored(reporter->engine, hazard, hazard) ? EVIDENCE_RELOCK_REFUSED : 0;
    Look look = look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, effect_cost(hazard), at->function, at->op);
    if (!finding)
        return;
    finding_say(finding, "unlock before the call, or call a variant that expects the lock to be held",
                "'%s' is locked again by the thread that holds it",
                finding_about_lock(reporter, finding, hazard->subject));
    StoryPart *part = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, part, hazard);
    story_add_take(finding, part, look.effect.path, hazard->subject, " again and waits forever");
}

void self_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (is_retake(engine, hazard) && !is_leak(hazard) && hold_is_intended(&hazard->held))
            report_retake(reporter, hazard);
    }
}

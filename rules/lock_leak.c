#include "rules/engine/query/plain_hold.h"
#include "rules/rules.h"

/* With no caller in sight, a result or an argument that decides whether the lock stays held means a wrapper.
 */
static bool is_fault(const Leak *leak)
{
    const Function *function = leak->leaves->function;
    if (leak->is_handed_over || !function->is_live)
        return false;
    if (leak->by_exception || leak->is_reached)
        return true;
    return !function->instance->is_applied && !leak->signals_success && !leak->is_conditional;
}

static Claim claim_of_leak(const Leak *leak)
{
    ClaimKind kind = !leak->by_exception               ? CLAIM_LEAK
                     : trace_ends_thread(leak->leaves) ? CLAIM_SITE
                                                       : CLAIM_EVENT;
    return (Claim){.kind = kind, .effect = {.kind = EFFECT_THROW, .path = leak->leaves, .held = leak->hold}};
}

static void tell(Reporter *reporter, const Leak *leak, const char *cause, Look look)
{
    const Trace *at = look.effect.path;
    const Op *op = at->op ? at->op : leak->hold.taken->op;
    Finding *finding = report(reporter, cause, &look, trace_cost(leak->leaves), at->function, op);
    if (!finding)
        return;
    bool ends_thread = trace_ends_thread(at);
    bool throws = leak->by_exception && !ends_thread;
    finding->cause = throws ? story_cause(&look.effect) : NULL;
    const char *otherwise = ends_thread ? "can end its thread" : "can return";
    finding_say(finding, throws ? "hold the lock with a guard" : "release the lock on this path too",
                "%s %s with '%s' still held, though it releases it on other paths", finding->function,
                throws ? "can be left by an exception" : otherwise,
                finding_about_lock(reporter, finding, leak->hold.lock));
    StoryPart *part = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, part, &(Effect){.held = leak->hold});
    if (leak->by_exception)
        story_add_calls(finding, part, at,
                        throws ? "throws, and nothing on the way out releases the lock"
                               : "ends the thread, and nothing on the way out releases the lock");
    else if (at->op)
        story_add_step(part->steps, at->function, at->op, g_strdup("returns without releasing it"));
}

static Claim weighed_claim(Engine *engine, const Leak *leak)
{
    Claim claim = claim_of_leak(leak);
    claim.evidence = leak_evidence(engine, leak);
    return claim;
}

static void check(Reporter *reporter, const Leak *leak)
{
    g_autofree char *cause = cause_of_hold(&leak->hold);
    tell(reporter, leak, cause, look_at(reporter, cause, weighed_claim(reporter->engine, leak)));
}

static void check_further(Reporter *reporter, const Leak *leak)
{
    g_autofree char *cause = cause_of_hold(&leak->hold);
    g_autoptr(GArray) claims =
        claims_like(reporter->engine, weighed_claim(reporter->engine, leak), leak->leaves);
    for (guint i = 0; i < claims->len; i++)
        tell(reporter, leak, cause, look_further(reporter, cause, g_array_index(claims, Claim, i)));
}

void lock_leak(Reporter *reporter)
{
    const GPtrArray *leaks = reporter->engine->leaks;
    for (guint i = 0; i < leaks->len; i++)
        if (is_fault(leaks->pdata[i]))
            check(reporter, leaks->pdata[i]);
    for (guint i = 0; i < leaks->len; i++)
        if (is_fault(leaks->pdata[i]))
            check_further(reporter, leaks->pdata[i]);
}

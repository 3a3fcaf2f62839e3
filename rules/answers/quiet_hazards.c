/* Why an exit or a second take that does happen under a lock is no deadlock. */
#include "rules/answers/inquiry.h"

static const char exit_rule[] = "exit-deadlock";

/* Why a thread that holds the hazard's lock gets past `take` of it, as the end of a sentence; or NULL. */
static const char *why_unblocked(Engine *engine, const Effect *hazard, const Effect *take)
{
    if (hazard->held.mode & take->mode & HOLD_SHARED)
        return "both only read-lock it";
    if (!lock_blocks(engine, hazard, take))
        return "it is recursive";
    return relock_is_handled(engine, hazard, take)
               ? "that returns an error to its holder, which the code allows for"
               : NULL;
}

static const char *why_handler_passes(Engine *engine, const Effect *hazard, const HandlerTake *entry)
{
    if (handler_ending(entry->handler) != (Ending)hazard->mode)
        return hazard->mode == ENDING_EXIT ? "only quick_exit runs that handler"
                                           : "quick_exit does not run that handler";
    if (!lock_may_match(hazard->held.lock, entry->take->subject))
        return "that is another object's lock";
    const char *unblocked = why_unblocked(engine, hazard, entry->take);
    if (unblocked)
        return unblocked;
    return hazard->held.taken->function == entry->handler->code
               ? "an exit does not run the handler that called it again"
               : "no program has both that handler and this exit";
}

/* Returns whether any handler waits for the like of the lock. */
static bool explain_by_handlers(Inquiry *inquiry, const Effect *hazard, const char *lock)
{
    const Desk *desk = inquiry->desk;
    const HandlerTake *best = NULL;
    for (guint i = desk->handler_takes->len; i-- > 0;) {
        const HandlerTake *entry = desk->handler_takes->pdata[i];
        const Sym *sym = lock_sym(entry->take->subject);
        if (!sym || sym != lock_sym(hazard->held.lock) || !trace_last_in_project(entry->take->path))
            continue;
        bool is_same = lock_may_match(hazard->held.lock, entry->take->subject);
        best = is_same || !best || !lock_may_match(hazard->held.lock, best->take->subject) ? entry : best;
    }
    if (!best)
        return false;
    const Trace *take = take_site(desk, best->take);
    g_autofree char *handler = story_handler_name(best->handler);
    g_autofree char *taken = lock_name(best->take->subject);
    inquiry->needs_handlers = true;
    inquiry_refuted(inquiry, exit_rule, story_anchor(hazard), story_location(take->function, take->op),
                    g_strdup_printf("this can exit with '%s' held, and %s locks '%s' at exit, but %s", lock,
                                    handler, taken, why_handler_passes(desk->engine, hazard, best)));
    return true;
}

/* A handler's way to the like of the lock that the call graph has, or NULL. */
static const Lead *handler_lead(const Desk *desk, const Term *lock, DeedKind kind)
{
    const GPtrArray *handlers = desk->engine->handlers;
    for (guint i = 0; i < handlers->len; i++) {
        const GArray *leads = sites_leads(desk->sites, ((const ExitHandler *)handlers->pdata[i])->code, kind);
        for (guint k = 0; k < leads->len; k++)
            if (lock_match(lock, g_array_index(leads, Lead, k).deed.lock))
                return &g_array_index(leads, Lead, k);
    }
    return NULL;
}

static void explain_exit(Inquiry *inquiry, const Effect *hazard, const char *lock)
{
    if (explain_by_handlers(inquiry, hazard, lock))
        return;
    inquiry->needs_handlers = true;
    const Lead *take = handler_lead(inquiry->desk, hazard->held.lock, DEED_TAKE);
    g_autofree char *goal = g_strdup_printf("the exit handler's lock of '%s'", lock);
    if (take && inquiry_cut(inquiry, exit_rule, take->path, NULL, goal))
        return;
    const Lead *try = handler_lead(inquiry->desk, hazard->held.lock, DEED_TRY);
    if (try)
        inquiry_refuted(
            inquiry, exit_rule, story_anchor(hazard),
            story_location(try->deed.function, trace_end(try->path)->op),
            g_strdup_printf("this can exit with '%s' held, but the exit handler only tries to lock it",
                            lock));
    else
        inquiry_no_path(
            inquiry, exit_rule, story_anchor(hazard),
            g_strdup_printf("this can exit with '%s' held, but no exit handler takes that lock", lock));
}

static void explain_retake(Inquiry *inquiry, const Effect *hazard, const char *lock)
{
    const char *unblocked = why_unblocked(inquiry->desk->engine, hazard, hazard);
    const Trace *take = take_site(inquiry->desk, hazard);
    if (unblocked && take)
        inquiry_refuted(inquiry, "self-deadlock", story_anchor(hazard),
                        story_location(take->function, take->op),
                        g_strdup_printf("this locks '%s' again, but %s", lock, unblocked));
}

void explain_hazard(Inquiry *inquiry, const Effect *hazard)
{
    const Trace *at = story_anchor(hazard);
    bool is_exit = hazard->kind == EFFECT_EXIT;
    if (!at || mention_candidates(inquiry, is_exit ? exit_rule : "self-deadlock", at->function, at->op) ||
        !inquiry_has_room(inquiry))
        return;
    g_autofree char *lock = lock_name(hazard->held.lock);
    if (!hold_is_intended(&hazard->held))
        inquiry_no_path(
            inquiry, is_exit ? exit_rule : "self-deadlock", at,
            g_strdup_printf("'%s' is held here only if it has leaked, which is for lock-leak to report",
                            lock));
    else if (is_exit)
        explain_exit(inquiry, hazard, lock);
    else
        explain_retake(inquiry, hazard, lock);
}

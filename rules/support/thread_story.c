#include "rules/support/thread_story.h"

#include "rules/engine/query/path_actions.h"

static Spark spark_at(Engine *engine, TriggerKind kind, const Function *function, Place place, char *text)
{
    Spark spark = {
        kind, arena_string(engine->codebase->arena, text), place.line ? function : NULL, place, {0}};
    g_free(text);
    return spark;
}

static Spark spark_of_turn(Engine *engine, const Turn *turn)
{
    char *text = turn->answerer ? g_strdup_printf("when what %s gives makes this test skip the join",
                                                  turn->answerer->sym->symbol.name)
                 : turn->tested
                     ? g_strdup_printf("whenever this test of '%s' skips the join", turn->tested->symbol.name)
                     : g_strdup("whenever this test skips the join");
    return spark_at(engine, turn->answerer ? TRIGGER_OUTSIDE : TRIGGER_ALWAYS, turn->function,
                    turn->block->place, text);
}

static Spark own_spark(Engine *engine, const Fault *fault)
{
    const Change *change = fault->change;
    if (change && change->store) {
        const Trace *store = trace_end(change->store);
        g_autofree char *name = story_name(change->function);
        return spark_at(engine, TRIGGER_ALWAYS, store->function, store->op->place,
                        g_strdup_printf("whenever %s has changed '%s' first",
                                        change->is_thread ? "the thread" : name, change->flag->symbol.name));
    }
    if (fault->turn && fault->turn->skips)
        return spark_of_turn(engine, fault->turn);
    if (fault->kind == FAULT_ASSIGNED)
        return look_always("on the second start").trigger;
    return look_always(fault->handler ? "on every exit once the thread has started"
                                      : "whenever the thread has started")
        .trigger;
}

static bool is_in_try(const Function *function, const Op *op)
{
    for (guint32 scope = op->scope; scope; scope = function->body.scopes[scope].parent)
        if (function->body.scopes[scope].op.kind == OP_CATCH)
            return true;
    return false;
}

/* With nothing to catch it, an exception ends the process where it is thrown, and destroys nothing. */
static bool may_be_caught(const Function *function, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (void *)function) || function_has(function, SYMBOL_NOEXCEPT) ||
        function_is_main(function))
        return false;
    if (function_has_role(function, ROLE_TASK) ||
        (!function_has_role(function, ROLE_THREAD) &&
         (function_is_exported(function) || (!function->callers && function->kind == FUNCTION_BODY))))
        return true;
    FOR_EACH (const Function, caller, function->callers) {
        for (guint site = 0; site < function_site_count(caller); site++)
            if (caller->callees[site] == function && is_in_try(caller, function_site(caller, site)))
                return true;
        if (may_be_caught(caller, seen))
            return true;
    }
    return false;
}

/* A claim's exception leaves the start of its path, so one that the function may catch is claimed of the
 * callee. */
static Look look_at_exception(Reporter *reporter, const char *cause, const Fault *fault)
{
    const Trace *path = fault->event->path;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool is_tried = is_in_try(path->function, path->op);
    Claim claim = claim_of(fault->event);
    claim.evidence =
        fault->evidence | (is_tried || may_be_caught(path->function, seen) ? 0 : EVIDENCE_UNCAUGHT);
    if (!is_tried)
        return look_at(reporter, cause, claim);
    Claim site = claim_of_path(path);
    site.evidence = claim.evidence | path->evidence;
    Look look = look_at(reporter, cause, site);
    look.effect = *fault->event;
    claim.effect.path = path->next;
    if (path->next && path->next->function->kind == FUNCTION_BODY && !look.is_refuted) {
        Look inner = look_at(reporter, cause, claim);
        look_add(&look, &inner);
    } else if (path->evidence & EVIDENCE_MODEL) {
        look.trigger = spark_at(reporter->engine, TRIGGER_OUTSIDE, path->function, path->op->place,
                                g_strdup_printf("when %s throws", trace_end(path)->callee->sym->symbol.name));
    }
    return look;
}

/* Nearly every call into a library of templates leads to some check for misuse. */
static Look weigh_misuse(Look look)
{
    if ((look.evidence & EVIDENCE_SYSTEM) && (look.evidence & EVIDENCE_INVARIANT))
        look.evidence |= EVIDENCE_GUARDED;
    return look;
}

static Look look_at_return(Reporter *reporter, const char *cause, const Fault *fault)
{
    Trace step = {.function = fault->end->function,
                  .op = fault->returned,
                  .length = PROJECT_STEP,
                  .programs = fault->end->programs};
    Claim claim = claim_of_path(arena_copy(reporter->engine->codebase->arena, &step, sizeof step));
    claim.evidence = fault->evidence;
    return look_at(reporter, cause, claim);
}

Look look_at_fault(Reporter *reporter, const char *cause, const Fault *fault)
{
    if (fault->event && fault->event->kind == EFFECT_THROW)
        return weigh_misuse(look_at_exception(reporter, cause, fault));
    if (fault->event) {
        Claim claim = claim_of(fault->event);
        claim.evidence =
            fault->evidence | (path_calls_first(fault->event->path, ACTION_FORK) ? EVIDENCE_ALLOWED_FOR : 0);
        return look_at(reporter, cause, claim);
    }
    Look look = fault->returned && !fault->spans_calls ? look_at_return(reporter, cause, fault)
                                                       : (Look){.evidence = fault->evidence};
    bool is_before_start = look.trigger.function == fault->start->function &&
                           look.trigger.kind != TRIGGER_INVARIANT &&
                           look.trigger.place.line < fault->start->op->place.line;
    if (!look.is_refuted && (!look.trigger.function || is_before_start))
        look.trigger = own_spark(reporter->engine, fault);
    return look;
}

char *story_thread_name(const Fault *fault, const Function *teller)
{
    if (fault->keeper)
        return g_strdup_printf("'%s'", fault->keeper->symbol.name);
    g_autofree char *routine =
        fault->routine && !fault->routine->target_count ? story_name(fault->routine) : NULL;
    if (routine && !function_has(fault->routine, SYMBOL_LAMBDA))
        return g_strdup_printf("the thread that runs %s", routine);
    if (fault->start->function == teller)
        return g_strdup_printf("the thread that it starts");
    g_autofree char *starter = story_name(fault->start->function);
    return g_strdup_printf("the thread that %s starts", starter);
}

void story_add_thread(Finding *finding, const Fault *fault)
{
    g_autofree char *routine =
        fault->routine && !fault->routine->target_count ? story_name(fault->routine) : NULL;
    g_autofree char *starts =
        g_strdup_printf("starts a thread%s%s", routine ? " on " : "", routine ? routine : "");
    story_add_calls(finding, finding_add_part(finding, "start", 0), fault->start, starts);
    const Change *change = fault->change;
    if (!change || !change->store)
        return;
    g_autofree char *sets =
        g_strdup_printf("changes '%s', while the thread stays joinable", change->flag->symbol.name);
    story_add_calls(finding,
                    finding_add_part(finding, change->is_thread ? "thread" : "then", change->is_thread),
                    change->store, sets);
}

void story_add_turn(StoryPart *part, const Fault *fault)
{
    if (fault->turn && fault->turn->block->place.line)
        story_add_step(
            part->steps, fault->turn->function, &(Op){.place = fault->turn->block->place},
            g_strdup(fault->turn->skips ? "this test skips the join" : "this test does not keep it out"));
}

#include "rules/rules.h"
#include "rules/support/thread_story.h"

static bool is_in_destructor(const Fault *fault)
{
    return function_has(fault->end->function, SYMBOL_DESTRUCTOR);
}

/* As opposed to an assignment or a reset that the source spells. */
static bool ends_with_scope(const Fault *fault)
{
    return fault->kind == FAULT_DESTROYED && (trace_end(fault->end)->op->flags & OP_IMPLICIT);
}

/* The statement that ends the handle's life too early, or else the place where it ends. */
static Trace place_of(const Fault *fault, const Look *look)
{
    const Trace *end = fault->end;
    if (fault->event && !fault->spans_calls)
        return *look->effect.path;
    if (!ends_with_scope(fault))
        return *trace_end(end);
    return (Trace){.function = end->function,
                   .op = is_in_destructor(fault) ? NULL
                         : fault->returned       ? fault->returned
                                                 : end->op};
}

static void say_of_destructor(Finding *finding, const Fault *fault, const char *thread)
{
    const char *help = "call join() in the destructor whenever joinable() is true, or use std::jthread";
    g_autofree char *stopper = fault->stopper ? story_name(fault->stopper) : NULL;
    g_autofree char *changer =
        fault->change && fault->change->flag ? story_name(fault->change->function) : NULL;
    g_autofree char *thrower = fault->event ? story_name(fault->event->path->function) : NULL;
    if (thrower)
        finding_say(finding, help,
                    "%s skips the join of %s after an exception has left %s, and destroying a joinable "
                    "thread calls std::terminate",
                    finding->function, thread, thrower);
    else if (changer && (fault->joins_otherwise || !stopper))
        finding_say(finding, help,
                    "%s can destroy %s unjoined once %s has changed '%s', which calls std::terminate",
                    finding->function, thread, fault->change->is_thread ? "the thread" : changer,
                    sym_short_name(fault->change->flag));
    else if (fault->joins_otherwise || (fault->turn && fault->turn->skips))
        finding_say(finding, help,
                    "%s can skip the join of %s, and destroying a joinable thread calls std::terminate",
                    finding->function, thread);
    else if (stopper)
        finding_say(finding, help,
                    "%s does not join %s, so it calls std::terminate unless %s was called first",
                    finding->function, thread, stopper);
    else
        finding_say(finding, help,
                    "%s destroys %s, which nothing joins or detaches, and so calls std::terminate",
                    finding->function, thread);
}

static void say(Finding *finding, const Fault *fault, const Function *function)
{
    g_autofree char *thread = story_thread_name(fault, function);
    const char *guard = "join it on every way out, with a guard or std::jthread";
    if (fault->kind == FAULT_ASSIGNED)
        finding_say(finding, "join the old thread first, even if it has finished",
                    "%s assigns to %s while it can still be joinable, which calls std::terminate",
                    finding->function, thread);
    else if (fault->event && !fault->spans_calls)
        finding_say(
            finding, guard,
            "%s can be left by an exception before it joins %s, whose destructor then calls std::terminate",
            finding->function, thread);
    else if (is_in_destructor(fault) && ends_with_scope(fault))
        say_of_destructor(finding, fault, thread);
    else if (fault->returned && ends_with_scope(fault))
        finding_say(finding, guard,
                    "%s can return without joining %s, whose destructor then calls std::terminate",
                    finding->function, thread);
    else
        finding_say(finding, "join or detach the thread first",
                    "%s destroys %s while it can still be joinable, which calls std::terminate",
                    finding->function, thread);
}

static void tell_end(Engine *engine, Finding *finding, const Fault *fault, const Look *look)
{
    StoryPart *part = finding_add_part(finding, fault->kind == FAULT_ASSIGNED ? "restart" : "end", 0);
    if (fault->owner) {
        g_autofree char *stopper = story_name(fault->stopper);
        story_add_step(part->steps, fault->owner, NULL,
                       g_strdup_printf("destroys the object, and nothing in its class calls %s", stopper));
    }
    if (fault->event)
        story_add_event(engine, finding, part, &look->effect);
    if (!fault->event || fault->spans_calls)
        story_add_turn(part, fault);
    if (fault->returned && ends_with_scope(fault) && !fault->spans_calls)
        story_add_step(part->steps, fault->end->function, fault->returned,
                       g_strdup("returns without joining it"));
    story_add_calls(finding, part, fault->end,
                    fault->kind == FAULT_ASSIGNED
                        ? "replaces the joinable thread, which calls std::terminate"
                        : "destroys the joinable thread, which calls std::terminate");
}

/* One change of a flag can mislead both the destructor and a restart. */
static char *cause_of_change(const Change *change)
{
    const Trace *store = change && change->store ? trace_end(change->store) : NULL;
    return store
               ? g_strdup_printf("the change of '%s' at %s:%u", change->flag->symbol.name,
                                 function_file(store->function, store->op->place.file), store->op->place.line)
               : NULL;
}

/* A class whose destructor the compiler writes is reported where it starts its thread. */
static void check_unwritten(Reporter *reporter, const Fault *fault)
{
    const Trace *start = trace_end(fault->start);
    Look look = look_at_fault(reporter, fault->keeper->symbol.name, fault);
    Finding *finding = report(reporter, fault->keeper->symbol.name, &look, 0, start->function, start->op);
    if (!finding)
        return;
    g_autofree char *stopper = fault->stopper ? story_name(fault->stopper) : NULL;
    finding->subject = g_strdup(fault->keeper->symbol.name);
    finding->subject_at = story_declaration(reporter->engine, fault->keeper);
    finding_say(finding, "give the class a destructor that joins, or use std::jthread",
                "%s has no destructor that joins '%s', so destroying it calls std::terminate%s%s%s",
                fault->keeper->owner->symbol.name, finding->subject, stopper ? " unless " : "",
                stopper ? stopper : "", stopper ? " was called first" : "");
    story_add_thread(finding, fault);
}

static void check(Reporter *reporter, const Fault *fault)
{
    const Trace *end = trace_end(fault->end);
    g_autofree char *cause =
        cause_at(end->function, end->op, fault->keeper ? fault->keeper->symbol.name : "");
    Look look = look_at_fault(reporter, cause, fault);
    guint rank = trace_cost(fault->end) + trace_cost(fault->start) +
                 (fault->event ? trace_cost(fault->event->path) : 0) +
                 (look.evidence & EVIDENCE_INVARIANT ? G_MAXUINT16 : 0);
    Trace place = place_of(fault, &look);
    Finding *finding = report(reporter, cause, &look, rank, place.function, place.op);
    if (!finding)
        return;
    finding->subject = fault->keeper    ? g_strdup(fault->keeper->symbol.name)
                       : fault->routine ? story_name(fault->routine)
                                        : NULL;
    finding->subject_at = story_declaration(reporter->engine, fault->keeper);
    finding->cause = cause_of_change(fault->change);
    say(finding, fault, place.function);
    story_add_thread(finding, fault);
    tell_end(reporter->engine, finding, fault, &look);
}

void joinable_thread(Reporter *reporter)
{
    if (reporter->engine->threaded == PROGRAMS_NONE)
        return;
    g_autoptr(GArray) faults = handle_faults(reporter->engine);
    for (guint i = 0; i < faults->len; i++)
        (g_array_index(faults, Fault, i).end ? check : check_unwritten)(reporter,
                                                                        &g_array_index(faults, Fault, i));
}

#include "rules/engine/query/path_actions.h"
#include "rules/engine/refute/status_course.h"
#include "rules/engine/threads/joined.h"
#include "rules/engine/threads/self_join.h"
#include "rules/engine/threads/starts.h"
#include "rules/rules.h"
#include "rules/support/verdict.h"

/* A lock that the routine itself needs makes the plainer story. */
enum { FAREWELL_COST = 1 << 20 };

static void add_thread_start(StoryPart *part, const Function *routine)
{
    g_autofree char *name = story_name(routine);
    story_add_step(part->steps, routine, NULL, g_strdup_printf("the joined thread runs %s", name));
}

static void add_farewell(Finding *finding, StoryPart *part, const Farewell *farewell, const Trace *use)
{
    static const char *const formats[] = {"uses the thread_local", "keeps a value under the key",
                                          "pushes the clean-up handler"};
    g_autofree char *name = story_name(farewell->code);
    g_autofree char *text = g_strdup_printf("%s '%s'", formats[farewell->kind],
                                            farewell->subject ? farewell->subject->symbol.name : name);
    story_add_calls(finding, part, use, text);
    story_add_step(part->steps, farewell->handler ? farewell->handler->registrar : farewell->code,
                   farewell->handler ? function_site(farewell->handler->registrar, farewell->handler->site)
                                     : NULL,
                   g_strdup_printf("the thread ends, which runs %s", name));
}

/* Whether no caller in sight lets any of the routine's starts run. */
static bool is_never_started(Reporter *reporter, const char *cause, Function *routine)
{
    g_autoptr(GArray) starts = thread_starts(reporter->engine, routine);
    for (guint i = 0; i < starts->len; i++) {
        const Registration *start = &g_array_index(starts, Registration, i);
        const Trace *path =
            reach_path(reporter->engine, reach_from(reporter->engine, start->from), start->from, start->site);
        Look look = look_at(reporter, cause, claim_of_path(path));
        if (!look.is_refuted && !(look.evidence & EVIDENCE_NO_CALLER))
            return false;
    }
    return starts->len;
}

/* The thread's side is worth no more steps than the holder's leaves it hope for. It has a farewell whichever
 * use of that is the first, and whatever the setjmp in the push of a clean-up handler gives. */
static const Trace *look_on_thread(Reporter *reporter, const char *cause, Look *look, Claim claim,
                                   const Farewell *farewell)
{
    if (look->is_refuted)
        return NULL;
    claim.evidence = look->evidence;
    claim.is_use = claim.kind == CLAIM_EVENT;
    Look side = look_at(reporter, cause, claim);
    Evidence idle = claim.is_use ? 0 : EVIDENCE_FIRST_USE | EVIDENCE_RAN_BEFORE;
    idle |= farewell && farewell->kind == FAREWELL_CLEAN_UP ? EVIDENCE_INVARIANT : 0;
    side.trigger = side.evidence & idle ? look->trigger : side.trigger;
    side.evidence &= ~idle;
    /* If the thread can end with that handler pushed, it is a farewell. */
    side.evidence |= path_is_of_clean_up(side.effect.path) ? EVIDENCE_GUESSED_TAKE : 0;
    look_add(look, &side);
    return side.effect.path;
}

static void check_take(Reporter *reporter, const Effect *hazard, Function *routine, const Farewell *farewell,
                       const Effect *take)
{
    Engine *engine = reporter->engine;
    const Trace *at = story_anchor(hazard);
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Claim claim = claim_of(hazard);
    claim.joined = farewell ? NULL : routine;
    claim.evidence = joined_evidence(engine, hazard, routine, farewell, take);
    const char *proof = joined_lock_differs(engine, hazard, take);
    Look look = proof ? look_refuted(proof) : look_at(reporter, cause, claim);
    const Trace *use =
        farewell ? look_on_thread(reporter, cause, &look, claim_of_path(farewell->use), farewell) : NULL;
    const Trace *wait = look_on_thread(reporter, cause, &look, claim_of(take), farewell);
    if (!look.is_refuted && evidence_verdict(look.evidence) != VERDICT_UNPROVEN &&
        is_never_started(reporter, cause, routine))
        look.evidence |= EVIDENCE_NO_CALLER;
    guint rank = effect_cost(hazard) + effect_cost(take) + (farewell ? FAREWELL_COST : 0);
    Finding *finding = report(reporter, cause, &look, rank, at->function, at->op);
    if (!finding)
        return;
    finding_say(finding, "release the lock before the join",
                "a thread is joined while '%s' is held, and that thread needs the lock%s",
                finding_about_lock(reporter, finding, hazard->held.lock), farewell ? " as it ends" : "");
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, holding, &look.effect);
    story_add_event(engine, finding, holding, &look.effect);
    StoryPart *thread = finding_add_part(finding, "thread", 1);
    add_thread_start(thread, routine);
    if (farewell)
        add_farewell(finding, thread, farewell, use);
    story_add_take(finding, thread, wait, take->subject, " and waits forever");
    story_assume(finding, g_strdup(farewell ? "the thread has not yet ended"
                                            : "the thread has not yet passed its last use of the lock"));
    if (look.evidence & EVIDENCE_BY_TYPE)
        story_assume(finding,
                     g_strdup("both threads lock the same object: it is matched by class and field"));
}

static void check_takes(Reporter *reporter, const Effect *hazard, Function *routine, const Farewell *farewell)
{
    Engine *engine = reporter->engine;
    const Summary *summary =
        engine_summary(engine, farewell ? farewell->code : routine, TRAIT_LOCKS | TRAIT_THREADS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (joined_can_block(engine, hazard, take))
            check_take(reporter, hazard, routine, farewell, take);
}

static void check_needed_lock(Reporter *reporter, Farewells *farewells, const Effect *hazard,
                              Function *routine)
{
    check_takes(reporter, hazard, routine, NULL);
    const GArray *last = farewells_of(farewells, routine);
    for (guint i = 0; i < last->len; i++)
        check_takes(reporter, hazard, routine, &g_array_index(last, Farewell, i));
}

/* A C function refuses to join the calling thread, and says so by its status. That does harm only if the code
 * dies of it, or goes on to free what the thread is using. */
static Evidence refusal_evidence(const Trace *join, bool frees)
{
    const Function *callee = trace_end(join)->callee;
    const Action *action = model_action(callee->model, ACTION_JOIN);
    if (!action || !action->has_number)
        return function_has(callee, SYMBOL_C_LINKAGE) ? EVIDENCE_JOIN_RELIED_ON : 0;
    if (status_is_spared(join, action->number))
        return EVIDENCE_ALLOWED_FOR;
    return status_is_fatal(join, action->number) ? 0
           : frees                               ? EVIDENCE_JOIN_RELIED_ON
                                                 : EVIDENCE_JOIN_REFUSED;
}

static void check_exit(Reporter *reporter, GHashTable *hanging, const ExitHandler *handler,
                       const Effect *join, Function *routine)
{
    Engine *engine = reporter->engine;
    const Effect *exit = function_is_project(routine) ? engine_effect(engine, routine, EFFECT_EXIT) : NULL;
    if (!exit || exit->mode != handler_ending(handler) || handler->phase == PHASE_THREAD_LOCAL ||
        !engine_same_program(engine, exit->path->programs, join->path->programs) ||
        exit_hangs_at(hanging, exit))
        return;
    g_autofree char *cause = cause_at(routine, NULL, "joins itself");
    Claim in_handler = claim_of(join);
    in_handler.handler = handler;
    Claim claim = claim_of(exit);
    claim.then = &in_handler;
    claim.evidence = path_calls_first(join->path, ACTION_OWN_THREAD) ? EVIDENCE_ALLOWED_FOR : 0;
    claim.evidence |= refusal_evidence(join->path, false);
    Look look = look_at(reporter, cause, claim);
    Finding *finding =
        report(reporter, cause, &look, effect_cost(exit) + effect_cost(join), routine, look.effect.path->op);
    if (!finding)
        return;
    finding_say(
        finding,
        "leave the thread by _exit, ask the main thread to exit, or skip the join on the thread itself",
        "the thread that runs %s can exit, and an exit handler then joins that same thread",
        finding->function);
    StoryPart *thread = finding_add_part(finding, "thread", 0);
    add_thread_start(thread, routine);
    story_add_event(engine, finding, thread, &look.effect);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, handler);
    story_add_event(engine, finding, at_exit, &look.then);
}

static void check_own_join(Reporter *reporter, const SelfJoin *join)
{
    const Trace *at = trace_last_in_project(join->path);
    const Trace *end = trace_end(join->path);
    if (!at)
        return;
    g_autofree char *cause = cause_at(at->function, at->op, "own thread");
    Claim claim = claim_of_path(join->path);
    claim.place = end;
    claim.evidence = join->evidence | refusal_evidence(join->path, join->frees);
    Look look = look_at(reporter, cause, claim);
    /* A stop that acts only once is no set-up, and no caller in sight runs what a thread's end does. */
    look.evidence &= ~(Evidence)(EVIDENCE_FIRST_USE | (join->is_at_end ? EVIDENCE_NO_CALLER : 0));
    Finding *finding = report(reporter, cause, &look, trace_cost(join->path), at->function, at->op);
    if (!finding)
        return;
    g_autofree char *routine = story_name(join->routine);
    finding->subject = g_strdup("its own thread");
    finding_say(finding, "leave the join to another thread, or detach if the thread is the calling one",
                "the thread that runs %s can join itself%s", routine,
                join->is_at_end ? ", as the last owner of its object" : "");
    StoryPart *start = finding_add_part(finding, "start", 0);
    story_add_step(start->steps, join->starter, function_site(join->starter, join->start),
                   g_strdup_printf("starts a thread on %s", routine));
    StoryPart *thread = finding_add_part(finding, "thread", 1);
    if (join->is_at_end)
        story_add_step(thread->steps, join->routine, NULL,
                       g_strdup_printf("%s returns, and the thread destroys what it was given", routine));
    bool throws = !function_has(end->callee, SYMBOL_C_LINKAGE);
    story_add_calls(finding, thread, join->path,
                    throws ? "joins its own thread, which throws std::system_error"
                           : "joins its own thread, which fails at once");
}

void join_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(Farewells) farewells = farewells_new(engine);
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        bool is_join = hazard->kind == EFFECT_JOIN && hold_is_intended(&hazard->held) && story_anchor(hazard);
        for (guint k = 0; is_join && joined_routine(hazard, k); k++)
            check_needed_lock(reporter, farewells, hazard, joined_routine(hazard, k));
    }
    g_autoptr(GHashTable) hanging = engine_hanging_exits(engine);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary = engine_summary(engine, handler->bound, TRAIT_THREADS);
        FOR_EACH_EFFECT (join, summary, EFFECT_JOIN)
            for (guint k = 0; joined_routine(join, k); k++)
                check_exit(reporter, hanging, handler, join, joined_routine(join, k));
    }
    g_autoptr(GArray) own = self_joins_find(engine);
    for (guint i = 0; i < own->len; i++)
        check_own_join(reporter, &g_array_index(own, SelfJoin, i));
}

#include "rules/engine/graph/classes.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/engine/query/thread_order.h"
#include "rules/rules.h"

enum { MAX_ROUTINES = 3 };

/* The routines that a joined handle can stand for, unless there are too many to tell. */
static Function *routine_of(const Effect *join, guint index)
{
    Function *code = join->subject->function;
    if (code->kind != FUNCTION_CHOICE || code->choice == CHOICE_FUNCTOR)
        return index == 0 ? (code->target_count ? code->targets[0] : code) : NULL;
    if (code->target_count > MAX_ROUTINES)
        function_note_loss(join->path->function, LOSS_ROUTINES);
    if (code->target_count > MAX_ROUTINES || index >= code->target_count)
        return NULL;
    code = code->targets[index];
    return code->target_count ? code->targets[0] : code;
}

static void add_thread_start(StoryPart *part, const Function *routine)
{
    g_autofree char *name = story_name(routine);
    story_add_step(part->steps, routine, NULL, g_strdup_printf("the joined thread runs %s", name));
}

static bool can_block(Engine *engine, const Effect *hazard, const Effect *take)
{
    bool both_read = take->mode & hazard->held.mode & HOLD_SHARED;
    return !both_read &&
           engine_same_program(engine, engine_programs_of(engine, hazard), take->path->programs);
}

/* Emptying a container waits for nothing if its threads have been joined one by one. */
static bool is_joined_by_name(const Engine *engine, const Effect *hazard, const Function *routine)
{
    const Function *destroyer = trace_end(hazard->path)->callee;
    if (!destroyer || !model_action(destroyer->model, ACTION_JOIN_HELD))
        return false;
    FOR_EACH (const Registration, join, registrations_of(engine, ROLE_JOINED, routine))
        if (function_is_project(join->from) && !(function_site(join->from, join->site)->flags & OP_IMPLICIT))
            return true;
    return false;
}

/* An object that the thread gets neither from its argument nor from a global is most likely its own. */
static Evidence evidence_of(Engine *engine, const Effect *hazard, Function *routine, const Effect *take)
{
    Evidence evidence = lock_match_evidence(hazard->held.lock, take->subject);
    evidence |= evidence && term_object(take->subject)->kind == TERM_FRESH ? EVIDENCE_MANY_OWNERS : 0;
    evidence |= hazard->path->evidence & EVIDENCE_POINTER ? EVIDENCE_GUESSED_TAKE : 0;
    evidence |= thread_is_past_take(engine, routine, hazard, take) ? EVIDENCE_THREAD_DONE : 0;
    evidence |= is_joined_by_name(engine, hazard, routine) ? EVIDENCE_THREAD_DONE : 0;
    return evidence | hold_evidence(engine, hazard);
}

/* The class of the method whose own object has the lock, or NULL. */
static bool names_own_field(const Trace *step, const Sym *field)
{
    const Function *function = step->function;
    for (guint i = 0; step->op && i < step->op->argument_count; i++) {
        const Value *value = &function->body.values[op_argument(function, step->op, i)];
        while (value->kind == VALUE_TYPED)
            value = &function->body.values[value->left];
        if (value->kind == VALUE_FIELD && function->syms[value->symbol] == field &&
            value_parameter(function, value->left) == 0)
            return true;
    }
    return false;
}

/* The class of the method that takes a lock of its own object on this path, or NULL. */
static const Sym *class_with(const Term *lock, const Trace *path)
{
    for (; path; path = path->next)
        if (function_is_project(path->function) && function_has(path->function, SYMBOL_METHOD) &&
            names_own_field(path, lock_sym(lock)))
            return path->function->sym->owner;
    return NULL;
}

static bool can_be_both(Codebase *codebase, const Sym *a, const Sym *b)
{
    FOR_EACH (const Sym, derived, a->derived)
        if (can_be_both(codebase, derived, b))
            return true;
    return class_derives(codebase, a, b);
}

static bool are_of_other_classes(Codebase *codebase, const Effect *hazard, const Effect *take)
{
    const Sym *holder = class_with(hazard->held.lock, hazard->held.taken);
    const Sym *taker = class_with(take->subject, take->path);
    return holder && taker && !can_be_both(codebase, holder, taker);
}

static void check_take(Reporter *reporter, const Effect *hazard, Function *routine, const Effect *take)
{
    Engine *engine = reporter->engine;
    const Trace *at = story_anchor(hazard);
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Claim claim = claim_of(hazard);
    claim.joined = routine;
    claim.evidence = evidence_of(engine, hazard, routine, take);
    Look look = are_of_other_classes(engine->codebase, hazard, take)
                    ? look_refuted("the two locks are in objects of different classes")
                    : look_at(reporter, cause, claim);
    /* The thread's side is worth no more steps than the holder's leaves it hope for. */
    Claim use = {.kind = CLAIM_EVENT, .effect = *take, .evidence = look.evidence, .is_use = true};
    Look on_thread = look.is_refuted ? (Look){.effect = *take} : look_at(reporter, cause, use);
    look_add(&look, &on_thread);
    Finding *finding =
        report(reporter, cause, &look, effect_cost(hazard) + effect_cost(take), at->function, at->op);
    if (!finding)
        return;
    finding_say(finding, "release the lock before the join",
                "a thread is joined while '%s' is held, and that thread needs the lock",
                finding_about_lock(reporter, finding, hazard->held.lock));
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, holding, &look.effect);
    story_add_event(engine, finding, holding, &look.effect);
    StoryPart *thread = finding_add_part(finding, "thread", 1);
    add_thread_start(thread, routine);
    story_add_take(finding, thread, on_thread.effect.path, take->subject, " and waits forever");
    story_assume(finding, g_strdup("the thread has not yet passed its last use of the lock"));
    if (look.evidence & EVIDENCE_BY_TYPE)
        story_assume(finding,
                     g_strdup("both threads lock the same object: it is matched by class and field"));
}

static void check_needed_lock(Reporter *reporter, const Effect *hazard, Function *routine)
{
    Engine *engine = reporter->engine;
    FOR_EACH_EFFECT (take, engine_summary(engine, routine, TRAIT_LOCKS | TRAIT_THREADS), EFFECT_TAKE)
        if (lock_may_match(hazard->held.lock, take->subject) && can_block(engine, hazard, take))
            check_take(reporter, hazard, routine, take);
}

/* The ops at which an exit starts under a lock that a handler waits for. */
static GHashTable *find_hanging_exits(Engine *engine)
{
    GHashTable *ops = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hazard->path->op && engine_blocks_handler(engine, hazard))
            g_hash_table_add(ops, (void *)hazard->path->op);
    }
    return ops;
}

/* A handler that first waits for a lock that the exiting thread holds never gets as far as the join. */
static bool hangs_before(GHashTable *hanging, const Effect *exit)
{
    for (const Trace *step = exit->path; step; step = step->next)
        if (g_hash_table_contains(hanging, step->op))
            return true;
    return false;
}

static void check_self_join(Reporter *reporter, GHashTable *hanging, const ExitHandler *handler,
                            const Effect *join, Function *routine)
{
    Engine *engine = reporter->engine;
    const Effect *exit = function_is_project(routine) ? engine_effect(engine, routine, EFFECT_EXIT) : NULL;
    if (!exit || exit->mode != handler_ending(handler) || handler->phase == PHASE_THREAD_LOCAL ||
        !engine_same_program(engine, exit->path->programs, join->path->programs) ||
        hangs_before(hanging, exit))
        return;
    g_autofree char *cause = cause_at(routine, NULL, "joins itself");
    Claim in_handler = claim_of(join);
    in_handler.handler = handler;
    Claim claim = claim_of(exit);
    claim.then = &in_handler;
    claim.evidence = path_calls_first(join->path, ACTION_OWN_THREAD) ? EVIDENCE_ALLOWED_FOR : 0;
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

void join_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        bool is_join = hazard->kind == EFFECT_JOIN && hold_is_intended(&hazard->held) && story_anchor(hazard);
        for (guint k = 0; is_join && routine_of(hazard, k); k++)
            check_needed_lock(reporter, hazard, routine_of(hazard, k));
    }
    g_autoptr(GHashTable) hanging = find_hanging_exits(engine);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary = engine_summary(engine, handler->bound, TRAIT_THREADS);
        FOR_EACH_EFFECT (join, summary, EFFECT_JOIN)
            for (guint k = 0; routine_of(join, k); k++)
                check_self_join(reporter, hanging, handler, join, routine_of(join, k));
    }
}

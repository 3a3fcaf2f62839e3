#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/engine/summary/branches.h"
#include "rules/rules.h"

/* Past so many branches on the two paths, the data very likely keeps them apart, as for self-deadlock. */
enum { MAX_ROUTINES = 3, MAX_BRANCHES = 10 };

/* The routines that a joined handle can stand for, unless there are too many to tell. */
static Function *routine_of(const Effect *join, guint index)
{
    Function *code = join->subject->function;
    if (code->kind != FUNCTION_CHOICE || code->choice == CHOICE_FUNCTOR)
        return index == 0 ? (code->target_count ? code->targets[0] : code) : NULL;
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

/* A summary keeps one way to each lock, so ruling out that way says nothing unless it is the only one. */
static bool is_only_user(Engine *engine, Function *routine, const Function *user, const Term *lock)
{
    const GPtrArray *reached = reach_from(engine, routine)->functions;
    for (guint i = 0; i < reached->len; i++)
        if (reached->pdata[i] != user && function_mentions(reached->pdata[i], lock_sym(lock)))
            return false;
    return function_mentions(user, lock_sym(lock));
}

/* Whether the op is the routine's only wait for the lock, and runs once. */
static bool locks_once(const Function *routine, const Op *take, const Term *lock)
{
    for (guint site = 0; site < routine->body.op_count; site++) {
        const Op *op = function_site(routine, site);
        bool is_given = op_is_given(routine, op, lock_sym(lock));
        if (site_action(routine, site, ACTION_WAIT) ||
            (is_given && op != take && !site_action(routine, site, ACTION_UNLOCK)))
            return false;
    }
    return !op_is_in_loop(routine, take);
}

static bool waits_after_start(const Registration *start, const Term *lock)
{
    for (guint site = start->site; site < start->from->body.op_count; site++)
        if (site_action(start->from, site, ACTION_WAIT))
            return function_mentions(start->from, lock_sym(lock));
    return false;
}

/* The thread takes the lock only to say that it has started, and whoever starts it waits for that. */
static bool is_handshake(Engine *engine, Function *routine, const Effect *hazard, const Effect *take)
{
    const GPtrArray *starts = engine->roles[ROLE_THREAD];
    for (guint i = 0; i < starts->len; i++) {
        const Registration *start = starts->pdata[i];
        if (start->code == routine &&
            (start->from == hazard->held.taken->function || !waits_after_start(start, take->subject)))
            return false;
    }
    return function_has_role(routine, ROLE_THREAD) && is_only_user(engine, routine, routine, take->subject) &&
           locks_once(routine, take->path->op, take->subject);
}

static bool decrements(const Function *function, const Sym *counter)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        const Value *value = &function->body.values[op->value];
        const Value *amount = &function->body.values[value->right];
        if (op->kind == OP_STORE && value_sym(function, op->target) == counter &&
            value->kind == VALUE_BINARY && amount->kind == VALUE_CONSTANT &&
            (amount->number < 0 ? OPERATOR_ADD : OPERATOR_SUB) == value->number)
            return true;
    }
    return false;
}

/* The thread takes the lock only to release one of some objects, and the joiner has seen that none is left.
 */
static bool has_nothing_to_release(Engine *engine, Function *routine, const Effect *hazard,
                                   const Effect *take)
{
    const Trace *last = trace_last_in_project(take->path);
    for (guint i = 0; last && i < hazard->when.constraint_count; i++) {
        const Constraint *constraint = &hazard->when.constraints[i];
        if (constraint->term->kind == TERM_INITIAL && constraint->range == engine->solver->terms->zero &&
            last->function != routine && decrements(last->function, term_sym(constraint->term->left)))
            return is_only_user(engine, routine, last->function, take->subject);
    }
    return false;
}

/* An object that the thread gets neither from its argument nor from a global is most likely its own. */
static Match shared_match(const Effect *hazard, const Effect *take)
{
    Match match = lock_match(hazard->held.lock, take->subject);
    return match == MATCH_BY_TYPE && term_object(take->subject)->kind == TERM_FRESH ? MATCH_NONE : match;
}

static bool can_block(Engine *engine, const Effect *hazard, const Effect *take)
{
    bool both_read = take->mode & hazard->held.mode & HOLD_SHARED;
    return !both_read && !(take->path->evidence & EVIDENCE_GUESSED_TARGET) &&
           engine_same_program(engine, engine_programs_of(engine, hazard), take->path->programs);
}

static bool is_believable(Engine *engine, Function *routine, const Effect *hazard, const Effect *take)
{
    if (is_handshake(engine, routine, hazard, take) || has_nothing_to_release(engine, routine, hazard, take))
        return false;
    return trace_branches(hazard->path->next) + trace_branches(take->path) <= MAX_BRANCHES;
}

static void check_needed_lock(Reporter *reporter, const Effect *hazard, Function *routine)
{
    Engine *engine = reporter->engine;
    const Trace *at = story_anchor(hazard);
    const Summary *summary = engine_summary(engine, routine, TRAIT_LOCKS | TRAIT_THREADS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
        Match match = shared_match(hazard, take);
        if (!at || !match || !can_block(engine, hazard, take) ||
            !is_believable(engine, routine, hazard, take))
            continue;
        Finding *finding = report(reporter, cause_of_hold(&hazard->held),
                                  effect_cost(hazard) + effect_cost(take), at->function, at->op);
        if (!finding)
            continue;
        finding_say(finding, "release the lock before the join",
                    "a thread is joined while '%s' is held, and that thread needs the lock",
                    finding_about_lock(reporter, finding, hazard->held.lock));
        StoryPart *holding = finding_add_part(finding, "holding", 0);
        story_add_hold(finding, holding, hazard);
        story_add_event(engine, finding, holding, hazard);
        StoryPart *thread = finding_add_part(finding, "thread", 1);
        add_thread_start(thread, routine);
        story_add_take(finding, thread, take->path, take->subject, " and waits forever");
        story_assume(finding, g_strdup("the thread has not yet passed its last use of the lock"));
        if (match == MATCH_BY_TYPE)
            story_assume(finding,
                         g_strdup("both threads lock the same object: it is matched by class and field"));
    }
}

/* A handler that first waits for a lock that the exiting thread holds never gets as far as the join. */
static bool hangs_before(Engine *engine, const Effect *exit)
{
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        bool by_type;
        for (const Trace *step = exit->path; hazard->kind == EFFECT_EXIT && step; step = step->next)
            if (step->op && step->op == hazard->path->op && engine_blocked_handler(engine, hazard, &by_type))
                return true;
    }
    return false;
}

static void check_self_join(Reporter *reporter, const ExitHandler *handler, const Effect *join,
                            Function *routine)
{
    Engine *engine = reporter->engine;
    const Effect *exit = function_is_project(routine) ? engine_effect(engine, routine, EFFECT_EXIT) : NULL;
    if (!exit || exit->mode != handler_ending(handler) || handler->phase == PHASE_THREAD_LOCAL ||
        (exit->path->evidence & EVIDENCE_WIDE) ||
        !engine_same_program(engine, exit->path->programs, join->path->programs) ||
        path_calls_first(join->path, ACTION_OWN_THREAD) || hangs_before(engine, exit))
        return;
    Finding *finding = report(reporter, cause_at(routine, NULL, "joins itself"),
                              effect_cost(exit) + effect_cost(join), routine, exit->path->op);
    if (!finding)
        return;
    finding_say(
        finding,
        "leave the thread by _exit, ask the main thread to exit, or skip the join on the thread itself",
        "the thread that runs %s can exit, and an exit handler then joins that same thread",
        finding->function);
    StoryPart *thread = finding_add_part(finding, "thread", 0);
    add_thread_start(thread, routine);
    story_add_event(engine, finding, thread, exit);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, handler);
    story_add_event(engine, finding, at_exit, join);
    finding_weigh(finding, exit);
}

void join_deadlock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        bool is_join = hazard->kind == EFFECT_JOIN && hold_is_plain(engine, hazard) &&
                       !(hazard->path->evidence & EVIDENCE_POINTER);
        for (guint k = 0; is_join && routine_of(hazard, k); k++)
            check_needed_lock(reporter, hazard, routine_of(hazard, k));
    }
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary = engine_summary(engine, handler->bound, TRAIT_THREADS);
        FOR_EACH_EFFECT (join, summary, EFFECT_JOIN)
            for (guint k = 0; routine_of(join, k); k++)
                check_self_join(reporter, handler, join, routine_of(join, k));
    }
}

#include "rules/engine/threads/joined.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/engine/query/thread_order.h"

enum { MAX_ROUTINES = 3 };

Function *joined_routine(const Effect *join, guint index)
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

bool joined_can_block(Engine *engine, const Effect *hazard, const Effect *take)
{
    bool both_read = take->mode & hazard->held.mode & HOLD_SHARED;
    return !both_read && lock_may_match(hazard->held.lock, take->subject) &&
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

/* An object that the thread gets neither from its argument nor from a global is most likely its own. That a
 * thread has said that it is done says nothing of its farewells. */
Evidence joined_evidence(Engine *engine, const Effect *hazard, Function *routine, const Farewell *farewell,
                         const Effect *take)
{
    Evidence evidence = lock_match_evidence(hazard->held.lock, take->subject);
    evidence |= evidence && term_object(take->subject)->kind == TERM_FRESH ? EVIDENCE_MANY_OWNERS : 0;
    evidence |= hazard->path->evidence & EVIDENCE_POINTER ? EVIDENCE_GUESSED_TAKE : 0;
    evidence |= is_joined_by_name(engine, hazard, routine) ? EVIDENCE_THREAD_DONE : 0;
    evidence |= hold_evidence(engine, hazard);
    if (!farewell)
        return evidence | (thread_is_past_take(engine, routine, hazard, take) ? EVIDENCE_THREAD_DONE : 0);
    if (farewell->kind == FAREWELL_KEY && path_calls_first(hazard->path, ACTION_DELETE_KEY))
        evidence |= EVIDENCE_ALLOWED_FOR;
    /* A key's value is the thread's own, and so is a lock that is part of it. */
    if (farewell->kind == FAREWELL_KEY && term_object(take->subject)->kind == TERM_PARAMETER)
        evidence |= EVIDENCE_MANY_OWNERS;
    return evidence | farewell->evidence;
}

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

static bool is_thread_local(const Term *lock)
{
    const Term *object = term_object(lock);
    return object->kind == TERM_GLOBAL && (object->sym->symbol.flags & SYMBOL_THREAD_LOCAL);
}

const char *joined_lock_differs(Engine *engine, const Effect *hazard, const Effect *take)
{
    if (is_thread_local(hazard->held.lock) && is_thread_local(take->subject))
        return "each thread has its own copy of the lock";
    const Sym *holder = class_with(hazard->held.lock, hazard->held.taken);
    const Sym *taker = class_with(take->subject, take->path);
    return holder && taker && !can_be_both(engine->codebase, holder, taker)
               ? "the two locks are in objects of different classes"
               : NULL;
}

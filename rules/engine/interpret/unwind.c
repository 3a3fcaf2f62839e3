/* Exceptions: from a throw through the clean-ups, to a catch clause or out of the function. */
#include "rules/engine/interpret/run.h"

/* An exception that has entered the clause whose number is in its `key`. */
typedef struct {
    Effect effect;
    Past past; /* in a replay, that of the state that threw it */
} Caught;

/* An exception whose type only a caller knows passes a typed clause, and remembers it. */
static bool catches(Run *run, const Op *clause, Exception *exception)
{
    if (clause->flags & OP_ANY)
        return true;
    Sym *class = run->function->syms[clause->symbol];
    if (!exception->is_current)
        return exception_is_a(run->codebase, *exception, class);
    list_push(run->codebase, &exception->except, class);
    return false;
}

static bool same_names(const char *const *a, const char *const *b)
{
    return a == b || (a && b && g_strv_equal(a, b));
}

static void remember_caught(Run *run, const State *state, const Op *clause, const Effect *thrown)
{
    guint64 number = (guint64)run->function->body.values[clause->value].number;
    for (guint i = 0; i < run->caught->len; i++) {
        const Effect *known = &((const Caught *)run->caught->pdata[i])->effect;
        if (known->key == number && known->is_summarised == thrown->is_summarised &&
            known->exception.type == thrown->exception.type &&
            same_names(known->exception.names, thrown->exception.names) &&
            trace_cost(known->path) <= trace_cost(thrown->path))
            return;
    }
    Caught caught = {*thrown, state->past};
    caught.effect.key = number;
    caught.effect.path = run_keep_step(run, thrown->path);
    g_ptr_array_add(run->caught, arena_copy(run->solver->arena, &caught, sizeof caught));
}

/* The state may have entered the clause with another exception, or have been merged with one that did. */
static void throw_again(Run *run, const State *state, const Op *at, const Caught *caught)
{
    Effect effect = caught->effect;
    Trace step = *effect.path;
    step.rethrown_at = at;
    effect.path = &step;
    State *thrower = run_copy(run, state);
    if (run->frame)
        replay_recall(thrower, &caught->past);
    run_throw(run, thrower, at, &effect);
    run_drop(run, thrower);
}

static void arrive_all(Run *run, const State *states, guint32 block, bool is_speculative)
{
    for (const State *state = states; state; state = state->next) {
        State *copy = run_copy(run, state);
        copy->is_speculative |= is_speculative;
        run_arrive(run, copy, block);
    }
}

static void leave_function(Run *run, const State *states, const Effect *thrown)
{
    if (function_never_throws(run->function))
        return;
    Effect effect = *thrown;
    for (const State *state = states; state; state = state->next) {
        if (function_has(run->function, SYMBOL_NOEXCEPT) && effect.exception.is_current)
            return;
        if (function_has(run->function, SYMBOL_NOEXCEPT)) {
            effect.kind = EFFECT_TERMINATE;
            effect.boundary = run->function;
            run_emit_rising(run, state, effect);
        } else {
            if (!(thrown->path->evidence & EVIDENCE_GUESSED_THROW))
                run_note_leaks(run, state, thrown->path, true);
            run_emit(run, state, effect);
        }
    }
}

/* Clean-ups matter here only for the locks that they release; what else they do, they also do on a normal
 * path. */
static State *clean_up(Run *run, State *states, guint32 scope)
{
    bool is_needed = run->frame || !run->has_unwound[scope];
    run->has_unwound[scope] = true;
    for (const State *state = states; state; state = state->next)
        is_needed |= state->hold_count || state->released_count;
    if (!is_needed)
        return states;
    run->is_unwinding = true;
    states = run_site(run, states, run->function->body.op_count + scope - 1);
    run->is_unwinding = false;
    return states;
}

static State *begin_unwinding(Run *run, const State *state)
{
    State *copy = run_copy(run, state);
    for (guint i = copy->hold_count; i-- > 0;)
        if (copy->holds[i].mode & HOLD_ONCE)
            state_remove_hold(copy, i);
    return copy;
}

static bool tests_status(const Term *term)
{
    return term && ((term->flags & TERM_IS_STATUS) ||
                    (term->kind == TERM_BINARY && (tests_status(term->left) || tests_status(term->right))));
}

/* A test of a parameter leaves the question to the caller. */
static Tests tests_of(const Term *tested)
{
    if (tests_status(tested))
        return TESTS_STATUS;
    tested = term_operand(tested);
    return !tested || tested->kind == TERM_PARAMETER ? TESTS_OPEN : TESTS_OTHER;
}

/* A callee has thrown again what this function caught. */
static void resume_caught(Run *run, const State *state, const Op *at, const List *except)
{
    for (guint i = 0, count = run->caught->len; i < count; i++) {
        const Caught *caught = run->caught->pdata[i];
        bool is_handled = caught->effect.exception.is_current;
        FOR_EACH (const Sym, class, except)
            is_handled |= exception_is_a(run->codebase, caught->effect.exception, class);
        if (!is_handled)
            throw_again(run, state, at, caught);
    }
}

/* Runs the clean-ups from `scope` outwards, as far as the clause that catches, or else out of the function.
 */
static void unwind(Run *run, const State *state, guint32 scope, Effect *thrown)
{
    const Scope *scopes = run->function->body.scopes;
    State *states = begin_unwinding(run, state);
    for (; scope && states; scope = scopes[scope].parent) {
        const Op *op = &scopes[scope].op;
        if (op->kind == OP_CALL) {
            states = clean_up(run, states, scope);
        } else if (catches(run, op, &thrown->exception)) {
            remember_caught(run, state, op, thrown);
            arrive_all(run, states, op->target, thrown->path->evidence & EVIDENCE_ALLOWED_FOR);
            break;
        }
    }
    if (!scope)
        leave_function(run, states, thrown);
    run_drop(run, states);
}

void run_throw(Run *run, const State *state, const Op *at, const Effect *thrown)
{
    if (run->is_unwinding)
        return;
    if (thrown->exception.is_current && thrown->path->next && run->caught->len) {
        resume_caught(run, state, at, thrown->exception.except);
        return;
    }
    Effect effect = *thrown;
    Trace step = *thrown->path;
    step.evidence |= state->is_speculative ? EVIDENCE_UNSEEN_THROW : 0;
    effect.path = &step;
    if (effect.tests == TESTS_OPEN)
        effect.tests = tests_of(state->last_tested);
    unwind(run, state, at ? at->scope : 0, &effect);
}

static void enter_clauses(Run *run, const State *state, const Op *at, bool is_speculative)
{
    const Scope *scopes = run->function->body.scopes;
    guint32 clause = run->layout.catcher[at->scope];
    if (!clause || run->is_unwinding || !function_is_project(run->function))
        return;
    State *states = begin_unwinding(run, state);
    for (guint32 scope = at->scope; scope != clause; scope = scopes[scope].parent)
        states = clean_up(run, states, scope);
    for (; clause && scopes[clause].op.kind == OP_CATCH; clause = scopes[clause].parent)
        arrive_all(run, states, scopes[clause].op.target, is_speculative);
    run_drop(run, states);
}

/* A clause's code can run even though nothing known throws to it. */
void run_enter_clauses(Run *run, const State *state, const Op *at)
{
    enter_clauses(run, state, at, true);
}

void run_expect_throw(Run *run, const State *state, const Op *at)
{
    enter_clauses(run, state, at, false);
}

static void rethrow(Run *run, const State *state, const Op *op)
{
    guint64 clause = (guint64)run->function->body.values[op->value].number;
    guint count = run->caught->len;
    for (guint i = 0; i < count; i++) {
        const Caught *caught = run->caught->pdata[i];
        if (caught->effect.key == clause)
            throw_again(run, state, op, caught);
    }
    if (clause || !function_is_project(run->function))
        return;
    run_enter_clauses(run, state, op);
    Trace step = run_step(run, &(Call){.op = op}, NULL);
    run_throw(run, state, op, &(Effect){.kind = EFFECT_THROW, .exception.is_current = true, .path = &step});
}

void run_throw_op(Run *run, const State *state, const Op *op)
{
    if (op->flags & OP_ANY) {
        rethrow(run, state, op);
        return;
    }
    if (function_is_standard(run->function))
        return;
    Call at = {.op = op, .evidence = function_is_project(run->function) ? 0 : EVIDENCE_SYSTEM};
    Trace step = run_step(run, &at, NULL);
    run_throw(
        run, state, op,
        &(Effect){.kind = EFFECT_THROW, .exception.type = run->function->syms[op->symbol], .path = &step});
}

/* The actions of models that say what kind of mutex one is.
 *
 * A mutex checks for errors if its made-up field for that is marked as a recursive mutex would be. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/named.h"

static void emit_mark(Run *run, const State *state, const Call *call, Effect mark)
{
    Trace step = run_step(run, call, NULL);
    mark.path = &step;
    if (term_object(mark.subject)->kind != TERM_LOCAL)
        run_emit_rising(run, state, mark);
}

/* Attributes hold a truth value: whether they ask for the mark. Those that nothing has set do not. */
static bool attributes_may_ask(Run *run, State *state, const Term *attributes, Effect *effect)
{
    const Term *truth = state_load(&run->memory, state, attributes);
    if (truth->left == attributes && term_object(attributes)->kind != TERM_LOCAL) {
        effect->attributes = attributes;
        return true;
    }
    return state_range(&run->memory, state, truth) && run_assume(run, state, truth, run->terms->nonzero);
}

static void mark_by_attributes(Run *run, const State *state, const Call *call, const Term *lock,
                               const Term *attributes)
{
    Effect mark = {.kind = EFFECT_RECURSIVE, .subject = lock};
    State *marked = run_copy(run, state);
    if (attributes_may_ask(run, marked, attributes, &mark))
        emit_mark(run, marked, call, mark);
    run_drop(run, marked);
}

static void mark_if(Run *run, State *state, const Call *call, const Term *object, const Term *truth)
{
    State *marked = run_copy(run, state);
    if (run_assume(run, marked, truth, run->terms->nonzero))
        emit_mark(run, marked, call, (Effect){.kind = EFFECT_RECURSIVE, .subject = object});
    run_drop(run, marked);
    run_store(run, state, object, truth);
}

static const Term *checking_of(Run *run, const Term *object)
{
    return term_field(run->terms, object, named_made_up(run->codebase, ERROR_CHECKING));
}

static const Term *has_number(Run *run, const Term *given, const Action *action)
{
    return term_binary(run->terms, action->number_is_mask ? OPERATOR_AND : OPERATOR_EQ, given,
                       term_constant(run->terms, action->number));
}

/* New memory has no name until its address is stored, so the state remembers its kind till then. */
static void remember_if_new(Run *run, State *state, const Term *lock, const Term *attributes)
{
    if (lock->kind != TERM_FRESH || term_object(attributes)->kind != TERM_LOCAL)
        return;
    const Range *asked = state_range(&run->memory, state, state_load(&run->memory, state, attributes));
    if (!range_has(asked, 0))
        state_store(&run->memory, state, lock, run->solver->recursive);
}

void run_note_stored_mutex(Run *run, State *state, const Call *at, const Term *address, const Term *pointer)
{
    if (pointer->kind != TERM_FRESH || term_object(address)->kind == TERM_LOCAL ||
        state_load(&run->memory, state, pointer) != run->solver->recursive)
        return;
    const Term *lock = term_content(run->terms, TERM_CURRENT, address);
    emit_mark(run, state, at, (Effect){.kind = EFFECT_RECURSIVE, .subject = lock});
}

void run_mark_lock(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *object = run_operand(run, call, action->a);
    const Term *given = action->b.kind ? run_operand(run, call, action->b) : NULL;
    const Action *checking = model_action(call->callee->model, ACTION_CHECKING);
    if (!given) {
        emit_mark(run, state, call, (Effect){.kind = EFFECT_RECURSIVE, .subject = object});
    } else if (action->b_is_attributes) {
        State *with = run_copy(run, state);
        if (run_assume(run, with, given, run->terms->nonzero)) {
            mark_by_attributes(run, with, call, object, given);
            mark_by_attributes(run, with, call, checking_of(run, object), checking_of(run, given));
        }
        run_drop(run, with);
        remember_if_new(run, state, object, given);
        state->returned = term_constant(run->terms, 0);
    } else {
        mark_if(run, state, call, object, has_number(run, given, action));
        if (checking)
            mark_if(run, state, call, checking_of(run, object), has_number(run, given, checking));
    }
}

void run_note_checking_tag(Run *run, const State *state, const Call *at, const Term *field, gint64 value)
{
    const Action *tag = model_action(sym_model(run->codebase, field->sym), ACTION_CHECKING);
    if (!tag || tag->number != value)
        return;
    while (field->kind == TERM_FIELD && (field->sym->symbol.flags & SYMBOL_SYSTEM))
        field = field->left;
    emit_mark(run, state, at, (Effect){.kind = EFFECT_RECURSIVE, .subject = checking_of(run, field)});
}

/* The actions of models that read, store and return values. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/named.h"

guint32 call_operand_value(const Call *call, Operand operand)
{
    guint index = operand_index(call->callee, operand);
    return index < call->count ? call->values[index] : 0;
}

const Term *run_setting_of(Run *run, const Term *object)
{
    return term_field(run->terms, object, named_made_up(run->codebase, OBJECT_SETTING));
}

static void look_up(Run *run, State *state, const Call *call)
{
    guint64 serial = hash_mix(run->function->id, call->callee->id);
    bool is_repeatable = true;
    for (guint i = 0; i < call->count; i++) {
        serial = hash_mix(serial, call->arguments[i]->hash);
        is_repeatable &= !(call->arguments[i]->flags & TERM_HAS_LOCAL);
    }
    Trace step = run_step(run, call, NULL);
    if (function_is_project(run->function))
        state->returned = run_lookup(run, is_repeatable ? NO_SITE : call->site, serial, &step);
    for (guint i = state->constraint_count; i-- > 0;)
        if (state->constraints[i].term == state->returned && run->layout.blocks[run->block].in_loop)
            state_remove_constraint(state, i);
    if (call->result)
        run_store(run, state, call->result, state->returned);
}

static void dereference(Run *run, const State *state, const Call *call, const Action *action)
{
    const Term *pointer = run_operand(run, call, action->a);
    run_dereference(run, state, call,
                    action->a.kind == OPERAND_THIS || action->by_reference
                        ? state_load(&run->memory, state, pointer)
                        : pointer,
                    call->callee);
}

/* A functor, a function, null, or what another holder of code has. */
static const Term *given_code(Run *run, const State *state, const Call *call, Operand operand)
{
    const Term *given = run_operand(run, call, operand);
    guint32 value = call_operand_value(call, operand);
    bool is_object = value && run->function->body.values[value].kind == VALUE_TYPED;
    Function *functor = is_object ? run_resolve_code(run, state, given, value) : NULL;
    if (functor)
        return term_code(run->terms, functor);
    if (given->kind == TERM_CODE || given->kind == TERM_CONSTANT)
        return given;
    return state_load(&run->memory, state, given);
}

static void hold_code(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *code = given_code(run, state, call, action->a);
    const Term *holder = function_has(call->callee, SYMBOL_METHOD) ? call->arguments[0] : call->result;
    run_havoc(run, state, call);
    if (holder)
        run_store(run, state, holder, code);
}

/* Sets, copies, moves and swaps. A `result` that is no object is the returned value. */
static void transfer(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *to = run_operand(run, call, action->a);
    bool has_source = action->b.kind && operand_index(call->callee, action->b) < call->count;
    const Term *from = has_source ? run_operand(run, call, action->b) : term_constant(run->terms, 0);
    bool is_value = action->kind == ACTION_SET || from->kind == TERM_CONSTANT;
    const Term *value = is_value ? from : state_load(&run->memory, state, from);
    if (action->kind == ACTION_MOVE)
        run_store(run, state, from, term_constant(run->terms, 0));
    else if (action->kind == ACTION_SWAP)
        run_store(run, state, from, state_load(&run->memory, state, to));
    if (action->a.kind == OPERAND_RESULT && !call->result)
        state->returned = value;
    else
        spin_store(run, state, call, to, value);
}

static void give_result(Run *run, State *state, const Call *call, const Term *value)
{
    state->returned = value;
    if (call->result)
        run_store(run, state, call->result, value);
}

/* An object that is passed by value arrives as the address of its copy. */
static const Term *compared_value(Run *run, const State *state, const Call *call, Operand operand)
{
    const Term *given = run_operand(run, call, operand);
    return given->kind == TERM_LOCAL ? state_load(&run->memory, state, given) : given;
}

static void use_slot(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *key = run_operand(run, call, action->a);
    const Term *slot = term_field(run->terms, key, named_made_up(run->codebase, THREAD_SLOT));
    if (action->kind == ACTION_SET_SLOT)
        run_store(run, state, slot, run_operand(run, call, action->b));
    else
        give_result(run, state, call, state_load(&run->memory, state, slot));
}

/* Only two literals tell. */
static void compare_text(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *a = run_operand(run, call, action->a);
    const Term *b = run_operand(run, call, action->b);
    if (term_is_string(a) && term_is_string(b))
        state_assume(&run->memory, state, state->returned, a == b ? run->terms->zero : run->terms->nonzero);
}

void run_value_action(Run *run, State *state, const Call *call, const Action *action)
{
    switch (action->kind) {
    case ACTION_LOAD: {
        bool is_polled =
            run->function->kind == FUNCTION_BODY && run->function->body.blocks[run->block].is_loop_test;
        if (!is_polled && !spin_is_polled(run, state, run_operand(run, call, action->a)))
            give_result(run, state, call, state_load(&run->memory, state, run_operand(run, call, action->a)));
        break;
    }
    case ACTION_SET:
    case ACTION_COPY:
    case ACTION_MOVE:
    case ACTION_SWAP:
        transfer(run, state, call, action);
        break;
    case ACTION_LOAD_SLOT:
    case ACTION_SET_SLOT:
        use_slot(run, state, call, action);
        break;
    case ACTION_CONFIGURE:
        run_store(run, state, run_setting_of(run, run_operand(run, call, action->a)),
                  run_operand(run, call, action->b));
        break;
    case ACTION_HOLD_CODE:
        hold_code(run, state, call, action);
        break;
    case ACTION_DETACH:
        if (action->a.kind == OPERAND_THIS)
            run_store(run, state, call->arguments[0], term_constant(run->terms, 0));
        break;
    case ACTION_RETURN:
        give_result(run, state, call, term_constant(run->terms, action->number));
        break;
    case ACTION_OWN_THREAD:
        give_result(run, state, call, term_constant(run->terms, OWN_THREAD));
        break;
    case ACTION_COMPARE_TEXT:
        compare_text(run, state, call, action);
        break;
    case ACTION_COMPARE:
        state->returned = term_binary(run->terms, OPERATOR_EQ, compared_value(run, state, call, action->a),
                                      compared_value(run, state, call, action->b));
        break;
    case ACTION_INSPECT:
        g_ptr_array_add(run->inspected, (void *)run_operand(run, call, action->a));
        break;
    case ACTION_LOOKUP:
        look_up(run, state, call);
        break;
    case ACTION_DEREFERENCE:
        dereference(run, state, call, action);
        run_havoc(run, state, call);
        break;
    default:
        break;
    }
}

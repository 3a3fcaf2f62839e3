/* Locks that are built from atomic operations. An exchange, a compare-and-swap or a bit that is set gives a
 * hold that is unproven, since the word may be a mere flag. Trying again until it succeeds proves it. A
 * ticket that is drawn and then waited for is a lock too. The engine keeps only those that a taker gives
 * back. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/control_flow.h"

typedef struct {
    const Action *action;
    const Term *word, *value;
    const Term *expected; /* NULL unless it compares */
} Atomic;

static const Term *known_value(Run *run, const State *state, const Term *term)
{
    gint64 number;
    return range_is_single(state_range(&run->memory, state, term), &number)
               ? term_constant(run->terms, number)
               : term;
}

static const Term *operand_value(Run *run, const State *state, const Call *call, Operand operand,
                                 bool is_address)
{
    const Term *given = run_operand(run, call, operand);
    return known_value(run, state, is_address ? state_load(&run->memory, state, given) : given);
}

static bool is_in_array(const Term *address)
{
    return address && (address->kind == TERM_ELEMENT || is_in_array(address->left));
}

/* A loop's body may be looking for a free slot instead. */
bool spin_is_retried(const Run *run, const Term *word)
{
    return run->function->kind == FUNCTION_BODY &&
           (run->function->body.blocks[run->block].is_loop_test ||
            (run->layout.blocks[run->block].in_tight_loop && !is_in_array(word)));
}

bool spin_is_polled(const Run *run, const State *state, const Term *word)
{
    guint place = holds_find(state->holds, state->hold_count, word);
    return place < state->hold_count && run->function->kind == FUNCTION_BODY &&
           run->layout.blocks[run->block].in_loop && (state->holds[place].mode & HOLD_HOME_MADE) &&
           !(state->holds[place].mode & HOLD_UNPROVEN);
}

void spin_forget_tests(State *state, const Term *word)
{
    for (guint i = state->constraint_count; i-- > 0;) {
        const Term *tested = term_operand(state->constraints[i].term);
        if (term_is_content(tested) && tested->left == word)
            state_remove_constraint(state, i);
    }
}

/* What a wrapper is given to store, its caller knows. */
static bool is_left_to_caller(const Run *run, const Term *value)
{
    return value->kind == TERM_PARAMETER && run->function->body.op_count <= WRAPPER_OPS;
}

/* Whether it stores what it expects with a bit more, which the path has seen to be clear. */
static bool adds_bit(Run *run, const State *state, const Atomic *atomic)
{
    const Term *value = atomic->value;
    if (!term_applies(value, OPERATOR_OR) || value->left != atomic->expected)
        return false;
    const Term *bit = term_binary(run->terms, OPERATOR_AND, value->left, value->right);
    return state_range(&run->memory, state, bit) == run->terms->zero;
}

/* Whether it adds one to what it expects, having seen that this is not some value, as a writer's mark. */
static bool adds_reader(Run *run, const State *state, const Atomic *atomic)
{
    const Term *sum = atomic->value;
    while (sum->kind == TERM_BINARY && operator_is_conversion((Operator)sum->number))
        sum = sum->left;
    if (!term_applies(sum, OPERATOR_ADD) || sum->right->number != 1 || sum->left != atomic->expected)
        return false;
    for (guint i = 0; i < state->constraint_count; i++)
        if (term_operand(state->constraints[i].term) == term_operand(atomic->expected))
            return range_has(state_range(&run->memory, state, atomic->expected), 0);
    return false;
}

static bool awaits_zero(const Run *run, const Atomic *atomic)
{
    return atomic->expected && term_is_zero(atomic->expected) && spin_is_retried(run, atomic->word);
}

/* An attempt whose result nobody looks at is a mere store. */
static bool drops_result(const Run *run, const Call *call)
{
    if (!call->op)
        return false;
    const Value *target = &run->function->body.values[call->op->target];
    return !call->op->target || (target->kind == VALUE_LOCAL && run->function->kind == FUNCTION_BODY &&
                                 !run->layout.is_read[target->number]);
}

bool spin_is_mere_store(const Run *run, const Call *call, const Hold *hold)
{
    return hold->awaits_mark && drops_result(run, call);
}

/* A pointer is exchanged for the data that it held, unless it is only ever put in place of null. */
static bool may_take(Run *run, const State *state, const Call *call, const Atomic *atomic)
{
    const Term *value = atomic->value;
    const Sym *sym = term_sym(atomic->word);
    Update update = atomic->action->update;
    if (term_is_zero(value) || (update != UPDATE_SWAP && update != UPDATE_OR) ||
        (call->op && !call->op->target) || (!atomic->action->c_is_address && drops_result(run, call)))
        return false;
    if (atomic->expected && atomic->expected->kind == TERM_CONSTANT && value->kind == TERM_CONSTANT &&
        atomic->expected->number)
        return false; /* a change of state, such as from held to contended */
    if (awaits_zero(run, atomic))
        return true;
    if (sym && (sym->symbol.flags & SYMBOL_POINTER))
        return false;
    return value->kind == TERM_CONSTANT || is_left_to_caller(run, value) || adds_bit(run, state, atomic) ||
           adds_reader(run, state, atomic);
}

static void note_old_value(Run *run, State *state, const Call *call, const Action *action)
{
    if (action->c_is_address)
        run_store(run, state, run_operand(run, call, action->c), run_fresh(run, call->site, 2, 0));
}

/* An exchange leaves its value, and any other update something that depends on the old one. */
static State *update_only(Run *run, State *state, const Call *call, const Atomic *atomic)
{
    const Action *action = atomic->action;
    bool is_known =
        action->update == UPDATE_SWAP &&
        (term_is_zero(atomic->value) || (!atomic->expected && atomic->value->kind == TERM_PARAMETER));
    const Term *value = is_known ? atomic->value : run_changed(run, atomic->word);
    if (action->update == UPDATE_OR) {
        state_store(&run->memory, state, atomic->word, value); /* a holder may note that others wait */
        return state;
    }
    run_havoc(run, state, call);
    spin_store(run, state, call, atomic->word, value);
    note_old_value(run, state, call, action);
    return state;
}

/* Says what the update gives when it has taken the word, or when it has not. False if it cannot give that. */
static bool give_result(Run *run, State *state, const Call *call, const Atomic *atomic, bool has_taken)
{
    Terms *terms = run->terms;
    const Action *action = atomic->action;
    const Term *free = atomic->expected ? atomic->expected : term_constant(terms, 0);
    const Term *old = run_fresh(run, call->site, 0, 0);
    const Term *compared =
        action->update == UPDATE_OR ? term_binary(terms, OPERATOR_AND, old, atomic->value) : old;
    if (action->yield == YIELD_SUCCESS)
        state->returned = term_constant(terms, has_taken);
    else
        state->returned = has_taken && action->update == UPDATE_SWAP ? free : old;
    return state_assume(&run->memory, state, term_binary(terms, OPERATOR_EQ, compared, free),
                        has_taken ? terms->nonzero : terms->zero);
}

static void store_taken(Run *run, State *state, const Atomic *atomic)
{
    bool is_whole = atomic->action->update == UPDATE_SWAP;
    state_store(&run->memory, state, atomic->word, is_whole ? atomic->value : run_changed(run, atomic->word));
}

/* A flag that is known to be set already, as it is when exit() comes back to it, stays so. */
static State *take(Run *run, State *state, const Call *call, const Atomic *atomic)
{
    const Term *old = state_load(&run->memory, state, atomic->word);
    bool is_flag = atomic->action->update == UPDATE_SWAP && atomic->action->yield == YIELD_OLD &&
                   !atomic->expected &&
                   !(run->function->kind == FUNCTION_BODY && run->layout.blocks[run->block].in_loop);
    Hold hold = run_hold(run, call, atomic->word, HOLD_SPIN | HOLD_UNPROVEN);
    hold.mode |= adds_reader(run, state, atomic) ? HOLD_SHARED : 0;
    hold.mark = atomic->value->kind == TERM_CONSTANT ? (guint8)atomic->value->number : 0;
    hold.awaits_mark = is_left_to_caller(run, atomic->value) && !awaits_zero(run, atomic);
    store_taken(run, state, atomic);
    run_acquire(run, state, hold);
    if (give_result(run, state, call, atomic, true) &&
        (!is_flag || run_assume(run, state, old, run->terms->zero)))
        return state;
    run_drop(run, state);
    return NULL;
}

static State *fail_to_take(Run *run, State *state, const Call *call, const Atomic *atomic)
{
    bool is_free = run->frame && replay_is_alone(run) && !state_may_hold(state, atomic->word);
    const Term *old = state_load(&run->memory, state, atomic->word);
    is_free &= range_has(state_range(&run->memory, state, old), 0);
    store_taken(run, state, atomic);
    note_old_value(run, state, call, atomic->action);
    if (!is_free && give_result(run, state, call, atomic, false))
        return state;
    run_drop(run, state);
    return NULL;
}

/* A wrapper's way to succeed for a caller that expects something other than zero. */
static State *change_state(Run *run, State *state, const Call *call, const Atomic *atomic)
{
    store_taken(run, state, atomic);
    if (run_assume(run, state, atomic->expected, run->terms->nonzero) &&
        give_result(run, state, call, atomic, true))
        return state;
    run_drop(run, state);
    return NULL;
}

State *run_update(Run *run, State *state, const Call *call, const Action *action)
{
    Atomic atomic = {action, .word = run_operand(run, call, action->a)};
    atomic.value = action->b.kind ? operand_value(run, state, call, action->b, action->b_is_address)
                                  : term_constant(run->terms, 1);
    atomic.expected =
        action->c.kind ? operand_value(run, state, call, action->c, action->c_is_address) : NULL;
    bool tells = action->yield == YIELD_OLD || action->yield == YIELD_SUCCESS;
    if (!tells || !may_take(run, state, call, &atomic))
        return update_only(run, state, call, &atomic);
    State *others = fail_to_take(run, run_copy(run, state), call, &atomic);
    if (atomic.expected && is_left_to_caller(run, atomic.expected)) {
        others = states_append(others, change_state(run, run_copy(run, state), call, &atomic));
        run_assume(run, state, atomic.expected, run->terms->zero);
    }
    return states_append(take(run, state, call, &atomic), others);
}

State *run_spin(Run *run, State *state, const Call *call, const Action *action)
{
    Action exchange = {.a = action->a, .b = action->b, .update = UPDATE_SWAP};
    exchange.yield = action->attempt == ATTEMPT_NONZERO ? YIELD_SUCCESS : YIELD_OLD;
    return run_update(run, state, call, &exchange);
}

bool spin_learn_mark(Run *run, const State *before, const Call *call, const Snapshot *outcome, Hold *hold)
{
    const Term *value = NULL;
    for (guint i = 0; i < outcome->cell_count; i++)
        if (outcome->cells[i].address == hold->lock)
            value = known_value(run, before, run_translate(run, before, call, outcome->cells[i].value));
    if (!value)
        return false;
    hold->awaits_mark = value->kind != TERM_CONSTANT;
    hold->mark = hold->awaits_mark ? 0 : (guint8)value->number;
    return hold->awaits_mark ? is_left_to_caller(run, value) : value->number != 0;
}

bool spin_waits_for(const Run *run, const Snapshot *outcome, const Term *term)
{
    return outcome->hold_count && term->kind == TERM_INITIAL && run->function->kind == FUNCTION_BODY &&
           run->layout.blocks[run->block].in_loop &&
           holds_find(outcome->holds, outcome->hold_count, term->left) < outcome->hold_count;
}

static bool summary_takes(Run *run, const State *before, const Call *call, const Summary *summary,
                          const Term *word)
{
    for (guint i = 0; i < summary->effect_count; i++) {
        const Effect *effect = summary->effects[i];
        if (effect->kind == EFFECT_TAKE && !effect_rises(effect) &&
            run_translate(run, before, call, effect->subject) == word)
            return true;
    }
    return false;
}

void spins_forget_retaken(Run *run, const State *before, State *state, const Call *call,
                          const Summary *summary)
{
    for (guint i = run->frame ? 0 : state->hold_count; i-- > 0;) {
        const Hold *hold = &state->holds[i];
        if (hold->leak && (hold->mode & HOLD_SPIN) && summary_takes(run, before, call, summary, hold->lock))
            state_remove_hold(state, i);
    }
}

/* Another constant than the hold's own, such as a once's "done", ends it and gives nothing back. */
void spin_note_store(Run *run, State *state, const Term *address, const Term *value)
{
    guint place = holds_find(state->holds, state->hold_count, address);
    if (place == state->hold_count || !(state->holds[place].mode & HOLD_SPIN))
        return;
    if (value->kind != TERM_CONSTANT || !value->number)
        run_release(run, state, address);
    else if ((guint8)value->number != state->holds[place].mark)
        state_remove_hold(state, place);
}

static bool counts_up(Run *run, const Call *call, const Action *update)
{
    const Term *amount = update->b.kind ? run_operand(run, call, update->b) : term_constant(run->terms, 1);
    return update->update == UPDATE_ADD && (amount->kind != TERM_CONSTANT || (gint32)amount->number > 0);
}

/* For a hold that the store itself will not find. A function that has taken locks is releasing its own. */
static void release_unheld(Run *run, State *state, const Call *call, const Term *word)
{
    bool is_new = term_object(word)->kind == TERM_LOCAL || (term_object(word)->flags & TERM_IS_NEW) ||
                  function_has(run->function, SYMBOL_CONSTRUCTOR) ||
                  function_has(call->callee, SYMBOL_CONSTRUCTOR);
    if (word->sym && word->sym->is_spun_on && !is_new && !state_holds(state, word) &&
        (!run->has_locked || state_may_hold(state, word)))
        run_release(run, state, word);
}

void spin_store(Run *run, State *state, const Call *call, const Term *word, const Term *value)
{
    const Action *update = model_action(call->callee->model, ACTION_UPDATE);
    if (term_is_zero(value) || (update && update->update != UPDATE_SWAP && !counts_up(run, call, update)))
        release_unheld(run, state, call, word);
    run_store(run, state, word, value);
}

static bool leads_to(const Body *body, guint32 block, const Op *op)
{
    g_autofree bool *reached = blocks_reached(body, block, G_MAXUINT32);
    return reached[op_block(body, op) - body->blocks];
}

/* Whether the other way tries again, and this one does not. */
static bool ends_retries(const Run *run, const Hold *hold, guint edge)
{
    const Body *body = &run->function->body;
    const Block *block = &body->blocks[run->block];
    const Op *op = hold->taken->op;
    return hold->taken->function == run->function && op && op_block(body, op) && term_is_entry(hold->lock) &&
           !is_in_array(hold->lock) && !leads_to(body, block->next[edge], op) &&
           leads_to(body, block->next[!edge], op);
}

void spins_decided(Run *run, State *state, guint edge)
{
    for (guint i = 0; i < state->hold_count && run->layout.blocks[run->block].in_loop; i++) {
        Hold hold = state->holds[i];
        if (!(hold.mode & HOLD_UNPROVEN) || hold.awaits_mark || !ends_retries(run, &hold, edge))
            continue;
        state_remove_hold(state, i);
        hold.mode &= ~(guint)HOLD_UNPROVEN;
        run_take(run, state, hold);
        return;
    }
}

static bool some_way_waits_for(const State *outcomes, const Term *word)
{
    for (; outcomes; outcomes = outcomes->next)
        for (guint i = 0; i < outcomes->hold_count; i++)
            if (outcomes->holds[i].lock == word && !(outcomes->holds[i].mode & HOLD_UNPROVEN))
                return true;
    return false;
}

/* A caller can try again only if it learns how the try went. */
static bool is_try_wrapper(Run *run, const State *outcome, const Hold *hold)
{
    bool tells = run_result(run, outcome)->kind == TERM_CONSTANT || hold->awaits_mark;
    return run->function->body.op_count <= (tells ? WRAPPER_OPS : WRAPPER_OPS / 4);
}

bool spins_settle(Run *run)
{
    bool has_changed = false;
    for (State *state = run->outcomes; state; state = state->next) {
        for (guint i = state->hold_count; i-- > 0;) {
            Hold *hold = &state->holds[i];
            bool is_fast_path = (hold->mode & HOLD_UNPROVEN) && some_way_waits_for(run->outcomes, hold->lock);
            bool is_flag = (hold->mode & HOLD_UNPROVEN) && !is_fast_path && !is_try_wrapper(run, state, hold);
            hold->mode &= is_fast_path ? ~(guint)HOLD_UNPROVEN : ~0U;
            if (is_flag)
                state_remove_hold(state, i);
            has_changed |= is_fast_path || is_flag;
        }
    }
    return has_changed;
}

/* Calls: finding the callee, and deciding whether a model, a summary or nothing speaks for it. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/writes.h"

#include <string.h>

enum { SMALL_OPS = 12, SMALL_BLOCKS = 8, CONSTRUCTOR_OPS = 64 };

static bool passes_lookup(const Call *call)
{
    for (guint i = 0; i < call->count; i++)
        if (call->arguments[i]->flags & TERM_IS_LOOKUP)
            return true;
    return false;
}

static bool passes_code(const Run *run, const Call *call)
{
    for (guint i = 0; i < call->count; i++)
        if (call->values[i] && run->function->body.values[call->values[i]].is_code)
            return true;
    return false;
}

/* Whether the caller can learn a value from the callee at little cost. */
static bool is_small_helper(const Call *call)
{
    const Function *callee = call->callee;
    bool builds_local = function_has(callee, SYMBOL_CONSTRUCTOR) && function_is_project(callee) &&
                        call->count && call->arguments[0]->kind == TERM_LOCAL;
    bool gives_anything = !call->op || call->op->target || call->written || writes_name_any(callee->writes);
    return gives_anything && callee->body.op_count <= (builds_local ? CONSTRUCTOR_OPS : SMALL_OPS) &&
           callee->body.block_count <= SMALL_BLOCKS;
}

static bool is_worth_summarising(Run *run, const Call *call)
{
    Function *callee = call->callee;
    if (function_has_effects(run->codebase, callee) || (callee->traits & TRAIT_ROOT) || passes_lookup(call))
        return true;
    if (callee->kind != FUNCTION_BODY)
        return false;
    return (callee->calls_pointer && passes_code(run, call)) || is_small_helper(call);
}

/* Whoever gets a closure may call it, and so change the locals that it points to. */
static void forget_captured(Run *run, State *state, const Call *call, const Term *closure)
{
    for (guint i = 0; i < state->cell_count; i++) {
        const Term *captured = state->cells[i].value;
        if (captured->kind != TERM_LOCAL || !term_is_within(state->cells[i].address, closure))
            continue;
        for (guint k = 0; k < state->cell_count; k++)
            if (state->cells[k].address == captured && state->cells[k].value->kind == TERM_CONSTANT)
                state->cells[k].value = run_fresh(run, call->site, captured->hash, 0);
    }
}

static bool is_closure(const Run *run, guint32 value)
{
    return value && run->function->body.values[value].kind == VALUE_TYPED;
}

/* A system function may move from a local that is not its first argument. */
static void havoc_local(Run *run, State *state, const Call *call, guint index)
{
    bool may_move = index > 0 && call->callee && function_has(call->callee, SYMBOL_SYSTEM);
    state_store(&run->memory, state, call->arguments[index],
                run_fresh(run, call->site, index + 1, may_move ? TERM_IS_MOVED : 0));
}

/* What happens to an object of the project's own class, the callee's writes say. */
static void havoc_shared(Run *run, State *state, const Term *address)
{
    const Sym *sym = term_sym(address);
    if (sym && (!sym->type || (sym->type->symbol.flags & SYMBOL_SYSTEM)))
        state_store(&run->memory, state, address, run_changed(run, address));
    else if (!sym && term_object(address)->kind == TERM_PARAMETER &&
             term_object(address)->number < MAX_ARGUMENTS)
        run->overwrites |= 1U << term_object(address)->number; /* it may be a caller's local */
}

void run_havoc(Run *run, State *state, const Call *call)
{
    for (guint i = 0; i < call->count; i++) {
        const Term *address = call->arguments[i];
        bool is_written = call->written >> i & 1;
        bool writes_local = is_written && term_object(address)->kind == TERM_LOCAL;
        if (writes_local || is_closure(run, call->values[i]))
            forget_captured(run, state, call, address);
        if (writes_local)
            havoc_local(run, state, call, i);
        else if (is_written)
            havoc_shared(run, state, address);
    }
}

static State *skip(Run *run, State *state, const Call *call)
{
    const Function *callee = call->callee;
    if (callee && function_has(callee, SYMBOL_NORETURN)) {
        run_drop(run, state);
        return NULL;
    }
    if (callee && callee->kind == FUNCTION_OUTSIDE && call->count && call->op &&
        (call->op->flags & OP_IMPLICIT))
        guards_end_unseen(run, state, call->arguments[0]);
    for (guint i = 0; callee && callee->kind == FUNCTION_BODY && state->hold_count && i < call->count; i++)
        if (call->written >> i & 1)
            spin_note_store(run, state, call->arguments[i], run_changed(run, call->arguments[i]));
    run_havoc(run, state, call);
    run_invalidate(run, state, call);
    run_note_writes(run, call);
    bool is_status =
        !callee || (callee->kind == FUNCTION_OUTSIDE && !function_has(callee, SYMBOL_INERT) &&
                    !function_is_standard(callee) && !model_action(callee->model, ACTION_RELIABLE));
    state->returned = run_fresh(run, call->site, 0, is_status ? TERM_IS_STATUS : 0);
    if (call->result)
        state_store(&run->memory, state, call->result, state->returned);
    return state;
}

static const Instance *instance_of(const Run *run, Function *callee, Context context)
{
    bool takes_over = !run->frame && !function_is_wide(run->function) && callee != run->function;
    Question question = {.kind = ASK_SUMMARY, .number = takes_over, .function = callee, .context = context};
    return run_ask(run, question).instance;
}

static void note_held(const Run *run, const State *state, guint32 site)
{
    const Term *locks[MAX_HOLDS];
    guint count = 0;
    for (guint i = 0; i < state->hold_count; i++)
        if (!(state->holds[i].mode & HOLD_SHARED))
            locks[count++] = state->holds[i].lock;
    run_ask(run, (Question){.kind = TELL_CALL, .number = site, .terms = locks, .term_count = count});
}

/* The callee's summary, in the context that this call gives it if that makes a difference. */
static const Instance *instance_for(Run *run, const State *state, const Call *call)
{
    const Instance *generic = instance_of(run, call->callee, (Context){0});
    if (run->frame)
        return generic;
    Binding bindings[MAX_BINDINGS];
    Context context = run_context(run, state, call, &generic->summary, bindings);
    return context.count ? instance_of(run, call->callee, context) : generic;
}

static void forget_closures(Run *run, State *states, const Call *call)
{
    for (State *state = states; state; state = state->next)
        for (guint i = 0; i < call->count; i++)
            if (is_closure(run, call->values[i]))
                forget_captured(run, state, call, call->arguments[i]);
}

static State *apply_body(Run *run, State *state, const Call *call)
{
    const Instance *instance = instance_for(run, state, call);
    for (guint i = 0; i < call->count; i++)
        if (instance->summary.dereferences >> i & 1)
            run_dereference(run, state, call, call->arguments[i], call->callee);
    Call applied = *call;
    applied.is_recursive = !instance->is_final;
    State *states = run_apply(run, state, &applied, &instance->summary);
    run_note_writes(run, call);
    if (!function_has(call->callee, SYMBOL_LAMBDA))
        forget_closures(run, states, call);
    if (!function_has(call->callee, SYMBOL_NORETURN))
        return states;
    run_drop(run, states);
    return NULL;
}

State *run_summarised(Run *run, State *state, const Call *call)
{
    bool is_in_sight = call->callee && call->callee->kind != FUNCTION_OUTSIDE;
    if (is_in_sight && run->solver->options.tracks_orders && (run->has_locked || state->hold_count))
        note_held(run, state, call->site);
    if (is_in_sight && is_worth_summarising(run, call))
        return apply_body(run, state, call);
    return skip(run, state, call);
}

State *run_body_or_nothing(Run *run, State *state, const Call *call)
{
    return run->frame && call->callee ? replay_call(run, state, call) : run_summarised(run, state, call);
}

static State *run_callee(Run *run, State *state, const Call *call)
{
    const Model *model = call->callee->model;
    if (model)
        return run_model(run, state, call, model);
    if (call->callee->kind == FUNCTION_OUTSIDE)
        return run_outside(run, state, call);
    return run_body_or_nothing(run, state, call);
}

/* A body that only throws would otherwise end the caller's path. */
static bool returns_by_model(const Function *callee)
{
    return function_never_throws(callee) && (callee->traits & TRAIT_THROWS) &&
           !(callee->traits & (TRAIT_EXITS | TRAIT_ENDS));
}

/* The row gives the exceptions, and all else is as it would be without it. */
static State *run_with_throw_model(Run *run, State *state, const Call *call)
{
    bool returns = run_throw_model(run, state, call);
    State *spare = returns_by_model(call->callee) ? run_copy(run, state) : NULL;
    Call rest = *call;
    rest.never_throws = true;
    State *states = run_callee(run, state, &rest);
    if (spare && !states)
        states = skip(run, g_steal_pointer(&spare), call);
    run_drop(run, spare);
    if (!returns)
        run_drop(run, g_steal_pointer(&states));
    return states;
}

State *run_call(Run *run, State *state, Call *call)
{
    if (!call->callee)
        return skip(run, state, call);
    traits_compute(run->codebase, call->callee);
    return call->callee->throw_model ? run_with_throw_model(run, state, call) : run_callee(run, state, call);
}

static void add_argument(Call *call, const Term *term, guint32 value, bool is_written)
{
    if (call->count == MAX_ARGUMENTS)
        return;
    call->written |= (guint32)is_written << call->count;
    call->values[call->count] = value;
    call->arguments[call->count++] = term;
}

static void add_closure(Run *run, Call *call, const Term *object, guint32 value)
{
    if (call->callee && call->callee->kind == FUNCTION_CHOICE && call->callee->choice == CHOICE_FUNCTOR)
        add_argument(call, is_closure(run, value) ? object : run_fresh(run, call->site, G_MAXUINT16, 0), 0,
                     false);
}

State *run_callback(Run *run, State *state, const Call *call, guint index, guint first)
{
    if (index >= call->count)
        return state;
    Call inner = {.op = call->op, .site = call->site, .through = call->callee, .evidence = call->evidence};
    inner.callee = run_resolve_code(run, state, call->arguments[index], call->values[index]);
    inner.result = index == 0 ? call->result : NULL;
    inner.never_throws = call->callee->throw_model || model_action(call->callee->model, ACTION_NEVER_THROW);
    add_closure(run, &inner, call->arguments[index], call->values[index]);
    for (guint i = first; i < call->count; i++)
        add_argument(&inner, call->arguments[i], call->values[i], call->written >> i & 1);
    return run_call(run, state, &inner);
}

/* A replay can know the variable or field that `this` was read from, which may point to a derived class. */
static Function *narrowed_targets(Run *run, Sym *method, const Term *object, Function *targets)
{
    const Sym *pointer = run->frame && term_is_content(object) ? term_sym(object->left) : NULL;
    if (!pointer || !(pointer->symbol.flags & SYMBOL_POINTER) || !pointer->type || !targets ||
        !class_derives(run->codebase, pointer->type, method->owner))
        return targets;
    Function *fewer = replay_virtual_targets(run, method, pointer->type);
    return fewer->target_count < targets->target_count ? fewer : targets;
}

static Function *virtual_callee(Run *run, const State *state, const Op *op, guint32 site)
{
    Sym *method = run->function->syms[run->function->body.values[op->value].symbol];
    const Term *object = run_evaluate(run, state, op_argument(run->function, op, 0), site);
    Sym *type = run_exact_type(run, object);
    Function *exact =
        type ? run_ask(run, (Question){.kind = ASK_OVERRIDER, .sym = method, .type = type}).function : NULL;
    return exact ? exact : narrowed_targets(run, method, object, run->function->callees[site]);
}

static void resolve_callee(Run *run, const State *state, Call *call)
{
    const Op *op = call->op;
    if (run->function->body.values[op->value].kind == VALUE_FUNCTION) {
        call->callee = op->flags & OP_VIRTUAL ? virtual_callee(run, state, op, call->site)
                                              : run->function->callees[call->site];
        return;
    }
    const Term *pointer = run_evaluate(run, state, op->value, call->site);
    run_dereference(run, state, call, pointer, NULL);
    call->callee = run_resolve_code(run, state, pointer, op->value);
    add_closure(run, call, pointer, op->value);
}

static bool may_throw_anything(const Function *callee)
{
    return !callee ||
           (!function_has(callee, SYMBOL_NOEXCEPT) && !model_describes_call(function_throw_model(callee)));
}

/* For an exception that nobody has seen. A call that releases a lock is not taken to throw before it has.
 * Consumes `before`. */
static void enter_clauses(Run *run, State *before, const State *after, const Op *op)
{
    bool has_released =
        after && (after->hold_count < before->hold_count || after->released_count > before->released_count);
    run_enter_clauses(run, has_released ? after : before, op);
    run_drop(run, before);
}

/* A lock's own function, or a direct wrapper of one. */
static bool is_lock_step(const Function *callee)
{
    return (callee->traits & TRAIT_LOCKS) && (!function_is_project(callee) || (callee->traits & TRAIT_ROOT));
}

static bool locks_first(const Function *function, guint32 block)
{
    const Block *at = &function->body.blocks[block];
    for (guint32 site = at->first_op; site < at->first_op + at->op_count; site++)
        if (function->callees[site] && is_lock_step(function->callees[site]))
            return true;
    return at->end == END_JUMP && !at->op_count && at->next[0] > block && locks_first(function, at->next[0]);
}

/* A question such as is_threaded(), whose answer decides whether to lock or unlock. */
static bool decides_lock(const Run *run, const Call *call)
{
    const Function *callee = call->callee;
    if (!callee || !callee->sym || model_describes_call(callee->model) ||
        model_action(callee->model, ACTION_REPORT))
        return false;
    const Block *block = &run->function->body.blocks[run->block];
    bool is_plain = !call->count || (call->count == 1 && !call->written && term_is_entry(call->arguments[0]));
    bool is_last = call->site + 1 == block->first_op + block->op_count;
    bool is_tested = is_last && block->end == END_BRANCH && !block->is_loop_test;
    return is_plain && is_tested &&
           (locks_first(run->function, block->next[0]) || locks_first(run->function, block->next[1]));
}

/* Asked twice, it gets one answer. An answer that is a variable's value needs no such help. */
static State *repeat_answer(Run *run, State *states, const Call *call)
{
    const Term *question = term_global(run->terms, call->callee->sym);
    question = call->count ? term_element(run->terms, question, call->arguments[0]) : question;
    const Term *answer = term_content(run->terms, TERM_INITIAL, question);
    State *results = NULL;
    for (State *state; (state = states_pop(&states));) {
        const Term *given = state->returned;
        if ((given->flags & TERM_IS_LOOKUP) || (given->kind != TERM_CONSTANT && term_is_entry(given))) {
            results = states_append(results, state);
        } else if (run_assume(run, state, answer, state_range(&run->memory, state, given))) {
            state->returned = given->kind == TERM_CONSTANT ? given : answer;
            results = states_append(results, state);
        } else {
            run_drop(run, state);
        }
    }
    return results;
}

static void evaluate_arguments(Run *run, const State *state, Call *call)
{
    if (call->count + call->op->argument_count > MAX_ARGUMENTS && call->callee &&
        function_is_project(call->callee))
        run_note_loss(run, LOSS_ARGUMENTS);
    for (guint i = 0; i < call->op->argument_count; i++) {
        guint32 value = op_argument(run->function, call->op, i);
        const Term *term =
            value ? run_evaluate(run, state, value, call->site) : run_fresh(run, call->site, i + 64, 0);
        add_argument(call, term, value, op_writes_argument(call->op, i));
    }
}

static State *store_returned(Run *run, State *states, const Call *call, const Term *target)
{
    if (decides_lock(run, call))
        states = repeat_answer(run, states, call);
    for (State *state = states; state; state = state->next)
        run_store(run, state, target, state->returned);
    return states;
}

State *run_call_op(Run *run, State *state, const Op *op, guint32 site)
{
    Call call = {.op = op, .site = site};
    resolve_callee(run, state, &call);
    evaluate_arguments(run, state, &call);
    if ((op->flags & OP_IMPLICIT) && call.count && term_is_zero(call.arguments[0]))
        return state; /* deleting a null pointer */
    const Term *target = op->target ? run_evaluate(run, state, op->target, site) : NULL;
    call.result = op->flags & OP_OBJECT ? target : NULL;
    State *before =
        run->layout.catcher[op->scope] && may_throw_anything(call.callee) ? run_copy(run, state) : NULL;
    if (run->frame)
        replay_before_call(run, state, &call);
    State *states = run_call(run, state, &call);
    run->site = site;
    if (before)
        enter_clauses(run, before, states, op);
    if (run->frame)
        replay_after_call(run, states, &call);
    return target && !call.result ? store_returned(run, states, &call, target) : states;
}

/* Running a model in place of a body. The actions on values are in value_actions.c, those on threads in
 * thread_actions.c, and those on locks in locks/. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/named.h"
#include "rules/models/aspects.h"

void run_emit_modelled(Run *run, const State *state, const Call *call, Effect effect, guint16 evidence)
{
    Trace step = run_step(run, call, NULL);
    step.evidence |= evidence;
    effect.path = &step;
    if (effect.kind == EFFECT_THROW)
        run_throw(run, state, call->op, &effect);
    else if (effect.kind == EFFECT_THREAD_END)
        run_end_thread(run, state, call->op, &effect);
    else
        run_emit(run, state, effect);
}

static State *end_path(Run *run, State *state, bool ends)
{
    if (!ends)
        return state;
    run_drop(run, state);
    return NULL;
}

static Effect exit_effect(Run *run, const Call *call, Ending ending)
{
    return (Effect){
        .kind = EFFECT_EXIT, .mode = (guint8)ending, .subject = term_code(run->terms, call->callee)};
}

/* Whether the call can get past the abort that its operand asks for. An older overload may lack that. */
static bool skips_abort(Run *run, State *state, const Call *call, const Action *action)
{
    return operand_index(call->callee, action->b) >= call->count ||
           run_assume(run, state, run_operand(run, call, action->b), run->terms->zero);
}

/* Only a replay looks at this. It is in the digest of a function that has the model. */
static guint16 replacement_evidence(Run *run, const Action *action)
{
    const Sym *field =
        run->frame && action->replaced_by ? named_field(run->codebase, action->replaced_by) : NULL;
    return field && flow_holds(field, FLOW_CODE) ? EVIDENCE_ALLOWED_FOR : 0;
}

/* With a status operand, as error() has, the call ends the process if that is not zero, and else returns. */
static State *exit_process(Run *run, State *state, const Call *call, const Action *action)
{
    const Term *status = action->a.kind ? run_operand(run, call, action->a) : NULL;
    State *ending = run_copy(run, state);
    bool runs_handlers = action->ending != ENDING_ABRUPT && skips_abort(run, ending, call, action);
    guint16 evidence = (action->always || status ? 0 : EVIDENCE_MODEL) | replacement_evidence(run, action);
    if (runs_handlers && (!status || run_assume(run, ending, status, run->terms->nonzero)))
        run_emit_modelled(run, ending, call, exit_effect(run, call, action->ending), evidence);
    run_drop(run, ending);
    bool returns = !action->always && (!status || run_assume(run, state, status, run->terms->zero));
    return end_path(run, state, !returns);
}

/* Whether the path has asked about the container, as with count() before at(). */
static bool is_checked(Run *run, const State *state, const Call *call, const Action *action)
{
    return action->b.kind && state->has_branched &&
           g_ptr_array_find(run->inspected, run_operand(run, call, action->b), NULL);
}

static Tests modelled_tests(const Call *call, const Action *action)
{
    if (action->always)
        return TESTS_OPEN;
    return function_is_standard(call->callee) ? TESTS_OTHER : TESTS_STATUS;
}

/* An operand's class takes the place of the first name. */
static Exception modelled_exception(const Run *run, const Call *call, const Action *action)
{
    guint32 object = call_operand_value(call, action->a);
    Sym *class = object ? class_built_in(run->function, object) : NULL;
    return (Exception){.type = class, .names = action->names + (class && action->names[1])};
}

static bool is_built_or_destroyed(const Frame *frame, const Term *object)
{
    for (; frame; frame = frame->parent)
        if (function_has(frame->function, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR) && frame->call.count &&
            frame->call.arguments[0] == object)
            return true;
    return false;
}

/* A summary does not know its callers, so it only offers the exception, and a replay decides. */
static void throw_in_destructor(Run *run, const State *state, const Call *call, Effect thrown)
{
    if (!run->frame)
        run_emit_modelled(run, state, call, thrown, EVIDENCE_ALLOWED_FOR);
    else if (call->count && is_built_or_destroyed(run->frame, call->arguments[0]))
        run_emit_modelled(run, state, call, thrown, 0);
}

static State *throw_exception(Run *run, State *state, const Call *call, const Action *action)
{
    if (function_has(call->callee, SYMBOL_NOEXCEPT))
        return state;
    Effect thrown = {.kind = EFFECT_THROW,
                     .exception = modelled_exception(run, call, action),
                     .tests = (guint8)modelled_tests(call, action)};
    if (action->in_destructor) {
        throw_in_destructor(run, state, call, thrown);
        return state;
    }
    bool is_allowed_for = is_checked(run, state, call, action);
    guint16 evidence = (action->always ? 0 : EVIDENCE_MODEL) | (is_allowed_for ? EVIDENCE_ALLOWED_FOR : 0);
    /* The standard library's own use of at() and its kin is its own business. */
    if (!function_is_standard(run->function))
        run_emit_modelled(run, state, call, thrown, evidence);
    return end_path(run, state, action->always && !is_allowed_for);
}

bool run_throw_model(Run *run, const State *state, const Call *call)
{
    const Model *model = call->callee->throw_model;
    State *going_on = run_copy(run, state);
    for (guint i = 0; going_on && !call->never_throws && i < model->action_count; i++)
        if (model->actions[i].kind == ACTION_THROW)
            going_on = throw_exception(run, going_on, call, &model->actions[i]);
    bool returns = going_on;
    run_drop(run, going_on);
    return returns;
}

static bool owns_nothing(Run *run, const State *state, const Term *owner)
{
    const Term *owned = state_load(&run->memory, state, owner);
    return (owned->flags & TERM_IS_MOVED) || state_range(&run->memory, state, owned) == run->terms->zero;
}

/* A copy of a pointer that still stands elsewhere is not the last owner. */
static State *release_share(Run *run, State *state, const Call *call)
{
    const Term *owned = state_load(&run->memory, state, call->arguments[0]);
    Call last = {
        .op = call->op, .site = call->site, .arguments = {owned}, .count = 1, .through = call->callee};
    last.callee = run_ask(run, (Question){.kind = ASK_POINTEE, .type = call->callee->sym->owner}).function;
    last.evidence = call->evidence | EVIDENCE_OWNER;
    last.destroys = true;
    bool is_copy = owned->kind == TERM_INITIAL && owned->left != call->arguments[0] && term_is_entry(owned) &&
                   state_load(&run->memory, state, owned->left) == owned;
    if (last.callee && !is_copy && !owns_nothing(run, state, call->arguments[0]))
        run_drop(run, run_call(run, run_copy(run, state), &last));
    return state;
}

static void run_hook(Run *run, const State *state, const Call *call, Function *hook)
{
    for (guint i = 0; i < hook->target_count; i++)
        run_hook(run, state, call, hook->targets[i]);
    Call inner = {.op = call->op, .site = call->site, .callee = hook, .through = call->callee};
    if (hook->kind != FUNCTION_CHOICE)
        run_drop(run, run_call(run, run_copy(run, state), &inner));
}

static void run_hooks(Run *run, const State *state, const Call *call, const Action *action)
{
    Question question = {.kind = ASK_HOOKS, .sym = named_made_up(run->codebase, action->names[0])};
    Function *hooks = run_ask(run, question).function;
    if (hooks)
        run_hook(run, state, call, hooks);
}

static State *call_back(Run *run, State *state, const Call *call, const Action *action)
{
    guint index = operand_index(call->callee, action->a);
    if (action->a.kind == OPERAND_THIS)
        return run_callback(run, state, call, index, 1);
    State *called = run_callback(run, run_copy(run, state), call, index, call->count);
    for (State *after = called; after; after = after->next)
        after->returned = state->returned;
    if (action->repeat)
        return states_append(state, called);
    run_drop(run, state);
    return called;
}

/* While one thread waits, the others change whatever they like. */
static void wait_for_others(Run *run, State *state, const Call *call)
{
    const Action *retake = model_action(call->callee->model, ACTION_RETAKE);
    const Term *lock = retake ? run_operand(run, call, retake->a) : NULL;
    run_emit_modelled(run, state, call, (Effect){.kind = EFFECT_WAIT, .subject = lock}, 0);
    for (guint i = 0; i < state->cell_count; i++) {
        Cell *cell = &state->cells[i];
        const Sym *sym = term_sym(cell->address);
        if (cell->value->kind == TERM_CONSTANT && sym && !(sym->symbol.flags & SYMBOL_SYSTEM) &&
            term_object(cell->address)->kind != TERM_LOCAL)
            cell->value = term_content(run->terms, TERM_CURRENT, cell->address);
    }
}

static State *act(Run *run, State *state, const Call *call, const Action *action)
{
    switch (action->kind) {
    case ACTION_EXIT:
        return exit_process(run, state, call, action);
    case ACTION_THROW:
        return call->callee->throw_model ? state : throw_exception(run, state, call, action);
    case ACTION_CALL:
        return call_back(run, state, call, action);
    case ACTION_SHARED_OWNER:
        return call->count ? release_share(run, state, call) : state;
    case ACTION_RECURSIVE:
        run_mark_lock(run, state, call, action);
        return state;
    case ACTION_THREAD:
    case ACTION_JOIN:
    case ACTION_JOIN_HELD:
    case ACTION_RETHROW:
        run_thread_action(run, state, call, action);
        return state;
    case ACTION_NEW_LOCK:
    case ACTION_LOCK_OF:
    case ACTION_KEEP:
    case ACTION_RELEASE_KEPT:
    case ACTION_RELOCK_KEPT:
        return run_library_lock_action(run, state, call, action);
    case ACTION_RUN_HOOKS:
        run_hooks(run, state, call, action);
        return state;
    case ACTION_END_THREAD:
        run_emit_modelled(run, state, call, (Effect){.kind = EFFECT_THREAD_END}, 0);
        return end_path(run, state, true);
    case ACTION_DEFER:
        run_defer(run, state, call, action);
        return state;
    case ACTION_RUN_DEFERRED:
        return run_deferred(run, state, call, action);
    case ACTION_WAIT:
        wait_for_others(run, state, call);
        return state;
    default:
        run_value_action(run, state, call, action);
        return run_lock_action(run, state, call, action);
    }
}

static bool speaks_of_arguments(ActionKind kind)
{
    switch (kind) {
    case ACTION_EXIT:
    case ACTION_THROW:
    case ACTION_DRIVER:
    case ACTION_RETURN:
    case ACTION_LOADER:
    case ACTION_NEVER_THROW:
    case ACTION_FORK:
    case ACTION_RELIABLE:
    case ACTION_COMPUTE:
    case ACTION_REPORT:
    case ACTION_REFER:
    case ACTION_RETAKE:
    case ACTION_CALL_FIELD:
    case ACTION_FIND_SYMBOL:
    case ACTION_CONDITION:
    case ACTION_TAKE_ONE:
    case ACTION_GIVE_ONE:
    case ACTION_START_COUNT:
    case ACTION_RUN_HOOKS:
    case ACTION_LANDING:
        return false;
    default:
        return !action_only_records(kind);
    }
}

/* Whether the model says what happens to the arguments. If not, they may change in any way. */
static bool covers_arguments(const Model *model)
{
    for (guint i = 0; i < model->action_count; i++)
        if (speaks_of_arguments(model->actions[i].kind))
            return true;
    return model_action(model, ACTION_NEVER_THROW) && model->is_builtin;
}

/* The call of the body, less what the model speaks for. */
static Call call_of_body(const Call *call, const Model *model)
{
    Call body = *call;
    body.keeps_objects = model_action(model, ACTION_CONSUME);
    body.never_throws = call->callee->throw_model || model_action(model, ACTION_NEVER_THROW) ||
                        (model->rest && (call->never_throws || model_speaks_of_throwing(model)));
    body.never_exits = model->rest && model_action(model, ACTION_EXIT);
    body.only_endings = model->rest == REST_ENDINGS;
    return body;
}

static void run_body_aside(Run *run, const State *states, const Call *call, const Model *model)
{
    if (model->rest == REST_ENDINGS && !(call->callee->traits & (TRAIT_EXITS | TRAIT_THROWS)))
        return;
    Call body = call_of_body(call, model);
    for (const State *state = states; state; state = state->next)
        run_drop(run, run_body_or_nothing(run, run_copy(run, state), &body));
}

static State *follow_body(Run *run, State *state, const Call *call, const Model *model)
{
    Call body = call_of_body(call, model);
    const Term *said = model->rest && model_speaks_of_result(model) ? state->returned : NULL;
    State *states = run_body_or_nothing(run, state, &body);
    for (State *after = states; after && said; after = after->next)
        after->returned = said;
    for (State *after = states; after && body.keeps_objects; after = after->next)
        for (guint i = function_has(call->callee, SYMBOL_METHOD); i < call->count; i++)
            if ((call->written >> i & 1) && term_object(call->arguments[i])->kind == TERM_LOCAL)
                run_store(run, after, call->arguments[i], run_fresh(run, call->site, i + 1, TERM_IS_MOVED));
    return states;
}

static void release_missing(Run *run, State *state, const State *after)
{
    for (guint i = state->hold_count; i-- > 0;)
        if (!state_holds(after, state->holds[i].lock))
            run_release(run, state, state->holds[i].lock);
}

/* An owner's body destroys the old object, so it runs before the actions put the new one in its place. */
static State *release_owned(Run *run, State *state, const Call *call)
{
    if (!call->count || owns_nothing(run, state, call->arguments[0]))
        return state;
    State *owning = run_copy(run, state);
    if (run_assume(run, owning, state_load(&run->memory, state, call->arguments[0]), run->terms->nonzero))
        owning = run_body_or_nothing(run, owning, call);
    for (const State *after = owning; after; after = after->next)
        if (after->hold_count < state->hold_count) /* it owned a guard */
            release_missing(run, state, after);
    run_drop(run, owning);
    return state;
}

/* A built-in row that overrides a body only to say "never throws" leaves the result and arguments to it. */
static bool leaves_rest_to_body(const Model *model)
{
    if (model->follow_body)
        return model->rest != REST_ASIDE;
    return !model->is_users && !model->is_builtin && model->action_count == 1 &&
           model_action(model, ACTION_NEVER_THROW);
}

/* What a call does before its model says more: it gives an unknown result, and may change its arguments. */
static void assume_unknown(Run *run, State *state, const Call *call, const Model *model)
{
    bool is_status = model_action(model, ACTION_REPORT) ||
                     (!function_is_standard(call->callee) && !model_action(model, ACTION_COMPUTE) &&
                      !model_action(model, ACTION_RELIABLE) && !model_action(model, ACTION_UPDATE));
    state->returned = run_fresh(run, call->site, 0, is_status ? TERM_IS_STATUS : 0);
    if (leaves_rest_to_body(model))
        return;
    if (!covers_arguments(model))
        run_havoc(run, state, call);
    if (call->result)
        run_store(run, state, call->result, state->returned);
}

static State *act_on_each(Run *run, State *states, const Call *call, const Action *action)
{
    State *results = NULL;
    for (State *state; (state = states_pop(&states));)
        results = states_append(results, act(run, state, call, action));
    return results;
}

static State *act_in_order(Run *run, State *states, const Call *call, const Action *actions, guint count)
{
    for (guint i = 0; i < count; i++)
        states = act_on_each(run, states, call, &actions[i]);
    return states;
}

/* What is not zero if the case fits. */
static const Term *case_truth(Run *run, const State *state, const Call *call, const ModelCase *test)
{
    if (test->tested.kind == OPERAND_NONE)
        return term_constant(run->terms, 1);
    const Term *value = run_operand(run, call, test->tested);
    if (test->is_setting)
        value = state_load(&run->memory, state, run_setting_of(run, value));
    if (!test->has_number)
        return value;
    return term_binary(run->terms, test->number_is_mask ? OPERATOR_AND : OPERATOR_EQ, value,
                       term_constant(run->terms, test->number));
}

static State *act_by_cases(Run *run, State *state, const Call *call, const Model *model)
{
    State *results = NULL;
    for (guint i = 0; state && i < model->case_count; i++) {
        const ModelCase *one = &model->cases[i];
        const Term *truth = case_truth(run, state, call, one);
        State *fitting = run_copy(run, state);
        fitting = end_path(run, fitting, !run_assume(run, fitting, truth, run->terms->nonzero));
        fitting = act_in_order(run, fitting, call, model->actions + one->first_action, one->action_count);
        results = states_append(results, fitting);
        state = end_path(run, state, !run_assume(run, state, truth, run->terms->zero));
    }
    return states_append(results, state);
}

static State *act_on_all(Run *run, State *states, const Call *call, const Model *model)
{
    if (!model->case_count)
        return act_in_order(run, states, call, model->actions, model->action_count);
    states = act_in_order(run, states, call, model->actions, model->cases[0].first_action);
    State *results = NULL;
    for (State *state; (state = states_pop(&states));)
        results = states_append(results, act_by_cases(run, state, call, model));
    return results;
}

static bool is_given_null(Run *run, const State *state, const Call *call, const Model *model)
{
    const Action *action = model_action(model, ACTION_SKIP_NULL);
    return action && state_range(&run->memory, state, run_operand(run, call, action->a)) == run->terms->zero;
}

static State *follow_body_in_each(Run *run, State *states, const Call *call, const Model *model)
{
    State *results = NULL;
    for (State *state; (state = states_pop(&states));)
        results = states_append(results, follow_body(run, state, call, model));
    return results;
}

static void assume_count_returned(Run *run, State *states)
{
    for (State *state = states; state; state = state->next)
        state_assume(&run->memory, state, state->returned, range_compared(run->terms, OPERATOR_GE, 0));
}

State *run_model(Run *run, State *state, const Call *call, const Model *model)
{
    const Action *field_call = model_action(model, ACTION_CALL_FIELD);
    if (field_call && run_knows_field_call(state, call, field_call))
        return run_field_call(run, state, call, field_call);
    if (is_given_null(run, state, call, model)) {
        state->returned = term_constant(run->terms, 0);
        return state;
    }
    bool is_owner = model_action(model, ACTION_OWNER);
    /* What the body of a lock's function does, it is taken to do without that lock. */
    bool is_aside = model->rest >= REST_ASIDE && !is_owner;
    bool releases = is_aside && model_action(model, ACTION_UNLOCK);
    if (is_aside && !releases)
        run_body_aside(run, state, call, model);
    State *states = is_owner ? release_owned(run, state, call) : state;
    assume_unknown(run, states, call, model);
    states = act_on_all(run, states, call, model);
    if (releases)
        run_body_aside(run, states, call, model);
    if (leaves_rest_to_body(model) && !is_owner)
        states = follow_body_in_each(run, states, call, model);
    /* A search for a key can give npos, which is no count. */
    if (model_action(model, ACTION_INSPECT) && !call->result && call->count <= 1)
        assume_count_returned(run, states);
    return end_path(run, states, function_has(call->callee, SYMBOL_NORETURN));
}

/* Whether a catch clause round a call of this bodiless function is there for what it throws. */
static bool is_expected_to_throw(const Function *callee)
{
    return !function_has(callee, SYMBOL_NOEXCEPT | SYMBOL_C_LINKAGE | SYMBOL_INERT | SYMBOL_IMPLICIT |
                                     SYMBOL_DESTRUCTOR | SYMBOL_INLINE) &&
           !function_is_standard(callee);
}

static void throw_as_declared(Run *run, const State *state, const Call *call)
{
    const Function *callee = call->callee;
    if (function_has(callee, SYMBOL_MAY_THROW) && !function_has(callee, SYMBOL_INERT | SYMBOL_IMPLICIT) &&
        !function_is_standard(callee))
        run_emit_modelled(run, state, call, (Effect){.kind = EFFECT_THROW, .tests = TESTS_STATUS},
                          EVIDENCE_MODEL);
    else if (call->op && is_expected_to_throw(callee))
        run_expect_throw(run, state, call->op);
}

State *run_outside(Run *run, State *state, const Call *call)
{
    const Function *callee = call->callee;
    const ImportedExit *imported = imports_find(run->codebase->imports, callee->sym->symbol.key);
    if (imported)
        run_emit_modelled(run, state, call, exit_effect(run, call, imported->ending), EVIDENCE_IMPORT);
    if (!callee->throw_model)
        throw_as_declared(run, state, call);
    for (guint i = 0; i < call->count && !function_has(callee, SYMBOL_C_LINKAGE); i++)
        if (call->arguments[i]->flags & TERM_IS_LOOKUP)
            run_note_tested(run, call->arguments[i]);
    return run_body_or_nothing(run, state, call);
}

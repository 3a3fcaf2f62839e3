/* What a way knows of memory, and how stores and the calls that it does not enter change that. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/program/writes.h"

/* By where the op or block lies in its body, so that a name is the same in every run. */
guint32 visit_name(const Visit *visit, const void *op_or_block)
{
    const Body *body = &visit->function->body;
    const struct {
        const void *start;
        gsize size;
    } parts[] = {{body->ops, body->op_count * sizeof(Op)},
                 {body->scopes, body->scope_count * sizeof(Scope)},
                 {body->blocks, body->block_count * sizeof(Block)},
                 {visit->plan->layout.blocks, body->block_count * sizeof(BlockLayout)}};
    guint64 name = hash_mix(visit->name, visit->function->id);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        gsize offset = GPOINTER_TO_SIZE(op_or_block) - GPOINTER_TO_SIZE(parts[i].start);
        name = offset < parts[i].size ? hash_mix(hash_mix(name, i), offset) : name;
    }
    return (guint32)(name >> 34) * 2 + 2;
}

const Term *visit_fresh(const Visit *visit, const void *op_or_block, guint64 serial, guint8 flags)
{
    return term_fresh(visit->walk->terms, visit_name(visit, op_or_block), serial, flags);
}

const Term *visit_local(const Visit *visit, gint64 number)
{
    return term_local(visit->walk->terms, visit->first_local + number);
}

/* A method's other parameters, and what it makes, are other objects than its own. */
static bool is_other_object(const Visit *visit, const Term *object)
{
    while (visit->parent)
        visit = visit->parent;
    const Sym *class = function_has(visit->function, SYMBOL_METHOD) ? visit->function->sym->owner : NULL;
    return class && class_derives(visit->walk->engine->codebase, class, visit->walk->keeper->owner) &&
           (object->kind == TERM_PARAMETER || term_object(object)->kind == TERM_LOCAL ||
            (term_object(object)->flags & TERM_IS_NEW));
}

const Term *visit_field(const Visit *visit, const Term *object, Sym *field)
{
    const Walk *walk = visit->walk;
    bool is_own = walk->is_of_life && walk->keeper->symbol.kind == SYMBOL_FIELD && field->owner &&
                  field->owner == walk->keeper->owner && !is_other_object(visit, object);
    return term_field(walk->terms, is_own ? term_parameter(walk->terms, 0) : object, field);
}

/* A loop that waits for a running thread's flag comes to an end. */
static bool is_awaited(const Visit *visit, const Way *way, const Term *address)
{
    if (!visit->is_polled && !visit->function->body.blocks[visit->block].is_loop_test)
        return false;
    for (guint i = 0; i < way->handle_count && !visit->walk->is_of_life; i++)
        if (way->handles[i].state == HANDLE_JOINABLE && way->handles[i].routine &&
            writes_include(way->handles[i].routine->writes, term_sym(address)))
            return true;
    return false;
}

const Term *visit_load(const Visit *visit, const Way *way, const Term *address)
{
    Terms *terms = visit->walk->terms;
    const Handle *handle = way_handle(way, address);
    if (handle && handle->state == HANDLE_JOINABLE)
        return handle_pointee(visit->walk, address);
    if (handle && handle->state == HANDLE_EMPTY && handle->place == address)
        return term_constant(terms, 0);
    if (is_awaited(visit, way, address))
        return visit_fresh(visit, &visit->function->body.blocks[visit->block], address->hash, 0);
    return state_load(&visit->walk->memory, &way->state, address);
}

const Term *visit_evaluate(const Visit *visit, const Way *way, guint32 value, const void *op_or_block)
{
    Terms *terms = visit->walk->terms;
    const Value *at = &visit->function->body.values[value];
    const Term *left = at->kind >= VALUE_FIELD ? visit_evaluate(visit, way, at->left, op_or_block) : NULL;
    switch ((ValueKind)at->kind) {
    case VALUE_CONSTANT:
        return term_constant(terms, at->number);
    case VALUE_STRING:
        return term_string(terms, at->number);
    case VALUE_LOCAL:
        return visit_local(visit, at->number);
    case VALUE_GLOBAL:
    case VALUE_FUNCTION:
        return term_global(terms, visit->function->syms[at->symbol]);
    case VALUE_RESULT:
        return visit->result;
    case VALUE_FIELD:
        return visit_field(visit, left, visit->function->syms[at->symbol]);
    case VALUE_ELEMENT:
        return term_element(terms, left, visit_evaluate(visit, way, at->right, op_or_block));
    case VALUE_LOAD:
        return visit_load(visit, way, left);
    case VALUE_BINARY:
        return term_binary(terms, (Operator)at->number, left,
                           at->right ? visit_evaluate(visit, way, at->right, op_or_block)
                                     : visit_fresh(visit, op_or_block, value, 0));
    case VALUE_TYPED:
        return left;
    default:
        return visit_fresh(visit, op_or_block, G_MAXUINT32, 0);
    }
}

bool walk_has_flag(const Walk *walk, const Term *address)
{
    for (guint i = 0; i < walk->flag_count; i++)
        if (walk->flags[i] == address)
            return true;
    return false;
}

/* A pointer to a new thread hands it to the place where it is stored. */
static bool adopts(Walk *walk, Way *way, const Term *address, const Term *value)
{
    const Handle *given = way_handle(way, value);
    if (!given || given->place != value || !(value->flags & TERM_IS_NEW) || address->kind == TERM_LOCAL)
        return false;
    way_move_handle(walk, way, value, address);
    return true;
}

static void forget_answers(State *state)
{
    for (guint i = state->constraint_count; i-- > 0;)
        if (term_is_from_site(state->constraints[i].term, ANSWER_SITE))
            state_remove_constraint(state, i);
}

void visit_store(const Visit *visit, Way *way, const Op *op, const Term *address, const Term *value)
{
    Walk *walk = visit->walk;
    if (adopts(walk, way, address, value))
        return;
    if (term_object(address)->kind != TERM_LOCAL && term_object(address) != visit->result)
        way_lose_exposed(way, value);
    if (term_sym(address) && (visit->parent || term_object(address)->kind != TERM_LOCAL))
        forget_answers(&way->state);
    const Handle *handle = way_handle(way, address);
    if (handle && (handle->place == address || handle->is_many))
        way_set_handle(
            walk, way,
            (Handle){.place = handle->place, .state = term_is_zero(value) ? HANDLE_EMPTY : HANDLE_UNKNOWN});
    if (walk->armed && value->kind == TERM_CONSTANT &&
        g_hash_table_contains(walk->census->users, visit->function) &&
        function_has(visit->function, SYMBOL_METHOD) && !function_has(visit->function, SYMBOL_CONSTRUCTOR) &&
        !g_ptr_array_find(walk->armed, address, NULL))
        g_ptr_array_add(walk->armed, (void *)address);
    if (walk_has_flag(walk, address)) {
        way->change.store = visit_path(visit, op, NULL, NULL);
        way->change.flag = term_sym(address);
    }
    state_store(&walk->memory, &way->state, address, value);
}

static bool is_sum(const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    return at->kind == VALUE_BINARY &&
           (at->number == OPERATOR_ADD || at->number == OPERATOR_SUB ||
            (operator_is_conversion((Operator)at->number) && is_sum(function, at->left)));
}

/* A counter would make a new state on each call. */
void visit_store_op(const Visit *visit, Way *way, const Op *op)
{
    const Term *address = visit_evaluate(visit, way, op->target, op);
    bool is_unknown =
        (op->flags & OP_NEW) || (walk_has_flag(visit->walk, address) && is_sum(visit->function, op->value));
    const Term *value = is_unknown ? visit_fresh(visit, op, 0, op->flags & OP_NEW ? TERM_IS_NEW : 0)
                                   : visit_evaluate(visit, way, op->value, op);
    if (!(op->flags & OP_OBJECT)) {
        visit_store(visit, way, op, address, value);
        return;
    }
    if (term_object(address)->kind != TERM_LOCAL)
        way_lose_exposed(way, value);
    state_copy_object(&visit->walk->memory, &way->state, address, value);
}

static bool has_known_parts(const State *state, const Term *object)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (state->cells[i].address != object && term_is_within(state->cells[i].address, object))
            return true;
    return false;
}

/* What happens to the fields of an object, the callee's writes say. */
static void forget_object(const Visit *visit, Way *way, const Op *op, const Term *address)
{
    if ((term_object(address)->kind == TERM_LOCAL || term_sym(address)) &&
        !has_known_parts(&way->state, address) && !way_handle(way, address))
        state_store(&visit->walk->memory, &way->state, address, visit_fresh(visit, op, address->hash, 0));
}

static void forget_captured(const Visit *visit, Way *way, const Op *op, const Term *closure)
{
    const Term *captured[MAX_CELLS];
    guint count = 0;
    for (guint i = 0; i < way->state.cell_count; i++)
        if (way->state.cells[i].value->kind == TERM_LOCAL &&
            term_is_within(way->state.cells[i].address, closure))
            captured[count++] = way->state.cells[i].value;
    for (guint i = 0; i < count; i++) {
        const Cell *cell = state_cell(&way->state, captured[i]);
        if (cell && cell->value->kind == TERM_CONSTANT)
            forget_object(visit, way, op, captured[i]);
    }
}

/* Whoever sets a flag is entered, or is a step of its own in the object's life. */
static void forget_written(const Visit *visit, Way *way, const Callsite *call)
{
    State *state = &way->state;
    if (visit->walk->keeper)
        forget_answers(state);
    const Term *stale[MAX_CONSTRAINTS + MAX_CELLS];
    guint count = 0;
    for (guint i = 0; i < state->constraint_count; i++)
        if (term_is_content(term_operand(state->constraints[i].term)))
            stale[count++] = term_operand(state->constraints[i].term)->left;
    for (guint i = 0; i < state->cell_count; i++)
        stale[count++] = state->cells[i].address;
    for (guint i = 0; i < count; i++)
        if (writes_include(call->callee->writes, term_sym(stale[i])) &&
            !walk_has_flag(visit->walk, stale[i]) && !(term_sym(stale[i])->symbol.flags & SYMBOL_SYSTEM))
            state_store(&visit->walk->memory, state, stale[i],
                        visit_fresh(visit, call->op, stale[i]->hash, 0));
}

void visit_forget_changed(const Visit *visit, Way *way, const Callsite *call)
{
    for (guint i = 0; i < call->count; i++) {
        if (visit->function->body.values[op_argument(visit->function, call->op, i)].kind == VALUE_TYPED)
            forget_captured(visit, way, call->op, call->arguments[i]);
        else if (op_writes_argument(call->op, i))
            forget_object(visit, way, call->op, call->arguments[i]);
    }
    if (call->callee && writes_name_any(call->callee->writes))
        forget_written(visit, way, call);
}

const Term *callsite_operand(const Callsite *call, Operand operand)
{
    guint index = operand_index(call->callee, operand);
    return index < call->count ? call->arguments[index] : NULL;
}

static Way *exchange(const Visit *visit, Way *way, const Callsite *call, const Action *action)
{
    Walk *walk = visit->walk;
    const Term *word = callsite_operand(call, action->a);
    const Term *old = visit_load(visit, way, word);
    const Term *given = action->b.kind ? callsite_operand(call, action->b) : term_constant(walk->terms, 1);
    const Term *expected = action->c.kind ? callsite_operand(call, action->c) : NULL;
    Way *failed = NULL;
    if (expected) {
        const Term *differs = term_binary(walk->terms, OPERATOR_NE, old,
                                          action->c_is_address ? visit_load(visit, way, expected) : expected);
        walk_note_tested(walk, old);
        failed = way_copy(walk, way);
        failed->state.returned = action->yield == YIELD_OLD ? old : term_constant(walk->terms, 0);
        if (!state_assume(&walk->memory, &failed->state, differs, walk->terms->nonzero))
            ways_drop(walk, g_steal_pointer(&failed));
        if (!state_assume(&walk->memory, &way->state, differs, walk->terms->zero)) {
            ways_drop(walk, way);
            return failed;
        }
    }
    bool is_known = given && action->update == UPDATE_SWAP && !action->b_is_address;
    given = is_known ? given : visit_fresh(visit, call->op, 1, 0);
    visit_store(visit, way, call->op, word, given);
    way->state.returned = action->yield == YIELD_OLD   ? old
                          : action->yield == YIELD_NEW ? given
                                                       : term_constant(walk->terms, 1);
    return ways_append(way, failed);
}

static void transfer(const Visit *visit, Way *way, const Callsite *call, const Action *action)
{
    const Term *zero = term_constant(visit->walk->terms, 0);
    const Term *from = action->b.kind ? callsite_operand(call, action->b) : NULL;
    const Term *value = !from ? zero : action->kind == ACTION_SET ? from : visit_load(visit, way, from);
    if (from && action->kind == ACTION_MOVE)
        visit_store(visit, way, call->op, from, zero);
    visit_store(visit, way, call->op, callsite_operand(call, action->a), value);
    way->state.returned = value;
}

Way *visit_value_model(const Visit *visit, Way *way, const Callsite *call)
{
    const Model *model = call->callee->model;
    for (guint i = 0; model && i < model->action_count; i++) {
        const Action *action = &model->actions[i];
        if (!callsite_operand(call, action->a))
            continue;
        if (action->kind == ACTION_UPDATE)
            return exchange(visit, way, call, action);
        if (action->kind == ACTION_LOAD)
            way->state.returned = visit_load(visit, way, callsite_operand(call, action->a));
        else if (action->kind == ACTION_SET || action->kind == ACTION_COPY || action->kind == ACTION_MOVE)
            transfer(visit, way, call, action);
        else
            continue;
        return way;
    }
    return NULL;
}

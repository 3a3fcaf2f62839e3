/* A walk through a small body that knows one variable's value, and the locals that follow from it. */
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/home_made.h"
#include "rules/engine/program/control_flow.h"

enum { MAX_LOCALS = 64, MAX_DEPTH = 2, WAITER_OPS = 24, MAX_VISITS = 2048 };

typedef struct {
    bool is_known;
    bool is_telling; /* it follows from the variable */
    gint64 number;
} Number;

/* What one way knows. Truth values are all that conditions keep in locals. */
typedef struct {
    guint64 known, nonzero, telling; /* a bit for each local */
    bool has_tested;
} Way;

typedef struct {
    Codebase *codebase;
    Function *function;
    const Op *op;
    const Sym *variable;
    gint64 value;
    guint depth;
    GHashTable *seen;
    Supposed found;
    bool returns[2]; /* zero, and another number */
} Walk;

static bool is_wait(const Function *callee, guint wrappers)
{
    if (!callee || callee->model)
        return callee && model_action(callee->model, ACTION_CONDITION) &&
               !model_action(callee->model, ACTION_WAKE);
    for (guint site = 0; wrappers && callee->body.op_count <= WAITER_OPS && site < callee->body.op_count;
         site++)
        if (is_wait(callee->callees[site], wrappers - 1) && !op_is_in_loop(callee, &callee->body.ops[site]))
            return true;
    return false;
}

bool site_waits(const Function *function, guint site)
{
    return is_wait(function->callees[site], MAX_DEPTH);
}

static Number evaluate(const Walk *walk, const Way *way, guint32 id)
{
    const Function *function = walk->function;
    const Value *value = &function->body.values[id];
    const Value *left = &function->body.values[value->left];
    if (value->kind == VALUE_CONSTANT)
        return (Number){true, false, value->number};
    if (value->kind == VALUE_BINARY) {
        Number a = evaluate(walk, way, value->left);
        Number b = evaluate(walk, way, value->right);
        return (Number){a.is_known && b.is_known, a.is_telling || b.is_telling,
                        operator_apply((Operator)value->number, a.number, b.number)};
    }
    if (value->kind == VALUE_LOAD && left->kind == VALUE_LOCAL && left->number < MAX_LOCALS)
        return (Number){way->known >> left->number & 1, way->telling >> left->number & 1,
                        (gint64)(way->nonzero >> left->number & 1)};
    bool is_variable = value->kind == VALUE_LOAD &&
                       (left->kind == VALUE_FIELD || left->kind == VALUE_GLOBAL) &&
                       function->syms[left->symbol] == walk->variable;
    return (Number){is_variable, is_variable, walk->value};
}

static void assign(const Walk *walk, Way *way, guint32 address, Number number)
{
    const Value *local = &walk->function->body.values[address];
    if (local->kind != VALUE_LOCAL || local->number >= MAX_LOCALS)
        return;
    guint64 bit = G_GUINT64_CONSTANT(1) << local->number;
    bool is_truth = number.is_known && (number.number == 0 || number.number == 1);
    way->known = is_truth ? way->known | bit : way->known & ~bit;
    way->nonzero = is_truth && number.number ? way->nonzero | bit : way->nonzero & ~bit;
    way->telling = is_truth && number.is_telling ? way->telling | bit : way->telling & ~bit;
}

static void enter(Walk *walk, Way way, guint32 id);

static void walk_body(Walk *walk)
{
    g_autoptr(GHashTable) seen = walk->seen = g_hash_table_new(NULL, NULL);
    enter(walk, (Way){0}, 0);
}

/* The truth of what a predicate or a small helper returns. */
static Number result_of(const Walk *walk, Function *callee)
{
    while (callee && callee->target_count == 1)
        callee = callee->targets[0];
    if (!callee || !function_is_project(callee) || callee->body.op_count > WAITER_OPS ||
        walk->depth == MAX_DEPTH)
        return (Number){0};
    Walk inner = {walk->codebase, callee, NULL, walk->variable, walk->value, .depth = walk->depth + 1};
    walk_body(&inner);
    bool is_known = inner.returns[0] != inner.returns[1];
    return (Number){is_known, is_known && inner.found.gives_up, inner.returns[1]};
}

/* What the predicate that a wait is given returns. */
static Number predicate_of(const Walk *walk, const Op *op)
{
    guint32 last = op->argument_count ? op_argument(walk->function, op, op->argument_count - 1) : 0;
    return walk->function->body.values[last].is_code
               ? result_of(walk, flow_targets(walk->codebase, walk->function, last))
               : (Number){0};
}

static bool blocks_for_good(const Function *callee)
{
    return !callee->model || model_action(callee->model, ACTION_WAIT);
}

/* Returns whether the way goes on. */
static bool pass_call(Walk *walk, Way *way, guint site)
{
    const Op *op = function_site(walk->function, site);
    Function *callee = walk->function->callees[site];
    if (!site_waits(walk->function, site)) {
        assign(walk, way, op->target, op->target ? result_of(walk, callee) : (Number){0});
        return !callee || !function_has(callee, SYMBOL_NORETURN);
    }
    Number predicate = predicate_of(walk, op);
    bool is_refused = predicate.is_telling && !predicate.number;
    way->has_tested |= is_refused;
    walk->found.waits |= is_refused || (way->has_tested && op_is_in_loop(walk->function, op));
    assign(walk, way, op->target, is_refused ? predicate : (Number){0});
    return !is_refused || !blocks_for_good(callee);
}

static void pass_return(Walk *walk, Way *way, const Op *op)
{
    Number result = evaluate(walk, way, op->value);
    way->has_tested |= result.is_telling;
    walk->returns[0] |= !result.is_known || !result.number;
    walk->returns[1] |= !result.is_known || result.number;
}

static bool pass_ops(Walk *walk, Way *way, const Block *block)
{
    for (guint site = block->first_op; site < block->first_op + block->op_count; site++) {
        const Op *op = function_site(walk->function, site);
        walk->found.reaches_op |= op == walk->op;
        if (op == walk->op || op->kind == OP_THROW || (op->kind == OP_CALL && !pass_call(walk, way, site)))
            return false;
        if (op->kind == OP_STORE)
            assign(walk, way, op->target, evaluate(walk, way, op->value));
        if (op->kind == OP_RETURN)
            pass_return(walk, way, op);
    }
    return true;
}

/* A body with too many ways is taken to get anywhere. */
static bool is_new_way(Walk *walk, const Way *way, guint32 block)
{
    if (g_hash_table_size(walk->seen) == MAX_VISITS) {
        walk->found.reaches_op = walk->returns[0] = walk->returns[1] = true;
        return false;
    }
    guint64 key = hash_mix(hash_mix(hash_mix(block * 2 + way->has_tested, 1), way->known), way->nonzero);
    return g_hash_table_add(walk->seen, GSIZE_TO_POINTER(key));
}

static void enter(Walk *walk, Way way, guint32 id)
{
    const Block *block = &walk->function->body.blocks[id];
    if (!is_new_way(walk, &way, id) || !pass_ops(walk, &way, block))
        return;
    Number condition = block->end == END_BRANCH ? evaluate(walk, &way, block->condition) : (Number){0};
    way.has_tested |= condition.is_known && condition.is_telling;
    walk->found.gives_up |= block->end == END_RETURN && way.has_tested;
    for (guint edge = 0; edge < block_successor_count(block); edge++)
        if (!condition.is_known || edge == !condition.number)
            enter(walk, way, block->next[edge]);
}

Supposed suppose(Codebase *codebase, Function *function, const Op *op, const Sym *variable, gint64 value)
{
    Walk walk = {codebase, function, op, variable, .value = value};
    walk_body(&walk);
    return walk.found;
}

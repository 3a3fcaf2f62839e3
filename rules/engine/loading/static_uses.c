#include "rules/engine/loading/static_uses.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/program/control_flow.h"

enum { MAX_PARAMETERS = 64 };

/* The object that an address is within: a static, what a parameter points to, or neither. */
typedef struct {
    Sym *variable;
    guint parameter; /* its number plus one, or 0 */
} Root;

typedef enum { TOUCH_NONE, TOUCH_GUESSED, TOUCH_SEEN } Touching;

/* What one body does with the objects that it can name. */
typedef struct {
    List *uses;            /* StaticUse */
    guint64 seen, guessed; /* a bit for each parameter whose object it touches */
    Root returned;
} Accesses;

typedef struct {
    Engine *engine;
    const Function *function;
    Accesses *accesses;
    Root *locals;  /* the address that each local was last given */
    Root *fields;  /* the same for each field, in any object, by its index in Body.keys */
    guint *visits; /* for each value, the last `visit` that met it */
    guint visit, site;
    Place place;
    bool is_on_entry;
} Scan;

static const Accesses *accesses_of(Engine *engine, const Function *function);

/* A pointer or a reference that the compiler aims at another static, and that stays so. */
static Sym *constant_target(const Sym *pointer)
{
    return pointer->symbol.flags & SYMBOL_PRESET && pointer->symbol.preset_count ? pointer->only_target
                                                                                 : NULL;
}

static Root root_of(const Scan *scan, guint32 address)
{
    const Body *body = &scan->function->body;
    const Value *at = &body->values[address];
    while (at->kind == VALUE_FIELD || at->kind == VALUE_ELEMENT || at->kind == VALUE_TYPED)
        at = &body->values[at->left];
    const Value *cell = &body->values[at->left];
    if (at->kind == VALUE_GLOBAL)
        return (Root){.variable = scan->function->syms[at->symbol]};
    if (at->kind == VALUE_LOAD && cell->kind == VALUE_GLOBAL)
        return (Root){.variable = constant_target(scan->function->syms[cell->symbol])};
    if (at->kind == VALUE_LOAD && cell->kind == VALUE_FIELD)
        return scan->fields[cell->symbol];
    return at->kind == VALUE_LOAD && cell->kind == VALUE_LOCAL ? scan->locals[cell->number] : (Root){0};
}

static bool is_built_by_code(Codebase *codebase, const Sym *variable)
{
    if (variable->symbol.flags & (SYMBOL_SYSTEM | SYMBOL_THREAD_LOCAL))
        return false;
    for (const Function *at = sym_initialiser(codebase, variable)->definitions; at; at = at->next_definition)
        if (at->body.flags & BODY_DYNAMIC)
            return true;
    return false;
}

static void touch(const Scan *scan, guint32 address, Touching how)
{
    Codebase *codebase = scan->engine->codebase;
    Accesses *accesses = scan->accesses;
    Root root = how ? root_of(scan, address) : (Root){0};
    if (root.parameter)
        *(how == TOUCH_SEEN ? &accesses->seen : &accesses->guessed) |= 1ULL << (root.parameter - 1);
    StaticUse use = {root.variable, scan->site, scan->place, how == TOUCH_GUESSED, scan->is_on_entry};
    const StaticUse *last = accesses->uses ? accesses->uses->item : NULL;
    bool is_repeat = last && last->variable == use.variable && last->site == use.site && !last->is_guess;
    if (use.variable && !is_repeat && scan->function->body.op_count &&
        is_built_by_code(codebase, use.variable))
        list_push(codebase, &accesses->uses, arena_copy(codebase->arena, &use, sizeof use));
}

static void note_loads(const Scan *scan, guint32 index)
{
    const Value *value = &scan->function->body.values[index];
    if (!index || scan->visits[index] == scan->visit)
        return;
    scan->visits[index] = scan->visit;
    if (value->kind == VALUE_LOAD)
        touch(scan, value->left, TOUCH_SEEN);
    note_loads(scan, value->left);
    note_loads(scan, value->right);
}

static Touching touches_argument(Engine *engine, Function *callee, guint index);

static Touching targets_touch_argument(Engine *engine, const Function *choice, guint index)
{
    if (!reach_follows(choice))
        return TOUCH_GUESSED;
    Touching first = touches_argument(engine, choice->targets[0], index);
    for (guint i = 1; i < choice->target_count; i++)
        if (touches_argument(engine, choice->targets[i], index) != first)
            return TOUCH_GUESSED;
    return first;
}

/* A library's guard may keep the lock's address, and take it in another method. */
static bool is_locking_guard(Engine *engine, Function *callee)
{
    if (function_is_project(callee) || !function_has(callee, SYMBOL_CONSTRUCTOR))
        return false;
    traits_compute(engine->codebase, callee);
    return callee->traits & TRAIT_LOCKS;
}

/* What a call does with the object that an argument points to. */
static Touching touches_argument(Engine *engine, Function *callee, guint index)
{
    if (!callee || index >= MAX_PARAMETERS)
        return TOUCH_GUESSED;
    if (callee->kind == FUNCTION_CHOICE)
        return targets_touch_argument(engine, callee, index);
    bool is_object = !index && function_has(callee, SYMBOL_METHOD);
    if (model_action(callee->model, ACTION_REFER))
        return TOUCH_NONE;
    if (callee->kind != FUNCTION_BODY || (is_object && !function_is_project(callee)))
        return is_object || function_is_standard(callee) || callee->model ? TOUCH_SEEN : TOUCH_GUESSED;
    if (is_locking_guard(engine, callee))
        return TOUCH_SEEN;
    const Accesses *accesses = accesses_of(engine, callee);
    return accesses->seen >> index & 1      ? TOUCH_SEEN
           : accesses->guessed >> index & 1 ? TOUCH_GUESSED
                                            : TOUCH_NONE;
}

static Root returned_by(const Scan *scan, const Op *op, const Function *callee)
{
    if (!callee || callee->kind != FUNCTION_BODY || (op->flags & OP_OBJECT))
        return (Root){0};
    Root root = accesses_of(scan->engine, callee)->returned;
    return root.parameter ? root_of(scan, op_argument(scan->function, op, root.parameter - 1)) : root;
}

static void assign(const Scan *scan, guint32 target, Root root)
{
    const Value *cell = &scan->function->body.values[target];
    if (cell->kind == VALUE_LOCAL)
        scan->locals[cell->number] = root;
    else if (cell->kind == VALUE_FIELD)
        scan->fields[cell->symbol] = root;
    touch(scan, target, TOUCH_SEEN);
}

static void scan_call(const Scan *scan, const Op *op)
{
    Function *callee = scan->function->callees[scan->site];
    for (guint i = 0; i < op->argument_count; i++) {
        guint32 argument = op_argument(scan->function, op, i);
        Root root = root_of(scan, argument);
        note_loads(scan, argument);
        if (root.variable || root.parameter)
            touch(scan, argument,
                  !i && (op->flags & OP_VIRTUAL) ? TOUCH_SEEN : touches_argument(scan->engine, callee, i));
    }
    if (op->target)
        assign(scan, op->target, returned_by(scan, op, callee));
}

static void scan_op(Scan *scan, const Op *op)
{
    if (op->kind != OP_CALL && op->kind != OP_STORE && op->kind != OP_RETURN && op->kind != OP_USE)
        return;
    scan->visit++;
    scan->place = op->place;
    note_loads(scan, op->value);
    note_loads(scan, op->target);
    Root root = root_of(scan, op->value);
    bool is_whole = op->flags & OP_OBJECT;
    if (op->kind == OP_CALL)
        scan_call(scan, op);
    else if (op->kind == OP_STORE)
        assign(scan, op->target, is_whole ? (Root){0} : root);
    else if (op->kind == OP_RETURN && (root.variable || root.parameter))
        scan->accesses->returned = root;
    bool is_mention = scan->function->body.values[op->value].kind == VALUE_GLOBAL && !(op->flags & OP_READ);
    if (op->kind == OP_USE ? !is_mention : op->kind == OP_STORE && is_whole)
        touch(scan, op->value, TOUCH_SEEN);
}

/* The last op before the block's condition, or else one that comes soon after it. */
static guint site_near_condition(const Body *body, const Block *block)
{
    if (block->op_count)
        return block->first_op + block->op_count - 1;
    for (guint edge = 0; edge < block_successor_count(block); edge++)
        if (body->blocks[block->next[edge]].op_count)
            return body->blocks[block->next[edge]].first_op;
    return MIN(block->first_op, body->op_count - 1);
}

static void scan_block(Scan *scan, const Block *block)
{
    const Body *body = &scan->function->body;
    for (scan->site = block->first_op; scan->site < block->first_op + block->op_count; scan->site++)
        scan_op(scan, &body->ops[scan->site]);
    if (block->end != END_BRANCH)
        return;
    scan->visit++;
    scan->site = site_near_condition(body, block);
    scan->place = block->place.line ? block->place : body->place;
    scan->is_on_entry = block == body->blocks && !block->op_count;
    note_loads(scan, block->condition);
    scan->is_on_entry = false;
}

/* A call within a cycle gets what has been found so far. */
static const Accesses *accesses_of(Engine *engine, const Function *function)
{
    Accesses *accesses = g_hash_table_lookup(engine->accesses, function);
    if (accesses)
        return accesses;
    accesses = ARENA_NEW(engine->codebase->arena, Accesses, 1);
    g_hash_table_insert(engine->accesses, (void *)function, accesses);
    const Body *body = &function->body;
    g_autofree Root *locals = g_new0(Root, body->local_count + 1);
    g_autofree Root *fields = g_new0(Root, body->key_count + 1);
    g_autofree guint *visits = g_new0(guint, body->value_count + 1);
    for (guint i = 0; i < MIN(body->parameter_count, MAX_PARAMETERS); i++)
        locals[i].parameter = i + 1;
    Scan scan = {.engine = engine,
                 .function = function,
                 .accesses = accesses,
                 .locals = locals,
                 .fields = fields,
                 .visits = visits};
    for (guint i = 0; i < body->block_count; i++)
        scan_block(&scan, &body->blocks[i]);
    return accesses;
}

const List *static_uses(Engine *engine, const Function *function)
{
    return function_is_project(function) ? accesses_of(engine, function)->uses : NULL;
}

const Trace *path_to_use(Engine *engine, const Reach *reach, Function *user, const StaticUse *use)
{
    const Trace *call = g_hash_table_lookup(reach->entries, user);
    if (use->is_on_entry && call->op &&
        call->function->callees[function_op_number(call->function, call->op) - 1] == user)
        return reach_path(engine, reach, call->function, function_op_number(call->function, call->op) - 1);
    return reach_path(engine, reach, user, use->site);
}

bool site_has_static_uses(Engine *engine, const Function *function, guint site)
{
    return !site && static_uses(engine, function);
}

/* Its constructors set a pointer to its virtual methods, or may. */
static bool may_have_table(Codebase *codebase, const Sym *class)
{
    return class && (sym_link(codebase, class, LINK_VIRTUAL) || sym_link(codebase, class, LINK_BASE));
}

/* A body does not show the constructors of the members that a system header defines. Those that matter have
 * destructors. */
bool initialiser_changes_static(Engine *engine, const Function *initialiser)
{
    const Sym *variable = initialiser->sym->owner;
    const Function *first = initialiser->body.op_count ? initialiser->callees[0] : NULL;
    if (!first || !function_has(first, SYMBOL_CONSTRUCTOR) ||
        may_have_table(engine->codebase, variable->type) || engine_destroyer(engine, variable))
        return true;
    FOR_EACH (const StaticUse, use, static_uses(engine, initialiser))
        if (use->variable == variable)
            return true;
    return false;
}

bool path_tests_static(const Trace *path, bool (*is_wanted)(const Sym *tested, const void *data),
                       const void *data)
{
    for (; path; path = path->next) {
        const Body *body = &path->function->body;
        for (guint i = 0; i < body->block_count; i++) {
            guint32 tested = body->blocks[i].end == END_BRANCH && !body->blocks[i].is_assertion
                                 ? body->blocks[i].condition
                                 : 0;
            while (body->values[tested].kind == VALUE_BINARY)
                tested = body->values[tested].left;
            const Sym *sym = value_sym(path->function, tested);
            if (sym && sym->symbol.kind == SYMBOL_VARIABLE && is_wanted(sym, data))
                return true;
        }
    }
    return false;
}

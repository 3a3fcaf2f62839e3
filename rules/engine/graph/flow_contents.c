/* What each place holds besides functions, and whether that is all that it can hold.
 *
 * A place has two sets: what it holds, and what is stored through it. An assignment passes the first forwards
 * and the second backwards, until that meets the place whose address was taken. So no set of addresses is
 * needed, and since a set can grow only a few times, the work is linear.
 *
 * An address is followed through locals, arguments, results, variables and fields. It escapes when it is
 * stored through a pointer, is kept in a place whose own address is taken, or is given to outside code.
 * System bodies count as outside code. */
#include "rules/engine/graph/flow_node.h"
#include "rules/engine/program/prefetch.h"

enum {
    ANYTHING = FLOW_OTHER | FLOW_UNKNOWN,
    UNSEEN = ANYTHING | FLOW_BORROWED,        /* a value that is not followed */
    FOREIGN = FLOW_NEW | FLOW_UNKNOWN,        /* a value from outside code, which is taken to hand it over */
    OF_VALUE = UNSEEN | FLOW_NEW | FLOW_CODE, /* the flags that go with a value; the rest stay with a place */
    OF_STORE = OF_VALUE | FLOW_ASSIGNED | FLOW_COPIED | FLOW_SHARED,
};

struct FlowEdge {
    FlowSet *to;
    FlowEdge *next;
    guint8 passes; /* FlowFlag; the variable goes with FLOW_OTHER */
    bool is_code;  /* flow.c follows functions along it */
};

typedef struct {
    Codebase *codebase;
    Arena *scratch;      /* the edges */
    GPtrArray *changed;  /* FlowSet */
    GHashTable *choices; /* a choice and a parameter's number to its FlowContents */
    Function *function;  /* the one being read */
} Builder;

/* Where a value goes. `stored` is NULL if that is not a named place, so that an address escapes there. */
typedef struct {
    FlowSet *held, *stored;
} Destination;

static void note_change(Builder *builder, FlowSet *set)
{
    if (set->edges && !set->is_queued) {
        set->is_queued = true;
        g_ptr_array_add(builder->changed, set);
    }
}

static void add_flags(Builder *builder, FlowSet *set, guint flags)
{
    if (set && (flags & ~set->flags)) {
        set->flags |= flags;
        note_change(builder, set);
    }
}

static void add_variable(Builder *builder, FlowSet *set, Sym *variable)
{
    if (!set->variable) {
        set->variable = variable;
        note_change(builder, set);
    } else if (set->variable != variable) {
        add_flags(builder, set, FLOW_OTHER);
    }
}

static void pass_along(Builder *builder, const FlowSet *from, const FlowEdge *edge)
{
    guint flags = from->flags & edge->passes;
    add_flags(builder, edge->to, (flags & FLOW_CODE) && !edge->is_code ? flags | FLOW_UNKNOWN : flags);
    if (from->variable && (edge->passes & FLOW_OTHER))
        add_variable(builder, edge->to, from->variable);
}

static void add_edge(Builder *builder, FlowSet *from, FlowEdge edge)
{
    pass_along(builder, from, &edge);
    if (from == edge.to || !(edge.passes & ~edge.to->flags))
        return;
    edge.next = from->edges;
    from->edges = arena_copy(builder->scratch, &edge, sizeof edge);
}

/* What is stored through the destination goes to `set`. */
static void add_stores(Builder *builder, Destination to, FlowSet *set, bool is_code)
{
    if (to.stored)
        add_edge(builder, to.stored, (FlowEdge){.to = set, .passes = OF_STORE, .is_code = is_code});
    else
        add_flags(builder, set, UNSEEN | FLOW_ASSIGNED);
}

static void copy_contents(Builder *builder, FlowContents *from, Destination to, bool is_code)
{
    add_edge(builder, &from->held, (FlowEdge){.to = to.held, .passes = OF_VALUE, .is_code = is_code});
    add_stores(builder, to, &from->stored, is_code);
}

static bool is_open_to_outside(Codebase *codebase, const Sym *sym)
{
    guint32 flags = sym->symbol.flags;
    if (flags & SYMBOL_SYSTEM)
        return true;
    bool is_fixed = (flags & SYMBOL_CONST) && sym_initialiser(codebase, sym)->definitions;
    return sym->symbol.kind == SYMBOL_VARIABLE && (flags & SYMBOL_EXTERNAL) && !(flags & SYMBOL_HIDDEN) &&
           !is_fixed;
}

static FlowContents *sym_contents(Codebase *codebase, Sym *sym)
{
    if (!sym->contents) {
        sym->contents = ARENA_NEW(codebase->arena, FlowContents, 1);
        if (is_open_to_outside(codebase, sym))
            sym->contents->held.flags = sym->contents->stored.flags = FLOW_UNKNOWN;
    }
    return sym->contents;
}

static FlowContents *local_contents(Codebase *codebase, const Function *function, guint32 local)
{
    FlowContents **locals = &codebase->flows->contents[function->index];
    if (!*locals)
        *locals = ARENA_NEW(codebase->arena, FlowContents, function->body.local_count + 1);
    return &(*locals)[local == FLOW_RESULT ? function->body.local_count : local];
}

/* An array is one place with its elements. */
static const Value *without_elements(const Function *function, guint32 id)
{
    const Value *value = &function->body.values[id];
    while (value->kind == VALUE_ELEMENT || value->kind == VALUE_TYPED)
        value = &function->body.values[value->left];
    return value;
}

/* The place that a value is the address of, or NULL. */
static FlowContents *place_at(Codebase *codebase, const Function *function, guint32 address)
{
    const Value *value = without_elements(function, address);
    if (value->kind == VALUE_GLOBAL || value->kind == VALUE_FIELD)
        return sym_contents(codebase, function->syms[value->symbol]);
    if (value->kind == VALUE_LOCAL)
        return local_contents(codebase, function, (guint32)value->number);
    return value->kind == VALUE_RESULT ? local_contents(codebase, function, FLOW_RESULT) : NULL;
}

/* The place that a value is read from, or NULL. */
static FlowContents *place_read(Codebase *codebase, const Function *function, guint32 id)
{
    const Value *value = without_elements(function, id);
    return value->kind == VALUE_LOAD ? place_at(codebase, function, value->left) : NULL;
}

static FlowContents *place_of(Codebase *codebase, const Function *function, guint32 id)
{
    FlowContents *place = place_at(codebase, function, id);
    return place ? place : place_read(codebase, function, id);
}

static Destination into(FlowContents *place)
{
    return place ? (Destination){&place->held, &place->stored} : (Destination){0};
}

/* Where a store to `address` goes. `held` is NULL if that is not known. */
static Destination destination_at(const Builder *builder, guint32 address)
{
    FlowContents *pointer = place_read(builder->codebase, builder->function, address);
    return pointer ? (Destination){&pointer->stored, NULL}
                   : into(place_at(builder->codebase, builder->function, address));
}

/* `set` holds something unknown if outside code can fill the object at `address`. */
static void depend_on_object(Builder *builder, guint32 address, FlowSet *set)
{
    if (set->flags & FLOW_UNKNOWN)
        return;
    FlowContents *object = place_of(builder->codebase, builder->function, address);
    if (object)
        add_edge(builder, &object->held, (FlowEdge){.to = set, .passes = FLOW_UNKNOWN});
    else
        add_flags(builder, set, FLOW_UNKNOWN);
}

static void assign_address(Builder *builder, guint32 address, FlowContents *place, Destination to)
{
    const Function *function = builder->function;
    const Value *value = &function->body.values[address];
    const Sym *sym = value_sym(function, address);
    if (value->kind == VALUE_GLOBAL)
        add_variable(builder, to.held, function->syms[value->symbol]);
    add_flags(builder, to.held, value->kind == VALUE_GLOBAL ? FLOW_BORROWED : FLOW_BORROWED | FLOW_OTHER);
    depend_on_object(builder, address, to.held);
    add_stores(builder, to, &place->held, value->is_code);
    if (!sym || (sym->symbol.flags & SYMBOL_POINTER))
        add_flags(builder, &place->stored, UNSEEN | FLOW_ASSIGNED);
}

static void assign_read(Builder *builder, guint32 id, FlowContents *place, Destination to)
{
    const Function *function = builder->function;
    const Value *value = &function->body.values[id];
    if (value_sym(function, id))
        add_flags(builder, to.held, FLOW_BORROWED);
    if (value->kind == VALUE_ELEMENT)
        add_flags(builder, to.held, FLOW_OTHER);
    copy_contents(builder, place, to, value->is_code);
}

static void assign(Builder *builder, guint32 id, Destination to)
{
    const Value *value = &builder->function->body.values[id];
    FlowSet nowhere = {.flags = OF_STORE};
    to.held = to.held ? to.held : &nowhere;
    if (value->kind == VALUE_CONSTANT)
        return;
    if (value->kind == VALUE_FUNCTION || (value->kind == VALUE_TYPED && value->is_code))
        add_flags(builder, to.held, FLOW_CODE | FLOW_OTHER);
    FlowContents *addressed = place_at(builder->codebase, builder->function, id);
    FlowContents *read = place_read(builder->codebase, builder->function, id);
    if (addressed)
        assign_address(builder, id, addressed, to);
    else if (read)
        assign_read(builder, id, read, to);
    else if (value->kind != VALUE_FUNCTION)
        add_flags(builder, to.held, value->kind == VALUE_UNKNOWN ? FOREIGN : UNSEEN);
    if (value->kind == VALUE_BINARY && value->number >= OPERATOR_AND)
        assign(builder, value->left, (Destination){0}); /* an address with an offset or a tag escapes */
}

/* Marks what a store to `address` changes. A static's initialiser is what the others assign over. */
static Destination begin_store(Builder *builder, guint32 address)
{
    Destination to = destination_at(builder, address);
    if (!to.stored || !(builder->function->body.flags & BODY_INITIALISER))
        add_flags(builder, to.held, FLOW_ASSIGNED);
    return to;
}

static bool is_in_local(const Function *function, guint32 address)
{
    const Value *value = without_elements(function, address);
    return value->kind == VALUE_FIELD ? is_in_local(function, value->left)
                                      : value->kind == VALUE_LOCAL || value->kind == VALUE_RESULT;
}

/* A field is one place for all objects, so a copy moves nothing. A copy to or from a local leaves no two
 * lasting objects that are alike. */
static void copy_object(Builder *builder, const Op *op, Destination to)
{
    const Function *function = builder->function;
    if (!to.held || function->body.values[op->value].kind == VALUE_CONSTANT)
        return;
    depend_on_object(builder, op->value, to.held);
    if (is_in_local(function, op->target) || is_in_local(function, op->value))
        return;
    add_flags(builder, to.held, FLOW_COPIED);
    add_flags(builder, destination_at(builder, op->value).held, FLOW_COPIED);
}

/* New memory holds something unknown once that is stored into it, by whichever pointer. */
static void allocate(Builder *builder, Destination to)
{
    add_flags(builder, to.held, FLOW_NEW);
    if (to.held && to.stored)
        add_edge(builder, to.stored, (FlowEdge){.to = to.held, .passes = FLOW_UNKNOWN});
}

static void add_store(Builder *builder, const Op *op)
{
    Destination to = begin_store(builder, op->target);
    if (op->flags & OP_OBJECT)
        copy_object(builder, op, to);
    else if (op->flags & OP_NEW)
        allocate(builder, to);
    else
        assign(builder, op->value, to);
}

static FlowContents *parameter_of(Builder *builder, const Function *callee, guint index);

/* All calls of a choice share its parameters, so that calls and targets do not multiply. */
static FlowContents *parameter_of_choice(Builder *builder, const Function *choice, guint index)
{
    guint64 key = (guint64)choice->index << 32 | index;
    FlowContents *shared = g_hash_table_lookup(builder->choices, &key);
    if (shared)
        return shared;
    shared = ARENA_NEW(builder->scratch, FlowContents, 1);
    g_hash_table_insert(builder->choices, arena_copy(builder->scratch, &key, sizeof key), shared);
    for (guint i = 0; i < choice->target_count; i++) {
        FlowContents *own =
            parameter_of(builder, choice->targets[i], index + (choice->choice == CHOICE_FUNCTOR));
        if (own)
            copy_contents(builder, shared, into(own), true);
        else
            add_flags(builder, &shared->stored, FOREIGN | FLOW_ASSIGNED);
    }
    return shared;
}

/* NULL where the argument goes to outside code, or is one of a variable number. */
static FlowContents *parameter_of(Builder *builder, const Function *callee, guint index)
{
    if (callee && callee->kind == FUNCTION_CHOICE)
        return parameter_of_choice(builder, callee, index);
    bool is_seen = callee && function_is_project(callee) && index < callee->body.parameter_count;
    return is_seen ? local_contents(builder->codebase, callee, index) : NULL;
}

/* Outside code stores `flags` through what it finds at an argument, and at the argument itself if it may. */
static void let_escape(Builder *builder, const Op *op, guint index, guint flags)
{
    Destination to = destination_at(builder, op_argument(builder->function, op, index));
    add_flags(builder, to.stored, flags);
    if (op_writes_argument(op, index))
        add_flags(builder, to.held, flags);
}

static bool names_its_callee(const Function *function, const Op *op)
{
    return function->body.values[op->value].kind == VALUE_FUNCTION && !(op->flags & OP_VIRTUAL);
}

/* A pointer or a virtual call may also reach code that is not among its targets. */
static void pass_arguments(Builder *builder, const Op *op, const Function *callee)
{
    for (guint i = 0; i < op->argument_count; i++) {
        FlowContents *parameter = parameter_of(builder, callee, i);
        if (parameter)
            assign(builder, op_argument(builder->function, op, i), into(parameter));
        else
            let_escape(builder, op, i, FOREIGN | FLOW_ASSIGNED);
        if (!names_its_callee(builder->function, op))
            let_escape(builder, op, i, FLOW_UNKNOWN);
    }
}

/* A method gives what its object keeps. */
static bool hands_over(const Function *callee)
{
    return callee && callee->kind != FUNCTION_CHOICE && !function_has(callee, SYMBOL_METHOD);
}

static void take_result(Builder *builder, const Op *op, const Function *callee)
{
    Destination to = begin_store(builder, op->target);
    if (!to.held)
        return;
    if (!callee || !function_is_project(callee)) {
        add_flags(builder, to.held, hands_over(callee) ? FOREIGN : UNSEEN);
        return;
    }
    copy_contents(builder, local_contents(builder->codebase, callee, FLOW_RESULT), to, op->flags & OP_CODE);
    if (!names_its_callee(builder->function, op))
        add_flags(builder, to.held, ANYTHING);
}

static void add_action(Builder *builder, const Op *op, const Function *callee, const Action *action)
{
    guint32 a = flow_operand(builder->function, op, callee, action->a);
    if (action_loads(action))
        add_flags(builder, destination_at(builder, op->target).held, UNSEEN);
    if (action_stores(action) && action->b.kind != OPERAND_NONE)
        assign(builder, flow_operand(builder->function, op, callee, action->b), begin_store(builder, a));
    if (action->kind == ACTION_COPY)
        add_flags(builder, destination_at(builder, a).held, FLOW_SHARED);
}

static void add_call(Builder *builder, const Op *op, const Function *callee)
{
    pass_arguments(builder, op, callee);
    if (op->target)
        take_result(builder, op, callee);
    for (guint i = 0; callee && callee->model && i < callee->model->action_count; i++)
        add_action(builder, op, callee, &callee->model->actions[i]);
}

/* Whether anything but the project's calls by name can call it. */
static bool has_unseen_callers(const Function *function)
{
    if (!function->callers || function->node || function_has(function, SYMBOL_VIRTUAL))
        return true;
    if (function_is_library(function) && function_has(function, SYMBOL_EXTERNAL) &&
        !function_has(function, SYMBOL_HIDDEN | SYMBOL_PRIVATE))
        return true;
    FOR_EACH (const Function, caller, function->callers)
        if (!function_is_project(caller))
            return true;
    return false;
}

/* A parameter is borrowed even if it is given new memory, since the caller may keep that too. */
static void add_entry(Builder *builder)
{
    const Function *function = builder->function;
    bool is_open = has_unseen_callers(function);
    for (guint i = 0; i < function->body.parameter_count; i++)
        add_flags(builder, &local_contents(builder->codebase, function, i)->held,
                  is_open ? UNSEEN : FLOW_BORROWED);
    if (is_open)
        add_flags(builder, &local_contents(builder->codebase, function, FLOW_RESULT)->stored, FLOW_UNKNOWN);
}

static void add_fields(Builder *builder)
{
    const Function *function = builder->function;
    for (guint i = 0; i < function->body.value_count; i++) {
        const Value *value = &function->body.values[i];
        if (value->kind == VALUE_FIELD)
            depend_on_object(builder, value->left,
                             &sym_contents(builder->codebase, function->syms[value->symbol])->held);
    }
}

static void add_function(Builder *builder, Function *function)
{
    builder->function = function;
    add_entry(builder);
    add_fields(builder);
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_CALL)
            add_call(builder, op, function->callees[site]);
        else if (op->kind == OP_STORE)
            add_store(builder, op);
        else if (op->kind == OP_RETURN)
            assign(builder, op->value, into(local_contents(builder->codebase, function, FLOW_RESULT)));
    }
}

/* NULL for a node that is no place. */
static FlowContents *node_contents(Codebase *codebase, const FlowNode *node)
{
    if (node->place.sym)
        return sym_contents(codebase, node->place.sym);
    return node->place.function ? local_contents(codebase, node->place.function, node->place.local) : NULL;
}

static void mark_full_places(Builder *builder)
{
    FOR_EACH (const FlowNode, node, builder->codebase->flows->full) {
        FlowContents *place = node_contents(builder->codebase, node->pointer ? node->pointer : node);
        if (place)
            add_flags(builder, node->pointer ? &place->stored : &place->held, FLOW_UNKNOWN);
    }
}

static void settle(Builder *builder)
{
    for (guint i = 0; i < builder->changed->len; i++) {
        FlowSet *set = builder->changed->pdata[i];
        set->is_queued = false;
        for (const FlowEdge *edge = set->edges; edge; edge = edge->next)
            pass_along(builder, set, edge);
    }
}

/* A trivial assignment operator has a body, but its uses are whole-object stores. */
static bool can_run(const Function *function)
{
    return function_is_project(function) && (function->is_live || !function_has(function, SYMBOL_IMPLICIT));
}

void flows_solve_contents(Codebase *codebase)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GHashTable) choices = g_hash_table_new(g_int64_hash, g_int64_equal);
    Builder builder = {codebase, arena_new(), changed, choices, NULL};
    codebase->flows->contents = ARENA_NEW(codebase->arena, FlowContents *, codebase->body_count);
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = body_in_pass(codebase, i);
        if (can_run(function))
            add_function(&builder, function);
    }
    mark_full_places(&builder);
    settle(&builder);
    arena_free(builder.scratch);
}

bool flow_is_complete(Codebase *codebase, const Function *function, guint32 value)
{
    if (function->kind != FUNCTION_BODY)
        return false;
    const Value *at = &function->body.values[value];
    if (at->kind == VALUE_CONSTANT || at->kind == VALUE_FUNCTION || at->kind == VALUE_TYPED)
        return true;
    const FlowContents *place = can_run(function) ? place_of(codebase, function, value) : NULL;
    return place && !(place->held.flags & FLOW_UNKNOWN);
}

bool flow_holds(const Sym *sym, FlowFlag flags)
{
    return sym->contents && (sym->contents->held.flags & flags);
}

bool flow_points_to(const Sym *sym, FlowFlag flags)
{
    return sym->contents && (sym->contents->stored.flags & flags);
}

Sym *flow_only_variable(const Sym *sym)
{
    return sym->contents && !flow_holds(sym, FLOW_NEW | FLOW_OTHER) ? sym->contents->held.variable : NULL;
}

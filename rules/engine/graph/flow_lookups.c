/* Functions that are found by name, as dlsym finds them.
 *
 * The flows keep one place for all calls of a wrapper and all uses of a local, which would mix a lock with
 * its unlock. So each lookup is followed on its own: back to the texts that its name can be, and on to the
 * places where its result stays. */
#include "rules/engine/graph/flow_node.h"
#include "rules/engine/program/link.h"

typedef struct {
    Codebase *codebase;
    GArray *lookups;  /* Lookup */
    GHashTable *seen; /* guint64: the steps that were taken, since wrappers can recurse */
} Finder;

/* Where a result stays: at an address in a function, or in what that returns. */
typedef struct {
    Function *function;
    guint32 address; /* or FLOW_RESULT */
    bool is_mixed;   /* the results for other names stay there too */
} Sink;

typedef struct {
    Function *caller;
    guint site;
} CallSite;

static const Value *value_at(const Function *function, guint32 id)
{
    return &function->body.values[id];
}

static bool is_first_time(Finder *finder, guint64 step, Sink sink)
{
    step = hash_mix(hash_mix(step, sink.function->index), (guint64)sink.address << 1 | sink.is_mixed);
    return g_hash_table_add(finder->seen, g_memdup2(&step, sizeof step));
}

/* The local that an address is, or that is a union with the address as a member; else -1. */
static gint64 local_at(const Function *function, guint32 address)
{
    const Value *at = value_at(function, address);
    const Sym *owner = at->kind == VALUE_FIELD ? function->syms[at->symbol]->owner : NULL;
    if (owner && (owner->symbol.flags & SYMBOL_UNION))
        at = value_at(function, at->left);
    return at->kind == VALUE_LOCAL ? at->number : -1;
}

static bool reads_local(const Function *function, guint32 id, gint64 local)
{
    return value_at(function, id)->kind == VALUE_LOAD &&
           local_at(function, value_at(function, id)->left) == local;
}

/* The ways on from a store, until its local is given another value. */
typedef struct {
    Function *function;
    guint32 address;
    GArray *sinks;
    guint8 *is_followed; /* for each op: whether the sinks of what it stores are known */
} Reach;

static void collect_sinks(Reach reach, guint site);

static void add_sink(const Reach *reach, guint32 address)
{
    Sink sink = {reach->function, address,
                 address != FLOW_RESULT && value_at(reach->function, address)->kind == VALUE_ELEMENT};
    g_array_append_val(reach->sinks, sink);
}

static void follow_copy(Reach reach, guint site, guint32 to)
{
    reach.address = to;
    collect_sinks(reach, site);
}

/* A C function that is given the local's address second, as memcpy is, copies it to its first argument. */
static void follow_call(const Reach *reach, guint site, gint64 local)
{
    const Function *function = reach->function;
    const Op *op = &function->body.ops[site];
    const Function *callee = function->callees[site];
    bool is_used = reads_local(function, op->value, local);
    for (guint i = 0; i < op->argument_count; i++)
        is_used |= reads_local(function, op_argument(function, op, i), local) &&
                   value_at(function, op_argument(function, op, i))->is_code;
    if (is_used)
        add_sink(reach, reach->address);
    if (callee && callee->kind == FUNCTION_OUTSIDE && op_writes_argument(op, 0) && op->argument_count == 3 &&
        local_at(function, op_argument(function, op, 1)) == local && !op_writes_argument(op, 1))
        follow_copy(*reach, site, op_argument(function, op, 0));
}

static bool overwrites(const Function *function, const Op *op, gint64 local)
{
    if (op->kind != OP_STORE && op->kind != OP_CALL)
        return false;
    for (guint i = 0; i < op->argument_count; i++)
        if (op_writes_argument(op, i) && local_at(function, op_argument(function, op, i)) == local)
            return true;
    return local_at(function, op->target) == local;
}

/* False if the block gives the local another value. */
static bool follow_block(const Reach *reach, const Block *block, guint first)
{
    const Function *function = reach->function;
    gint64 local = local_at(function, reach->address);
    for (guint site = first; site < block->first_op + block->op_count; site++) {
        const Op *op = &function->body.ops[site];
        if (op->kind == OP_CALL)
            follow_call(reach, site, local);
        else if (op->kind == OP_STORE && reads_local(function, op->value, local))
            follow_copy(*reach, site, op->target);
        else if (op->kind == OP_RETURN && reads_local(function, op->value, local))
            add_sink(reach, FLOW_RESULT);
        if (overwrites(function, op, local))
            return false;
    }
    return true;
}

static void push_successors(const Body *body, const Block *block, GPtrArray *queue, GHashTable *entered)
{
    for (guint i = 0; i < (block->end == END_BRANCH ? 2U : block->end == END_JUMP); i++)
        if (g_hash_table_add(entered, (Block *)&body->blocks[block->next[i]]))
            g_ptr_array_add(queue, (Block *)&body->blocks[block->next[i]]);
}

static void collect_sinks(Reach reach, guint site)
{
    const Body *body = &reach.function->body;
    if (!reach.address || site >= body->op_count || reach.is_followed[site])
        return;
    reach.is_followed[site] = true;
    if (local_at(reach.function, reach.address) < 0) {
        add_sink(&reach, reach.address);
        return;
    }
    const Block *start = body->blocks;
    while (site >= start->first_op + start->op_count)
        start++;
    if (!follow_block(&reach, start, site + 1))
        return;
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    push_successors(body, start, queue, entered);
    for (guint i = 0; i < queue->len; i++) {
        const Block *block = queue->pdata[i];
        if (follow_block(&reach, block, block->first_op))
            push_successors(body, block, queue, entered);
    }
}

/* Where that stays which the op at `site` stores at `address`. */
static GArray *sinks_of(Function *function, guint site, guint32 address)
{
    g_autofree guint8 *is_followed = g_malloc0(function->body.op_count + 1);
    Reach reach = {function, address, g_array_new(FALSE, FALSE, sizeof(Sink)), is_followed};
    collect_sinks(reach, site);
    return reach.sinks;
}

static void add_call_sites(GArray *sites, const Function *callee)
{
    FOR_EACH (Function, caller, callee->callers) {
        if (caller->kind == FUNCTION_CHOICE)
            add_call_sites(sites, caller);
        for (guint site = 0; caller->kind == FUNCTION_BODY && site < caller->body.op_count; site++)
            if (caller->callees[site] == callee)
                g_array_append_val(sites, ((CallSite){caller, site}));
    }
}

static GArray *call_sites(const Function *callee)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(CallSite));
    add_call_sites(sites, callee);
    return sites;
}

static bool goes_to_caller(Sink sink)
{
    return sink.address == FLOW_RESULT || value_parameter(sink.function, sink.address) != NO_PARAMETER;
}

/* For a sink that goes to the caller. */
static GArray *sinks_in_caller(Sink sink, CallSite call)
{
    const Op *op = function_site(call.caller, call.site);
    return sinks_of(call.caller, call.site,
                    sink.address == FLOW_RESULT
                        ? op->target
                        : op_argument(call.caller, op, value_parameter(sink.function, sink.address)));
}

/* Whether the function calls what the sink gets, as one does that stands in for a library's function of its
 * name. */
static bool passes_on_to(const Function *function, Sink sink, bool *entered)
{
    if (!function || entered[function->index])
        return false;
    entered[function->index] = true;
    const Sym *place = sink.address == FLOW_RESULT ? NULL : value_sym(sink.function, sink.address);
    bool passes = function == sink.function ||
                  (place && function->kind == FUNCTION_BODY && function_mentions(function, place));
    for (guint i = 0; i < function->target_count && !passes; i++)
        passes = passes_on_to(function->targets[i], sink, entered);
    for (guint site = 0; site < function_site_count(function) && !passes; site++)
        passes = passes_on_to(function->callees[site], sink, entered);
    return passes;
}

static bool can_be_found(Codebase *codebase, const Function *definition, Sink sink)
{
    g_autofree bool *entered = g_new0(bool, codebase->functions->len);
    return function_has(definition, SYMBOL_EXTERNAL) && !function_has(definition, SYMBOL_HIDDEN) &&
           programs_meet(codebase, sink.function->programs, definition->programs) != PROGRAMS_NONE &&
           !passes_on_to(definition, sink, entered);
}

static void add_lookup(Finder *finder, Sink sink, Function *target)
{
    g_array_append_val(finder->lookups, ((Lookup){sink.function, sink.address, target}));
}

/* Where names are mixed, a library's lock could not be told from its unlock. Its calls then stay unknown. */
static void bind_name(Finder *finder, Sink sink, const char *name)
{
    Codebase *codebase = finder->codebase;
    Sym *sym = codebase_sym(codebase, key_of(0, name));
    guint count = finder->lookups->len;
    for (Function *definition = sym->definitions; definition; definition = definition->next_definition)
        if (can_be_found(codebase, definition, sink))
            add_lookup(finder, sink, definition);
    if (finder->lookups->len > count || sink.is_mixed || sym->symbol.kind != SYMBOL_FUNCTION ||
        !(models_find(codebase->models, name, NULL) || models_find_throwing(codebase->models, name, NULL)))
        return;
    if (!*sym->symbol.name) {
        sym->symbol.name = name;
        sym->symbol.flags = SYMBOL_SYSTEM | SYMBOL_EXTERNAL | SYMBOL_C_LINKAGE;
    }
    add_lookup(finder, sink, codebase_outside(codebase, sym));
}

static void deliver(Finder *finder, Sink sink, Key text)
{
    const Symbol *symbol = &codebase_sym(finder->codebase, text)->symbol;
    if (symbol->kind != SYMBOL_TEXT || !is_first_time(finder, text, sink))
        return;
    bind_name(finder, sink, symbol->name);
    g_autoptr(GArray) calls = goes_to_caller(sink) ? call_sites(sink.function) : NULL;
    for (guint i = 0; calls && i < calls->len; i++) {
        g_autoptr(GArray) sinks = sinks_in_caller(sink, g_array_index(calls, CallSite, i));
        for (guint k = 0; k < sinks->len; k++) {
            g_array_index(sinks, Sink, k).is_mixed |= sink.is_mixed;
            deliver(finder, g_array_index(sinks, Sink, k), text);
        }
    }
}

static void follow_name(Finder *finder, Function *function, guint32 name, Sink sink);

static void follow_parameter(Finder *finder, Function *function, guint parameter, Sink sink)
{
    g_autoptr(GArray) calls = call_sites(function);
    for (guint i = 0; i < calls->len; i++) {
        CallSite call = g_array_index(calls, CallSite, i);
        guint32 name = op_argument(call.caller, function_site(call.caller, call.site), parameter);
        g_autoptr(GArray) sinks =
            sink.function == function && goes_to_caller(sink) ? sinks_in_caller(sink, call) : NULL;
        if (!sinks)
            follow_name(finder, call.caller, name,
                        (Sink){sink.function, sink.address, sink.is_mixed || calls->len > 1});
        for (guint k = 0; sinks && k < sinks->len; k++)
            follow_name(finder, call.caller, name, g_array_index(sinks, Sink, k));
    }
}

/* What gives the local its text: a store, or a string class's constructor or accessor. 0 for any other op. */
static guint32 text_given(const Function *function, guint site, gint64 local)
{
    const Op *op = &function->body.ops[site];
    const Function *callee = function->callees[site];
    if (op->kind == OP_STORE)
        return value_is_local(function, op->target, local) ? op->value : 0;
    if (!callee || callee->kind == FUNCTION_CHOICE || !function_has(callee, SYMBOL_SYSTEM))
        return 0;
    if (function_has(callee, SYMBOL_CONSTRUCTOR))
        return value_is_local(function, op_argument(function, op, 0), local) ? op_argument(function, op, 1)
                                                                             : 0;
    bool is_accessor = function_has(callee, SYMBOL_CONST) && op->argument_count == 1;
    return is_accessor && value_is_local(function, op->target, local) ? op_argument(function, op, 0) : 0;
}

static void follow_local(Finder *finder, Function *function, gint64 local, Sink sink)
{
    if (local < function->body.parameter_count)
        follow_parameter(finder, function, (guint)local, sink);
    guint count = 0;
    for (guint site = 0; site < function->body.op_count; site++) {
        guint32 given = text_given(function, site, local);
        count += given && value_at(function, given)->kind != VALUE_CONSTANT;
    }
    sink.is_mixed |= count > 1;
    for (guint site = 0; site < function->body.op_count; site++)
        follow_name(finder, function, text_given(function, site, local), sink);
}

static bool stores_field(const Function *function, const Op *op, const Sym *field)
{
    return op->kind == OP_STORE && value_at(function, op->target)->kind == VALUE_FIELD &&
           value_sym(function, op->target) == field;
}

/* Each entry of a table gives a name, and the address of the pointer that gets its function. */
static void follow_entries(Finder *finder, Function *filler, const Sym *name, const Sym *slot)
{
    const Body *body = &filler->body;
    g_autofree guint32 *slots = g_new0(guint32, body->value_count);
    for (const Op *op = body->ops; op < body->ops + body->op_count; op++)
        if (stores_field(filler, op, slot))
            slots[value_at(filler, op->target)->left] = op->value;
    for (const Op *op = body->ops; op < body->ops + body->op_count; op++)
        if (stores_field(filler, op, name) && slots[value_at(filler, op->target)->left])
            follow_name(finder, filler, op->value,
                        (Sink){filler, slots[value_at(filler, op->target)->left], false});
}

static void follow_presets(Finder *finder, const Sym *variable, Sink sink)
{
    sink.is_mixed |= variable->symbol.preset_count > 1;
    for (guint i = 0; i < variable->symbol.preset_count; i++)
        if (variable->symbol.presets[i].kind == PRESET_STRING)
            deliver(finder, sink, (Key)variable->symbol.presets[i].number);
}

static void follow_field(Finder *finder, Function *function, const Sym *field, Sink sink)
{
    const Value *address = sink.address == FLOW_RESULT ? NULL : value_at(sink.function, sink.address);
    const Sym *slot = address && address->kind == VALUE_LOAD ? value_sym(sink.function, sink.address) : NULL;
    if (slot && slot->owner == field->owner) {
        FOR_EACH (Function, filler, field->mentions)
            follow_entries(finder, filler, field, slot);
        return;
    }
    sink.is_mixed = true;
    FOR_EACH (Function, filler, field->mentions)
        for (const Op *op = filler->body.ops; op < filler->body.ops + filler->body.op_count; op++)
            if (stores_field(filler, op, field))
                follow_name(finder, filler, op->value, sink);
    for (guint i = 0; i < function->body.key_count; i++)
        if (function->syms[i]->symbol.kind == SYMBOL_VARIABLE && function->syms[i]->type == field->owner)
            follow_presets(finder, function->syms[i], sink);
}

static void follow_name(Finder *finder, Function *function, guint32 name, Sink sink)
{
    if (!name || !is_first_time(finder, (guint64)function->index << 32 | name, sink))
        return;
    const Value *value = value_at(function, name);
    if (value->kind == VALUE_STRING)
        deliver(finder, sink, (Key)value->number);
    else if (value->kind == VALUE_LOAD || value->kind == VALUE_ELEMENT)
        follow_name(finder, function, value->left,
                    (Sink){sink.function, sink.address, sink.is_mixed || value->kind == VALUE_ELEMENT});
    else if (value->kind == VALUE_LOCAL)
        follow_local(finder, function, value->number, sink);
    else if (value->kind == VALUE_GLOBAL)
        follow_presets(finder, function->syms[value->symbol], sink);
    else if (value->kind == VALUE_FIELD)
        follow_field(finder, function, function->syms[value->symbol], sink);
}

static void follow_calls(Finder *finder, const Function *callee, const Action *action)
{
    g_autoptr(GArray) calls = call_sites(callee);
    for (guint i = 0; i < calls->len; i++) {
        CallSite call = g_array_index(calls, CallSite, i);
        const Op *op = function_site(call.caller, call.site);
        guint32 address =
            action->b.kind == OPERAND_NONE ? op->target : flow_operand(call.caller, op, callee, action->b);
        g_autoptr(GArray) sinks = sinks_of(call.caller, call.site, address);
        for (guint k = 0; k < sinks->len; k++)
            follow_name(finder, call.caller, flow_operand(call.caller, op, callee, action->a),
                        g_array_index(sinks, Sink, k));
    }
}

GArray *lookups_find(Codebase *codebase)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Finder finder = {codebase, g_array_new(FALSE, FALSE, sizeof(Lookup)), seen};
    for (guint i = 0; i < codebase->functions->len; i++) {
        const Function *function = codebase->functions->pdata[i];
        const Action *action = model_action(function->model, ACTION_FIND_SYMBOL);
        if (action)
            follow_calls(&finder, function, action);
    }
    return finder.lookups;
}

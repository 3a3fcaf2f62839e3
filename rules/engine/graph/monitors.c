/* Finding monitors: first the gates, then who shares them, and then every store that opens one again. */
#include "rules/engine/graph/home_made.h"

enum { TAKER_OPS = 96 };

typedef struct {
    Sym *variable;
    gint64 closed; /* what a taker leaves in it */
    bool is_count;
} Gate;

typedef struct {
    Codebase *codebase;
    GPtrArray *waiters; /* Function *: the small ones that wait on a condition */
    GHashTable *gates;  /* a gate's Sym, or that of the count of its sharers, to its Gate */
} Monitors;

/* The variable or field that an op stores in, or NULL. */
static Sym *stored_sym(const Function *function, const Op *op)
{
    const Value *address = &function->body.values[op->target];
    bool is_named = op->kind == OP_STORE && (address->kind == VALUE_FIELD || address->kind == VALUE_GLOBAL);
    return is_named && !(op->flags & OP_OBJECT) ? function->syms[address->symbol] : NULL;
}

/* 1 or -1 if the store counts up or down, and else 0. */
static gint64 count_of(const Function *function, const Op *store)
{
    const Value *values = function->body.values;
    const Value *sum = &values[store->value];
    while (sum->kind == VALUE_BINARY && operator_is_conversion((Operator)sum->number))
        sum = &values[sum->left];
    if (sum->kind != VALUE_BINARY || (sum->number != OPERATOR_ADD && sum->number != OPERATOR_SUB) ||
        values[sum->right].kind != VALUE_CONSTANT ||
        value_sym(function, sum->left) != stored_sym(function, store))
        return 0;
    gint64 amount = values[sum->right].number;
    return amount != 1 && amount != -1 ? 0 : sum->number == OPERATOR_ADD ? amount : -amount;
}

static bool stores_zero(const Function *function, const Op *store)
{
    const Value *value = &function->body.values[store->value];
    return value->kind == VALUE_CONSTANT && !value->number;
}

static void add_step(Monitors *monitors, Function *function, MonitorStep step)
{
    step.gate->may_start_at_one |= step.kind == MONITOR_START;
    list_push(monitors->codebase, &function->monitor_steps,
              arena_copy(monitors->codebase->arena, &step, sizeof step));
}

/* Adds the store as a take if it must wait while the gate is closed. */
static bool add_take(Monitors *monitors, Function *function, const Op *store, const Gate *gate,
                     bool is_shared)
{
    Supposed closed = suppose(monitors->codebase, function, store, gate->variable, gate->closed);
    if (closed.reaches_op || !closed.waits)
        return false;
    add_step(monitors, function,
             (MonitorStep){store, gate->variable, closed.gives_up ? MONITOR_TRY : MONITOR_TAKE, is_shared,
                           !gate->closed});
    return true;
}

/* A gate that counts down, or is cleared, is closed at zero: it is a semaphore. */
static void find_gate(Monitors *monitors, Function *function, const Op *store)
{
    const Value *value = &function->body.values[store->value];
    Gate gate = {stored_sym(function, store),
                 value->kind == VALUE_CONSTANT ? value->number : count_of(function, store) >= 0,
                 count_of(function, store)};
    if (add_take(monitors, function, store, &gate, false))
        g_hash_table_insert(monitors->gates, gate.variable,
                            arena_copy(monitors->codebase->arena, &gate, sizeof gate));
}

/* Whether some taker of the gate waits while the count is one. */
static bool keeps_takers_out(Monitors *monitors, const Gate *gate, const Sym *count)
{
    for (guint i = 0; i < monitors->waiters->len; i++) {
        Function *taker = monitors->waiters->pdata[i];
        FOR_EACH (const MonitorStep, step, taker->monitor_steps)
            if (step->gate == gate->variable && !step->is_shared &&
                suppose(monitors->codebase, taker, step->op, count, 1).waits)
                return true;
    }
    return false;
}

static void find_sharer(Monitors *monitors, Function *function, const Op *store)
{
    Sym *count = stored_sym(function, store);
    g_autoptr(GList) gates = count_of(function, store) > 0 && !monitor_step(function, store)
                                 ? g_hash_table_get_values(monitors->gates)
                                 : NULL;
    for (const GList *at = gates; at; at = at->next) {
        Gate *gate = at->data;
        if (gate->closed && gate->variable->owner == count->owner &&
            keeps_takers_out(monitors, gate, count) && add_take(monitors, function, store, gate, true)) {
            g_hash_table_insert(monitors->gates, count, gate);
            return;
        }
    }
}

static bool opens(const Function *function, const Op *store, const Gate *gate)
{
    const Value *value = &function->body.values[store->value];
    if (value->kind != VALUE_CONSTANT)
        return count_of(function, store) == (gate->closed ? -1 : 1);
    return stored_sym(function, store) == gate->variable && value->number == !gate->closed &&
           (gate->closed || !gate->is_count);
}

/* One that first waits for the gate to close takes something out of a box, and was never its holder. */
static void find_release(Monitors *monitors, Function *function, const Op *store)
{
    Sym *variable = stored_sym(function, store);
    const Gate *gate = g_hash_table_lookup(monitors->gates, variable);
    if (!gate || monitor_step(function, store))
        return;
    MonitorStep step = {store, gate->variable, MONITOR_RELEASE, .is_semaphore = !gate->closed};
    if (function_has(function, SYMBOL_CONSTRUCTOR) || !opens(function, store, gate)) {
        step.kind = MONITOR_START;
        if (step.is_semaphore && !count_of(function, store) && !stores_zero(function, store))
            add_step(monitors, function, step);
    } else if (function->monitor_steps ||
               !suppose(monitors->codebase, function, store, variable, !gate->closed).waits) {
        add_step(monitors, function, step);
    }
}

static void each_store(Monitors *monitors, const GPtrArray *functions, guint count,
                       void (*visit)(Monitors *, Function *, const Op *))
{
    for (guint i = 0; i < count; i++) {
        Function *function = functions->pdata[i];
        for (guint site = 0; function_is_project(function) && site < function->body.op_count; site++)
            if (stored_sym(function, &function->body.ops[site]))
                visit(monitors, function, &function->body.ops[site]);
    }
}

static bool is_waiter(const Function *function)
{
    for (guint site = 0; function_is_project(function) && function->body.op_count <= TAKER_OPS &&
                         site < function->body.op_count;
         site++)
        if (site_waits(function, site))
            return true;
    return false;
}

static bool is_preset_to_one(const Sym *gate)
{
    const Symbol *symbol = &gate->symbol;
    return symbol->kind == SYMBOL_FIELD ? gate->owner && gate->owner->has_presets
                                        : symbol->preset_count == 1 && symbol->presets[0].number == 1;
}

/* A count that nothing starts at one is that of a queue, or an event. */
static void drop_signals(Function *function)
{
    for (List **at = &function->monitor_steps; *at;) {
        const MonitorStep *step = (*at)->item;
        if (step->is_semaphore && !step->gate->may_start_at_one && !is_preset_to_one(step->gate))
            *at = (*at)->next;
        else
            at = &(*at)->next;
    }
}

void monitors_find(Codebase *codebase)
{
    g_autoptr(GPtrArray) waiters = g_ptr_array_new();
    g_autoptr(GHashTable) gates = g_hash_table_new(NULL, NULL);
    Monitors monitors = {codebase, waiters, gates};
    for (guint i = 0; i < codebase->body_count; i++)
        if (is_waiter(codebase->functions->pdata[i]))
            g_ptr_array_add(waiters, codebase->functions->pdata[i]);
    each_store(&monitors, waiters, waiters->len, find_gate);
    if (!g_hash_table_size(gates))
        return;
    each_store(&monitors, waiters, waiters->len, find_sharer);
    each_store(&monitors, codebase->functions, codebase->body_count, find_release);
    for (guint i = 0; i < codebase->body_count; i++)
        drop_signals(codebase->functions->pdata[i]);
}

const MonitorStep *monitor_step(const Function *function, const Op *op)
{
    FOR_EACH (const MonitorStep, step, function->monitor_steps)
        if (step->op == op)
            return step;
    return NULL;
}

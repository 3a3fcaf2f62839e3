#include "rules/engine/loading/handovers.h"

#include "rules/engine/graph/flow.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/control_flow.h"

/* A key or a thread is the same for every module. Signals and lists are for each to put right. */
static guint64 drawer_of(const Handovers *handovers, guint kind, const Function *function, Slot slot)
{
    bool is_own = slot < FIRST_SLOT || kind == LEFT_SIGNAL || kind == LEFT_CALLBACK;
    return hash_mix(hash_mix(hash_mix(0, kind), slot),
                    is_own ? GPOINTER_TO_SIZE(module_of(handovers->modules, function)) : 0);
}

const List *handovers_touching(const Handovers *handovers, guint kind, const Function *function, Slot slot)
{
    guint64 drawer = drawer_of(handovers, kind, function, slot);
    return g_hash_table_lookup(handovers->touches, &drawer);
}

static void add_touch(const Handovers *handovers, guint kind, Slot slot, Touched touched)
{
    Codebase *codebase = handovers->engine->codebase;
    Touched *kept = arena_copy(codebase->arena, &touched, sizeof touched);
    const Slot slots[] = {slot, SLOT_ANY};
    for (gsize i = 0; i < G_N_ELEMENTS(slots); i++) {
        guint64 drawer = drawer_of(handovers, kind, touched.path->function, slots[i]);
        List *list = g_hash_table_lookup(handovers->touches, &drawer);
        list_push(codebase, &list, kept);
        g_hash_table_insert(handovers->touches, g_memdup2(&drawer, sizeof drawer), list);
    }
}

static Slot list_slot(const Action *action)
{
    return key_of(0, action->names[0]) | FIRST_SLOT;
}

static Slot signal_slot(Given number)
{
    const Value *value = given_value(number);
    return value->kind == VALUE_CONSTANT ? (guint32)value->number + (Slot)FIRST_SLOT : SLOT_UNKNOWN;
}

/* A variable or field in which no key is made has a copy of any. */
static Slot key_slot(const Handovers *handovers, Given key)
{
    const Sym *sym = value_sym(key.function, key.value);
    return g_hash_table_contains(handovers->keys, sym) ? GPOINTER_TO_SIZE(sym) : SLOT_UNKNOWN;
}

static void note_key(void *data, Function *function, guint site, const Action *action)
{
    const Handovers *handovers = data;
    if (action->kind != ACTION_NEW_KEY)
        return;
    g_autoptr(GArray) passings =
        passings_of(handovers->engine, function, site, site_argument(function, site, action->a), 0);
    for (guint i = 0; i < passings->len; i++) {
        Given key = g_array_index(passings, Passing, i).a;
        g_hash_table_add(handovers->keys, value_sym(key.function, key.value));
    }
}

static Function *code_of(const Handovers *handovers, Given given)
{
    return given.value ? flow_targets(handovers->engine->codebase, given.function, given.value) : NULL;
}

/* Returns whether some of the code is the library's own. */
static bool hand_out(const Handovers *handovers, Handed handed, Function *code)
{
    bool is_own = false;
    for (guint i = 0; code && i < code->target_count; i++)
        is_own |= hand_out(handovers, handed, code->targets[i]);
    if (!code || !function_is_project(code) || !function_is_library(code))
        return is_own;
    if (module_of(handovers->modules, code) !=
            module_of(handovers->modules, handed.leftover.path->function) &&
        !function_has(code, SYMBOL_INLINE))
        return false;
    handed.leftover.code = code;
    handed.slot = handed.leftover.kind == LEFT_THREAD ? GPOINTER_TO_SIZE(code) : handed.slot;
    g_array_append_val(handovers->handed, handed);
    return true;
}

static void take_back(const Handovers *handovers, LeftKind kind, Slot slot, const Trace *path)
{
    add_touch(handovers, kind, slot, (Touched){path, .is_final = false});
}

static void note_join(const Handovers *handovers, const Trace *path, const Function *routine,
                      bool only_destroys)
{
    for (guint i = 0; routine && i < routine->target_count; i++)
        note_join(handovers, path, routine->targets[i], only_destroys);
    if (!routine || !(routine->target_count || (only_destroys && function_has_role(routine, ROLE_DETACHED))))
        add_touch(handovers, LEFT_THREAD, GPOINTER_TO_SIZE(routine),
                  (Touched){path, .is_final = routine && only_destroys});
}

/* A local that is never read. */
static bool is_dropped(Given handle)
{
    const Body *body = &handle.function->body;
    guint uses = 0;
    for (guint i = 0; i < body->value_count; i++)
        uses += body->values[i].left == handle.value;
    for (guint i = 0; i < body->argument_count; i++)
        uses += body->arguments[i] == handle.value;
    return given_value(handle)->kind == VALUE_LOCAL && uses <= 1;
}

static void note_thread(const Handovers *handovers, const Passing *start, const Action *action)
{
    bool is_object = action->b.kind == OPERAND_THIS;
    Handed handed = {{LEFT_THREAD, .path = start->path}, .is_unjoinable = !is_object && is_dropped(start->b)};
    const Trace *end = trace_end(start->path);
    Function *routine = code_of(handovers, start->a);
    guint32 inner = op_argument(end->function, end->op, operand_index(end->callee, action->a));
    routine = routine ? routine : code_of(handovers, (Given){end->function, inner});
    if (hand_out(handovers, handed, routine) && given_value(start->b)->kind == VALUE_GLOBAL &&
        (is_object || action->b.kind == OPERAND_RESULT))
        note_join(handovers, start->path, routine, true);
}

/* To give a setter anything but the library's own code is to take that back. */
static void note_setter(const Handovers *handovers, LeftKind kind, const Passing *call, const Action *action)
{
    Handed handed = {{kind, .path = call->path},
                     .slot = kind == LEFT_SIGNAL ? signal_slot(call->b) : list_slot(action)};
    bool is_for_caller = given_parameter(call->a) != NO_PARAMETER && !call->a.function->callers;
    if (!hand_out(handovers, handed, code_of(handovers, call->a)) && !is_for_caller && !action->repeat)
        take_back(handovers, kind, handed.slot, call->path);
}

static void note_passing(const Handovers *handovers, const Passing *call, const Action *action)
{
    Slot key = key_slot(handovers, call->a);
    const Value *value = given_value(call->b);
    if (action->kind != ACTION_SET_SLOT || given_parameter(call->a) != NO_PARAMETER)
        passing_note_loss(handovers->engine, call);
    switch (action->kind) {
    case ACTION_NEW_KEY:
        hand_out(handovers,
                 (Handed){{LEFT_KEY, .path = call->path, .key = value_sym(call->a.function, call->a.value)},
                          .slot = key},
                 code_of(handovers, call->b));
        break;
    case ACTION_DELETE_KEY:
        if (given_parameter(call->a) == NO_PARAMETER || call->a.function->callers)
            take_back(handovers, LEFT_KEY, key, call->path);
        break;
    case ACTION_SET_SLOT:
        add_touch(handovers, KEY_VALUES, key,
                  (Touched){call->path, .is_null = value->kind == VALUE_CONSTANT && !value->number});
        break;
    case ACTION_THREAD:
        note_thread(handovers, call, action);
        break;
    case ACTION_JOIN:
    case ACTION_MUST_JOIN:
        note_join(handovers, call->path, code_of(handovers, call->a), action->kind == ACTION_MUST_JOIN);
        break;
    case ACTION_DROP_CALLBACK:
        take_back(handovers, LEFT_CALLBACK, list_slot(action), call->path);
        break;
    default:
        note_setter(handovers, action->kind == ACTION_KEEP_CALLBACK ? LEFT_CALLBACK : LEFT_SIGNAL, call,
                    action);
    }
}

static bool is_field_of(const Function *function, guint32 field, guint32 object)
{
    const Value *at = &function->body.values[field];
    return at->kind == VALUE_FIELD && (at->left == object || is_field_of(function, at->left, object));
}

/* What the function last puts in the handler's field of the structure, or else the structure. A constant that
 * is put there on a side branch is passed over. */
static guint32 handler_in(Codebase *codebase, const Function *function, guint site, guint32 structure)
{
    const Body *body = &function->body;
    for (guint i = site < body->op_count ? site : 0; i-- > 0;) {
        const Op *op = &body->ops[i];
        if (op->kind == OP_STORE && is_field_of(function, op->target, structure) &&
            model_action(sym_model(codebase, value_sym(function, op->target)), ACTION_SIGNAL_FIELD) &&
            (body->values[op->value].kind != VALUE_CONSTANT ||
             block_has_op(body, op_block(body, op), &body->ops[site])))
            return op->value;
    }
    return structure;
}

static void note_action(void *data, Function *function, guint site, const Action *action)
{
    static const ActionKind kinds[] = {ACTION_NEW_KEY,      ACTION_DELETE_KEY,    ACTION_SET_SLOT,
                                       ACTION_THREAD,       ACTION_JOIN,          ACTION_MUST_JOIN,
                                       ACTION_SIGNAL,       ACTION_SIGNAL_ACTION, ACTION_KEEP_CALLBACK,
                                       ACTION_DROP_CALLBACK};
    const Handovers *handovers = data;
    bool is_wanted = false;
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        is_wanted |= action->kind == kinds[i];
    if (action->kind == ACTION_MUST_JOIN)
        is_wanted = function_has(function->callees[site], SYMBOL_DESTRUCTOR);
    if (!is_wanted || !function_is_library(function))
        return;
    guint32 first = site_argument(
        function, site, action->kind == ACTION_MUST_JOIN ? (Operand){.kind = OPERAND_THIS} : action->a);
    if (action->kind == ACTION_SIGNAL_ACTION && function->body.values[first].kind == VALUE_CONSTANT)
        return; /* it only asks for the present one */
    if (action->kind == ACTION_SIGNAL_ACTION)
        first = handler_in(handovers->engine->codebase, function, site, first);
    g_autoptr(GArray) passings =
        passings_of(handovers->engine, function, site, first, site_argument(function, site, action->b));
    for (guint i = 0; i < passings->len; i++)
        if (function_is_library(g_array_index(passings, Passing, i).path->function))
            note_passing(handovers, &g_array_index(passings, Passing, i), action);
}

Handovers handovers_list(Engine *engine, Modules *modules)
{
    Handovers handovers = {engine, modules, g_array_new(FALSE, FALSE, sizeof(Handed)),
                           g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                           g_hash_table_new(NULL, NULL)};
    each_modelled_action(engine, note_key, &handovers);
    each_modelled_action(engine, note_action, &handovers);
    return handovers;
}

void handovers_clear(Handovers *handovers)
{
    g_array_unref(handovers->handed);
    g_hash_table_unref(handovers->touches);
    g_hash_table_unref(handovers->keys);
}

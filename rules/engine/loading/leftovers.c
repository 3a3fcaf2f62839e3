/* One pass lists what is handed out and what is taken back, and a second matches the two. */
#include "rules/engine/loading/leftovers.h"

#include "rules/engine/graph/flow.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/control_flow.h"

/* What a call is about: a key's variable, a signal's number, a thread's routine or a list's name. */
typedef guint64 Slot;
enum { SLOT_UNKNOWN, SLOT_ANY, FIRST_SLOT };

typedef struct {
    Leftover leftover;
    Slot slot;
    bool is_unjoinable;
} Handed;

/* A call that takes something back, or that sets a key's value. */
typedef struct {
    const Trace *path;
    bool is_final; /* a finaliser makes it, or it destroys the handle of a thread that is not detached */
    bool is_null;  /* the value that it sets */
} Touched;

enum { KEY_VALUES = LEFT_IN_HOST + 1 }; /* beside the LeftKinds */

typedef struct {
    Engine *engine;
    Modules *modules;
    GArray *handed;      /* Handed */
    GHashTable *touches; /* guint64, from drawer_of, to a List of Touched */
    GHashTable *keys;    /* a set of the Syms in which a key is made */
} Finder;

/* A key or a thread is the same for every module. Signals and lists are for each to put right. */
static guint64 drawer_of(const Finder *finder, guint kind, const Function *function, Slot slot)
{
    bool is_own = slot < FIRST_SLOT || kind == LEFT_SIGNAL || kind == LEFT_CALLBACK;
    return hash_mix(hash_mix(hash_mix(0, kind), slot),
                    is_own ? GPOINTER_TO_SIZE(module_of(finder->modules, function)) : 0);
}

static List *touches_in(const Finder *finder, guint kind, const Function *function, Slot slot)
{
    guint64 drawer = drawer_of(finder, kind, function, slot);
    return g_hash_table_lookup(finder->touches, &drawer);
}

static void add_touch(const Finder *finder, guint kind, Slot slot, Touched touched)
{
    Codebase *codebase = finder->engine->codebase;
    Touched *kept = arena_copy(codebase->arena, &touched, sizeof touched);
    const Slot slots[] = {slot, SLOT_ANY};
    for (gsize i = 0; i < G_N_ELEMENTS(slots); i++) {
        guint64 drawer = drawer_of(finder, kind, touched.path->function, slots[i]);
        List *list = g_hash_table_lookup(finder->touches, &drawer);
        list_push(codebase, &list, kept);
        g_hash_table_insert(finder->touches, g_memdup2(&drawer, sizeof drawer), list);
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
static Slot key_slot(const Finder *finder, Given key)
{
    const Sym *sym = value_sym(key.function, key.value);
    return g_hash_table_contains(finder->keys, sym) ? GPOINTER_TO_SIZE(sym) : SLOT_UNKNOWN;
}

static void note_key(void *data, Function *function, guint site, const Action *action)
{
    const Finder *finder = data;
    if (action->kind != ACTION_NEW_KEY)
        return;
    g_autoptr(GArray) passings =
        passings_of(finder->engine, function, site, site_argument(function, site, action->a), 0);
    for (guint i = 0; i < passings->len; i++) {
        Given key = g_array_index(passings, Passing, i).a;
        g_hash_table_add(finder->keys, value_sym(key.function, key.value));
    }
}

static Function *code_of(const Finder *finder, Given given)
{
    return given.value ? flow_targets(finder->engine->codebase, given.function, given.value) : NULL;
}

/* Returns whether some of the code is the library's own. */
static bool hand_out(const Finder *finder, Handed handed, Function *code)
{
    bool is_own = false;
    for (guint i = 0; code && i < code->target_count; i++)
        is_own |= hand_out(finder, handed, code->targets[i]);
    if (!code || !function_is_project(code) || !function_is_library(code))
        return is_own;
    if (module_of(finder->modules, code) != module_of(finder->modules, handed.leftover.path->function) &&
        !function_has(code, SYMBOL_INLINE))
        return false;
    handed.leftover.code = code;
    handed.slot = handed.leftover.kind == LEFT_THREAD ? GPOINTER_TO_SIZE(code) : handed.slot;
    g_array_append_val(finder->handed, handed);
    return true;
}

static void take_back(const Finder *finder, LeftKind kind, Slot slot, const Trace *path)
{
    add_touch(finder, kind, slot, (Touched){path, .is_final = false});
}

static void note_join(const Finder *finder, const Trace *path, const Function *routine, bool only_destroys)
{
    for (guint i = 0; routine && i < routine->target_count; i++)
        note_join(finder, path, routine->targets[i], only_destroys);
    if (!routine || !(routine->target_count || (only_destroys && function_has_role(routine, ROLE_DETACHED))))
        add_touch(finder, LEFT_THREAD, GPOINTER_TO_SIZE(routine),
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

static void note_thread(const Finder *finder, const Passing *start, const Action *action)
{
    bool is_object = action->b.kind == OPERAND_THIS;
    Handed handed = {{LEFT_THREAD, .path = start->path}, .is_unjoinable = !is_object && is_dropped(start->b)};
    const Trace *end = trace_end(start->path);
    Function *routine = code_of(finder, start->a);
    guint32 inner = op_argument(end->function, end->op, operand_index(end->callee, action->a));
    routine = routine ? routine : code_of(finder, (Given){end->function, inner});
    if (hand_out(finder, handed, routine) && given_value(start->b)->kind == VALUE_GLOBAL &&
        (is_object || action->b.kind == OPERAND_RESULT))
        note_join(finder, start->path, routine, true);
}

/* To give a setter anything but the library's own code is to take that back. */
static void note_setter(const Finder *finder, LeftKind kind, const Passing *call, const Action *action)
{
    Handed handed = {{kind, .path = call->path},
                     .slot = kind == LEFT_SIGNAL ? signal_slot(call->b) : list_slot(action)};
    bool is_for_caller = given_parameter(call->a) != NO_PARAMETER && !call->a.function->callers;
    if (!hand_out(finder, handed, code_of(finder, call->a)) && !is_for_caller && !action->repeat)
        take_back(finder, kind, handed.slot, call->path);
}

static void note_passing(const Finder *finder, const Passing *call, const Action *action)
{
    Slot key = key_slot(finder, call->a);
    const Value *value = given_value(call->b);
    switch (action->kind) {
    case ACTION_NEW_KEY:
        hand_out(finder,
                 (Handed){{LEFT_KEY, .path = call->path, .key = value_sym(call->a.function, call->a.value)},
                          .slot = key},
                 code_of(finder, call->b));
        break;
    case ACTION_DELETE_KEY:
        if (given_parameter(call->a) == NO_PARAMETER || call->a.function->callers)
            take_back(finder, LEFT_KEY, key, call->path);
        break;
    case ACTION_SET_SLOT:
        add_touch(finder, KEY_VALUES, key,
                  (Touched){call->path, .is_null = value->kind == VALUE_CONSTANT && !value->number});
        break;
    case ACTION_THREAD:
        note_thread(finder, call, action);
        break;
    case ACTION_JOIN:
    case ACTION_MUST_JOIN:
        note_join(finder, call->path, code_of(finder, call->a), action->kind == ACTION_MUST_JOIN);
        break;
    case ACTION_DROP_CALLBACK:
        take_back(finder, LEFT_CALLBACK, list_slot(action), call->path);
        break;
    default:
        note_setter(finder, action->kind == ACTION_KEEP_CALLBACK ? LEFT_CALLBACK : LEFT_SIGNAL, call, action);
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
    const Finder *finder = data;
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
        first = handler_in(finder->engine->codebase, function, site, first);
    g_autoptr(GArray) passings =
        passings_of(finder->engine, function, site, first, site_argument(function, site, action->b));
    for (guint i = 0; i < passings->len; i++)
        if (function_is_library(g_array_index(passings, Passing, i).path->function))
            note_passing(finder, &g_array_index(passings, Passing, i), action);
}

/* Whether every way from the first call to its function's return passes the second. */
static bool is_always_followed(const Trace *first, const Trace *second)
{
    const Body *body = &first->function->body;
    if (first->function != second->function || !op_block(body, second->op))
        return first->function == second->function;
    g_autofree bool *barriers = g_new0(bool, body->op_count);
    barriers[second->op - body->ops] = true;
    return !op_is_reached(body, first->op, NULL, &(Obstacles){.barriers = barriers});
}

/* A library's own layer over threads has a join that nothing calls, and this thread is detached instead. */
static bool is_spare_join(const Leftover *left, const Function *joiner)
{
    return left->kind == LEFT_THREAD && left->path->next && function_is_project(left->path->next->function) &&
           function_has_role(left->code, ROLE_DETACHED) && !joiner->callers && !joiner->node;
}

typedef enum { STAYS, MAY_GO, GOES } Fate;

/* A function that makes a key deletes it when a later step fails. A handler that resets itself has run. */
static Fate fate_by(const Finder *finder, const Leftover *left, const Touched *back)
{
    const Function *function = back->path->function;
    bool follows =
        function == left->path->function && op_can_follow(function, left->path->op, back->path->op);
    if (back->is_final || is_always_followed(left->path, back->path) || (follows && left->kind != LEFT_KEY) ||
        function_is_run(finder->modules, function, RUN_AT_UNLOAD))
        return GOES;
    if (follows || (left->kind != LEFT_THREAD && function == left->code))
        return STAYS;
    return is_spare_join(left, function) ? STAYS : MAY_GO;
}

/* Returns whether it can be left. */
static bool weigh_takers(const Finder *finder, Handed *handed)
{
    Leftover *left = &handed->leftover;
    const Function *function = left->path->function;
    bool is_detached = handed->is_unjoinable || function_has_role(left->code, ROLE_DETACHED) ||
                       function_calls_with(left->code, ACTION_DETACH);
    const List *lists[] = {touches_in(finder, left->kind, function, handed->slot ? handed->slot : SLOT_ANY),
                           left->kind == LEFT_THREAD && is_detached
                               ? NULL
                               : touches_in(finder, left->kind, function, SLOT_UNKNOWN)};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        FOR_EACH (const Touched, back, lists[i]) {
            Fate fate = fate_by(finder, left, back);
            if (fate == GOES)
                return false;
            if (fate == MAY_GO && (!left->undone || i == 0))
                left->undone = back->path;
        }
    return true;
}

static bool is_cleared(const Touched *set, const List *sets)
{
    FOR_EACH (const Touched, other, sets)
        if (other->is_null && is_always_followed(set->path, other->path))
            return true;
    return false;
}

/* A destructor runs only for a value. The library's own threads are leftovers in their own right. */
static void weigh_values(const Finder *finder, Handed *handed)
{
    Leftover *left = &handed->leftover;
    const List *sets =
        touches_in(finder, KEY_VALUES, left->path->function, handed->slot ? handed->slot : SLOT_ANY);
    if (!sets) {
        bool is_hidden = left->key && left->key->symbol.kind == SYMBOL_VARIABLE &&
                         !(left->key->symbol.flags & SYMBOL_EXTERNAL);
        if (is_hidden && !touches_in(finder, KEY_VALUES, left->path->function, SLOT_UNKNOWN))
            left->evidence |= EVIDENCE_NEVER_STORED;
        return;
    }
    FOR_EACH (const Touched, set, sets) {
        const Trace *way =
            set->is_null || is_cleared(set, sets) ? NULL : path_from_entry(finder->engine, set->path);
        if (way && !function_runs_unasked(way->function)) {
            left->use = way;
            return;
        }
    }
    left->evidence |= EVIDENCE_ALLOWED_FOR;
}

GArray *leftovers_find(Engine *engine, Modules *modules)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Handed));
    g_autoptr(GHashTable) touches = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    Finder finder = {engine, modules, all, touches, keys};
    each_modelled_action(engine, note_key, &finder);
    each_modelled_action(engine, note_action, &finder);
    GArray *leftovers = g_array_new(FALSE, FALSE, sizeof(Leftover));
    for (guint i = 0; i < all->len; i++) {
        Handed *handed = &g_array_index(all, Handed, i);
        if (!weigh_takers(&finder, handed))
            continue;
        if (handed->leftover.kind == LEFT_KEY)
            weigh_values(&finder, handed);
        if (handed->leftover.kind == LEFT_THREAD && !handed->leftover.undone)
            weigh_unjoined_thread(engine, &handed->leftover);
        g_array_append_val(leftovers, handed->leftover);
    }
    return leftovers;
}

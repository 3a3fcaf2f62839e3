/* Matches what is handed out with what is taken back. */
#include "rules/engine/loading/handovers.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/control_flow.h"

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
static Fate fate_by(const Handovers *handovers, const Leftover *left, const Touched *back)
{
    const Function *function = back->path->function;
    bool follows =
        function == left->path->function && op_can_follow(function, left->path->op, back->path->op);
    if (back->is_final || is_always_followed(left->path, back->path) || (follows && left->kind != LEFT_KEY) ||
        function_is_run(handovers->modules, function, RUN_AT_UNLOAD))
        return GOES;
    if (follows || (left->kind != LEFT_THREAD && function == left->code))
        return STAYS;
    return is_spare_join(left, function) ? STAYS : MAY_GO;
}

/* Returns whether it can be left. */
static bool weigh_takers(const Handovers *handovers, Handed *handed)
{
    Leftover *left = &handed->leftover;
    const Function *function = left->path->function;
    bool is_detached = handed->is_unjoinable || function_has_role(left->code, ROLE_DETACHED) ||
                       function_calls_with(left->code, ACTION_DETACH);
    const List *lists[] = {
        handovers_touching(handovers, left->kind, function, handed->slot ? handed->slot : SLOT_ANY),
        left->kind == LEFT_THREAD && is_detached
            ? NULL
            : handovers_touching(handovers, left->kind, function, SLOT_UNKNOWN)};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        FOR_EACH (const Touched, back, lists[i]) {
            Fate fate = fate_by(handovers, left, back);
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
static void weigh_values(const Handovers *handovers, Handed *handed)
{
    Leftover *left = &handed->leftover;
    const List *sets = handovers_touching(handovers, KEY_VALUES, left->path->function,
                                          handed->slot ? handed->slot : SLOT_ANY);
    if (!sets) {
        bool is_hidden = left->key && left->key->symbol.kind == SYMBOL_VARIABLE &&
                         !(left->key->symbol.flags & SYMBOL_EXTERNAL);
        if (is_hidden && !handovers_touching(handovers, KEY_VALUES, left->path->function, SLOT_UNKNOWN))
            left->evidence |= EVIDENCE_NEVER_STORED;
        return;
    }
    FOR_EACH (const Touched, set, sets) {
        const Trace *way =
            set->is_null || is_cleared(set, sets) ? NULL : path_from_entry(handovers->engine, set->path);
        if (way && !function_runs_unasked(way->function)) {
            left->use = way;
            return;
        }
    }
    left->evidence |= EVIDENCE_ALLOWED_FOR;
}

GArray *leftovers_find(Engine *engine, Modules *modules)
{
    Handovers handovers = handovers_list(engine, modules);
    GArray *leftovers = g_array_new(FALSE, FALSE, sizeof(Leftover));
    for (guint i = 0; i < handovers.handed->len; i++) {
        Handed *handed = &g_array_index(handovers.handed, Handed, i);
        if (!weigh_takers(&handovers, handed))
            continue;
        if (handed->leftover.kind == LEFT_KEY)
            weigh_values(&handovers, handed);
        if (handed->leftover.kind == LEFT_THREAD && !handed->leftover.undone)
            weigh_unjoined_thread(engine, &handed->leftover);
        g_array_append_val(leftovers, handed->leftover);
    }
    handovers_clear(&handovers);
    return leftovers;
}

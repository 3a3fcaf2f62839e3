/* From the turns of a way that has come to a fault, to what the fault rests on. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/query/reach.h"

bool way_is_guessed(const Way *way)
{
    for (const Turn *turn = way->turns; turn; turn = turn->earlier)
        if (turn->skips && !turn->answerer)
            return true;
    return false;
}

/* Completes the fault's paths. Returns the visit in whose code the handle's life ends: for a scope's end, the
 * one above all destructors. */
static const Visit *place_fault(const Visit *visit, const Way *way, Fault *fault)
{
    bool ends_scope =
        fault->kind == FAULT_DESTROYED && !visit->walk->is_of_life && (fault->end->op->flags & OP_IMPLICIT);
    const Op *returned = way->returned_at;
    for (; ends_scope && visit->is_in_destructor && visit->parent; visit = visit->parent) {
        fault->end = visit_step(visit->parent, visit->call, visit->function, fault->end);
        returned = visit->caller_returned_at;
    }
    if (!ends_scope && visit->parent)
        fault->end = visit_path(visit->parent, visit->call, visit->function, fault->end);
    if (fault->event && visit->parent) {
        Effect exit = *fault->event;
        exit.path = visit_path(visit->parent, visit->call, visit->function, exit.path);
        fault->event = arena_copy(visit->walk->engine->codebase->arena, &exit, sizeof exit);
    }
    if (fault->kind != FAULT_EXITED && way->thrown && way->thrown->path->function == fault->end->function)
        fault->event = way->thrown;
    else if (fault->end->function == visit->function)
        fault->returned = returned;
    return visit;
}

static bool is_optional(const Handle *handle)
{
    for (const Turn *turn = handle->turns; turn; turn = turn->earlier)
        if (turn->is_optional)
            return true;
    return false;
}

/* A function's own test can send it out early. Any other test on the way to the join is more likely there
 * because it tells whether there is a thread. */
static Evidence weigh_turn(const Turn *turn, const Handle *handle, const Fault *fault, const Function *scope)
{
    if (turn->answerer || (!turn->skips && fault->kind != FAULT_ASSIGNED))
        return 0;
    if (turn->is_in_destructor || fault->spans_calls || fault->kind == FAULT_ASSIGNED)
        return EVIDENCE_ALLOWED_FOR;
    if (fault->event)
        return 0;
    if (turn->function != scope)
        return EVIDENCE_ALLOWED_FOR;
    if (!is_optional(handle))
        return 0;
    return fault->returned && !turn->is_optional ? EVIDENCE_SEPARATE_TESTS : EVIDENCE_ALLOWED_FOR;
}

/* The lambda in whose closure an op stores the address of a local, or NULL. */
static const Function *lambda_with(Codebase *codebase, const Function *function, const Op *store,
                                   gint64 local)
{
    const Value *values = function->body.values;
    if (store->kind != OP_STORE || !value_is_local(function, store->value, local) ||
        values[store->target].kind != VALUE_FIELD)
        return NULL;
    const Value *closure = &values[values[store->target].left];
    for (guint i = 0; closure->kind == VALUE_LOCAL && i < function->body.value_count; i++)
        if (values[i].kind == VALUE_TYPED && value_is_local(function, values[i].left, closure->number))
            return class_functor(codebase, function->syms[values[i].symbol]);
    return NULL;
}

/* A scope guard can be given its lambda before there is a thread. */
static bool is_captured(const Visit *visit, const Term *place)
{
    const Term *root = term_root(place);
    while (visit->parent && root->kind == TERM_LOCAL && root->number < visit->first_local)
        visit = visit->parent;
    const Function *function = visit->function;
    for (guint i = 0; root->kind == TERM_LOCAL && i < function->body.op_count; i++) {
        const Function *lambda = lambda_with(visit->walk->engine->codebase, function, &function->body.ops[i],
                                             root->number - visit->first_local);
        for (guint k = 0; lambda && k < lambda->target_count; k++)
            if (place == root ? !list_contains(lambda->targets[k]->callers, function)
                              : g_hash_table_contains(visit->walk->relevant, lambda->targets[k]))
                return true;
    }
    return false;
}

static const ExitHandler *destroyer_of(Engine *engine, const Term *place)
{
    const Term *root = term_root(place);
    const ExitHandler *handler = root->kind == TERM_GLOBAL ? engine_destroyer(engine, root->sym) : NULL;
    return handler && handler->phase == PHASE_STATIC ? handler : NULL;
}

void visit_fault(const Visit *visit, const Way *way, const Handle *handle, Fault fault)
{
    Walk *walk = visit->walk;
    if (walk->seeks_exits != (fault.kind == FAULT_EXITED))
        return;
    visit = place_fault(visit, way, &fault);
    fault.evidence |=
        fault.kind != FAULT_EXITED && is_captured(visit, handle->place) ? EVIDENCE_ALLOWED_FOR : 0;
    fault.keeper = handle->place->sym;
    fault.start = handle->start;
    fault.routine = handle->routine;
    fault.spans_calls = walk->is_of_life;
    fault.handler =
        fault.kind == FAULT_EXITED && handle->must_join ? destroyer_of(walk->engine, handle->place) : NULL;
    for (const Turn *turn = way->turns; turn && turn != handle->turns; turn = turn->earlier) {
        fault.evidence |= weigh_turn(turn, handle, &fault, visit->function);
        fault.turn = !fault.turn && turn->skips ? turn : fault.turn;
    }
    fault.turn = fault.turn ? fault.turn : way->decided;
    g_array_append_val(walk->faults, fault);
}

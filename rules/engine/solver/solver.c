#include "rules/engine/solver/solver.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/program/named.h"
#include "rules/engine/solver/cycles.h"
#include "rules/engine/solver/journal/journal.h"
#include "rules/engine/summary/invariants.h"

#include <string.h>

/* What the contexts of one function may cost, in steps, each reckoned as its run without one. */
enum {
    MAX_CONTEXTS = 4096,
    CONTEXT_STEPS = 500000,
    COARSE_STEPS = 50000, /* for constants that choose its locks */
    OPEN_STEPS = 2000,    /* the same while its cycle is open, which each context would join */
    MAX_REFINEMENTS = 48, /* for constants that only sharpen conditions */
    EXIT_STEPS = 5000,    /* the same, if it can exit */
    REFINEMENT_STEPS = 500,
};

static guint hash_instance(gconstpointer data)
{
    const Instance *instance = data;
    guint64 hash = instance->function->index;
    for (guint i = 0; i < instance->context.count; i++)
        hash = hash_mix(hash, instance->context.bindings[i].value->hash);
    return (guint)hash;
}

static gboolean same_instance(gconstpointer left, gconstpointer right)
{
    const Instance *a = left;
    const Instance *b = right;
    return a->function == b->function && a->context.count == b->context.count &&
           memcmp(a->context.bindings, b->context.bindings, a->context.count * sizeof(Binding)) == 0;
}

static const Term *made_up(Solver *solver, const char *name)
{
    Sym *sym = named_made_up(solver->codebase, name);
    sym->symbol.kind = SYMBOL_VARIABLE;
    return term_global(solver->terms, sym);
}

Solver *solver_new(Codebase *codebase, SolverOptions options)
{
    Solver *solver = g_new0(Solver, 1);
    solver->options = options;
    solver->codebase = codebase;
    solver->terms = terms_new();
    solver->arena = arena_new();
    solver->states.arena = solver->arena;
    solver->journal = journal_new(solver, options.earlier);
    solver->by_context = g_hash_table_new(hash_instance, same_instance);
    solver->instances = g_ptr_array_new();
    solver->unfinished = g_ptr_array_new();
    solver->held_at_calls = g_hash_table_new(g_int64_hash, g_int64_equal);
    solver->held_sites = g_array_new(FALSE, FALSE, sizeof(HeldSite));
    solver->lock_steps = g_array_new(FALSE, FALSE, sizeof(LockStep));
    solver->given_back = g_hash_table_new(NULL, NULL);
    solver->loader = made_up(solver, "the loader's lock");
    solver->child = made_up(solver, "the child of a fork");
    solver->recursive = made_up(solver, "a recursive mutex");
    /* A stored summary can mention these before any run has named them. */
    named_made_up(codebase, THREAD_SLOT);
    named_made_up(codebase, ERROR_CHECKING);
    named_made_up(codebase, STARTS_AT_ONE);
    return solver;
}

void solver_free(Solver *solver)
{
    g_hash_table_unref(solver->by_context);
    g_ptr_array_unref(solver->instances);
    g_ptr_array_unref(solver->unfinished);

    g_hash_table_unref(solver->held_at_calls);
    g_array_unref(solver->held_sites);
    g_array_unref(solver->lock_steps);
    g_hash_table_unref(solver->given_back);
    journal_free(solver->journal);
    terms_free(solver->terms);
    arena_free(solver->arena);
    g_free(solver);
}

void function_note_loss(Function *function, Loss loss)
{
    function->losses |= loss_bit(loss);
}

void function_note_loss_at(Codebase *codebase, const Function *function, const Op *op, Loss loss)
{
    FOR_EACH (const PlacedLoss, known, function->placed_losses)
        if (known->loss == loss && known->op == op)
            return;
    Function *own = codebase->functions->pdata[function->index];
    PlacedLoss placed = {loss, op};
    function_note_loss(own, loss);
    list_push(codebase, &own->placed_losses, arena_copy(codebase->arena, &placed, sizeof placed));
}

void solver_abort_on(const Function *function, const char *breach)
{
    if (breach)
        g_error("the engine broke an invariant in %s: %s",
                function->sym ? function->sym->symbol.name : "a choice or a bound function", breach);
}

/* What holds whenever no run is under way, and so whenever a rule reads a summary. */
static const char *rest_breach(const Solver *solver, const Instance *instance)
{
    if (solver->unfinished->len || !instance->is_final || instance->awaits)
        return "a rule reads only final summaries";
    guint spare = 0;
    for (const State *state = solver->states.spare; state && spare <= solver->states.count;
         state = state->next)
        spare++;
    return spare == solver->states.count ? NULL : "a run gives each of its states back, once";
}

static Instance *new_instance(Solver *solver, Function *function, Context context)
{
    Instance *instance = ARENA_NEW(solver->arena, Instance, 1);
    instance->function = function;
    instance->context = (Context){
        arena_copy(solver->arena, context.bindings, context.count * sizeof(Binding)), context.count};
    if (context.count)
        g_hash_table_add(solver->by_context, instance);
    else
        function->instance = instance;
    function->context_count++;
    traits_compute(solver->codebase, function);
    solver->microseconds -= solver->current ? 0 : g_get_monotonic_time();
    cycles_solve(solver, instance);
    solver->microseconds += solver->current ? 0 : g_get_monotonic_time();
    return instance;
}

static guint64 spent_on_contexts(const Function *function)
{
    return function->instance ? (guint64)function->context_count * function->instance->summary.work : 0;
}

static bool has_room_for_context(const Function *function)
{
    return function->context_count <= MAX_CONTEXTS && spent_on_contexts(function) <= CONTEXT_STEPS;
}

Instance *solver_instance(Solver *solver, Function *function, Context context)
{
    Instance probe = {.function = function, .context = context};
    Instance *instance = context.count ? g_hash_table_lookup(solver->by_context, &probe) : function->instance;
    if (!instance && context.count && !has_room_for_context(function)) {
        function_note_loss(function, LOSS_CONTEXTS);
        instance = function->instance;
    }
    if (!instance)
        instance = new_instance(solver, function, context);
    Instance *user = solver->current;
    SOLVER_ASSERT(solver, function, user ? NULL : rest_breach(solver, instance));
    if (user && !instance->is_final) {
        user->low = MIN(user->low, instance->low);
        if (!instance->dependents || instance->dependents->item != user)
            list_push(solver->codebase, &instance->dependents, user);
    }
    return instance;
}

bool solver_can_refine(Solver *solver, Function *function, Context constants)
{
    const Instance *generic = function->instance;
    if (g_hash_table_contains(solver->by_context, &(Instance){.function = function, .context = constants}))
        return true;
    guint64 spent = spent_on_contexts(function);
    if (!generic->summary.is_coarse)
        return generic->is_final && function->context_count <= MAX_REFINEMENTS &&
               spent <= (function->traits & TRAIT_EXITS ? EXIT_STEPS : REFINEMENT_STEPS);
    if (spent <= (generic->is_final ? COARSE_STEPS : OPEN_STEPS))
        return true;
    function_note_loss(function, LOSS_CONTEXTS);
    return false;
}

const Summary *solver_summary(Solver *solver, Function *function)
{
    return &solver_instance(solver, function, (Context){0})->summary;
}

static bool concerns_callers(const Summary *summary)
{
    for (guint i = 0; i < summary->effect_count; i++)
        if (effect_rises(summary->effects[i]))
            return true;
    for (guint i = 0; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count || snapshot_has_lookup(&summary->outcomes[i]))
            return true;
    return summary->leak_count || (summary->is_coarse && summary->sensitive_count) ||
           summary->calls_under_lock;
}

void solver_run_roots(Solver *solver)
{
    Codebase *codebase = solver->codebase;
    cycles_enter_large(solver);
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        const Model *model = function->model;
        if ((function->traits & TRAIT_ROOT) && (!model || model->follow_body) &&
            pace_reach(solver->options.pace, "summarising functions", i, codebase->body_count))
            solver_summary(solver, function);
    }
    for (guint i = 0; i < solver->instances->len; i++) {
        const Instance *instance = solver->instances->pdata[i];
        if (instance->context.count || !concerns_callers(&instance->summary))
            continue;
        FOR_EACH (Function, caller, instance->function->callers)
            if (!function_is_wide(caller))
                solver_summary(solver, caller);
    }
}

void solver_each_settled(const Solver *solver, void (*visit)(const Effect *effect, void *data), void *data)
{
    for (guint i = 0; i < solver->instances->len; i++) {
        const Instance *instance = solver->instances->pdata[i];
        const Summary *summary = &instance->summary;
        for (guint k = 0; k < summary->settled_count; k++)
            visit(summary->settled[k], data);
        for (guint k = 0; k < summary->effect_count && !instance->is_applied; k++)
            if (effect_rises(summary->effects[k]))
                visit(summary->effects[k], data);
    }
}

static guint64 call_key(const Function *caller, guint32 site)
{
    return hash_mix(hash_mix(0, caller->index), site);
}

static bool is_among(const Term *lock, const Term *const *locks, guint count)
{
    for (guint i = 0; i < count; i++)
        if (locks[i] == lock)
            return true;
    return false;
}

void solver_note_call(Solver *solver, const Function *caller, guint32 site, const Term *const *locks,
                      guint count)
{
    guint64 key = call_key(caller, site);
    const Term **always = g_hash_table_lookup(solver->held_at_calls, &key);
    if (!always) {
        always = ARENA_NEW(solver->arena, const Term *, count + 1);
        for (guint i = 0; i < count; i++)
            always[i] = locks[i];
        g_hash_table_insert(solver->held_at_calls, arena_copy(solver->arena, &key, sizeof key),
                            (void *)always);
    }
    guint kept = 0;
    for (guint i = 0; always[i]; i++)
        if (is_among(always[i], locks, count))
            always[kept++] = always[i];
    always[kept] = NULL;
}

const Term *const *solver_held_at_calls(const Solver *solver, const Function *caller, guint32 site)
{
    guint64 key = call_key(caller, site);
    return g_hash_table_lookup(solver->held_at_calls, &key);
}

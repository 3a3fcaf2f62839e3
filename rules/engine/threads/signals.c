/* Every wait, wake and destruction, by the object that it is on. A wrapper's is told of each of its callers.
 */
#include "rules/engine/graph/graph.h"
#include "rules/engine/threads/waiting.h"

typedef struct {
    Waiting *waiting;
    GHashTable *lifted; /* a set of hashes of what was added */
    GHashTable *polled; /* a set of Sym */
} Collector;

/* A thread's first arguments follow its routine in the call that starts it. */
static const Term *given_at_start(Engine *engine, const Runner *thread, gint64 parameter)
{
    const Registration *start = thread->start;
    const Action *action = site_action(start->from, start->site, ACTION_THREAD);
    const List *starts = registrations_of(engine, ROLE_THREAD, thread->code);
    if (!starts || starts->next || function_has(thread->code, SYMBOL_LAMBDA))
        return NULL;
    guint index = operand_index(start->from->callees[start->site], action->a) + 1 + (guint)parameter;
    const Term *given = access_path(engine, start->from,
                                    op_argument(start->from, function_site(start->from, start->site), index));
    return term_object(given)->kind == TERM_GLOBAL && term_sym(given)->type &&
                   !(term_sym(given)->symbol.flags & SYMBOL_POINTER)
               ? given
               : NULL;
}

static const Term *subject_for(Engine *engine, const Signal *signal, const Runner *runner)
{
    const Term *subject = signal->subject;
    if (!path_is_in_parameter(subject))
        return subject;
    const Term *object = runner->handler ? runner->handler->bound->object
                         : runner->start ? given_at_start(engine, runner, parameter_of(subject)->number)
                                         : NULL;
    return path_with_parameter(engine, subject, object);
}

static void add_signal(Collector *collector, Signal signal);

static void add_in_caller(Collector *collector, Signal signal, Function *caller, guint site)
{
    Engine *engine = collector->waiting->engine;
    signal.path = trace_from_site(engine->codebase, caller, site, signal.path);
    signal.subject = path_in_caller(engine, signal.subject, signal.path);
    if (signal.path->programs != PROGRAMS_NONE)
        add_signal(collector, signal);
}

static void lift(Collector *collector, Signal signal)
{
    Engine *engine = collector->waiting->engine;
    Function *function = signal.path->function;
    FOR_EACH (Function, caller, function->callers) {
        if (function_is_wide(caller) || (caller->model && !caller->model->follow_body) ||
            callee_blocking_action(engine, caller, ACTION_END_CONDITION))
            continue;
        if (caller->kind != FUNCTION_BODY)
            add_in_caller(collector, signal, caller, 0);
        for (guint site = 0; site < function_site_count(caller); site++)
            if (graph_site_calls(engine->codebase, caller, site, function))
                add_in_caller(collector, signal, caller, site);
    }
}

/* A thread may be given the very object that it waits on. */
static const Term *indexed_subject(Engine *engine, const Signal *signal)
{
    const List *starts = signal->subject->kind == TERM_PARAMETER
                             ? registrations_of(engine, ROLE_THREAD, signal->path->function)
                             : NULL;
    Runner thread = {RUNNER_THREAD, signal->path->function, .start = starts ? starts->item : NULL};
    return starts ? subject_for(engine, signal, &thread) : signal->subject;
}

static void add_signal(Collector *collector, Signal signal)
{
    Waiting *waiting = collector->waiting;
    const Trace *path = signal.path;
    const Op *place = path_is_in_parameter(signal.subject) ? NULL : path->op;
    guint64 key = hash_mix(
        hash_mix(path->function->index, GPOINTER_TO_SIZE(signal.subject)),
        hash_mix(hash_mix(signal.kind, GPOINTER_TO_SIZE(place)), GPOINTER_TO_SIZE(trace_end(path)->op)));
    if (!g_hash_table_add(collector->lifted, GSIZE_TO_POINTER(key)))
        return;
    Signal *kept = arena_copy(waiting->engine->codebase->arena, &signal, sizeof signal);
    g_ptr_array_add(waiting->signals, kept);
    lock_index_add(waiting->index, signal.kind, indexed_subject(waiting->engine, &signal), kept);
    if (path_is_in_parameter(signal.subject))
        lift(collector, signal);
}

static void add_site(Collector *collector, SignalKind kind, Function *function, guint site,
                     const Term *subject)
{
    add_signal(
        collector,
        (Signal){kind, subject, trace_from_site(collector->waiting->engine->codebase, function, site, NULL)});
}

static void add_stores(Collector *collector, Sym *sym)
{
    Engine *engine = collector->waiting->engine;
    FOR_EACH (Function, function, g_hash_table_add(collector->polled, sym) ? sym->mentions : NULL)
        for (guint site = 0; site < function->body.op_count; site++) {
            const Op *op = &function->body.ops[site];
            guint32 place =
                value_sym(function, op->target) == sym ? op->target : op_argument(function, op, 0);
            if (site_changes(function, site) == sym && !function_has(function, SYMBOL_CONSTRUCTOR))
                add_site(collector, SIGNAL_STORE, function, site, access_path(engine, function, place));
        }
}

static void add_site_at_exit(Collector *collector, Function *function, guint site)
{
    Engine *engine = collector->waiting->engine;
    const Action *destroy = blocking_action(engine, function, site, ACTION_END_CONDITION);
    if (destroy)
        add_site(collector, SIGNAL_DESTROY, function, site, operand_path(engine, function, site, destroy->a));
    const List *polled = function_is_project(function) ? site_polls(engine, function, site) : NULL;
    FOR_EACH (const Term, place, polled) {
        add_site(collector, SIGNAL_POLL, function, site, place);
        add_stores(collector, term_sym(place));
    }
}

/* A waker knows a local by the field, of a lambda or a request, that its address is put in. */
static const Term *as_captured(Engine *engine, const Function *function, const Term *subject)
{
    Terms *terms = engine->solver->terms;
    for (guint site = 0; subject->kind == TERM_LOCAL && site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        Sym *field = op->kind == OP_STORE ? value_sym(function, op->target) : NULL;
        if (field && field->symbol.kind == SYMBOL_FIELD &&
            value_is_local(function, op->value, subject->number))
            return path_with_parameter(
                engine, term_content(terms, TERM_INITIAL, term_field(terms, term_parameter(terms, 0), field)),
                NULL);
    }
    return subject;
}

static void add_waits_and_wakes(Collector *collector, Function *function)
{
    Engine *engine = collector->waiting->engine;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Function *callee = site_special_callee(function, site);
        bool waits = callee && model_action(callee->model, ACTION_WAIT) &&
                     !model_action(callee->model, ACTION_STOPPABLE);
        if (waits || (callee && model_action(callee->model, ACTION_WAKE)))
            add_site(
                collector, waits ? SIGNAL_WAIT : SIGNAL_WAKE, function, site,
                as_captured(engine, function, operand_path(engine, function, site, signal_operand(callee))));
    }
}

void signals_collect(Waiting *waiting)
{
    g_autoptr(GHashTable) lifted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) polled = g_hash_table_new(NULL, NULL);
    Collector collector = {waiting, lifted, polled};
    const GPtrArray *at_exit = waiting->runners.at_exit_list;
    for (guint i = 0; i < at_exit->len; i++) {
        Function *function = at_exit->pdata[i];
        bool is_modelled = callee_blocking_action(waiting->engine, function, ACTION_END_CONDITION);
        for (guint site = 0; !is_modelled && site < function_site_count(function); site++)
            add_site_at_exit(&collector, function, site);
    }
    const Codebase *codebase = waiting->engine->codebase;
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        if (function->has_special_calls && function->is_live && !function_is_standard(function))
            add_waits_and_wakes(&collector, function);
    }
}

const List *deeds_of(Waiting *waiting, const Signal *signal)
{
    Engine *engine = waiting->engine;
    gpointer known;
    if (g_hash_table_lookup_extended(waiting->deeds, signal, NULL, &known))
        return known;
    List *deeds = NULL;
    FOR_EACH (const Runner, runner, runners_of(&waiting->runners, signal->path->function)) {
        if (runner->path && path_is_in_parameter(signal->subject))
            continue; /* a caller's signal says more */
        Deed deed = {subject_for(engine, signal, runner), *runner};
        deed.runner.path = trace_joined(engine->codebase, runner->path, signal->path);
        list_push(engine->codebase, &deeds, arena_copy(engine->codebase->arena, &deed, sizeof deed));
    }
    g_hash_table_insert(waiting->deeds, (void *)signal, deeds);
    return deeds;
}

static int compare_deeds(gconstpointer left, gconstpointer right)
{
    guint a = trace_cost((*(const Deed *const *)left)->runner.path);
    guint b = trace_cost((*(const Deed *const *)right)->runner.path);
    return (a > b) - (a < b);
}

static void add_deeds(Waiting *waiting, const Signal *signal, const Term *subject, GPtrArray *deeds)
{
    FOR_EACH (Deed, deed, deeds_of(waiting, signal))
        if (lock_sym(deed->subject) && lock_may_match(deed->subject, subject))
            g_ptr_array_add(deeds, deed);
}

GPtrArray *deeds_on(Waiting *waiting, SignalKind kind, const Term *subject)
{
    GPtrArray *deeds = g_ptr_array_new();
    FOR_EACH_LIKE (const Signal, signal, waiting->index, kind, subject)
        add_deeds(waiting, signal, subject, deeds);
    g_ptr_array_sort(deeds, compare_deeds);
    return deeds;
}

/* Which functions are listed, which are summarised for it, and the exit handlers. */
#include "rules/views/drawing.h"

enum {
    EFFECT_TRAITS = TRAIT_LOCKS | TRAIT_EXITS | TRAIT_THROWS | TRAIT_THREADS,
    MAX_EXTRA_OPS = 5000, /* docs/limits.md states this */
};

static bool is_interpreted(const Function *function)
{
    return function->kind == FUNCTION_CHOICE ||
           (function->kind == FUNCTION_BODY && (!function->model || function->model->follow_body));
}

static bool makes_lock_sites(const Summary *summary)
{
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (take->subject->kind == TERM_PARAMETER)
            return true;
    for (guint i = 0; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count || summary->outcomes[i].released_count)
            return true;
    return false;
}

static void queue_callers(Drawing *drawing, const Function *function, GPtrArray *queue)
{
    FOR_EACH (Function, caller, function->callers)
        if (is_interpreted(caller) && !function_is_wide(caller) &&
            g_hash_table_add(drawing->summarised, caller))
            g_ptr_array_add(queue, caller);
}

/* No rule needs a function that only releases a lock, waits with one or passes one on, but it has lock sites.
 */
static void summarise_lock_users(Drawing *drawing, guint early_count)
{
    Solver *solver = drawing->engine->solver;
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (guint i = 0; i < early_count; i++) {
        Function *function = ((const Instance *)solver->instances->pdata[i])->function;
        if (g_hash_table_add(drawing->summarised, function))
            g_ptr_array_add(queue, function);
    }
    for (guint i = 0; i < drawing->codebase->functions->len; i++) {
        const Function *function = drawing->codebase->functions->pdata[i];
        if (model_action(function->model, ACTION_RETAKE))
            queue_callers(drawing, function, queue);
    }
    for (guint i = 0; i < queue->len; i++)
        if (makes_lock_sites(solver_summary(solver, queue->pdata[i])))
            queue_callers(drawing, queue->pdata[i], queue);
}

static bool lacks_summary(const Drawing *drawing, const Function *function)
{
    return (function->traits & EFFECT_TRAITS) && is_interpreted(function) &&
           !g_hash_table_contains(drawing->summarised, function);
}

/* If that is cheap. Otherwise the effects of the rest follow from the graph alone. */
static void summarise_rest(Drawing *drawing)
{
    const Codebase *codebase = drawing->codebase;
    guint ops = 0;
    for (guint i = 0; i < codebase->body_count && ops <= MAX_EXTRA_OPS; i++) {
        const Function *function = codebase->functions->pdata[i];
        ops += lacks_summary(drawing, function) ? function->body.op_count : 0;
    }
    for (guint i = 0; i < codebase->body_count && ops <= MAX_EXTRA_OPS; i++) {
        Function *function = codebase->functions->pdata[i];
        if (function_is_project(function) && lacks_summary(drawing, function)) {
            solver_summary(drawing->engine->solver, function);
            g_hash_table_add(drawing->summarised, function);
        }
    }
}

static void list_project(Drawing *drawing)
{
    for (guint i = 0; i < drawing->codebase->body_count; i++) {
        Function *function = drawing->codebase->functions->pdata[i];
        if (function_is_project(function)) {
            drawing_id(drawing, function);
            g_ptr_array_add(drawing->listed, function);
        }
    }
}

/* The destructor of a static may be a system class's, and lead back to the project. */
static void draw_handlers(Drawing *drawing)
{
    const GPtrArray *handlers = drawing->engine->handlers;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < handlers->len; i++) {
        const ExitHandler *handler = handlers->pdata[i];
        const Function *registrar = handler->registrar;
        const Function *where = registrar ? registrar : handler->code;
        if (!function_is_project(where))
            continue;
        Place place = registrar ? function_site(where, handler->site)->place : where->body.place;
        const char *object = handler->object ? handler->object->symbol.name : NULL;
        graph_add_handler(drawing->graph,
                          (GraphHandler){.function = drawing_id(drawing, handler->code),
                                         .line = place.line,
                                         .registrar = registrar ? drawing_id(drawing, registrar) : GRAPH_NONE,
                                         .phase = exit_phase_name(handler->phase),
                                         .object = graph_text(drawing->graph, object),
                                         .file = drawing_text(drawing, function_file(where, place.file))});
        if (!function_is_project(handler->code) && g_hash_table_add(seen, handler->code))
            g_ptr_array_add(drawing->listed, handler->code);
    }
}

Watermark views_watermark(const Engine *engine)
{
    return (Watermark){engine->solver->instances->len, engine->solver->held_sites->len};
}

void views_add(Engine *engine, Watermark before, const Results *results, Graph *graph)
{
    Drawing drawing = drawing_new(engine, graph);
    summarise_lock_users(&drawing, before.instances);
    summarise_rest(&drawing);
    list_project(&drawing);
    draw_handlers(&drawing);
    draw_lock_sites(&drawing, results);
    held_calls_index(&drawing, before.held_sites);
    draw_edges(&drawing);
    draw_effects(&drawing);
    drawing_clear(&drawing);
}

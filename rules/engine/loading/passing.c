#include "rules/engine/loading/passing.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/query/reach.h"

/* Beyond so many wrappers, an operand stays a parameter, and so stands for all that it is given. */
enum { MAX_LENGTH = 5 * PROJECT_STEP };

guint32 site_argument(const Function *function, guint site, Operand operand)
{
    const Op *op = function_site(function, site);
    return operand.kind == OPERAND_RESULT
               ? op->target
               : op_argument(function, op, operand_index(function->callees[site], operand));
}

bool function_calls_with(const Function *function, ActionKind kind)
{
    for (guint site = 0; site < function_site_count(function); site++)
        if (site_action(function, site, kind))
            return true;
    return false;
}

const Value *given_value(Given given)
{
    return &given.function->body.values[given.value];
}

guint given_parameter(Given given)
{
    const Body *body = &given.function->body;
    const Value *at = given_value(given);
    while (at->kind == VALUE_LOAD || at->kind == VALUE_ELEMENT || at->kind == VALUE_TYPED)
        at = &body->values[at->left];
    return at->kind == VALUE_LOCAL && at->number < body->parameter_count ? (guint)at->number : NO_PARAMETER;
}

static bool is_open(Given given, const Function *function)
{
    return given.function == function && given_parameter(given) != NO_PARAMETER;
}

static Given given_by(Given given, Function *caller, guint site)
{
    if (!is_open(given, caller->callees[site]))
        return given;
    return (Given){caller, op_argument(caller, function_site(caller, site), given_parameter(given))};
}

static bool is_on_path(const Trace *path, const Function *function)
{
    while (path && path->function != function)
        path = path->next;
    return path;
}

/* Wrappers that call each other come to the bound with nothing left above. */
static bool has_further_caller(const Trace *path)
{
    FOR_EACH (const Function, caller, path->function->callers)
        if (caller->kind == FUNCTION_BODY && caller->is_live && !is_on_path(path, caller))
            return true;
    return false;
}

static void add_passings(Engine *engine, GArray *passings, Passing passing)
{
    Function *function = passing.path->function;
    guint count = passings->len;
    bool is_wrapper =
        !function_is_project(function) || is_open(passing.a, function) || is_open(passing.b, function);
    FOR_EACH (Function, caller, is_wrapper && passing.path->length < MAX_LENGTH ? function->callers : NULL)
        for (guint site = 0; caller->is_live && site < function_site_count(caller); site++)
            if (caller->callees[site] == function && caller != function)
                add_passings(engine, passings,
                             (Passing){trace_from_site(engine->codebase, caller, site, passing.path),
                                       given_by(passing.a, caller, site), given_by(passing.b, caller, site),
                                       false});
    passing.is_cut = is_wrapper && passing.path->length >= MAX_LENGTH && has_further_caller(passing.path);
    if (passings->len == count && function_is_project(function))
        g_array_append_val(passings, passing);
}

GArray *passings_of(Engine *engine, Function *function, guint site, guint32 a, guint32 b)
{
    GArray *passings = g_array_new(FALSE, FALSE, sizeof(Passing));
    add_passings(
        engine, passings,
        (Passing){
            trace_from_site(engine->codebase, function, site, NULL), {function, a}, {function, b}, false});
    return passings;
}

void passing_note_loss(Engine *engine, const Passing *passing)
{
    if (passing->is_cut)
        function_note_loss_at(engine->codebase, passing->path->function, passing->path->op, LOSS_PASSING);
}

void each_modelled_action(Engine *engine, ActionVisitor *visit, void *data)
{
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Function *function = engine->codebase->functions->pdata[i];
        if (!function->is_live || !function->has_special_calls ||
            (function->model && !function->model->follow_body))
            continue;
        for (guint site = 0; site < function_site_count(function); site++) {
            const Model *model = function->callees[site] ? function->callees[site]->model : NULL;
            for (guint k = 0; model && k < model->action_count; k++)
                visit(data, function, site, &model->actions[k]);
        }
    }
}

bool function_runs_unasked(const Function *function)
{
    return function_starts_as_thread(function) || function_has_role(function, ROLE_SIGNAL) ||
           function_has_role(function, ROLE_KEY_DESTRUCTOR);
}

/* NULL where the caller is a program's, or its call says little about what runs. */
static const Trace *path_from_caller(Engine *engine, Function *caller, const Trace *rest)
{
    if (caller->kind == FUNCTION_CHOICE)
        return reach_follows(caller)
                   ? trace_keep(engine->codebase,
                                (Trace){.function = caller, .callee = rest->function, .next = rest})
                   : NULL;
    for (guint site = 0; function_is_library(caller) && site < function_site_count(caller); site++)
        if (graph_site_calls(engine->codebase, caller, site, rest->function))
            return trace_from_site(engine->codebase, caller, site, rest);
    return NULL;
}

const Trace *path_from_entry(Engine *engine, const Trace *path)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    const Trace *unasked = NULL;
    g_ptr_array_add(queue, (void *)path);
    for (guint i = 0; i < queue->len; i++) {
        const Trace *way = queue->pdata[i];
        const Function *function = way->function;
        if (function_is_project(function) && function_runs_unasked(function)) {
            unasked = unasked ? unasked : way;
            continue;
        }
        bool is_called = false;
        FOR_EACH (Function, caller, function_is_exported(function) ? NULL : function->callers) {
            const Trace *longer = caller->is_live ? path_from_caller(engine, caller, way) : NULL;
            is_called |= longer != NULL;
            if (longer && g_hash_table_add(seen, caller))
                g_ptr_array_add(queue, (void *)longer);
        }
        if (!is_called && trace_first_in_project(way))
            return trace_first_in_project(way);
    }
    return unasked ? unasked : path;
}

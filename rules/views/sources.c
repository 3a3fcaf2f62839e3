#include "rules/views/sources.h"

#include "rules/engine/graph/flow.h"
#include "rules/engine/query/lock_identity.h"

static void add_named(const Sink *sink, const Sym *sym)
{
    sink->add(drawing_sym_name(sink->drawing, sym), (Exception){0}, sink->data);
}

static void add_exception(const Sink *sink, Exception exception)
{
    const char *name =
        exception.type ? drawing_sym_name(sink->drawing, exception.type)
                       : drawing_text(sink->drawing, exception.names ? exception.names[0] : "an exception");
    sink->add(name, exception, sink->data);
}

/* The name that the first lock site on its path has for the lock, or NULL. */
static const char *name_at_site(const Drawing *drawing, const Effect *take)
{
    gsize variable = GPOINTER_TO_SIZE(lock_sym(take->subject));
    const char *name = NULL;
    for (const Trace *step = take->path; step && !name; step = step->next)
        if (step->op)
            name = key_map_find(
                &drawing->takes,
                hash_mix(site_key(step->function, function_op_number(step->function, step->op) - 1),
                         variable));
    return name;
}

/* A caller may know the object, and so have a name for the lock that no lock site has. */
static void add_lock(const Sink *sink, const Effect *take)
{
    Drawing *drawing = sink->drawing;
    const char *name = drawing_lock_name(drawing, take->subject);
    const char *at_site =
        g_hash_table_contains(drawing->site_names, name) ? NULL : name_at_site(drawing, take);
    if (at_site)
        sink->add(at_site, (Exception){0}, sink->data);
    if (!at_site || g_hash_table_contains(drawing->alias_names, name))
        sink->add(name, (Exception){0}, sink->data);
}

void effects_in_summary(const Sink *sink, const Summary *summary)
{
    FOR_EACH_EFFECT (effect, summary, sink->kind) {
        if (sink->kind == EFFECT_EXIT)
            add_named(sink, effect->subject->function->sym);
        else if (sink->kind == EFFECT_THROW)
            add_exception(sink, effect->exception);
        else if (drawing_is_lock(sink->drawing, effect))
            add_lock(sink, effect);
    }
}

static bool exits(const Codebase *codebase, const Function *function)
{
    const Model *model = function->model;
    for (guint i = 0; model && i < model->action_count; i++)
        if (model->actions[i].kind == ACTION_EXIT && model->actions[i].ending != ENDING_ABRUPT)
            return true;
    return !model && function->kind == FUNCTION_OUTSIDE &&
           imports_find(codebase->imports, function->sym->symbol.key);
}

static void add_modelled_throws(const Sink *sink, const Function *function)
{
    const Model *model = function_throw_model(function);
    for (guint i = 0; model && i < model->action_count; i++)
        if (model->actions[i].kind == ACTION_THROW && !model->actions[i].in_destructor)
            add_exception(sink, (Exception){.names = model->actions[i].names});
    if (!model && function->kind == FUNCTION_OUTSIDE && function_has(function, SYMBOL_MAY_THROW) &&
        !function_has(function, SYMBOL_INERT | SYMBOL_IMPLICIT) && !function_is_standard(function))
        add_exception(sink, (Exception){0});
}

static const Action *blocking_action(const Sink *sink, const Function *function)
{
    if (!function || (sink->kind != EFFECT_JOIN && sink->kind != EFFECT_WAIT))
        return NULL;
    return model_action(function->model, sink->kind == EFFECT_JOIN ? ACTION_JOIN : ACTION_WAIT);
}

void effects_of_function(const Sink *sink, const Function *function)
{
    if (sink->kind == EFFECT_THROW)
        add_modelled_throws(sink, function);
    else if (sink->kind == EFFECT_TAKE)
        FOR_EACH (const char, name, g_hash_table_lookup(sink->drawing->own_locks, function))
            sink->add(name, (Exception){0}, sink->data);
    else if (sink->kind == EFFECT_EXIT ? exits(sink->drawing->codebase, function)
                                       : blocking_action(sink, function) != NULL)
        add_named(sink, function->sym);
}

static void add_routines(const Sink *sink, const Function *code)
{
    for (guint i = 0; i < code->target_count; i++)
        add_routines(sink, code->targets[i]);
    if (code->kind != FUNCTION_CHOICE)
        add_named(sink, code->sym);
}

/* A thread's routine, or else the variable that is waited on, or else the function that waits. */
static void add_awaited(const Sink *sink, Function *function, guint site, const Action *action)
{
    const Function *callee = function->callees[site];
    const Action *naming = sink->kind == EFFECT_JOIN ? action : model_action(callee->model, ACTION_CONDITION);
    guint32 value =
        op_argument(function, function_site(function, site), naming ? operand_index(callee, naming->a) : 0);
    const Function *routine =
        sink->kind == EFFECT_JOIN ? flow_targets(sink->drawing->codebase, function, value) : NULL;
    const Sym *variable = function_is_project(function) ? value_sym(function, value) : NULL;
    if (routine)
        add_routines(sink, routine);
    else
        add_named(sink, variable ? variable : callee->sym);
}

bool effects_at_site(const Sink *sink, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    if (sink->kind == EFFECT_THROW && op->kind == OP_THROW && !(op->flags & OP_ANY) &&
        !function_is_standard(function))
        add_exception(sink, (Exception){.type = function->syms[op->symbol]});
    /* The standard library's own use of at() and its kin is its own business. */
    if (sink->kind == EFFECT_THROW)
        return function_is_standard(function);
    const Action *action = blocking_action(sink, site_special_callee(function, site));
    if (action)
        add_awaited(sink, function, site, action);
    return action;
}

/* The first `throw;` in a catch clause, or NULL. */
static const Op *rethrow_of(const Function *function, const Op *clause)
{
    const Body *body = &function->body;
    for (guint i = 0; i < body->op_count; i++)
        if (body->ops[i].kind == OP_THROW && (body->ops[i].flags & OP_ANY) &&
            body->values[body->ops[i].value].number == body->values[clause->value].number)
            return &body->ops[i];
    return NULL;
}

const Op *exception_catcher(Codebase *codebase, const Function *function, const Op *op, Exception exception)
{
    const Scope *scopes = function->body.scopes;
    for (guint32 scope = op->scope; scope;) {
        const Op *clause = &scopes[scope].op;
        guint32 next = scopes[scope].parent;
        if (clause->kind == OP_CATCH &&
            ((clause->flags & OP_ANY) ||
             exception_is_a(codebase, exception, function->syms[clause->symbol]))) {
            const Op *again = rethrow_of(function, clause);
            if (!again)
                return clause;
            for (next = again->scope; next >= scope;)
                next = scopes[next].parent;
        }
        scope = next;
    }
    return NULL;
}

/* Which object a value names, going by its spelling and by the only assignments of locals. */
#include "rules/engine/threads/waiting.h"

/* Past so many copies and accessors, a value is unknown. */
enum { MAX_HOPS = 8, FURTHER_ASSIGNMENT_HOPS = 2 };

/* A name that the bound has cut is worked out again, to see whether that changed it. A loop of assignments
 * has no end, and uses these up. */
enum { TRIAL_HOPS = 512 };

/* The work on one name. */
typedef struct {
    bool is_trial, is_cut;
    guint tried;
} Naming;

typedef struct {
    guint count;
    Naming *naming;
} Hops;

static Hops after(Hops hops, guint more)
{
    return (Hops){hops.count + more, hops.naming};
}

static bool is_in_reach(Hops hops)
{
    Naming *naming = hops.naming;
    bool is_near = hops.count <= MAX_HOPS || (naming->is_trial && naming->tried++ < TRIAL_HOPS);
    naming->is_cut |= !is_near;
    return is_near;
}

enum { SOME_OBJECT = 0x3a17, SOME_FILE };

static const Term *unknown(Engine *engine)
{
    return term_fresh(engine->solver->terms, NO_SITE, SOME_OBJECT, 0);
}

static const Term *some_file(Engine *engine)
{
    return term_fresh(engine->solver->terms, NO_SITE, SOME_FILE, TERM_IS_STATUS);
}

bool path_is_file(const Term *descriptor)
{
    return descriptor->kind == TERM_FRESH && (descriptor->flags & TERM_IS_STATUS);
}

const Term *parameter_of(const Term *term)
{
    return term_object(term_is_content(term) ? term->left : term);
}

bool path_is_in_parameter(const Term *term)
{
    return parameter_of(term)->kind == TERM_PARAMETER;
}

const Action *callee_blocking_action(Engine *engine, const Function *callee, ActionKind kind)
{
    const Model *model = callee && callee->sym && callee->kind != FUNCTION_CHOICE
                             ? sym_model(engine->codebase, callee->sym)
                             : NULL;
    return model && (!model->is_builtin || !function_is_project(callee)) ? model_action(model, kind) : NULL;
}

const Action *blocking_action(Engine *engine, const Function *function, guint site, ActionKind kind)
{
    return callee_blocking_action(engine, function->callees[site], kind);
}

Sym *site_changes(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    if (op->kind == OP_CALL && callee && !function_is_project(callee) && op_writes_argument(op, 0) &&
        !model_action(callee->model, ACTION_LOAD) && !function_has(callee, SYMBOL_DESTRUCTOR))
        return value_sym(function, op_argument(function, op, 0));
    return op->kind <= OP_STORE ? value_sym(function, op->target) : NULL;
}

static const Term *name_of(Engine *engine, const Function *function, guint32 id, Hops hops);

static const Term *argument_name(Engine *engine, const Function *function, const Op *op, guint index,
                                 Hops hops)
{
    return name_of(engine, function, op_argument(function, op, index), hops);
}

typedef struct {
    Engine *engine;
    const Function *function; /* whose op gives the arguments */
    const Op *op;
    const Term *value; /* stands for each of them if there is no op; NULL for an unknown */
    Hops hops;
} Arguments;

static const Term *substitute(const Arguments *arguments, const Term *term)
{
    Engine *engine = arguments->engine;
    Terms *terms = engine->solver->terms;
    if (!(term->flags & TERM_HAS_PARAMETER))
        return term;
    if (term->kind == TERM_PARAMETER)
        return arguments->op ? argument_name(engine, arguments->function, arguments->op, (guint)term->number,
                                             arguments->hops)
               : arguments->value ? arguments->value
                                  : unknown(engine);
    const Term *left = substitute(arguments, term->left);
    if (term->kind == TERM_FIELD)
        return term_field(terms, left, term->sym);
    if (term->kind == TERM_ELEMENT)
        return term_element(terms, left, term->right);
    return term_sym(left) || term_is_entry(left) ? term_content(terms, TERM_INITIAL, left) : unknown(engine);
}

static const Op *only_return(const Function *function)
{
    const Op *found = NULL;
    for (guint i = 0; function->kind == FUNCTION_BODY && i < function->body.op_count; i++) {
        if (function->body.ops[i].kind != OP_RETURN)
            continue;
        if (found)
            return NULL;
        found = &function->body.ops[i];
    }
    return found;
}

static const Term *result_name(Engine *engine, const Function *function, guint site, Hops hops)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    if (!callee)
        return unknown(engine);
    if (blocking_action(engine, function, site, ACTION_OPEN_FILE))
        return some_file(engine);
    const Action *promise = blocking_action(engine, function, site, ACTION_FUTURE_OF);
    if (promise)
        return argument_name(engine, function, op, operand_index(callee, promise->a), hops);
    const Action *read = model_action(callee->model, ACTION_LOAD);
    read = read ? read : model_action(callee->model, ACTION_INSPECT);
    if (read)
        return term_content(engine->solver->terms, TERM_INITIAL,
                            argument_name(engine, function, op, operand_index(callee, read->a), hops));
    const Op *returned = only_return(callee);
    return returned ? substitute(&(Arguments){engine, function, op, NULL, hops},
                                 name_of(engine, callee, returned->value, hops))
                    : unknown(engine);
}

static const Term *assigned_name(Engine *engine, const Function *function, guint site, Hops hops)
{
    const Op *op = function_site(function, site);
    if (op->kind == OP_CALL)
        return result_name(engine, function, site, hops);
    return op->flags & OP_NEW ? unknown(engine) : name_of(engine, function, op->value, hops);
}

/* A pointer or a descriptor that starts as none is named by what it is given later. Of two numbers, the
 * lesser is the one that makes a call block: no flag, or no time limit. */
static const Term *either(Engine *engine, const Term *a, const Term *b)
{
    if (a->kind == TERM_CONSTANT)
        return b->kind == TERM_CONSTANT && a->number < b->number ? a : b;
    return a == b || b->kind == TERM_CONSTANT ? a : unknown(engine);
}

static const Term *content_of_local(Engine *engine, const Function *function, gint64 local, Hops hops)
{
    const Term *only =
        local < function->body.parameter_count ? term_parameter(engine->solver->terms, local) : NULL;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        if (op->kind > OP_STORE || !value_is_local(function, op->target, local))
            continue;
        hops = after(hops, only ? FURTHER_ASSIGNMENT_HOPS : 1);
        bool is_number = op->kind == OP_STORE && function->body.values[op->value].kind == VALUE_CONSTANT;
        const Term *name =
            is_number || is_in_reach(hops) ? assigned_name(engine, function, site, hops) : unknown(engine);
        only = only ? either(engine, only, name) : name;
    }
    return only ? only : unknown(engine);
}

/* A guard stands for its mutex, and a future for its promise. */
static const Term *name_of_local(Engine *engine, const Function *function, gint64 local, Hops hops)
{
    bool may_hop = is_in_reach(after(hops, 1));
    for (guint site = 0; may_hop && site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        if (op->kind != OP_CALL)
            continue;
        if (value_is_local(function, op->target, local) &&
            blocking_action(engine, function, site, ACTION_FUTURE_OF))
            return result_name(engine, function, site, after(hops, 1));
        if (value_is_local(function, op_argument(function, op, 0), local) &&
            site_action(function, site, ACTION_GUARD))
            return argument_name(engine, function, op, 1, after(hops, 1));
    }
    return term_local(engine->solver->terms, local);
}

/* What a system class keeps in a pointer of its own has no name that other code would use. */
static const Term *content_name(Engine *engine, const Function *function, guint32 address, Hops hops)
{
    const Value *at = &function->body.values[address];
    if (at->kind == VALUE_LOCAL)
        return content_of_local(engine, function, at->number, hops);
    const Term *place = name_of(engine, function, address, hops);
    const Sym *sym = term_sym(place);
    bool is_named = sym ? place->kind == TERM_GLOBAL || !(sym->symbol.flags & SYMBOL_SYSTEM)
                        : path_is_in_parameter(place) && function_is_project(function);
    return is_named ? term_content(engine->solver->terms, TERM_INITIAL, place) : unknown(engine);
}

static const Term *name_of(Engine *engine, const Function *function, guint32 id, Hops hops)
{
    Terms *terms = engine->solver->terms;
    const Value *value = &function->body.values[id];
    const Value *right = &function->body.values[value->right];
    switch ((ValueKind)value->kind) {
    case VALUE_CONSTANT:
        return term_constant(terms, value->number);
    case VALUE_GLOBAL:
        return term_global(terms, function->syms[value->symbol]);
    case VALUE_LOCAL:
        return name_of_local(engine, function, value->number, hops);
    case VALUE_FIELD:
        return term_field(terms, name_of(engine, function, value->left, hops), function->syms[value->symbol]);
    case VALUE_ELEMENT:
        return term_element(terms, name_of(engine, function, value->left, hops),
                            right->kind == VALUE_CONSTANT ? term_constant(terms, right->number)
                                                          : unknown(engine));
    case VALUE_LOAD:
        return content_name(engine, function, value->left, hops);
    case VALUE_TYPED:
        return name_of(engine, function, value->left, hops);
    case VALUE_BINARY:
        return operator_is_conversion((Operator)value->number) ? name_of(engine, function, value->left, hops)
                                                               : unknown(engine);
    default:
        return unknown(engine);
    }
}

/* `op` is where a loss is shown, and may be NULL. */
static const Term *name_at(Engine *engine, const Function *function, const Op *op, guint32 value)
{
    Naming bounded = {0};
    const Term *name = name_of(engine, function, value, (Hops){0, &bounded});
    Naming trial = {.is_trial = true};
    if (bounded.is_cut && name_of(engine, function, value, (Hops){0, &trial}) != name && !trial.is_cut)
        function_note_loss_at(engine->codebase, function, op, LOSS_AWAITED);
    return name;
}

const Term *access_path(Engine *engine, const Function *function, guint32 value)
{
    return name_at(engine, function, NULL, value);
}

/* What the site gives to a variable or field, by a store, as a call's result or by a move; or NULL. */
static const Term *name_given(Engine *engine, const Function *function, guint site, const Sym *sym)
{
    const Op *op = function_site(function, site);
    Hops none = {0, &(Naming){0}};
    if (op->kind <= OP_STORE && value_sym(function, op->target) == sym)
        return assigned_name(engine, function, site, none);
    if (site_action(function, site, ACTION_MOVE) && value_sym(function, op_argument(function, op, 0)) == sym)
        return argument_name(engine, function, op, 1, none);
    return NULL;
}

/* The one thing, numbers aside, that a variable or field is given; or NULL. */
static const Term *only_source(Engine *engine, const Sym *sym)
{
    const Term *only = NULL;
    FOR_EACH (const Function, function, sym ? sym->mentions : NULL)
        for (guint site = 0; site < function->body.op_count; site++) {
            const Term *name = name_given(engine, function, site, sym);
            if (!name || name->kind == TERM_CONSTANT)
                continue;
            if (only && only != name)
                return NULL;
            only = name;
        }
    return only;
}

const Term *operand_path(Engine *engine, const Function *function, guint site, Operand operand)
{
    const Function *callee = function->callees[site];
    const Op *op = function_site(function, site);
    const Term *name =
        name_at(engine, function, op, op_argument(function, op, operand_index(callee, operand)));
    const Term *promise =
        model_action(callee->model, ACTION_JOIN) ? only_source(engine, term_sym(name)) : NULL;
    return promise && term_sym(promise) ? promise : name;
}

const Term *path_with_parameter(Engine *engine, const Term *term, const Term *value)
{
    return substitute(&(Arguments){.engine = engine, .value = value}, term);
}

const Term *path_in_caller(Engine *engine, const Term *term, const Trace *step)
{
    if (!step->op)
        return term;
    if (step->through)
        return path_with_parameter(engine, term, NULL);
    const Term *root = term;
    while ((root->flags & TERM_HAS_PARAMETER) && root->kind != TERM_PARAMETER)
        root = root->left;
    guint32 given =
        root->kind == TERM_PARAMETER ? op_argument(step->function, step->op, (guint)root->number) : 0;
    return path_with_parameter(engine, term, name_at(engine, step->function, step->op, given));
}

const Term *operand_along(Engine *engine, const Trace *path, Operand operand)
{
    const Term *name = path->next ? path_in_caller(engine, operand_along(engine, path->next, operand), path)
                                  : operand_path(engine, path->function,
                                                 function_op_number(path->function, path->op) - 1, operand);
    const Term *source = term_is_content(name) ? only_source(engine, term_sym(name->left)) : NULL;
    return source && path_is_file(source) ? source : name;
}

/* A class of which there are several objects is taken for a wrapper. */
static bool is_inside_wrapper(const Term *part)
{
    return part->kind == TERM_FIELD && term_sym(part->left) && part->sym->owner &&
           (part->sym->owner->owner_count > 1 || part->sym->owner->is_of_system);
}

Sym *subject_sym(const Term *subject)
{
    const Term *named =
        term_is_content(subject) && is_inside_wrapper(subject->left) ? subject->left : subject;
    while (is_inside_wrapper(named))
        named = named->left;
    return lock_sym(named);
}

const Trace *step_naming(const Trace *path, const Term *subject)
{
    const Trace *at = NULL;
    const Sym *sym = subject ? subject_sym(subject) : NULL;
    for (const Trace *step = trace_first_in_project(path); sym && step;
         step = trace_first_in_project(step->next))
        at = op_is_given(step->function, step->op, sym) ? step : at;
    return at ? at : trace_last_in_project(path);
}

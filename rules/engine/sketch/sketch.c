/* A sketch's memory, and the pass over one body. */
#include "rules/engine/sketch/sketch_private.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/link.h"

Sketch *sketch_new(Engine *engine)
{
    Sketch *sketch = g_new(Sketch, 1);
    *sketch = (Sketch){.engine = engine,
                       .terms = engine->solver->terms,
                       .cells = g_hash_table_new(NULL, NULL),
                       .origins = g_hash_table_new(NULL, NULL),
                       .classes = g_hash_table_new(NULL, NULL),
                       .functors = g_hash_table_new(NULL, NULL),
                       .binders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .objects = g_hash_table_new(NULL, NULL),
                       .shares = g_hash_table_new(NULL, NULL),
                       .exchanged = g_hash_table_new(NULL, NULL),
                       .set_up_by = g_hash_table_new(NULL, NULL),
                       .statics = g_hash_table_new(NULL, NULL),
                       .queued = g_array_new(FALSE, FALSE, sizeof(Cell)),
                       .spawns = g_ptr_array_new_with_free_func(g_free),
                       .self = term_fresh(engine->solver->terms, 0, 0, 0)};
    return sketch;
}

void sketch_free(Sketch *sketch)
{
    GHashTable *tables[] = {sketch->cells,     sketch->origins,  sketch->classes, sketch->functors,
                            sketch->binders,   sketch->objects,  sketch->shares,  sketch->statics,
                            sketch->exchanged, sketch->set_up_by};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_array_unref(sketch->queued);
    g_ptr_array_unref(sketch->spawns);
    g_free(sketch);
}

const Term *scene_unknown(const Scene *scene, guint64 serial)
{
    return term_fresh(scene->sketch->terms, scene->id, hash_mix(scene->site + 1, serial), 0);
}

static const Term *scene_local(const Scene *scene, gint64 number)
{
    return term_fresh(scene->sketch->terms, scene->id, (guint64)number, TERM_IS_NEW);
}

static bool is_local(const Term *address)
{
    return term_object(address)->flags & TERM_IS_NEW;
}

static bool is_variable(const Term *address)
{
    return address->flags & TERM_IS_NEW;
}

/* The same place in what a copy was made from, unless the copy has its own value there. */
static const Term *original(const Sketch *sketch, const Term *address)
{
    for (const Term *object = address;; object = object->left) {
        const Term *origin = g_hash_table_lookup(sketch->origins, object);
        if (origin && !g_hash_table_contains(sketch->cells, address))
            return term_rebase(sketch->terms, address, object, origin);
        if (!term_is_part(object))
            return address;
    }
}

const Term *sketch_load(const Sketch *sketch, const Term *address)
{
    address = original(sketch, address);
    const Term *value = g_hash_table_lookup(sketch->cells, address);
    return value && value->kind != TERM_CONSTANT ? value : term_content(sketch->terms, TERM_INITIAL, address);
}

bool sketch_number(const Sketch *sketch, const Term *term, gint64 *number)
{
    gint64 left;
    gint64 right;
    if (term->kind == TERM_BINARY && sketch_number(sketch, term->left, &left) &&
        sketch_number(sketch, term->right, &right)) {
        *number = operator_apply((Operator)term->number, left, right);
        return true;
    }
    const Term *value = term->kind == TERM_INITIAL ? g_hash_table_lookup(sketch->cells, term->left) : term;
    *number = value ? value->number : 0;
    return value && value->kind == TERM_CONSTANT;
}

/* Whether the term depends on which thread is running. */
static bool tells_thread(const Sketch *sketch, const Term *term)
{
    if (!term || term == sketch->self)
        return term;
    return (term->kind == TERM_GLOBAL && (term->sym->symbol.flags & SYMBOL_THREAD_LOCAL)) ||
           tells_thread(sketch, term->left) || tells_thread(sketch, term->right);
}

/* What a local holds that is given two values. A null is only its start or its end. */
static const Term *either(const Sketch *sketch, const Term *old, const Term *value)
{
    if (!old || old == value || tells_thread(sketch, value))
        return value;
    if (tells_thread(sketch, old) || (term_is_zero(value) && old->kind != TERM_CONSTANT))
        return old;
    if (term_is_zero(old) && value->kind != TERM_CONSTANT)
        return value;
    return term_fresh(sketch->terms, sketch->scenes, hash_mix(old->hash, value->hash), 0);
}

static void note_handle(const Sketch *sketch, const Term *address, const Term *value)
{
    for (guint i = 0; i < sketch->spawns->len && value->kind == TERM_FRESH && !sketch->followed; i++) {
        Spawn *spawn = sketch->spawns->pdata[i];
        if (spawn->identity == value &&
            (!spawn->handle || is_variable(spawn->handle) || !is_variable(address)))
            spawn->handle = address;
    }
}

void sketch_store(Sketch *sketch, const Term *address, const Term *value)
{
    const Term *object = term_object(address);
    if (sketch->followed && (object->kind != TERM_FRESH || object->site < sketch->first_on_thread))
        return;
    const Term *old = g_hash_table_lookup(sketch->cells, address);
    gint64 number;
    if (value->kind == TERM_INITIAL && (is_variable(value->left) || !is_variable(address)) &&
        sketch_number(sketch, value, &number))
        value = term_constant(sketch->terms, number);
    if (is_variable(address))
        value = either(sketch, old, value);
    else if (old && old->kind != TERM_CONSTANT && term_is_zero(value))
        return;
    note_handle(sketch, address, value);
    g_hash_table_insert(sketch->cells, (void *)address, (void *)value);
}

void sketch_copy(Sketch *sketch, const Term *to, const Term *from)
{
    from = original(sketch, from);
    const Term *value = g_hash_table_lookup(sketch->cells, from);
    if (value)
        sketch_store(sketch, to, value);
    if (!sketch->followed || is_local(to))
        g_hash_table_insert(sketch->origins, (void *)to, (void *)from);
    g_hash_table_add(sketch->objects, (void *)to);
}

static const Term *typed_value(const Scene *scene, const Value *value)
{
    const Term *object = sketch_value(scene, value->left);
    Function *functor = class_functor(scene->sketch->engine->codebase, scene->function->syms[value->symbol]);
    if (functor)
        g_hash_table_insert(scene->sketch->functors, (void *)object, functor);
    return object;
}

const Term *sketch_value(const Scene *scene, guint32 value)
{
    Terms *terms = scene->sketch->terms;
    const Value *at = &scene->function->body.values[value];
    switch ((ValueKind)at->kind) {
    case VALUE_CONSTANT:
        return term_constant(terms, at->number);
    case VALUE_FUNCTION:
        return term_code(terms, link_function(scene->sketch->engine->codebase, scene->function,
                                              scene->function->syms[at->symbol]));
    case VALUE_LOCAL:
        return scene_local(scene, at->number);
    case VALUE_GLOBAL:
        return term_global(terms, scene->function->syms[at->symbol]);
    case VALUE_RESULT:
        return scene->result_address ? scene->result_address : scene_local(scene, RETURN_LOCAL);
    case VALUE_FIELD:
        return term_field(terms, sketch_value(scene, at->left), scene->function->syms[at->symbol]);
    case VALUE_ELEMENT:
        return term_element(terms, sketch_value(scene, at->left), sketch_value(scene, at->right));
    case VALUE_LOAD:
        return sketch_load(scene->sketch, sketch_value(scene, at->left));
    case VALUE_BINARY:
        return term_binary(terms, (Operator)at->number, sketch_value(scene, at->left),
                           sketch_value(scene, at->right));
    case VALUE_TYPED:
        return typed_value(scene, at);
    default:
        return scene_unknown(scene, value);
    }
}

static void pass_site(Scene *scene, guint site)
{
    Sketch *sketch = scene->sketch;
    const Op *op = function_site(scene->function, site);
    scene->site = site;
    sketch->steps++;
    if (op->kind == OP_RETURN) {
        scene->returned = either(sketch, scene->returned, sketch_value(scene, op->value));
    } else if (op->kind == OP_STORE && (op->flags & OP_OBJECT)) {
        sketch_copy(sketch, sketch_value(scene, op->target), sketch_value(scene, op->value));
    } else if (op->kind == OP_STORE) {
        sketch_store(sketch, sketch_value(scene, op->target),
                     op->flags & OP_NEW ? scene_unknown(scene, 0) : sketch_value(scene, op->value));
    } else if (op->kind == OP_CALL) {
        const Term *result = scene_call(scene, op);
        if (op->target && (result || !(op->flags & OP_OBJECT)))
            sketch_store(sketch, sketch_value(scene, op->target), result ? result : scene_unknown(scene, 0));
    }
}

static void list_after_successors(const Body *body, guint32 id, bool *is_seen, GArray *order)
{
    if (is_seen[id])
        return;
    is_seen[id] = true;
    for (guint edge = block_successor_count(&body->blocks[id]); edge-- > 0;)
        list_after_successors(body, body->blocks[id].next[edge], is_seen, order);
    g_array_append_val(order, id);
}

/* Each block that `first` leads to and that has not been passed, before those that it leads to. */
static void pass_blocks(Scene *scene, guint32 first, bool *is_seen)
{
    const Body *body = &scene->function->body;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint32));
    list_after_successors(body, first, is_seen, order);
    for (guint i = order->len; i-- > 0;) {
        const Block *block = &body->blocks[g_array_index(order, guint32, i)];
        for (guint site = block->first_op; site < block->first_op + block->op_count; site++)
            pass_site(scene, site);
        scene->has_asked |=
            block->end == END_BRANCH && tells_thread(scene->sketch, sketch_value(scene, block->condition));
    }
}

/* Clean-ups and catch clauses set nothing up. */
static void pass_body(Scene *scene)
{
    const Function *function = scene->function;
    g_autofree bool *is_seen = g_new0(bool, function->body.block_count);
    pass_blocks(scene, 0, is_seen);
    for (guint site = function->body.op_count;
         scene->sketch->followed && site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_CATCH)
            pass_blocks(scene, op->target, is_seen);
        else
            pass_site(scene, site);
    }
}

const Term *scene_enter(Scene *caller, Function *function, const SketchCall *call)
{
    Sketch *sketch = caller->sketch;
    Scene scene = {.sketch = sketch,
                   .caller = caller->depth ? caller : NULL,
                   .function = function,
                   .named = call->named,
                   .through = call->through,
                   .depth = caller->depth + 1,
                   .result_address = call->result_address,
                   .owned = function_is_project(function) ? NULL : call->owned,
                   .evidence = caller->evidence | call->evidence,
                   .has_asked = caller->has_asked};
    for (const Scene *outer = scene.caller; outer; outer = outer->caller)
        if (outer->function == function && function_is_project(function))
            return NULL;
    if (!sketch->guide.enters(&scene, &call->arguments, sketch->guide.data))
        return NULL;
    scene.id = ++sketch->scenes;
    if (!sketch->followed)
        g_hash_table_add(sketch->set_up_by, function);
    for (guint i = 0; i < MIN(call->arguments.count, function->body.parameter_count); i++)
        g_hash_table_insert(sketch->cells, (void *)scene_local(&scene, i), (void *)call->arguments.at[i]);
    pass_body(&scene);
    if (scene.has_asked && !caller->has_asked && scene.returned && scene.returned->kind == TERM_FRESH)
        return term_binary(sketch->terms, OPERATOR_EQ, scene.returned, sketch->self);
    return call->result_address ? NULL : scene.returned;
}

static const Trace *path_before(const Scene *scene, Trace step)
{
    if (step.through && model_action(step.through->model, ACTION_SHARED_OWNER))
        step.evidence = EVIDENCE_OWNER;
    return trace_keep(scene->sketch->engine->codebase, step);
}

const Trace *scene_path(const Scene *scene)
{
    const Trace *path = path_before(scene, (Trace){.function = scene->function,
                                                   .op = function_site(scene->function, scene->site),
                                                   .callee = scene->function->callees[scene->site]});
    for (; scene->caller; scene = scene->caller) {
        const Scene *caller = scene->caller;
        if (scene->named != scene->function)
            path = path_before(scene,
                               (Trace){.function = scene->named, .callee = scene->function, .next = path});
        path = path_before(scene, (Trace){.function = caller->function,
                                          .op = function_site(caller->function, caller->site),
                                          .callee = scene->named,
                                          .through = scene->through,
                                          .next = path});
    }
    return path;
}

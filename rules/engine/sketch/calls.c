/* Which function a call enters, and with which objects. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/sketch/sketch_private.h"

void arguments_add(Arguments *arguments, const Term *term)
{
    if (arguments->count < MAX_ARGUMENTS)
        arguments->at[arguments->count++] = term;
}

Arguments arguments_from(const Arguments *all, guint first)
{
    Arguments rest = {0};
    for (guint i = first; i < all->count; i++)
        arguments_add(&rest, all->at[i]);
    return rest;
}

bool sketch_is_callable(const Sketch *sketch, const Term *term)
{
    return term->kind == TERM_CODE || g_hash_table_contains(sketch->functors, term) ||
           g_hash_table_contains(sketch->binders, term);
}

const Term *sketch_callable_in(const Sketch *sketch, const Term *term)
{
    return sketch_is_callable(sketch, term) ? term : sketch_load(sketch, term);
}

const Term *sketch_forwarded(const Sketch *sketch, const Term *address, bool is_this)
{
    const Sym *sym = address->sym;
    bool is_object = g_hash_table_contains(sketch->objects, address) ||
                     (sym && sym->type && !(sym->symbol.flags & SYMBOL_POINTER));
    return sketch_is_callable(sketch, address) || (is_object && !is_this) ? address
                                                                          : sketch_load(sketch, address);
}

const Term *scene_enter_targets(Scene *scene, Function *target, SketchCall call, const Term *closure)
{
    if (target->kind == FUNCTION_BODY)
        return scene_enter(scene, target, &call);
    if (target->kind == FUNCTION_CHOICE && target->choice == CHOICE_FUNCTOR) {
        Arguments rest = call.arguments;
        call.arguments = (Arguments){{closure ? closure : scene_unknown(scene, 2)}, 1};
        for (guint i = 0; i < rest.count; i++)
            arguments_add(&call.arguments, rest.at[i]);
    }
    const Term *result = NULL;
    for (guint i = 0; i < target->target_count; i++)
        result = scene_enter_targets(scene, target->targets[i], call, closure);
    return target->target_count == 1 ? result : NULL;
}

static Sym *class_of(const Sketch *sketch, const Term *object)
{
    Sym *built = g_hash_table_lookup(sketch->classes, object);
    if (built || !object->sym || (object->sym->symbol.flags & SYMBOL_POINTER))
        return built;
    return object->sym->type;
}

static bool owns_followed(const Sketch *sketch, const Term *object)
{
    return sketch->followed && sketch->followed->handle && term_contains(sketch->followed->handle, object);
}

/* Which overrider the thread's own object has is no guess: each is some thread's. */
static const Term *call_method(Scene *scene, Sym *method, SketchCall call)
{
    Sketch *sketch = scene->sketch;
    Sym *class = call.arguments.count ? class_of(sketch, call.arguments.at[0]) : NULL;
    Function *exact = class ? class_overrider(sketch->engine->codebase, method, class) : NULL;
    if (exact)
        call.named = exact;
    else if (choice_evidence(call.named) && call.arguments.count &&
             !owns_followed(sketch, call.arguments.at[0]))
        call.evidence |= EVIDENCE_GUESSED_USE;
    return scene_enter_targets(scene, call.named, call, NULL);
}

const Term *scene_call_forwarded(Scene *scene, const Arguments *given, SketchCall call)
{
    const Term *callable = sketch_callable_in(scene->sketch, given->at[0]);
    bool is_method = callable->kind == TERM_CODE && function_has(callable->function, SYMBOL_METHOD);
    call.arguments.count = 0;
    for (guint i = 1; i < given->count; i++)
        arguments_add(&call.arguments, sketch_forwarded(scene->sketch, given->at[i], is_method && i == 1));
    return scene_call_callable(scene, callable, call);
}

const Term *scene_call_callable(Scene *scene, const Term *callable, SketchCall call)
{
    const Arguments *bound = g_hash_table_lookup(scene->sketch->binders, callable);
    if (bound)
        return scene_call_forwarded(scene, bound, call);
    call.named =
        callable->function ? callable->function : g_hash_table_lookup(scene->sketch->functors, callable);
    if (call.named && function_has(call.named, SYMBOL_VIRTUAL))
        return call_method(scene, call.named->sym, call);
    return call.named ? scene_enter_targets(scene, call.named, call, callable) : NULL;
}

static Function *code_of(const Sketch *sketch, const Term *callable)
{
    const Arguments *bound = g_hash_table_lookup(sketch->binders, callable);
    if (bound)
        return code_of(sketch, bound->at[0]);
    return callable->function ? callable->function : g_hash_table_lookup(sketch->functors, callable);
}

/* A task or a listener that the thread's own object has been given to keep. */
static bool call_queued(Scene *scene, const Function *any, SketchCall call)
{
    const Sketch *sketch = scene->sketch;
    bool has_any = false;
    for (guint i = 0, count = sketch->queued->len; i < count; i++) {
        Cell queued = g_array_index(sketch->queued, Cell, i);
        const Function *code = code_of(sketch, queued.value);
        bool is_own = !term_is_part(queued.address) || owns_followed(sketch, queued.address->left);
        if (code && function_can_be(any, code) && is_own) {
            scene_call_callable(scene, queued.value, call);
            has_any = true;
        }
    }
    return has_any;
}

const Term *scene_call_pointer(Scene *scene, const Term *pointer, Function *any, SketchCall call)
{
    Sketch *sketch = scene->sketch;
    gint64 number;
    if (sketch_is_callable(sketch, pointer))
        return scene_call_callable(scene, pointer, call);
    if (!any || !sketch->followed || call_queued(scene, any, call) || function_is_wide(any))
        return NULL;
    bool is_variable = term_is_content(pointer) && pointer->left->kind == TERM_GLOBAL;
    call.evidence |= is_variable && !choice_evidence(any) ? 0 : EVIDENCE_GUESSED_USE;
    call.evidence |= sketch_number(sketch, pointer, &number) && !is_variable ? EVIDENCE_OTHER_THREAD : 0;
    call.named = any;
    return scene_enter_targets(scene, any, call, NULL);
}

static void note_built(Sketch *sketch, const SketchCall *call)
{
    const Arguments *arguments = &call->arguments;
    if (call->result_address)
        g_hash_table_add(sketch->objects, (void *)call->result_address);
    if (!call->named || !function_has(call->named, SYMBOL_CONSTRUCTOR) || !arguments->count)
        return;
    g_hash_table_add(sketch->objects, (void *)arguments->at[0]);
    if (!g_hash_table_contains(sketch->classes, arguments->at[0]))
        g_hash_table_insert(sketch->classes, (void *)arguments->at[0], call->named->sym->owner);
    if (function_has(call->named, SYMBOL_IMPLICIT) && arguments->count == 2)
        sketch_copy(sketch, arguments->at[0], arguments->at[1]);
}

/* A static was built before anything is done with it. */
static void build_static(Scene *scene, const Term *address)
{
    Sketch *sketch = scene->sketch;
    const Term *object = term_object(term_is_content(address) ? address->left : address);
    if (sketch->followed || object->kind != TERM_GLOBAL || !g_hash_table_add(sketch->statics, object->sym))
        return;
    Function *initialiser = sym_initialiser(sketch->engine->codebase, object->sym)->definitions;
    if (initialiser && initialiser->kind == FUNCTION_BODY)
        scene_enter(scene, initialiser, &(SketchCall){.named = initialiser});
}

const Term *scene_call(Scene *scene, const Op *op)
{
    const Function *function = scene->function;
    SketchCall call = {.named = function->callees[scene->site]};
    for (guint i = 0; i < op->argument_count; i++) {
        build_static(scene, sketch_value(scene, op_argument(function, op, i)));
        arguments_add(&call.arguments, sketch_value(scene, op_argument(function, op, i)));
    }
    if (scene->owned) {
        scene_pass_owned(scene, call);
        return NULL;
    }
    call.result_address = op->target && (op->flags & OP_OBJECT) ? sketch_value(scene, op->target) : NULL;
    note_built(scene->sketch, &call);
    const Value *callee = &function->body.values[op->value];
    if (callee->kind != VALUE_FUNCTION)
        return scene_call_pointer(scene, sketch_value(scene, op->value), call.named, call);
    if (!call.named)
        return NULL;
    if (op->flags & OP_VIRTUAL)
        return call_method(scene, function->syms[callee->symbol], call);
    if (call.named->kind != FUNCTION_CHOICE &&
        (!function_is_project(call.named) || (call.named->model && !call.named->model->follow_body)))
        return scene_call_outside(scene, op, &call);
    return scene_enter_targets(scene, call.named, call, NULL);
}

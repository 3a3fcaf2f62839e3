/* Where a sketch begins: in what sets threads up, in a thread's routine, and at that thread's end. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/sketch/sketch_private.h"

void sketch_set_up(Sketch *sketch, const GPtrArray *functions, Guide guide)
{
    Scene outside = {.sketch = sketch, .id = ++sketch->scenes};
    sketch->guide = guide;
    const Term *object = scene_unknown(&outside, 0);
    for (guint i = 0; i < functions->len; i++) {
        SketchCall call = {.named = functions->pdata[i], .arguments = {{object}, 1}};
        for (guint k = 1; k < call.named->body.parameter_count; k++)
            arguments_add(&call.arguments, scene_unknown(&outside, hash_mix(i, k)));
        scene_enter(&outside, call.named, &call);
    }
}

Function *sketch_shared_destructor(Codebase *codebase, const Function *callee)
{
    Sym *class = callee && callee->sym ? callee->sym->owner : NULL;
    if (!class || !function_has(callee, SYMBOL_METHOD))
        return NULL;
    bool is_shared =
        model_action(callee->model, ACTION_SHARE_THIS) ||
        (function_has(callee, SYMBOL_CONSTRUCTOR) && model_action(callee->model, ACTION_COPY)) ||
        (function_has(callee, SYMBOL_DESTRUCTOR) && model_action(callee->model, ACTION_SHARED_OWNER));
    return is_shared ? class_destructor(codebase, sym_link(codebase, class, LINK_ARGUMENT)) : NULL;
}

/* A capture that defines its own variable, as `[self = ...]`, is a local that has no clean-up. */
static bool is_defined_by_capture(const Scene *starter, const Term *closure, const Term *local)
{
    const Function *function = starter->function;
    bool is_captured = false;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (site >= function->body.op_count && op->argument_count &&
            sketch_value(starter, op_argument(function, op, 0)) == local)
            return false;
        is_captured |= op->kind == OP_STORE && sketch_value(starter, op->target)->left == closure &&
                       sketch_value(starter, op->value) == local;
    }
    return is_captured && local->site == starter->id && local->number >= function->body.parameter_count;
}

/* The shared pointers that the starter passes, or that a closure of its captures by copy. */
static void release_given(Scene *outside, const Spawn *spawn, const Term *given)
{
    Sketch *sketch = outside->sketch;
    Function *from = spawn->from;
    Scene starter = {.sketch = sketch, .function = from, .id = spawn->identity->site};
    for (guint site = 0; site < function_site_count(from); site++) {
        const Op *op = function_site(from, site);
        Function *destructor = sketch_shared_destructor(sketch->engine->codebase, from->callees[site]);
        if (!destructor)
            continue;
        const Term *pointer = sketch_value(&starter, op->target ? op->target : op_argument(from, op, 0));
        if (term_is_within(pointer, given) || is_defined_by_capture(&starter, given, pointer))
            scene_enter_targets(
                outside, destructor,
                (SketchCall){.named = destructor, .arguments = {{sketch_load(sketch, pointer)}, 1}}, NULL);
    }
}

void sketch_follow(Sketch *sketch, const Spawn *spawn, Guide guide)
{
    Scene outside = {.sketch = sketch, .id = ++sketch->scenes};
    sketch->guide = guide;
    sketch->followed = spawn;
    sketch->first_on_thread = outside.id;
    if (spawn->copies_given)
        scene_call_forwarded(&outside, &spawn->given, (SketchCall){0});
    else
        scene_call_callable(&outside, spawn->given.at[0],
                            (SketchCall){.arguments = arguments_from(&spawn->given, 1)});
    sketch->is_ending = true;
    for (guint i = 0; spawn->copies_given && i < spawn->given.count; i++)
        release_given(&outside, spawn, spawn->given.at[i]);
    sketch->is_ending = false;
}

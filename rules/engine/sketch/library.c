/* What a call of a library's function does to a sketch. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/sketch/sketch_private.h"

static const Term *operand(const Scene *scene, const SketchCall *call, Operand wanted)
{
    guint index = operand_index(call->named, wanted);
    if (wanted.kind == OPERAND_RESULT)
        return call->result_address ? call->result_address : scene_unknown(scene, 1);
    return index < call->arguments.count ? call->arguments.at[index] : term_constant(scene->sketch->terms, 0);
}

static void start_thread(Scene *scene, Arguments given, bool copies_given, const Term *handle)
{
    Spawn spawn = {scene->function, scene->site, scene_unknown(scene, 3), NULL, given, copies_given, false};
    if (given.count)
        g_ptr_array_add(scene->sketch->spawns, g_memdup2(&spawn, sizeof spawn));
    sketch_store(scene->sketch, handle, spawn.identity);
}

static Spawn *spawn_of(const Sketch *sketch, const Term *identity)
{
    for (guint i = 0; i < sketch->spawns->len; i++)
        if (((Spawn *)sketch->spawns->pdata[i])->identity == identity)
            return sketch->spawns->pdata[i];
    return NULL;
}

/* A C function is passed the handle itself, and a method its address. */
static const Term *thread_at(const Scene *scene, const SketchCall *call, Operand handle)
{
    const Term *given = operand(scene, call, handle);
    return handle.kind == OPERAND_THIS ? sketch_load(scene->sketch, given) : given;
}

static void act_on_thread(Scene *scene, const SketchCall *call, const Action *action)
{
    Sketch *sketch = scene->sketch;
    if (action->kind == ACTION_THREAD) {
        start_thread(scene, arguments_from(&call->arguments, operand_index(call->named, action->a)),
                     !function_has(call->named, SYMBOL_C_LINKAGE), operand(scene, call, action->b));
    } else if (action->kind == ACTION_JOIN && sketch->guide.joins) {
        sketch->guide.joins(scene, thread_at(scene, call, action->a), sketch->guide.data);
    } else if (action->kind == ACTION_DETACH && !sketch->followed) {
        Spawn *spawn = spawn_of(sketch, thread_at(scene, call, action->a));
        if (spawn)
            spawn->is_detached = true;
    }
}

/* With a result and no object, it is std::ref or std::bind. */
static void hold_code(Scene *scene, const SketchCall *call, const Action *action)
{
    Sketch *sketch = scene->sketch;
    const Term *given = operand(scene, call, action->a);
    const Term *callable = sketch_callable_in(sketch, given);
    if (function_has(call->named, SYMBOL_METHOD)) {
        sketch_store(sketch, call->arguments.at[0], callable);
    } else if (call->result_address && call->arguments.count == 1) {
        g_hash_table_remove(sketch->objects, call->result_address);
        sketch_store(sketch, call->result_address, given);
    } else if (call->result_address && !g_hash_table_contains(sketch->binders, call->result_address) &&
               callable != call->result_address) {
        Arguments bound = call->arguments;
        bound.at[0] = callable;
        g_hash_table_insert(sketch->binders, (void *)call->result_address, g_memdup2(&bound, sizeof bound));
    }
}

static void transfer(Scene *scene, const SketchCall *call, const Action *action)
{
    Sketch *sketch = scene->sketch;
    const Term *to = operand(scene, call, action->a);
    const Term *from = operand(scene, call, action->b);
    const Term *old = sketch_load(sketch, to);
    bool is_value = action->kind == ACTION_SET || from->kind == TERM_CONSTANT;
    sketch_store(sketch, to, is_value ? from : sketch_load(sketch, from));
    if (action->kind == ACTION_SWAP)
        sketch_store(sketch, from, old);
    if (action->kind == ACTION_COPY && sketch->followed && g_hash_table_contains(sketch->objects, to) &&
        !(term_object(from)->flags & TERM_IS_NEW))
        g_hash_table_add(sketch->shares, (void *)to);
}

static const Term *exchange(const Scene *scene, const SketchCall *call, const Action *action)
{
    Sketch *sketch = scene->sketch;
    const Term *address = operand(scene, call, action->a);
    const Term *expected = operand(scene, call, action->c);
    g_hash_table_add(sketch->exchanged, (void *)address);
    if (action->yield != YIELD_SUCCESS)
        return sketch_load(sketch, address);
    gint64 number;
    if (!sketch_number(sketch, action->c_is_address ? sketch_load(sketch, expected) : expected, &number))
        return NULL;
    return term_binary(sketch->terms, OPERATOR_EQ, sketch_load(sketch, address),
                       term_constant(sketch->terms, number));
}

/* A copy of a pointer that stands elsewhere too is hardly the last. */
static void release_share(Scene *scene, SketchCall call)
{
    Sketch *sketch = scene->sketch;
    const Term *pointer = call.arguments.at[0];
    call.evidence |= g_hash_table_contains(sketch->shares, pointer) ? EVIDENCE_OTHER_OWNER : 0;
    call.through = call.named;
    call.named = graph_indirect_callee(sketch->engine->codebase, scene->function, scene->site);
    call.arguments = (Arguments){{sketch_load(sketch, pointer)}, 1};
    if (call.named)
        scene_enter_targets(scene, call.named, call, NULL);
}

static void call_back(Scene *scene, SketchCall call, const Action *action)
{
    Operand callback = action->kind == ACTION_ONCE ? action->b : action->a;
    const Term *callable = sketch_callable_in(scene->sketch, operand(scene, &call, callback));
    call.arguments = arguments_from(&call.arguments, callback.kind == OPERAND_THIS ? 1 : MAX_ARGUMENTS);
    call.through = call.named;
    scene_call_pointer(scene, callable,
                       graph_indirect_callee(scene->sketch->engine->codebase, scene->function, scene->site),
                       call);
}

/* Returns whether the action says what the call does to values. */
static bool act(Scene *scene, const SketchCall *call, const Action *action, const Term **result)
{
    switch (action->kind) {
    case ACTION_THREAD:
    case ACTION_JOIN:
    case ACTION_DETACH:
        act_on_thread(scene, call, action);
        return true;
    case ACTION_HOLD_CODE:
        hold_code(scene, call, action);
        return true;
    case ACTION_SET:
    case ACTION_COPY:
    case ACTION_MOVE:
    case ACTION_SWAP:
        transfer(scene, call, action);
        *result = action->a.kind == OPERAND_RESULT
                      ? sketch_load(scene->sketch, operand(scene, call, action->a))
                      : NULL;
        return true;
    case ACTION_LOAD:
        *result = sketch_load(scene->sketch, operand(scene, call, action->a));
        return true;
    case ACTION_UPDATE:
        *result = exchange(scene, call, action);
        return true;
    case ACTION_SHARE_THIS:
        *result = call->arguments.at[0];
        return true;
    case ACTION_OWN_THREAD:
    case ACTION_LOAD_SLOT:
        *result = action->kind == ACTION_OWN_THREAD
                      ? scene->sketch->self
                      : term_content(scene->sketch->terms, TERM_INITIAL, scene->sketch->self);
        return true;
    case ACTION_CALL:
    case ACTION_ONCE:
        call_back(scene, *call, action);
        return true;
    case ACTION_SHARED_OWNER:
        release_share(scene, *call);
        return true;
    default:
        return false;
    }
}

static bool builds_from(const Function *callee, guint count)
{
    return function_has(callee, SYMBOL_CONSTRUCTOR) &&
           (model_action(callee->model, ACTION_THREAD) ||
            (function_is_project(callee) && callee->body.parameter_count == count + 1));
}

/* The constructor to which a library's function passes on so many arguments, or NULL. */
static Function *constructor_below(Function *callee, guint count, GHashTable *seen)
{
    if (!callee || builds_from(callee, count))
        return callee;
    if (function_is_project(callee) || !g_hash_table_add(seen, callee))
        return NULL;
    Function *found = NULL;
    for (guint site = 0; !found && callee->kind == FUNCTION_BODY && site < callee->body.op_count; site++)
        found = constructor_below(callee->callees[site], count, seen);
    return found;
}

static const Term *any_element(const Scene *scene, const Term *container)
{
    return term_element(scene->sketch->terms, container, scene_unknown(scene, 4));
}

/* A local that starts as a constant may be a loop's. */
static bool is_counter(const Scene *scene, const Term *address)
{
    return (address->flags & TERM_IS_NEW) &&
           (address->site != scene->id || address->number >= scene->function->body.parameter_count);
}

/* The element that a method's first argument names, as a key, an index or an iterator does. */
static const Term *named_element(const Scene *scene, const Arguments *arguments)
{
    const Term *container = arguments->at[0];
    if (arguments->count < 2)
        return any_element(scene, container);
    const Term *key = arguments->at[1];
    if (term_is_part(key) || key->kind == TERM_GLOBAL || (key->flags & TERM_IS_NEW))
        key = sketch_load(scene->sketch, key);
    gint64 number;
    if (term_is_content(key) && !is_counter(scene, key->left) && sketch_number(scene->sketch, key, &number))
        key = term_constant(scene->sketch->terms, number);
    return key->kind == TERM_ELEMENT && key->left == container
               ? key
               : term_element(scene->sketch->terms, container, key);
}

/* Optional is reached as a pointer is, and any other container by its elements. */
static void put_in(Scene *scene, const Term *container, const Term *value)
{
    Sketch *sketch = scene->sketch;
    if (spawn_of(sketch, value)) {
        sketch_store(sketch, sketch_load(sketch, container), value);
        sketch_store(sketch, any_element(scene, container), value);
    } else if (sketch_is_callable(sketch, value) && !sketch->followed) {
        g_array_append_vals(sketch->queued, &(Cell){container, value}, 1);
    }
}

/* As make_unique or emplace_back. Returns the new object, or NULL if there is none of interest. */
static const Term *build_inside(Scene *scene, SketchCall call)
{
    Sketch *sketch = scene->sketch;
    bool is_method = function_has(call.named, SYMBOL_METHOD);
    Arguments given = arguments_from(&call.arguments, is_method);
    if (is_method ? !(call.named->traits & TRAIT_THREADS) : !model_action(call.named->model, ACTION_CONSUME))
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    call.named = constructor_below(call.named, given.count, seen);
    const Term *object = scene_unknown(scene, 5);
    if (!call.named || (is_method && function_is_project(call.named)))
        return NULL;
    if (!function_is_project(call.named)) {
        start_thread(scene, given, true, object);
        if (is_method)
            put_in(scene, call.arguments.at[0], sketch_load(sketch, object));
        return object;
    }
    call.arguments = (Arguments){{object}, 1};
    call.result_address = NULL;
    for (guint i = 0; i < given.count; i++)
        arguments_add(&call.arguments, sketch_forwarded(sketch, given.at[i], false));
    g_hash_table_insert(sketch->classes, (void *)object, call.named->sym->owner);
    if (!sketch->followed)
        scene_enter(scene, call.named, &call);
    return object;
}

static bool is_told_thread(const Sketch *sketch, const Arguments *arguments)
{
    for (guint i = 0; i < arguments->count; i++)
        if (term_contains(arguments->at[i], sketch->self) ||
            term_contains(sketch_load(sketch, arguments->at[i]), sketch->self))
            return true;
    return false;
}

/* A library's container or wrapper keeps what it is given, and gives back what it keeps. */
static const Term *call_library(Scene *scene, const Op *op, const SketchCall *call)
{
    Sketch *sketch = scene->sketch;
    const Arguments *arguments = &call->arguments;
    if (is_told_thread(sketch, arguments))
        return term_binary(sketch->terms, OPERATOR_EQ, scene_unknown(scene, 0), sketch->self);
    const Term *built = build_inside(scene, *call);
    if (built || !arguments->count || function_has(call->named, SYMBOL_C_LINKAGE))
        return built;
    const Term *last = sketch_callable_in(sketch, arguments->at[arguments->count - 1]);
    bool is_method = function_has(call->named, SYMBOL_METHOD);
    if (is_method && arguments->count > 1 && op_writes_argument(op, 0))
        put_in(scene, arguments->at[0], last);
    if (function_has(call->named, SYMBOL_CONSTRUCTOR) && arguments->count == 2 && !spawn_of(sketch, last))
        sketch_store(sketch, arguments->at[0], last);
    if (arguments->count == 3 && is_method && model_action(call->named->model, ACTION_CONSUME) &&
        !spawn_of(sketch, last))
        sketch_store(sketch, named_element(scene, arguments), last);
    if (call->result_address && !(is_method && arguments->count == 2))
        return sketch_load(sketch, arguments->at[0]);
    return is_method ? named_element(scene, arguments) : NULL;
}

/* A smart pointer's or a container's own code is followed only as far as what it destroys. */
static void destroy_held(Scene *scene, SketchCall call)
{
    const Term *holder = call.arguments.at[0];
    call.owned = model_action(call.named->model, ACTION_OWNER) ? sketch_load(scene->sketch, holder)
                                                               : named_element(scene, &call.arguments);
    if (scene->sketch->followed)
        scene_enter_targets(scene, call.named, call, NULL);
}

const Term *scene_call_outside(Scene *scene, const Op *op, const SketchCall *call)
{
    const Model *model = call->named->model;
    const Term *result = NULL;
    bool is_described = false;
    if (function_has(call->named, SYMBOL_METHOD) && !call->arguments.count)
        return NULL;
    if (model_action(model, ACTION_JOIN_HELD) && call->arguments.count)
        destroy_held(scene, *call);
    for (guint i = 0; model && i < model->action_count; i++)
        is_described |= act(scene, call, &model->actions[i], &result);
    if (is_described)
        return result;
    if (function_is_standard(call->named) || model_action(model, ACTION_COMPARE))
        return call_library(scene, op, call);
    return call->result_address ? NULL
                                : term_fresh(scene->sketch->terms, scene->id, scene->site, TERM_IS_STATUS);
}

static bool is_in_smart_pointer(const Scene *scene)
{
    for (; scene && scene->owned; scene = scene->caller)
        if (model_action(scene->function->model, ACTION_OWNER))
            return true;
    return false;
}

void scene_pass_owned(Scene *scene, SketchCall call)
{
    if (!call.named)
        return;
    bool opens = model_action(call.named->model, ACTION_OWNER) && !is_in_smart_pointer(scene);
    call.owned = opens ? sketch_load(scene->sketch, scene->owned) : scene->owned;
    for (guint i = 0; i < call.arguments.count; i++)
        call.arguments.at[i] = i + 1 == call.arguments.count ? call.owned : scene_unknown(scene, i);
    const Action *join = model_action(call.named->model, ACTION_JOIN);
    if (join)
        act_on_thread(scene, &call, join);
    else if (model_action(call.named->model, ACTION_SHARED_OWNER) && call.arguments.count)
        release_share(scene, call);
    else
        scene_enter_targets(scene, call.named, call, NULL);
}

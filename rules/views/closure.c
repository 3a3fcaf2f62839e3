/* Tarjan's algorithm: the members of a cycle share their effects, but for the exceptions that some catch. */
#include "rules/views/closure.h"

#include "rules/engine/graph/graph.h"
#include "rules/views/sources.h"

#define FINISHED G_MAXUINT

/* docs/limits.md states these. */
enum { MAX_SUBJECTS = 2000 };
#define OTHER_SUBJECTS "(more)"

typedef struct {
    guint order, low;
    Subjects *subjects;
} Vertex;

struct Closure {
    Sink sink;
    bool only_own;
    guint32 traits;
    Arena *arena;
    KeyMap by_name;   /* the address of a name to its Subject */
    GArray *vertices; /* Vertex, by a function's index */
    GPtrArray *stack;
    guint counter;

    /* The set that is being gathered. */
    guint gathering;
    GPtrArray *gathered; /* Subject * */
    Subjects *largest;   /* of those that went into it whole */
    const Function *thrower;
    const Op *thrown_at; /* in `thrower`, if exceptions from there have to get past its clauses */
};

typedef void CalleeVisitor(Closure *closure, Function *function, Function *callee);

/* Valid until the next call. */
static Vertex *vertex_of(Closure *closure, const Function *function)
{
    if (function->index >= closure->vertices->len)
        g_array_set_size(closure->vertices, closure->sink.drawing->codebase->functions->len);
    return &g_array_index(closure->vertices, Vertex, function->index);
}

static void add_subject(Closure *closure, Subject *subject)
{
    if (subject->seen == closure->gathering ||
        (closure->thrown_at && exception_catcher(closure->sink.drawing->codebase, closure->thrower,
                                                 closure->thrown_at, subject->exception)))
        return;
    subject->seen = closure->gathering;
    g_ptr_array_add(closure->gathered, subject);
}

static Subject *subject_named(Closure *closure, const char *name, Exception exception)
{
    void **subject = key_map_slot(&closure->by_name, GPOINTER_TO_SIZE(name));
    if (!*subject)
        *subject = arena_copy(closure->arena, &(Subject){name, exception, 0}, sizeof(Subject));
    return *subject;
}

static void add_by_name(const char *name, Exception exception, void *closure)
{
    add_subject(closure, subject_named(closure, name, exception));
}

static void add_callee(Closure *closure, Function *function G_GNUC_UNUSED, Function *callee)
{
    Subjects *subjects = vertex_of(closure, callee)->subjects;
    if (!subjects || subjects->seen == closure->gathering)
        return;
    for (guint i = 0; i < subjects->count; i++)
        add_subject(closure, subjects->items[i]);
    if (closure->thrown_at)
        return;
    subjects->seen = closure->gathering;
    if (!closure->largest || subjects->count > closure->largest->count)
        closure->largest = subjects;
}

static bool has_summary(const Closure *closure, const Function *function)
{
    EffectKind kind = closure->sink.kind;
    return kind != EFFECT_JOIN && kind != EFFECT_WAIT && !closure->only_own && body_is_followed(function) &&
           g_hash_table_contains(closure->sink.drawing->summarised, function);
}

/* A summary leaves what a parameter's function does to the caller that passes it, and a bound may have cut
 * it. */
bool closure_is_summary(const Closure *closure, const Function *function)
{
    const Summary *summary = has_summary(closure, function) ? &function->instance->summary : NULL;
    return summary && !summary->wants_code &&
           !(summary->lost & (closure->sink.kind == EFFECT_TAKE ? LOST_TAKES : LOST_EVENTS));
}

/* Whether a model has the last word on this kind of effect. */
static bool is_overruled(const Closure *closure, const Function *function)
{
    const Model *model = function->model;
    if (closure->sink.kind == EFFECT_THROW)
        return function->throw_model || model_action(model, ACTION_NEVER_THROW);
    return closure->sink.kind == EFFECT_EXIT && model && model->rest && model_action(model, ACTION_EXIT);
}

static bool may_have_any(const Closure *closure, const Function *function)
{
    return (function->traits & closure->traits) &&
           !(closure->sink.kind == EFFECT_THROW && function_has(function, SYMBOL_NOEXCEPT));
}

static void offer(Closure *closure, Function *function, Function *callee, CalleeVisitor *visitor)
{
    if (callee && may_have_any(closure, callee) && !(closure->only_own && function_is_project(callee)))
        visitor(closure, function, callee);
}

static bool has_clause(const Function *function, const Op *op)
{
    guint32 scope = op->scope;
    while (scope && function->body.scopes[scope].op.kind != OP_CATCH)
        scope = function->body.scopes[scope].parent;
    return scope;
}

static void each_at_site(Closure *closure, Function *function, guint site, CalleeVisitor *visitor)
{
    const Op *op = function_site(function, site);
    Function *callee = function->callees[site];
    if (op->kind != OP_THROW && !(callee && (callee->model || (callee->traits & closure->traits))))
        return;
    bool is_gathering = visitor == add_callee;
    bool is_throw = closure->sink.kind == EFFECT_THROW;
    closure->thrower = function;
    closure->thrown_at = is_gathering && is_throw && has_clause(function, op) ? op : NULL;
    bool is_said = is_gathering && effects_at_site(&closure->sink, function, site);
    if (callee && !graph_is_given_code(function, op->value, callee) &&
        (!is_said || callee->kind == FUNCTION_CHOICE || body_is_followed(callee)))
        offer(closure, function, callee, visitor);
    Callback callbacks[MAX_ARGUMENTS];
    guint count = site_callbacks(closure->sink.drawing->codebase, function, site, callbacks);
    for (guint i = 0; i < count; i++)
        if (is_throw ? !is_overruled(closure, callee) : !callbacks[i].only_throws)
            offer(closure, function, callbacks[i].code, visitor);
    closure->thrown_at = NULL;
}

static void each_callee(Closure *closure, Function *function, CalleeVisitor *visitor)
{
    for (guint i = 0; i < function->target_count; i++)
        if (function_passes(function, function->targets[i]->traits) & closure->traits)
            offer(closure, function, function->targets[i], visitor);
    if (!body_is_followed(function) || is_overruled(closure, function) ||
        closure_is_summary(closure, function))
        return;
    for (guint site = 0; site < function_site_count(function); site++)
        each_at_site(closure, function, site, visitor);
}

/* In a long chain of calls, the sets would otherwise grow with the square of its length. */
static void shorten_gathered(Closure *closure)
{
    GPtrArray *gathered = closure->gathered;
    const char *name = drawing_text(closure->sink.drawing, OTHER_SUBJECTS);
    Subject *others = subject_named(closure, name, (Exception){0});
    g_ptr_array_remove(gathered, others);
    g_ptr_array_set_size(gathered, MAX_SUBJECTS);
    g_ptr_array_add(gathered, others);
}

static Subjects *gather(Closure *closure, Function **functions, guint count)
{
    closure->gathering++;
    closure->largest = NULL;
    GPtrArray *gathered = closure->gathered;
    g_ptr_array_set_size(gathered, 0);
    for (guint i = 0; i < count; i++) {
        Function *function = functions[i];
        effects_of_function(&closure->sink, function);
        if (has_summary(closure, function) && !is_overruled(closure, function))
            effects_in_summary(&closure->sink, &function->instance->summary);
        each_callee(closure, function, add_callee);
    }
    if (!gathered->len || (closure->largest && closure->largest->count == gathered->len))
        return closure->largest;
    if (gathered->len > MAX_SUBJECTS)
        shorten_gathered(closure);
    Subjects *subjects = arena_alloc(closure->arena, sizeof *subjects + gathered->len * sizeof(Subject *));
    for (; subjects->count < gathered->len; subjects->count++)
        subjects->items[subjects->count] = gathered->pdata[subjects->count];
    return subjects;
}

static guint count_of(const Subjects *subjects)
{
    return subjects ? subjects->count : 0;
}

/* Each member's exceptions go to its callers in the cycle, until none gains any. */
static void spread_throws(Closure *closure, Function **members, guint count)
{
    g_autoptr(GHashTable) idle = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (guint i = count; i-- > 0;)
        g_ptr_array_add(queue, members[i]);
    for (guint i = 0; i < queue->len; i++) {
        Function *member = queue->pdata[i];
        Subjects *subjects = gather(closure, &member, 1);
        bool has_gained = count_of(subjects) > count_of(vertex_of(closure, member)->subjects);
        vertex_of(closure, member)->subjects = subjects;
        g_hash_table_add(idle, member);
        FOR_EACH (Function, caller, has_gained ? member->callers : NULL)
            if (g_hash_table_remove(idle, caller))
                g_ptr_array_add(queue, caller);
    }
}

static void finish_cycle(Closure *closure, const Function *root)
{
    GPtrArray *stack = closure->stack;
    guint first = stack->len - 1;
    while (stack->pdata[first] != root)
        first--;
    Function **members = (Function **)stack->pdata + first;
    guint count = stack->len - first;
    bool is_shared = count == 1 || closure->sink.kind != EFFECT_THROW;
    Subjects *subjects = is_shared ? gather(closure, members, count) : NULL;
    for (guint i = 0; i < count; i++)
        *vertex_of(closure, members[i]) = (Vertex){FINISHED, FINISHED, subjects};
    if (!is_shared)
        spread_throws(closure, members, count);
    g_ptr_array_set_size(stack, (gint)first);
}

static void visit(Closure *closure, Function *function);

static void follow(Closure *closure, Function *function, Function *callee)
{
    if (!vertex_of(closure, callee)->order)
        visit(closure, callee);
    guint low = vertex_of(closure, callee)->low;
    Vertex *vertex = vertex_of(closure, function);
    vertex->low = MIN(vertex->low, low);
}

static void visit(Closure *closure, Function *function)
{
    guint order = ++closure->counter;
    *vertex_of(closure, function) = (Vertex){order, order, NULL};
    g_ptr_array_add(closure->stack, function);
    each_callee(closure, function, follow);
    if (vertex_of(closure, function)->low == order)
        finish_cycle(closure, function);
}

Subjects *closure_of(Closure *closure, Function *function)
{
    if (!may_have_any(closure, function))
        return NULL;
    if (!vertex_of(closure, function)->order)
        visit(closure, function);
    return vertex_of(closure, function)->subjects;
}

Closure *closure_new(Drawing *drawing, EffectKind kind, bool only_own)
{
    Closure *closure = g_new0(Closure, 1);
    *closure = (Closure){.sink = {drawing, kind, add_by_name, closure},
                         .only_own = only_own,
                         .traits = effect_traits(kind),
                         .arena = arena_new(),
                         .by_name = key_map_new(0),
                         .vertices = g_array_new(FALSE, TRUE, sizeof(Vertex)),
                         .stack = g_ptr_array_new(),
                         .gathered = g_ptr_array_new()};
    return closure;
}

void closure_free(Closure *closure)
{
    arena_free(closure->arena);
    key_map_clear(&closure->by_name);
    g_array_unref(closure->vertices);
    g_ptr_array_unref(closure->stack);
    g_ptr_array_unref(closure->gathered);
    g_free(closure);
}

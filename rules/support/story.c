#include "rules/support/story.h"

#include "rules/engine/query/lock_identity.h"

#include <string.h>

enum { CALLS_AT_AN_END = 20 };

char *story_name(const Function *function)
{
    while (!function->sym)
        function = function->targets[0];
    const char *name = function->sym->symbol.name;
    const char *lambda = function_has(function, SYMBOL_LAMBDA) ? strstr(name, "(lambda)") : NULL;
    if (!lambda)
        return g_strdup(name);
    return lambda == name ? g_strdup("a lambda")
                          : g_strdup_printf(STORY_LAMBDA_IN "%.*s", (int)(lambda - name - 2), name);
}

char *story_exception_name(const Effect *effect)
{
    if (effect->exception.type)
        return g_strdup(effect->exception.type->symbol.name);
    return g_strdup(effect->exception.names ? effect->exception.names[0] : "an exception");
}

char *story_handler_name(const ExitHandler *handler)
{
    g_autofree char *name = story_name(handler->code);
    return handler->object ? g_strdup_printf("%s for '%s'", name, handler->object->symbol.name)
                           : g_steal_pointer(&name);
}

Location story_location(const Function *function, const Op *op)
{
    if (function->kind != FUNCTION_BODY)
        return (Location){0};
    Place place = op ? op->place : function->body.place;
    return (Location){g_strdup(function_file(function, place.file)), place.line, place.column, place.width};
}

Location story_declaration(Engine *engine, const Sym *sym)
{
    if (!sym || !sym->symbol.file)
        return (Location){0};
    return (Location){g_strdup(codebase_sym(engine->codebase, sym->symbol.file)->symbol.name),
                      sym->symbol.line, sym->symbol.column, (guint)strlen(sym_short_name(sym))};
}

Step *story_add_step(GPtrArray *steps, const Function *function, const Op *op, char *text)
{
    Step *step = steps_add(steps);
    bool in_own_file = !op || op->place.file == function->body.place.file;
    *step = (Step){.at = story_location(function, op),
                   .text = text,
                   .function = story_name(function),
                   .first_line = in_own_file ? function->body.first_line : 0,
                   .last_line = in_own_file ? function->body.last_line : 0,
                   .in_system_header = !function_is_project(function)};
    return step;
}

void story_mark(Step *step, StepKind kind, const Function *callee, const char *subject)
{
    step->kind = kind;
    step->callee = callee ? story_name(callee) : NULL;
    step->subject = g_strdup(subject);
}

const Trace *story_anchor(const Effect *effect)
{
    if (function_is_project(effect->path->function))
        return effect->path;
    const Trace *above = trace_last_in_project(effect->context);
    return above ? above : trace_first_in_project(effect->path);
}

void story_assume(Finding *finding, char *text)
{
    if (g_ptr_array_find_with_equal_func(finding->assumptions, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(finding->assumptions, text);
}

/* The function that a step really enters, and the widest choice on the way there. */
static const Function *entered(const Trace *step, const Function **choice)
{
    const Function *callee = step->callee;
    *choice = NULL;
    for (const Trace *at = step->next; at && at->function->kind != FUNCTION_BODY; at = at->next) {
        if (choice_evidence(at->function) &&
            (!*choice || at->function->target_count > (*choice)->target_count))
            *choice = at->function;
        callee = at->callee;
    }
    return callee;
}

static void note_assumptions(Finding *finding, const Trace *step, const char *name, const Function *choice)
{
    if (choice)
        story_assume(
            finding,
            g_strdup_printf("the %s at line %u of %s reaches %s, one of %u targets",
                            choice->choice == CHOICE_VIRTUAL ? "virtual call" : "call through a pointer",
                            step->op->place.line, function_file(step->function, step->op->place.file), name,
                            choice->target_count));
    if (step->through && (step->evidence & EVIDENCE_OWNER) &&
        function_has(entered(step, &choice), SYMBOL_DESTRUCTOR))
        story_assume(finding, g_strdup_printf("%s runs because the last shared owner goes away", name));
}

static char *call_text(Finding *finding, const Trace *step)
{
    const Function *choice;
    const Function *callee = entered(step, &choice);
    if (!callee)
        return g_strdup("goes on");
    g_autofree char *name = story_name(callee);
    note_assumptions(finding, step, name, choice);
    const char *verb = step->op->flags & OP_IMPLICIT ? "runs" : "calls";
    if (step->through)
        return g_strdup_printf("%s %s through %s", verb, name, step->through->sym->symbol.name);
    bool is_named = step->function->body.values[step->op->value].kind == VALUE_FUNCTION;
    const char *how = step->op->flags & OP_VIRTUAL ? " (virtual)" : is_named ? "" : " through a pointer";
    return g_strdup_printf("%s %s%s", verb, name, how);
}

static const Function *callee_of(const Trace *step)
{
    const Function *choice;
    return entered(step, &choice);
}

/* Takes the text. */
static void add_call(StoryPart *part, const Trace *call, char *text)
{
    Step *step = story_add_step(part->steps, call->function, call->op, text);
    if (callee_of(call))
        story_mark(step, call->op->flags & OP_IMPLICIT ? STEP_IMPLICIT : STEP_CALL, callee_of(call), NULL);
}

static bool is_shown(const Trace *step)
{
    return step->function->kind == FUNCTION_BODY;
}

static const Trace *last_shown(const Trace *path)
{
    const Trace *last = NULL;
    for (; path; path = path->next)
        last = is_shown(path) ? path : last;
    return last;
}

/* Every function of a deep chain can have a finding, so their paths lose the middle. An error keeps it all,
 * since a change to any function on its path must fail the hook. */
static void add_calls_until(Finding *finding, StoryPart *part, const Trace *path, const Trace *end)
{
    guint count = 0;
    for (const Trace *step = path; step && step != end; step = step->next)
        count += is_shown(step);
    guint left_out =
        finding->level < LEVEL_ERROR && count > 2 * CALLS_AT_AN_END + 1 ? count - 2 * CALLS_AT_AN_END : 0;
    guint position = 0;
    for (const Trace *step = path; step && step != end; step = step->next) {
        if (!is_shown(step))
            continue;
        if (position < CALLS_AT_AN_END || position >= CALLS_AT_AN_END + left_out)
            add_call(part, step, call_text(finding, step));
        else if (position == CALLS_AT_AN_END)
            story_add_step(part->steps, step->function, step->op,
                           g_strdup_printf("goes on through %u calls that are not shown", left_out));
        position++;
    }
}

void story_add_calls(Finding *finding, StoryPart *part, const Trace *path, const char *last)
{
    const Trace *end = last ? last_shown(path) : NULL;
    add_calls_until(finding, part, path, end);
    if (end)
        story_add_step(part->steps, end->function, end->op, g_strdup(last));
}

static char *exit_text(Engine *engine, Finding *finding, const Effect *effect, const char *call)
{
    const Function *callee = effect->subject->function;
    if (function_is_main(callee))
        return g_strdup("returns from main, which runs the exit handlers");
    const char *name = callee->sym->symbol.name;
    const char *ending = effect->mode == ENDING_EXIT ? "exit" : "quick_exit";
    const Model *model = callee->model;
    const Action *action = model_action(model, ACTION_EXIT);
    const ImportedExit *imported =
        model ? NULL : imports_find(engine->codebase->imports, callee->sym->symbol.key);
    if (imported) {
        story_assume(finding, g_strdup_printf("%s can call %s(): all that is known is that %s imports %s",
                                              name, ending, imported->importer, imported->fatal));
        return g_strdup_printf("%s, in %s, which imports %s", call, imported->library, imported->fatal);
    }
    if (!model || g_str_has_suffix(name, ending))
        return g_strdup(call);
    if (action->always || action->a.kind)
        return g_strdup_printf("%s, which calls %s()", call, ending);
    story_assume(finding, g_strdup_printf("%s can call %s(), as its model says", name, ending));
    return g_strdup_printf("%s, which can call %s()%s%s", call, ending, model->because ? " " : "",
                           model->because ? model->because : "");
}

static char *throw_text(Finding *finding, const Effect *effect, const Trace *end, const char *call)
{
    g_autofree char *type = story_exception_name(effect);
    const Function *callee = trace_end(end)->callee;
    if (!callee)
        return g_strdup_printf("throws %s", type);
    story_assume(finding, g_strdup_printf("%s can throw, as its %s says", callee->sym->symbol.name,
                                          effect->exception.names ? "model" : "noexcept(false)"));
    return g_strdup_printf("%s, which can throw %s", call, type);
}

static void add_rethrows(StoryPart *part, const Trace *step)
{
    if (!step)
        return;
    add_rethrows(part, step->next);
    if (step->rethrown_at && function_is_project(step->function))
        story_add_step(part->steps, step->function, step->rethrown_at,
                       g_strdup(step->rethrown_at->flags & OP_IMPLICIT
                                    ? "catches it, but the end of this handler throws it again"
                                    : "catches it and throws it again"));
}

static char *event_text(Engine *engine, Finding *finding, const Effect *effect, const Trace *end,
                        const char *call)
{
    switch (effect->kind) {
    case EFFECT_EXIT:
        return exit_text(engine, finding, effect, call);
    case EFFECT_JOIN:
        return g_strdup_printf("%s, and waits for the thread to end", call);
    case EFFECT_SPAWN: {
        g_autofree char *routine = story_name(effect->subject->function);
        return g_strdup_printf("starts a thread on %s", routine);
    }
    case EFFECT_WAIT:
        return g_strdup_printf("%s, and waits for another thread", call);
    default:
        return throw_text(finding, effect, end, call);
    }
}

static void mark_event(Step *step, const Effect *effect, const Trace *end)
{
    const Function *callee = trace_end(end)->callee;
    if (effect->kind == EFFECT_EXIT) {
        story_mark(step, STEP_EXIT, function_is_main(effect->subject->function) ? NULL : callee,
                   effect->mode == ENDING_EXIT ? "exit" : "quick_exit");
    } else if (effect->kind == EFFECT_JOIN || effect->kind == EFFECT_WAIT) {
        story_mark(step, STEP_WAIT, callee, NULL);
    } else if (effect_is_exception(effect)) {
        bool is_typed = effect->exception.type || effect->exception.names;
        g_autofree char *type = is_typed ? story_exception_name(effect) : NULL;
        story_mark(step, STEP_THROW, callee, type);
    }
}

void story_add_event(Engine *engine, Finding *finding, StoryPart *part, const Effect *effect)
{
    const Trace *end = last_shown(effect->path);
    if (!end)
        return;
    g_autofree char *call = call_text(finding, end);
    add_calls_until(finding, part, effect->path, end);
    char *text = event_text(engine, finding, effect, end, call);
    mark_event(story_add_step(part->steps, end->function, end->op, text), effect, end);
    add_rethrows(part, effect->path);
}

/* A monitor or a spin lock is a loop round a store or an atomic operation, and waits anywhere in that loop.
 */
static bool ends_in_lock_function(const Trace *path)
{
    const Function *last = trace_end(path)->callee;
    return last && (!last->model || model_action(last->model, ACTION_LOCK) ||
                    model_action(last->model, ACTION_LOCK_ALL) || model_action(last->model, ACTION_ONCE));
}

void story_add_take(Finding *finding, StoryPart *part, const Trace *path, const Term *lock, const char *then)
{
    const Trace *end = trace_last_in_project(path);
    end = end ? end : last_shown(path);
    g_autofree char *name = lock_name(lock);
    add_calls_until(finding, part, path, end);
    if (!end)
        return;
    char *text = g_strdup_printf("locks '%s'%s", name, then);
    story_mark(story_add_step(part->steps, end->function, end->op, text), STEP_TAKE,
               ends_in_lock_function(end) ? callee_of(end) : NULL, name);
}

void story_add_hold(Finding *finding, StoryPart *part, const Effect *hazard)
{
    const Trace *taken = hazard->held.taken;
    const Term *object = term_object(hazard->held.lock);
    bool names_object =
        object->kind == TERM_GLOBAL || (object->left && term_object(object->left)->kind == TERM_GLOBAL);
    if (!function_is_project(taken->function) || (names_object && hazard->was_parameter))
        story_add_calls(finding, part, hazard->context, NULL);
    g_autofree char *holder = story_name(taken->function);
    g_autofree char *name = lock_name(hazard->held.lock);
    const Function *choice;
    const Function *wrapper = entered(taken, &choice);
    g_autofree char *through = wrapper && function_is_project(wrapper) ? story_name(wrapper) : NULL;
    const char *verb = hazard->held.mode & HOLD_ONCE     ? "runs a routine under"
                       : hazard->held.mode & HOLD_SHARED ? "read-locks"
                                                         : "locks";
    char *text = g_strdup_printf("%s %s '%s'%s%s", holder, verb, name, through ? " through " : "",
                                 through ? through : "");
    story_mark(story_add_step(part->steps, taken->function, taken->op, text), STEP_HOLD, NULL, name);
}

void story_add_handler(StoryPart *part, const ExitHandler *handler)
{
    g_autofree char *name = story_name(handler->code);
    const Function *registrar = handler->registrar;
    if (!registrar) {
        char *text = g_strdup_printf("%s runs, %s", name,
                                     handler->phase == PHASE_UNLOAD
                                         ? "as it has the destructor attribute"
                                         : "registered by code that the compiler generates");
        story_mark(story_add_step(part->steps, handler->code, NULL, text), STEP_HANDLER, handler->code, NULL);
        return;
    }
    char *text = handler->object ? g_strdup_printf("%s destroys the %s '%s'", name,
                                                   handler->phase == PHASE_STATIC ? "static" : "thread_local",
                                                   handler->object->symbol.name)
                                 : g_strdup_printf("%s runs, registered with %s", name,
                                                   registrar->callees[handler->site]->sym->symbol.name);
    Step *step = story_add_step(part->steps, registrar, function_site(registrar, handler->site), text);
    story_mark(step, STEP_HANDLER, handler->code, NULL);
}

void story_add_role(StoryPart *part, const Registration *registration, const char *text)
{
    g_autofree char *name = story_name(registration->code);
    story_add_step(part->steps, registration->from, function_site(registration->from, registration->site),
                   g_strdup_printf("%s %s", name, text));
}

char *story_cause(const Effect *effect)
{
    const Trace *end = last_shown(effect->path);
    const Function *callee = trace_end(effect->path)->callee;
    if (!end ||
        (callee && (effect->kind != EFFECT_EXIT || !g_str_has_suffix(callee->sym->symbol.name, "exit"))))
        return g_strdup_printf("the call of %s", callee->sym->symbol.name);
    guint32 file = callee ? end->op->place.file : end->op->origin_file;
    return g_strdup_printf("the %s at %s:%u", callee ? "exit" : "throw", function_file(end->function, file),
                           callee ? end->op->place.line : end->op->origin_line);
}

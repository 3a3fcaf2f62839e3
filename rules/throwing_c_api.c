#include "rules/rules.h"

static bool is_c_function(const Function *function)
{
    return function_is_project(function) && function_has(function, SYMBOL_C_LINKAGE) &&
           !function_is_main(function);
}

static bool is_under_release_code(Engine *engine, const Function *function, guint depth)
{
    FOR_EACH (const Function, caller, function->callers)
        if (depth && !function_has(caller, SYMBOL_EXTERNAL) &&
            is_under_release_code(engine, caller, depth - 1))
            return true;
    return is_release_code(engine, function);
}

/* The project's own exceptions must be caught at each boundary. A library call that throws is better changed
 * where it is, once for all the functions above it. */
static char *cause_of(const Function *boundary, const Effect *thrown)
{
    const Trace *call = thrown->exception.names ? trace_last_in_project(thrown->path) : NULL;
    return call ? cause_at(call->function, call->op, "") : cause_at(boundary, NULL, "");
}

/* An exception is reported where it first leaves C++, not again in each C function above. */
static Finding *check(Reporter *reporter, Function *function, const char *what, Effect *told)
{
    Engine *engine = reporter->engine;
    const Effect *thrown =
        function_is_project(function) ? engine_effect(engine, function, EFFECT_THROW) : NULL;
    if (!thrown || is_under_release_code(engine, function, 2))
        return NULL;
    for (const Trace *step = thrown->path->next; step; step = step->next)
        if (is_c_function(step->function))
            return NULL;
    g_autofree char *cause = cause_of(function, thrown);
    Look look = look_at(reporter, cause, claim_of(thrown));
    *told = look.effect;
    Finding *finding = report(reporter, cause, &look, effect_cost(thrown), function, told->path->op);
    if (!finding)
        return NULL;
    finding->subject = story_exception_name(told);
    finding->cause = story_cause(told);
    finding_say(finding, "catch everything at the boundary, and return a status", "%s can leave %s, %s",
                finding->subject, finding->function, what);
    return finding;
}

static void check_role(Reporter *reporter, Role role, const char *what, const char *step)
{
    const GPtrArray *registrations = reporter->engine->roles[role];
    for (guint i = 0; i < registrations->len; i++) {
        const Registration *registration = registrations->pdata[i];
        Effect thrown;
        Finding *finding = check(reporter, registration->code, what, &thrown);
        if (!finding)
            continue;
        StoryPart *part = finding_add_part(finding, "throws", 0);
        story_add_role(part, registration, step);
        story_add_event(reporter->engine, finding, part, &thrown);
    }
}

void throwing_c_api(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    check_role(reporter, ROLE_THREAD, "a thread's routine, which ends the process with std::terminate",
               "starts on a new thread");
    check_role(reporter, ROLE_C_CALLBACK, "a callback, into C code that cannot catch it",
               "is handed to C code");
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Function *function = engine->codebase->functions->pdata[i];
        Effect thrown;
        Finding *finding =
            is_c_function(function) && function->is_live
                ? check(reporter, function, "which is extern \"C\", so a C caller cannot catch it", &thrown)
                : NULL;
        if (finding)
            story_add_event(engine, finding, finding_add_part(finding, "throws", 0), &thrown);
    }
}

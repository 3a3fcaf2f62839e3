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

typedef struct {
    Function *function;
    const char *what;
    const Registration *registration; /* NULL for a function that is extern "C" */
    const char *step;                 /* what the registration does */
} Boundary;

/* An exception is reported where it first leaves C++, not again in each C function above. */
static const Trace *place_of(const Trace *path)
{
    for (const Trace *step = path->next; step; step = step->next)
        if (is_c_function(step->function))
            return NULL;
    return path;
}

/* The one that the boundary's finding would tell of, or NULL. */
static const Effect *first_exception(Engine *engine, Function *function)
{
    const Effect *thrown =
        function_is_project(function) ? engine_effect(engine, function, EFFECT_THROW) : NULL;
    return thrown && !is_under_release_code(engine, function, 2) && place_of(thrown->path) ? thrown : NULL;
}

static void tell(Reporter *reporter, const Boundary *boundary, const char *cause, const Look *look,
                 guint rank)
{
    Finding *finding =
        report_exception(reporter, cause, look, rank, boundary->function, look->effect.path->op);
    if (!finding)
        return;
    finding_say(finding, "catch everything at the boundary, and return a status", "%s can leave %s, %s",
                finding->subject, finding->function, boundary->what);
    StoryPart *part = finding_add_part(finding, "throws", 0);
    if (boundary->registration)
        story_add_role(part, boundary->registration, boundary->step);
    story_add_event(reporter->engine, finding, part, &look->effect);
}

static void check(Reporter *reporter, const Boundary *boundary)
{
    const Effect *thrown = first_exception(reporter->engine, boundary->function);
    if (!thrown)
        return;
    g_autofree char *cause = cause_of(boundary->function, thrown);
    Look look = look_at(reporter, cause, claim_of(thrown));
    tell(reporter, boundary, cause, &look, effect_cost(thrown));
}

static void check_further(Reporter *reporter, const Boundary *boundary)
{
    const Effect *first = first_exception(reporter->engine, boundary->function);
    if (!first)
        return;
    g_autofree char *cause = cause_of(boundary->function, first);
    g_autoptr(GArray) claims = claims_of_all(reporter->engine, boundary->function, claim_of(first), place_of);
    for (guint i = 0; i < claims->len; i++) {
        Claim claim = g_array_index(claims, Claim, i);
        if (!place_of(claim.effect.path))
            continue;
        Look look = look_further(reporter, cause, claim);
        tell(reporter, boundary, cause, &look, effect_cost(&claim.effect));
    }
}

static void add_role(GArray *boundaries, const GPtrArray *registrations, const char *what, const char *step)
{
    for (guint i = 0; i < registrations->len; i++) {
        const Registration *registration = registrations->pdata[i];
        g_array_append_vals(boundaries, &(Boundary){registration->code, what, registration, step}, 1);
    }
}

void throwing_c_api(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(GArray) boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary));
    add_role(boundaries, engine->roles[ROLE_THREAD],
             "a thread's routine, which ends the process with std::terminate", "starts on a new thread");
    add_role(boundaries, engine->roles[ROLE_C_CALLBACK], "a callback, into C code that cannot catch it",
             "is handed to C code");
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Boundary boundary = {.function = engine->codebase->functions->pdata[i],
                             .what = "which is extern \"C\", so a C caller cannot catch it"};
        if (is_c_function(boundary.function) && boundary.function->is_live)
            g_array_append_val(boundaries, boundary);
    }
    for (guint i = 0; i < boundaries->len; i++)
        check(reporter, &g_array_index(boundaries, Boundary, i));
    for (guint i = 0; i < boundaries->len; i++)
        check_further(reporter, &g_array_index(boundaries, Boundary, i));
}

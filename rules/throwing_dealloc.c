#include "rules/rules.h"

static const char help[] =
    "catch the exception inside the release code and log it, or use a call that returns a status";

/* A template such as a scope guard is one place with many causes: the code that it is given to run. */
static char *cause_in(const Trace *at, const Effect *effect)
{
    const Trace *given = at->next ? trace_first_in_project(at->next) : NULL;
    if (!function_has(at->function, SYMBOL_INLINE) || !given ||
        !function_has(given->function, SYMBOL_LAMBDA) || effect->path != at)
        return cause_at(at->function, NULL, "");
    g_autofree char *lambda = cause_at(given->function, NULL, "");
    return cause_at(at->function, NULL, lambda);
}

/* The rule goes over all release code twice: for each cause's best story, and for what else it stands for. */
typedef enum { ROUND_BEST, ROUND_FURTHER } Round;

static Look look_in(Round round, Reporter *reporter, const char *cause, Claim claim)
{
    if (round == ROUND_BEST)
        return look_at(reporter, cause, claim);
    const Trace *own = trace_first_in_project(claim.effect.path);
    claim.place = own ? own : claim.effect.path;
    return look_further(reporter, cause, claim);
}

/* Sets `told` to the way that the story is to tell. */
static Finding *report_throw(Reporter *reporter, Round round, const char *cause, Claim claim,
                             const char *what, Effect *told)
{
    Look look = look_in(round, reporter, cause, claim);
    if (!trace_first_in_project(look.effect.path))
        look.effect = claim.effect;
    look.effect.path = trace_first_in_project(look.effect.path);
    *told = look.effect;
    Finding *finding = report_exception(reporter, cause, &look, effect_cost(&claim.effect),
                                        told->path->function, told->path->op);
    if (finding)
        finding_say(finding, help, "%s can leave %s%s, which ends the process with std::terminate",
                    finding->subject, what, finding->function);
    return finding;
}

static void add_throw(Reporter *reporter, Finding *finding, const Effect *told)
{
    story_add_event(reporter->engine, finding, finding_add_part(finding, "throws", 0), told);
}

/* The release code is all in system headers, so the place to change is where the project uses it. */
static void report_use(Reporter *reporter, Round round, const Effect *effect)
{
    const Trace *at = trace_last_in_project(effect->context);
    if (!at)
        return;
    g_autofree char *cause = cause_at(at->function, at->op, "");
    Look look = look_in(round, reporter, cause, claim_of(effect));
    Finding *finding = report_exception(reporter, cause, &look, effect_cost(effect), at->function, at->op);
    if (!finding)
        return;
    effect = &look.effect;
    g_autofree char *boundary = story_name(effect->boundary);
    finding_say(finding,
                "wrap the allocator or deleter in one that catches, or release the memory explicitly first",
                "%s can leave %s when this object is destroyed, which ends the process with std::terminate",
                finding->subject, boundary);
    StoryPart *part = finding_add_part(finding, "throws", 0);
    story_add_calls(finding, part, at, NULL);
    story_add_event(reporter->engine, finding, part, effect);
}

static void check_termination(Reporter *reporter, Round round, const Effect *effect)
{
    const Function *boundary = effect->boundary;
    const Trace *culprit = trace_first_in_project(effect->path);
    bool releases = function_has(boundary, SYMBOL_DESTRUCTOR) || function_is_deallocator(boundary) ||
                    is_release_code(reporter->engine, boundary) ||
                    model_action(boundary->model, ACTION_OWNER);
    if (!releases && !(culprit && culprit != effect->path && function_is_deallocator(culprit->function)))
        return;
    if (!culprit) {
        report_use(reporter, round, effect);
        return;
    }
    Effect told;
    g_autofree char *cause = cause_in(culprit, effect);
    Finding *finding = report_throw(reporter, round, cause, claim_of(effect), "", &told);
    const Trace *user = trace_last_in_project(effect->context);
    if (finding && user) {
        g_autofree char *name = story_name(boundary);
        story_add_step(
            finding_add_part(finding, "releases", 0)->steps, user->function, user->op,
            g_strdup_printf("reaches %s, which is noexcept and calls %s", name, finding->function));
    }
    if (finding)
        add_throw(reporter, finding, &told);
}

static bool passes_through(const Effect *effect, const Function *function)
{
    for (const Trace *step = effect->path; step; step = step->next)
        if (step->function == function)
            return true;
    return false;
}

static bool has_throw_from(const Effect *const *effects, guint count, const Function *function)
{
    for (guint i = 0; i < count; i++)
        if (effect_is_exception(effects[i]) && passes_through(effects[i], function))
            return true;
    return false;
}

static bool lets_throw_escape(const Summary *summary, const Function *function)
{
    return has_throw_from(summary->effects, summary->effect_count, function) ||
           has_throw_from(summary->settled, summary->settled_count, function);
}

static bool every_caller_catches(Engine *engine, const Function *function)
{
    FOR_EACH (Function, caller, function->callers) {
        const Summary *summary = solver_summary(engine->solver, caller);
        if (caller->kind == FUNCTION_CHOICE && !every_caller_catches(engine, caller))
            return false;
        if (caller->kind == FUNCTION_BODY && lets_throw_escape(summary, function))
            return false;
    }
    return function->callers;
}

/* A function that no exception may leave, and what makes it one: a handler, a deleter, or neither. */
typedef struct {
    Function *function;
    const char *what;
    Evidence evidence;
    const ExitHandler *handler;
    const Registration *deleter;
} Release;

static void report_leaving(Reporter *reporter, Round round, const Release *release, const char *cause,
                           Claim claim)
{
    Effect told;
    Finding *finding = report_throw(reporter, round, cause, claim, release->what, &told);
    if (!finding)
        return;
    if (release->handler)
        story_add_handler(finding_add_part(finding, "at exit", 0), release->handler);
    if (release->deleter)
        story_add_role(finding_add_part(finding, "releases", 0), release->deleter,
                       "becomes a smart pointer's deleter");
    add_throw(reporter, finding, &told);
}

static void check_leaves(Reporter *reporter, Round round, Release release)
{
    const Effect *best = engine_effect(reporter->engine, release.function, EFFECT_THROW);
    if (!best || !trace_first_in_project(best->path))
        return;
    g_autofree char *cause = cause_in(trace_first_in_project(best->path), best);
    Claim claim = claim_of(best);
    claim.handler = release.handler;
    claim.evidence = release.evidence;
    if (round == ROUND_BEST) {
        report_leaving(reporter, round, &release, cause, claim);
        return;
    }
    g_autoptr(GArray) claims =
        claims_of_all(reporter->engine, release.function, claim, trace_first_in_project);
    for (guint i = 0; i < claims->len; i++)
        report_leaving(reporter, round, &release, cause, g_array_index(claims, Claim, i));
}

static bool destroys_system_object(const Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        if (callee && function_has(callee, SYMBOL_SYSTEM) && function_has(callee, SYMBOL_NOEXCEPT) &&
            (callee->traits & TRAIT_THROWS))
            return true;
    }
    return false;
}

static void check_functions(Reporter *reporter, Round round)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Function *function = engine->codebase->functions->pdata[i];
        if (!function_is_project(function) || !(function->traits & TRAIT_THROWS))
            continue;
        if (function_has(function, SYMBOL_DESTRUCTOR) || function_is_deallocator(function) ||
            destroys_system_object(function))
            solver_summary(engine->solver, function);
        if (!function_is_deallocator(function) || every_caller_catches(engine, function))
            continue;
        /* If a caller in sight is noexcept, check_termination has the better story. */
        check_leaves(reporter, round,
                     (Release){.function = function, .what = "", .evidence = EVIDENCE_UNSEEN_RELEASE});
    }
}

static void check_registered(Reporter *reporter, Round round)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        check_leaves(reporter, round,
                     (Release){.function = handler->bound, .what = "the exit handler ", .handler = handler});
    }
    for (guint i = 0; i < engine->roles[ROLE_DELETER]->len; i++) {
        const Registration *deleter = engine->roles[ROLE_DELETER]->pdata[i];
        check_leaves(reporter, round,
                     (Release){.function = deleter->code, .what = "a deleter, ", .deleter = deleter});
    }
}

static void collect_termination(const Effect *effect, void *terminations)
{
    if (effect->kind == EFFECT_TERMINATE)
        g_ptr_array_add(terminations, (void *)effect);
}

static void check_all(Reporter *reporter, Round round)
{
    check_registered(reporter, round);
    check_functions(reporter, round);
    g_autoptr(GPtrArray) terminations = g_ptr_array_new();
    solver_each_settled(reporter->engine->solver, collect_termination, terminations);
    for (guint i = 0; i < terminations->len; i++)
        check_termination(reporter, round, terminations->pdata[i]);
}

void throwing_dealloc(Reporter *reporter)
{
    check_all(reporter, ROUND_BEST);
    check_all(reporter, ROUND_FURTHER);
}

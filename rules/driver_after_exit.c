#include "rules/rules.h"

static bool is_constant(const Function *function, guint32 value, gint64 number)
{
    return function->body.values[value].kind == VALUE_CONSTANT &&
           function->body.values[value].number == number;
}

static bool compares_with(const Function *function, gint64 status)
{
    for (guint i = 0; i < function->body.value_count; i++) {
        const Value *value = &function->body.values[i];
        bool is_equality = value->kind == VALUE_BINARY && value->number <= OPERATOR_NE;
        if (is_equality &&
            (is_constant(function, value->left, status) || is_constant(function, value->right, status)))
            return true;
    }
    return false;
}

/* Whether the function, or one that it hands something to, compares anything with the status. */
static bool mentions(const Function *function, gint64 status, guint depth)
{
    if (function_is_project(function) && compares_with(function, status))
        return true;
    for (guint site = 0; depth && site < function_site_count(function); site++)
        if (function->callees[site] && function_site(function, site)->argument_count &&
            mentions(function->callees[site], status, depth - 1))
            return true;
    return false;
}

/* The status is tested where the driver is called, or above, as far as it is returned. */
static bool allows_for(const Trace *path, gint64 status, bool *is_returned)
{
    *is_returned = true;
    if (path->next && allows_for(path->next, status, is_returned))
        return true;
    if (!path->op)
        return false;
    *is_returned &= path->op->target != 0;
    return *is_returned && mentions(path->function, status, 2);
}

/* A question whose status is thrown away leaves its answer as it was. */
static bool is_idle_question(const Function *caller, const Op *op)
{
    return !op->target && op->argument_count == 1 && op_writes_argument(op, 0) &&
           caller->body.values[op_argument(caller, op, 0)].kind == VALUE_LOCAL;
}

static void check_call(Reporter *reporter, const ExitHandler *handler, const Reach *reach, Function *caller,
                       guint site)
{
    Engine *engine = reporter->engine;
    const Function *callee = caller->callees[site];
    const Action *driver = site_action(caller, site, ACTION_DRIVER);
    if (!driver)
        return;
    const Trace *path = reach_path(engine, reach, caller, site);
    const Trace *at = trace_last_in_project(path);
    bool is_returned;
    if (!at)
        return;
    g_autofree char *cause = cause_at(at->function, NULL, "");
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.handler = handler;
    bool is_ignored = is_idle_question(caller, function_site(caller, site));
    claim.evidence = driver->has_number && (is_ignored || allows_for(path, driver->number, &is_returned))
                         ? EVIDENCE_ALLOWED_FOR
                         : 0;
    Look look = look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, trace_cost(path), at->function, at->op);
    if (!finding)
        return;
    finding->subject = g_strdup(callee->sym->symbol.name);
    finding_say(finding,
                "release the resource before main returns, leave it to the driver, or accept the status that "
                "says it is unloading",
                "an exit handler calls %s, but the %s runtime may have shut down by then", finding->subject,
                driver->names[0]);
    StoryPart *part = finding_add_part(finding, "at exit", 0);
    story_add_handler(part, handler);
    story_add_calls(finding, part, look.effect.path, NULL);
    story_assume(finding,
                 g_strdup_printf("the %s runtime's own teardown runs before this handler", driver->names[0]));
}

static bool calls_driver(G_GNUC_UNUSED Engine *engine, const Function *function, guint site)
{
    return site_action(function, site, ACTION_DRIVER);
}

/* A thread_local is destroyed before any runtime's handler runs. */
void driver_after_exit(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(Sieve) sieve = sieve_new(engine, calls_driver);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        if (handler->phase == PHASE_THREAD_LOCAL || handler->phase == PHASE_QUICK_EXIT)
            continue;
        const Reach *reach = sieve_reach(sieve, handler->code);
        for (guint k = 0; k < reach->functions->len; k++) {
            Function *caller = reach->functions->pdata[k];
            for (guint site = 0; site < function_site_count(caller); site++)
                check_call(reporter, handler, reach, caller, site);
        }
    }
}

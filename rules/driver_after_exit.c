#include "rules/engine/refute/status_course.h"
#include "rules/rules.h"

/* A question that fails leaves its answer as it was. */
static bool is_question(const Function *caller, const Op *op)
{
    return op->argument_count == 1 && op_writes_argument(op, 0) &&
           caller->body.values[op_argument(caller, op, 0)].kind == VALUE_LOCAL;
}

static bool allows_for(const Trace *path, gint64 unloading)
{
    const Trace *end = trace_end(path);
    return (is_question(end->function, end->op) && !status_is_fatal(path, unloading)) ||
           status_is_spared(path, unloading) || status_turns_back(path, ACTION_DRIVER, unloading);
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
    if (!at)
        return;
    g_autofree char *cause = cause_at(at->function, NULL, "");
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.handler = handler;
    claim.evidence = driver->has_number && allows_for(path, driver->number) ? EVIDENCE_ALLOWED_FOR : 0;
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

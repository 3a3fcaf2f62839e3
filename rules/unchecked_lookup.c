#include "rules/rule.h"

void unchecked_lookup(Reporter *reporter)
{
    const GPtrArray *hazards = reporter->engine->hazards;
    for (guint i = 0; i < hazards->len; i++) {
        const Effect *use = hazards->pdata[i];
        if (use->kind != EFFECT_NULL_USE || !function_is_project(use->path->function))
            continue;
        const Trace *origin = use->subject->origin;
        const Trace *at = use->path;
        Finding *finding = report(reporter, cause_at(origin->function, origin->op, ""), trace_cost(origin),
                                  at->function, at->op);
        if (!finding)
            continue;
        finding->subject = story_name(trace_end(origin)->callee);
        finding_say(finding, "test the result first, and report what is missing",
                    "the result of %s can be null, and is used before any test", finding->subject);
        Flow *flow = finding_add_flow(finding, "null", 0);
        g_autofree char *lookup = g_strdup_printf("calls %s, which can return null", finding->subject);
        g_autofree char *user = at->callee ? story_name(at->callee) : NULL;
        story_add_calls(finding, flow, origin, lookup);
        story_add_step(flow->steps, at->function, at->op,
                       user ? g_strdup_printf("passes it to %s, which uses it", user) : g_strdup("uses it"));
    }
}

#include "rules/rules.h"

void exit_in_handler(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Effect *exit = engine_effect(engine, handler->bound, EFFECT_EXIT);
        if (!exit || (exit->path->evidence & EVIDENCE_WIDE))
            continue;
        const Trace *at = trace_first_in_project(exit->path);
        while (at && function_has(at->function, SYMBOL_IMPLICIT) && trace_first_in_project(at->next))
            at = trace_first_in_project(at->next);
        Finding *finding =
            at ? report(reporter, cause_at(at->function, NULL, ""), effect_cost(exit), at->function, at->op)
               : NULL;
        if (!finding)
            continue;
        g_autofree char *name = story_handler_name(handler);
        finding->cause = story_cause(exit);
        finding_say(finding, "report the error and return, or leave by _exit",
                    "the exit handler %s can call exit again, which is undefined and replaces the status",
                    name);
        StoryPart *part = finding_add_part(finding, "at exit", 0);
        story_add_handler(part, handler);
        story_add_event(engine, finding, part, exit);
    }
}

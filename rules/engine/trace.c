/* Witness paths: making their steps, and what they cost a reader. */
#include "rules/engine/link.h"
#include "rules/engine/run.h"

guint trace_cost(const Trace *trace)
{
    return trace->doubts * 64U + MIN(trace->length, 1024);
}

guint16 function_doubts(const Function *choice)
{
    if (choice->target_count <= 1 || choice->choice == CHOICE_LINKER)
        return 0;
    return (choice->choice == CHOICE_VIRTUAL ? DOUBT_VIRTUAL : DOUBT_POINTER) |
           (function_is_wide(choice) ? DOUBT_WIDE : 0);
}

guint effect_cost(const Effect *effect)
{
    bool is_exception = effect->kind == EFFECT_THROW || effect->kind == EFFECT_TERMINATE;
    guint16 doubts = effect->path->doubts | (effect->context ? effect->context->doubts : 0);
    guint cost = trace_cost(effect->path) + (guint)(doubts - effect->path->doubts) * 64;
    return cost + (is_exception && effect->trigger != TRIGGER_STATUS ? 256 : 0);
}

const Trace *trace_end(const Trace *trace)
{
    while (trace->next)
        trace = trace->next;
    return trace;
}

bool effect_rises(const Effect *effect)
{
    return effect->held.lock || effect->kind == EFFECT_TERMINATE || effect->kind == EFFECT_RECURSIVE ||
           effect->kind == EFFECT_NULL_USE;
}

Trace run_step(Run *run, const Call *call, const Trace *next)
{
    Function *function = run->function;
    bool is_project = function_is_project(function);
    Trace step = {
        .function = function, .op = call->op, .callee = call->callee, .through = call->through, .next = next};
    step.length =
        (guint16)MIN((next ? next->length : 0) + (is_project ? PROJECT_STEP : call->op != NULL), G_MAXUINT16);
    step.doubts = call->doubts | (next ? next->doubts : 0);
    step.programs =
        next ? programs_meet(run->program, function->programs, next->programs) : function->programs;
    step.destroys = !is_project && next && call->callee &&
                    (next->destroys || call->destroys ||
                     (function_has(call->callee, SYMBOL_DESTRUCTOR) && function_is_project(call->callee)));
    return step;
}

const Trace *run_keep_step(Run *run, const Trace *step)
{
    Trace *kept = arena_copy(run->solver->arena, step, sizeof *step);
    kept->entry = 0; /* the step may be a changed copy of another */
    return kept;
}

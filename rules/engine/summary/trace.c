/* Witnesses: their parts, and what they cost a reader. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/home_made.h"
#include "rules/engine/program/link.h"
#include "rules/engine/summary/summary.h"

#include "rules/engine/program/control_flow.h"

#include <string.h>

guint trace_cost(const Trace *trace)
{
    return trace->evidence * 64U + MIN(trace->length + trace->chances * 2U * PROJECT_STEP, 1024);
}

guint16 choice_evidence(const Function *choice)
{
    if (choice->target_count <= 1 || choice->choice == CHOICE_LINKER)
        return 0;
    return (choice->choice == CHOICE_VIRTUAL ? EVIDENCE_VIRTUAL : EVIDENCE_POINTER) |
           (function_is_wide(choice) ? EVIDENCE_WIDE : 0);
}

guint take_home_made_mode(const Trace *path)
{
    const Trace *end = trace_end(path);
    const MonitorStep *step = monitor_step(end->function, end->op);
    const Model *model = end->callee ? end->callee->model : NULL;
    if (step)
        return step->is_semaphore ? HOLD_SEMAPHORE : HOLD_MONITOR;
    if (model_action(model, ACTION_TAKE_ONE))
        return HOLD_SEMAPHORE;
    return model_action(model, ACTION_UPDATE) || model_action(model, ACTION_SPIN) ? HOLD_SPIN : 0;
}

bool trace_ends_thread(const Trace *path)
{
    const Function *last = trace_end(path)->callee;
    return last && model_action(last->model, ACTION_END_THREAD);
}

bool trace_sweeps(const Trace *path)
{
    for (; path && path->callee; path = path->next)
        if (function_is_wide(path->callee))
            return function_has(path->callee->targets[0], SYMBOL_DESTRUCTOR) ||
                   (path->op && op_is_in_loop(path->function, path->op));
    return false;
}

guint64 exception_digest(Exception exception)
{
    return exception.type ? exception.type->symbol.key : exception.names ? g_str_hash(exception.names[0]) : 0;
}

bool exception_is_a(Codebase *codebase, Exception exception, const Sym *class)
{
    if (exception.type && class_derives(codebase, exception.type, class))
        return true;
    for (guint i = 0; exception.names && exception.names[i]; i++)
        if (strcmp(exception.names[i], class->symbol.name) == 0)
            return true;
    /* Whoever wrote the clause knew an unknown type better than we do. */
    return !exception.type && !exception.names;
}

bool exception_fits(Exception exception, const Effect *wanted)
{
    return wanted->held.lock || exception_digest(exception) == exception_digest(wanted->exception);
}

bool effect_is_exception(const Effect *effect)
{
    return effect->kind == EFFECT_THROW || effect->kind == EFFECT_TERMINATE;
}

guint effect_cost(const Effect *effect)
{
    guint16 evidence = effect->path->evidence | (effect->context ? effect->context->evidence : 0);
    guint cost = trace_cost(effect->path) + (guint)(evidence - effect->path->evidence) * 64;
    return cost + (effect_is_exception(effect) && effect->tests != TESTS_STATUS ? 256 : 0);
}

const Trace *trace_keep(Codebase *codebase, Trace step)
{
    const Trace *rest = step.next;
    guint length = function_is_project(step.function) ? PROJECT_STEP : step.op != NULL;
    step.length = (guint16)MIN((rest ? rest->length : 0) + length, G_MAXUINT16);
    step.evidence |= (rest ? rest->evidence : 0) | choice_evidence(step.function);
    step.programs = programs_meet(codebase, step.function->programs, rest ? rest->programs : PROGRAMS_ALL);
    step.entry = 0;
    return arena_copy(codebase->arena, &step, sizeof step);
}

const Trace *trace_from_site(Codebase *codebase, Function *function, guint site, const Trace *rest)
{
    Trace step = {
        .function = function, .callee = rest ? rest->function : function->callees[site], .next = rest};
    if (function->kind == FUNCTION_BODY) {
        step.op = function_site(function, site);
        step.through = function->callees[site] == step.callee ? NULL : function->callees[site];
    }
    return trace_keep(codebase, step);
}

const Trace *trace_joined(Codebase *codebase, const Trace *above, const Trace *below)
{
    if (!above)
        return below;
    Trace step = *above;
    step.next = trace_joined(codebase, above->next, below);
    step.evidence = 0;
    return trace_keep(codebase, step);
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

const Trace *trace_first_in_project(const Trace *path)
{
    while (path && !function_is_project(path->function))
        path = path->next;
    return path;
}

const Trace *trace_last_in_project(const Trace *path)
{
    const Trace *last = NULL;
    for (; path; path = path->next)
        last = function_is_project(path->function) ? path : last;
    return last;
}

static int compare_costs(gconstpointer left, gconstpointer right)
{
    guint a = effect_cost(*(const Effect *const *)left);
    guint b = effect_cost(*(const Effect *const *)right);
    return (a > b) - (a < b);
}

void effects_sort(GPtrArray *effects)
{
    g_ptr_array_sort(effects, compare_costs);
}

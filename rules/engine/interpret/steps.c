/* What a run names: the steps that it adds to a witness, its locals and its unknowns. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/link.h"

Trace run_step(Run *run, const Call *call, const Trace *next)
{
    Function *function = run->function;
    bool is_project = function_is_project(function);
    Trace step = {
        .function = function, .op = call->op, .callee = call->callee, .through = call->through, .next = next};
    step.length =
        (guint16)MIN((next ? next->length : 0) + (is_project ? PROJECT_STEP : call->op != NULL), G_MAXUINT16);
    step.evidence = call->evidence | (next ? next->evidence : 0);
    step.chances = next ? next->chances : 0;
    step.programs =
        next ? programs_meet(run->codebase, function->programs, next->programs) : function->programs;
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

guint32 run_name(const Run *run, guint32 site)
{
    return site == NO_SITE ? site : run->first_name + site;
}

const Term *run_fresh(const Run *run, guint32 site, guint64 serial, guint8 flags)
{
    return term_fresh(run->terms, run_name(run, site), serial, flags);
}

/* A frame keeps what it returns just past its own locals. */
const Term *run_local(const Run *run, gint64 number)
{
    if (run->frame && number == RETURN_LOCAL)
        number = run->function->body.local_count;
    return term_local(run->terms, run->first_name + number);
}

const Term *run_result_address(const Run *run)
{
    const Term *given = run->frame ? replay_result_address(run) : NULL;
    return given ? given : term_parameter(run->terms, RESULT_PARAMETER + run->first_name);
}

const Term *run_changed(const Run *run, const Term *address)
{
    return term_since(run->terms, address, run->frame ? run_name(run, run->site) : 0);
}

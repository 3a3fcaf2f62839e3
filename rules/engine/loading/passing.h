/* Calls as the project's code means them: seen from above the wrappers that only pass their operands on. */
#pragma once

#include "rules/engine/query/engine.h"

/* A value of a function's body. Value 0 is unknown. */
typedef struct {
    Function *function;
    guint32 value;
} Given;

typedef struct {
    const Trace *path; /* starts in the project's code, and ends in the call */
    Given a, b;        /* two of its arguments, each where it is no longer a parameter */
    bool is_cut;       /* one is still a parameter, since there are too many wrappers */
} Passing;

/* Passing: one for each way in which the call gets the values `a` and `b`. The caller frees the array. */
GArray *passings_of(Engine *engine, Function *function, guint site, guint32 a, guint32 b);

/* Adds it to the ledger, if it is cut. */
void passing_note_loss(Engine *engine, const Passing *passing);

/* The argument that a model's operand is at a site, or 0. */
guint32 site_argument(const Function *function, guint site, Operand operand);

/* Whether one of its own calls has this action. */
bool function_calls_with(const Function *function, ActionKind kind);

/* The parameter that the value is, or is read through; or NO_PARAMETER. */
guint given_parameter(Given given);
const Value *given_value(Given given);

/* Visits each action of each modelled call in live code. */
typedef void ActionVisitor(void *data, Function *function, guint site, const Action *action);
void each_modelled_action(Engine *engine, ActionVisitor *visit, void *data);

/* The path with the fewest calls put before it that make it start where library code is entered: at load, by
 * name, or through a pointer that it gave away. Only failing those, in a thread's routine or a handler. */
const Trace *path_from_entry(Engine *engine, const Trace *path);
bool function_runs_unasked(const Function *function); /* it is only such a routine or handler */

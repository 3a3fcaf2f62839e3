/* The machine code of a story's functions, as far as it decides where a thread goes. Only for x86-64. */
#pragma once

#include "analyzer/confirm/trail/trail.h"

typedef enum {
    FLOW_ON,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_GOAL,    /* a call of the story */
    FLOW_END,     /* a return, or a call that does not come back */
    FLOW_UNKNOWN, /* a jump through a table, or code that was not read */
} Flow;

typedef struct {
    Flow flow;
    guint64 next, target;
} Instruction;

typedef struct Code Code;

/* The goals are the calls of the path's steps from `step` on. It reads through `thread`, which must be
 * stopped at each question. The arguments must outlive it. */
Code *code_new(Gdb *gdb, Stacks *stacks, const Plan *plan, guint thread, guint step);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

Instruction code_at(Code *code, guint64 address);

/* The best that a thread at `from` can come to in its function, without passing `a` or `b`: FLOW_GOAL,
 * FLOW_UNKNOWN or FLOW_END. */
Flow code_prospect(Code *code, guint64 from, guint64 a, guint64 b);

/* A step whose call the binary lacks, or NULL. A line can lose its code to the optimiser, which keeps the
 * call, or to a macro that the binary was built with. */
const Step *code_missing_step(Gdb *gdb, Stacks *stacks, const Trail *trail, guint thread);

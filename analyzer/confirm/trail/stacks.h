/* A thread's frames, and whether they are those of a story. A stack is an array of Step *, innermost first.
 */
#pragma once

#include "analyzer/confirm/gdb/gdb.h"
#include "analyzer/confirm/trail/plan.h"

typedef struct Stacks Stacks;

/* The arguments must outlive it. */
Stacks *stacks_new(const char *root, const Plan *plan);
void stacks_free(Stacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

/* The stored path of the file of a frame or a line from gdb, or "". The binary may have been built in another
 * folder. The path belongs to `stacks`. */
const char *stacks_file(Stacks *stacks, const json_t *place);

/* The frames of a stopped thread. One with no line has its function's extent instead, if that is known. The
 * caller frees them. */
GPtrArray *stack_read(Stacks *stacks, Gdb *gdb, guint thread);

/* Whether a frame is in the statement at that place, on whichever of its lines. */
bool stack_is_at(Stacks *stacks, const GPtrArray *stack, const Location *at);

/* Whether a frame is in the step's function. */
bool stack_is_in(const GPtrArray *stack, const Step *step);

/* Whether the name of a frame's function has this part. */
bool stack_has(const GPtrArray *stack, const char *part);

/* A thread has been seen in the path's first function. */
void stacks_note_start(Stacks *stacks);

/* Whether the thread came by the first `count` steps of the path, of which only the first must have a frame:
 * a call at a function's end leaves none. */
bool stack_follows(Stacks *stacks, const GPtrArray *stack, guint count);

/* Whether the thread is in the path's first step, or in another place that the finding stands for. */
bool stack_is_of_finding(Stacks *stacks, const GPtrArray *stack);

/* Whether it is in the path's last step, in the function that this step calls, or throws what
 * another thread has stored. */
bool stack_is_at_fault(Stacks *stacks, const GPtrArray *stack);

/* Whether it is at the plan's wait, and came by the plan's route. */
bool stack_is_at_wait(Stacks *stacks, const GPtrArray *stack);

/* For such a stack: whether it is in the lock's own code, and not in another call of that statement. */
bool stack_ends_in_wait(Stacks *stacks, const GPtrArray *stack);

/* The frames that the project's innermost frame has called. It points into `stack`. */
GPtrArray stack_above_project(const GPtrArray *stack);

/* The innermost frame in the project's files, or NULL. */
const Step *stack_top(const GPtrArray *stack);

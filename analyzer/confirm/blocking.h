/* Whether a thread waits for the story's lock, and will stay there. The kernel says what each thread waits
 * for, and a mutex says who holds it. */
#pragma once

#include "analyzer/confirm/trail/marks.h"

typedef struct Blocking Blocking;

typedef enum {
    BLOCK_NONE,
    BLOCK_HELD_BY_ANOTHER, /* it is at the story's lock, and waits for a mutex that is not its own */
    BLOCK_DOUBTFUL,        /* it has been there for some time, but another thread may end the wait */
    BLOCK_LASTING,         /* it has been there for some time */
    BLOCK_CERTAIN,         /* it can never leave */
    BLOCK_ELSEWHERE,       /* it waits for a mutex of its own, at another place */
} Block;

/* The arguments must outlive it. */
Blocking *blocking_new(const Plan *plan, Gdb *gdb, Stacks *stacks, Marks *marks);
void blocking_free(Blocking *blocking);

/* A lock that does not know its holder is recognised by its address. Call the first when a thread is about to
 * take the story's lock, and the second at each stop; it returns whether the stop was for this. */
void blocking_expect_hold(Blocking *blocking, guint thread);
bool blocking_note_stop(Blocking *blocking, guint thread, guint64 address);

/* Starts a look at a running thread, which then stops with the signal 0. */
void blocking_look(Blocking *blocking, guint thread);

/* Ends the look. `is_at_lock` if the stack is that of the story. */
Block blocking_judge(Blocking *blocking, guint thread, const GPtrArray *stack, bool is_at_lock);

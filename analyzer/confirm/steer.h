/* Makes a test go the story's way: steps a thread by instructions, and turns it at a branch that would lose
 * the way to the next step. Only for x86-64. */
#pragma once

#include "analyzer/confirm/stacks.h"

typedef struct Steering Steering;

/* The thread is stopped in the function of the path's step `step`. Only branches of the statement at `test`
 * are turned, or any if that is NULL. The arguments must outlive it. */
Steering *steering_new(Gdb *gdb, Stacks *stacks, const Plan *plan, guint step, const Location *test);
void steering_free(Steering *steering);

/* At the first stop, and after each instruction. Returns whether the thread should step once more. */
bool steer(Steering *steering, guint thread, guint64 address);

/* Where it first turned the thread, or NULL. */
const Location *steering_turn(const Steering *steering);

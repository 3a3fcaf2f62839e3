/* Makes a test go the story's way: steps a thread by instructions, and turns it at a branch that would lose
 * the way to the next step. */
#pragma once

#include "analyzer/confirm/fault/code.h"

typedef struct Steering Steering;

/* Takes `code`, which is that of `thread`. Only branches of the statement at `test` are turned, or any if
 * that is NULL. The other arguments must outlive it. */
Steering *steering_new(Gdb *gdb, Stacks *stacks, Code *code, guint thread, const Location *test);
void steering_free(Steering *steering);

/* At the first stop, and after each instruction. Returns whether the thread should step once more. */
bool steer(Steering *steering, guint64 address);

/* Where it first turned the thread, or NULL. */
const Location *steering_turn(const Steering *steering);

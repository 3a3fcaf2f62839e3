/* A session with a debugger often prints a stack, or single frames of it, more than once. */
#pragma once

#include "db/hang/backtrace.h"

/* Removes each thread with no frame, all but the longest and last stack of one thread, and each stack with no
 * heading whose frames another has too. */
void backtrace_drop_repeats(Backtrace *backtrace);

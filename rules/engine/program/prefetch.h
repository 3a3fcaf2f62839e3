/* Asks the processor for memory before it is read. A large codebase is far larger than any cache, and a pass
 * over it would otherwise wait for one callee after the other. Nothing here changes a result. */
#pragma once

#include "rules/engine/program/codebase.h"

static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(""); /* or GCC drops a function that only prefetches, as one with no effect */
}

void prefetch_bytes(const void *start, gsize size);
void prefetch_callees(const Function *function);
void prefetch_named(const Function *function);    /* its symbols and its callees */
void prefetch_function(const Function *function); /* those, and its body */

/* The body with this index, for a pass over all of them in order. Prefetches those that come next. */
Function *body_in_pass(const Codebase *codebase, guint index);

/* Where a thread needs the dynamic loader's lock, and whether a wait lasts until it is past that. */
#pragma once

#include "rules/engine/query/engine.h"

/* Code that runs under the loader's lock. */
typedef struct {
    Function *code;
    const Summary *summary;
    bool is_unloading;
} LoaderHolder;

/* The way from a thread's routine to where it can need the lock while the holder has it, or NULL. */
const Trace *way_to_loader(Engine *engine, const LoaderHolder *holder, Function *routine);

/* Whether only the first such call in a process needs it. */
bool need_is_first_call_only(const Trace *needs);

/* How well a signal that the thread gives after the end of `needs` matches what the wait is for. */
Match later_wake_match(const Trace *needs, const Effect *wait);

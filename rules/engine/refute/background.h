/* What the code that a replay does not run may write. Each answer is worked out once for a set of programs,
 * and lives in the codebase's arena. */
#pragma once

#include "rules/engine/query/engine.h"

typedef struct {
    Engine *engine;
    GHashTable *meanwhile, *before_main; /* a ProgramSet to Writes */
    GHashTable *before_handler;          /* ExitHandler * to Writes */
} Background;

Background background_new(Engine *engine);
void background_clear(Background *background);

/* What threads, signal handlers and callbacks write can change at any time. */
const Writes *written_meanwhile(Background *background, const Function *main);

/* That, and what runs at load time. */
const Writes *written_before_main(Background *background, const Function *main);

/* What the handlers that may run earlier write. `handler` may be NULL. */
const Writes *written_before_handler(Background *background, const ExitHandler *handler);

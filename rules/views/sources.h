/* Where effects start: in a summary, a model, or a site of a body. */
#pragma once

#include "rules/views/drawing.h"

/* Is told of each effect of one kind, perhaps twice. `name` is a text of the graph. */
typedef struct {
    Drawing *drawing;
    EffectKind kind;
    void (*add)(const char *name, Exception exception, void *data);
    void *data;
} Sink;

void effects_in_summary(const Sink *sink, const Summary *summary);

/* What calling it does by its model, its declaration or its library's imports, and the locks that it takes.
 */
void effects_of_function(const Sink *sink, const Function *function);

/* A throw, or a join or wait with its operand. Returns whether that says all that the callee's model does. */
bool effects_at_site(const Sink *sink, Function *function, guint site);

/* The clause round the op in which an exception that it throws ends, or NULL if that gets past them all. */
const Op *exception_catcher(Codebase *codebase, const Function *function, const Op *op, Exception exception);

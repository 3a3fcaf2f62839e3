/* A frame, and the functions of the graph that it can be. */
#pragma once

#include "db/hang/hang.h"
#include "rules/engine/program/codebase.h"

typedef struct {
    const StackFrame *frame;
    const char *name; /* plain; empty if it has none */
    Mapping mapping;
    guint signs;        /* Sign */
    List *functions;    /* Function: the project's, or else those that it only calls */
    guint line;         /* in the analysed source, as far as that is known; or 0 */
    bool is_line_rough; /* it only says which call is the likeliest */
    List *lambdas; /* Function: those of which it runs one, if it is a template of the system's that does */
    bool is_stop;  /* it is the project's, and a replay enters it. It enters no function that a model replaces
                    */
} Spot;

typedef struct SpotIndex SpotIndex;

SpotIndex *spot_index_new(Codebase *codebase);
void spot_index_free(SpotIndex *index);

/* What it points to lives as long as the codebase. */
Spot spot_of(SpotIndex *index, const StackFrame *frame);

/* How many of their last components two paths share. */
guint path_likeness(const char *a, const char *b);

/* What follows the last "::", "." or "->". */
const char *last_name(const char *name);

/* The numbers that the project's code can put in a variable or a field, whatever the object and the path. */
#pragma once

#include "rules/engine/program/codebase.h"
#include "rules/engine/values/term.h"

struct Stored {
    const Range *range; /* of all that is stored by name, initialisers included; empty if nothing is */
    const Range *later; /* the same, without the initialisers that the compiler runs */
    bool is_exposed;    /* its address goes somewhere, so it can come to hold anything */
    bool is_set_by_constructor, is_set_by_others;
    bool is_emptied; /* it is set to zero after its start */
};

/* The result is kept, so `terms` must be the same each time. No summary's run may ask this. */
const Stored *stored_in(Codebase *codebase, Terms *terms, Sym *sym);

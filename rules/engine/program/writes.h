/* The variables and fields that a call may change, as an exact set.
 *
 * A set is never changed, and lives in the codebase's arena. NULL is the empty one. Sets share their parts,
 * so that the many callers of one large cycle cost little. */
#pragma once

#include "rules/engine/program/codebase.h"

/* What a call may change besides the symbols that it names. */
typedef enum {
    WRITES_BY_POINTER = 1 << 0, /* whatever a bare pointer leads to, or a whole object */
    WRITES_UNKNOWN = 1 << 1,    /* it runs code that was not seen */
} UnnamedWrites;

const Writes *writes_of_sym(Codebase *codebase, Sym *sym);
const Writes *writes_add(Codebase *codebase, const Writes *writes, Sym *sym);
const Writes *writes_add_unnamed(Arena *arena, const Writes *writes, UnnamedWrites unnamed);
/* One of the two, if it includes the other. A new set lives in `arena`. */
const Writes *writes_join(Arena *arena, const Writes *a, const Writes *b);

/* `sym` may be NULL. */
bool writes_include(const Writes *writes, const Sym *sym);
/* Whether both name some symbol other than `except`, which may be NULL. */
bool writes_overlap(const Writes *a, const Writes *b, const Sym *except);
/* The same for the same set in any analysis. */
guint64 writes_digest(const Codebase *codebase, const Writes *writes);
bool writes_name_any(const Writes *writes);
bool writes_have(const Writes *writes, UnnamedWrites unnamed);

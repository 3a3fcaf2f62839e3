/* Functions, by the name or the place that a person gives. The caller frees each array. */
#pragma once

#include "rules/engine/program/codebase.h"
#include "rules/support/pasted.h"

/* Function *: those with a body whose qualified name is `name`, or ends in it. It may be anything that
 * pasted_read takes, and then all overloads and instances are given that its place does not rule out. NULL
 * with `error` set, and near names offered, when there is none. */
GPtrArray *functions_by_name(const Codebase *codebase, const char *name, GError **error);

/* The same, but empty when there is none. For FILE:LINE, the innermost functions that have the line. */
GPtrArray *functions_pasted(const Codebase *codebase, const Pasted *pasted);

/* Function *: those with no body that the analysed code names. With `is_whole`, the end of a name will not
 * do. */
GPtrArray *outside_functions_pasted(Codebase *codebase, const Pasted *pasted, bool is_whole);

/* char *: the qualified names that it may stand for, the likeliest first, as `exit` for `__GI_exit`. */
GPtrArray *pasted_names(const Pasted *pasted);

/* The same matching, for a caller that has names and no codebase. `names` are pasted_names. Each attempt is
 * looser than the one before, and the first that any function fits decides. */
typedef struct {
    const char *name;
    bool is_member;
} Named;
guint name_attempts(const GPtrArray *names);
bool name_fits(Named function, const Pasted *pasted, const GPtrArray *names, guint attempt);

/* "; near names: a, b", or "": those of `names` (char *) that the plain `name` may be a slip for. */
char *near_names_among(const GPtrArray *names, const char *name);

/* Sym *: the analysed files that fit its file best. */
GPtrArray *files_pasted(const Codebase *codebase, const Pasted *pasted);

/* Says that nothing has that name or place, and offers near names: those of the project's functions, and
 * `others` (char *, or NULL). Returns false. */
bool pasted_fail(const Codebase *codebase, const Pasted *pasted, const GPtrArray *others, GError **error);

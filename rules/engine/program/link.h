/* What a linker would do: which definition a name means, and which programs a function ends up in.
 *
 * Library code can be loaded into any program, so its set is PROGRAMS_ALL. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Sets each function's units and programs. */
void link_programs(Codebase *codebase);

/* What `from` gets when it names `sym`: a definition, a choice among several, or the function as an outside
 * one. With no `from`, what any program gets. */
Function *link_function(Codebase *codebase, const Function *from, Sym *sym);

/* Of the definitions that fit equally well, a choice has only so many. */
enum { MAX_AMBIGUOUS = 8 };

/* Function *: the others, for a choice that link_function gave to `from`. The caller frees the array. */
GPtrArray *link_left_out(Codebase *codebase, const Function *from, const Function *choice);

/* The targets of a virtual or pointer call of `from`, less those that only other programs have. All of them
 * if that leaves none. `targets` may be NULL. */
Function *link_narrow(Codebase *codebase, const Function *from, Function *targets);

/* Of the unit with this index. */
ProgramSet link_programs_of_unit(const Codebase *codebase, guint unit);
bool link_unit_has_main(const Codebase *codebase, guint unit);

/* The programs that are in both sets, and those in either. */
ProgramSet programs_meet(Codebase *codebase, ProgramSet a, ProgramSet b);
ProgramSet programs_join(Codebase *codebase, ProgramSet a, ProgramSet b);

/* Those of `a` that are not in `b`. `a` is not PROGRAMS_ALL. */
ProgramSet programs_without(Codebase *codebase, ProgramSet a, ProgramSet b);

/* A set's number depends on the order of the questions, and its digest does not. */
guint64 programs_digest(const Codebase *codebase, ProgramSet programs);

/* A set as one bit for each program, which `codebase` owns, and back. PROGRAMS_NONE for bits of another size.
 */
GBytes *programs_to_bits(const Codebase *codebase, ProgramSet programs);
ProgramSet programs_from_bits(Codebase *codebase, const guint8 *bits, gsize size);

void program_sets_free(ProgramSets *sets);

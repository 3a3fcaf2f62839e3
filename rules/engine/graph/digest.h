/* Hashes of all that a run can read off a symbol or a function without asking a question (question.h). A
 * stored summary is used again only while these stay the same, so whatever a run comes to read belongs here.
 *
 * They hold from the end of graph_build on, and are never 0. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Its name, flags, owner, class and bases, but not where it is declared. */
guint64 sym_digest(Codebase *codebase, Sym *sym);

/* What its callers see, short of its summary. Computes its traits. */
guint64 function_digest(Codebase *codebase, Function *function);

/* What its own run sees: that, its body wherever that stands, and the digests of the symbols and callees that
 * the body names. */
guint64 function_own_digest(Codebase *codebase, Function *function);

/* Its structure, and the digests of what it names. 0 for NULL. */
guint64 term_digest(Codebase *codebase, const Term *term);

/* Where an op stands in its function. It stays the same when the whole function moves. */
guint64 op_position(const Function *function, const Op *op);

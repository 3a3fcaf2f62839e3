/* The engine, run on C++ sources that are given as text. */
#pragma once

#include "rules/engine/query/engine.h"
#include "rules/engine/solver/journal/summaries.h"

typedef struct {
    Arena *arena;
    GPtrArray *extractions;
    GArray *records;
    Facts facts;
    Models *models;
    Imports *imports;
    Engine *engine;
} Solved;

/* One unit for each of the NULL-terminated texts. All can use exit, getenv, pthread's mutex functions and the
 * mutexes `a` and `b`. `earlier` is as in SolverOptions. */
Solved *solved_new(const char *const *texts, GBytes *earlier);
void solved_free(Solved *solved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solved, solved_free)

/* Fills in the counts, and returns `earlier` followed by what was added. */
GBytes *solved_finish_journal(const Solved *solved, GBytes *earlier, Summaries *summaries);

/* The first function with a body by this name, which must exist. */
Function *solved_function(const Solved *solved, const char *name);
/* The one variable or field by this name. */
Sym *solved_sym(const Solved *solved, const char *name);

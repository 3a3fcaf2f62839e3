/* What a shared object's imports say about its functions: one that imports exit() may call it from any of
 * them. This is weaker than a body or a row, so the engine asks only about functions that have neither. */
#pragma once

#include "db/facts/library.h"
#include "db/facts/record.h"
#include "rules/models/models.h"

typedef struct {
    const char *library;  /* the path of the object that exports the function */
    const char *importer; /* the path of the one that imports `fatal`: `library`, or one that it needs */
    const char *fatal;    /* "exit", "llvm::report_fatal_error" */
    Ending ending;        /* never ENDING_ABRUPT, which runs no handler */
} ImportedExit;

typedef struct Imports Imports;

/* `libraries` (Library *) may be NULL, and must outlive the result. */
Imports *imports_new(const GPtrArray *libraries, Models *models);
void imports_free(Imports *imports);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Imports, imports_free)

/* Why the function whose key is key_of(0, its linker name) may exit, or NULL. It lives as long as `imports`.
 */
const ImportedExit *imports_find(const Imports *imports, Key function);

/* From a parsed translation unit to records.
 *
 * The roots are the definitions outside system headers among the unit's top-level cursors. From there it
 * follows calls, implicit ones too, into templates and system headers. It recurses as deep as the source
 * nests: run it on a large stack. */
#pragma once

#include "db/base/arena.h"
#include "db/facts/record.h"

#include <clang-c/Index.h>

typedef struct {
    /* Maps the name by which a file was opened to its stored path, which the caller frees with g_free. */
    char *(*stored_path)(const char *name, void *data);
    void *data;
    /* The stored path of the unit or precompiled header. It sets apart what has no name across units. */
    const char *name;
    /* Extraction.covered of the unit's precompiled header, or NULL. Those functions are not walked again, so
     * the unit's facts are its own records and the header's together. */
    const guint64 *covered;
    gsize covered_count;
    bool is_c;
    bool has_openmp; /* the build honours OpenMP's directives, though the parse did not */
} ExtractOptions;

typedef struct {
    Arena *arena;    /* owns the records' data */
    GArray *records; /* Record, each hash once, in a deterministic order */
    GArray *covered; /* guint64, sorted: an opaque list of the functions that were walked */
    /* An attribute or an implicit call needs a function that is not among the top-level cursors. If a
     * precompiled header hides it, only a parse without that header gives all the facts. */
    bool needs_all_declarations;
} Extraction;

/* Never fails: what libclang did not understand is left out. */
Extraction *extract_unit(CXTranslationUnit unit, const ExtractOptions *options);
void extraction_free(Extraction *extraction);

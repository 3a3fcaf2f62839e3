/* Whose compile commands a source takes when it has none. */
#pragma once

#include "analyzer/project/flags.h"

typedef struct Lenders Lenders;

/* `commands` holds CompileCommand *. The arguments must outlive the result. */
Lenders *lenders_new(const GPtrArray *commands, FlagCleaner *cleaner);
void lenders_free(Lenders *lenders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lenders, lenders_free)

/* The commands for `source`, as a Borrower takes them; none if it has one of its own. The paths are real, and
 * `like` may be NULL. The caller frees the array. */
GPtrArray *lenders_find(const Lenders *lenders, const char *source, const char *like);

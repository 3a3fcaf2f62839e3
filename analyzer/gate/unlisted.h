/* The sources that a change concerns and that the compile database lacks. They borrow another's flags. */
#pragma once

#include "analyzer/git/change.h"
#include "analyzer/index/index.h"

/* Borrower *, sorted, for both sides: what the change adds, edits or deletes, and what commits have added
 * since the compile database was written, unless another file includes it. When the files were named in place
 * of a database, only what the change adds. An edited source that has a `main` goes to `programs` (char *)
 * instead. The array owns the borrowers, and `change` owns all the strings. */
GPtrArray *unlisted_sources(const Change *change, const Project *project, GPtrArray *programs,
                            GError **error);

/* Those of `unlisted` that `side` has. The caller frees only the array. */
GPtrArray *unlisted_in(const GPtrArray *unlisted, const Tree *side);

/* The files that a report quotes, as long as they still have the text that was analysed. */
#pragma once

#include "analyzer/git/checkout.h"

typedef struct Quotes Quotes;

/* Borrows both. `manifests` (GBytes *, of analyzer/index/manifest.h) each describe a text that gives the
 * results. With none, or with NULL, that text is unknown and every file is outdated. */
Quotes *quotes_new(const Checkout *checkout, const GPtrArray *manifests);
void quotes_free(Quotes *quotes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Quotes, quotes_free)

/* A new reference to the content of a stored path. NULL if it is outdated, or if the analysis never read it.
 * A file is read once, when it is first asked about. */
GBytes *quotes_read(Quotes *quotes, const char *file);

/* Whether the analysis read a file that now has another content, or is gone. */
bool quotes_is_outdated(Quotes *quotes, const char *file);

/* Names on standard error the outdated files that were asked about, if there are any. */
void quotes_warn(const Quotes *quotes);

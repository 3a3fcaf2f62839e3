/* What the preprocessor made of a unit, in a form that does not depend on the order of its headers.
 *
 * A precompiled header moves headers to the front. The parser gets the same tokens from each if the same
 * project files are read, in the same surroundings, the same branches are taken in them, and every use or
 * test of a macro in them meets the same definitions; and if the toolchain's headers meet the same macros of
 * the project. Each such fact is a mark. A scan of the unit as it is written and a parse on top of a
 * precompiled header must arrive at the same set of marks. */
#pragma once

#include "analyzer/extract/worker/parse.h"

typedef struct Meaning Meaning;

Meaning *meaning_new(void);
void meaning_free(Meaning *meaning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meaning, meaning_free)

/* Carries the state at the end of a precompiled header over to its users. The parse that was added, and the
 * reader's bytes, must last. */
void meaning_put(const Meaning *meaning, GByteArray *bytes);
void meaning_read(Meaning *meaning, Reader *reader);

/* Adds the marks of a parse that recorded its preprocessing, once. Returns a digest of all marks. */
guint64 meaning_add(Meaning *meaning, Parse *parse);

/* Whether a #pragma is still in force at the end, which a precompiled header would forget. */
bool meaning_is_open(const Meaning *meaning);

/* ScannedHeader, for the scan that was added. The strings live as long as it does. */
GArray *meaning_headers(const Meaning *meaning);

/* What the preprocessor made of a unit, as a check on its precompiled header.
 *
 * That header is a prefix of the unit (prefix.h), but the directives that led to it are run after it: guards,
 * conditions, and the #include of a header such as <cassert>. The unit's meaning is the same if the same
 * project files are read, the same branches are taken in them, and every use or test of a macro in them meets
 * the same definition; and if the toolchain's headers meet the same macros of the project. Each such fact is
 * a mark. A scan of the unit as it is written and a parse on top of a precompiled header must arrive at the
 * same set of marks. */
#pragma once

#include "analyzer/extract/worker/parse.h"

typedef struct Meaning Meaning;

Meaning *meaning_new(void);
void meaning_free(Meaning *meaning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meaning, meaning_free)

/* Carries the state at the end of a precompiled header over to its users. The reader's bytes must last. */
void meaning_put(const Meaning *meaning, GByteArray *bytes);
void meaning_read(Meaning *meaning, Reader *reader);

/* Adds the marks of a parse that recorded its preprocessing, once. Returns a digest of all marks. */
guint64 meaning_add(Meaning *meaning, Parse *parse);

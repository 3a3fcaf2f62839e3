/* The macros of a unit, by name, as they stand at some point of its preprocessing. */
#pragma once

#include "db/base/arena.h"
#include "db/base/bytes.h"

typedef struct {
    const char *name;
    const char *text; /* the whole definition for a project's macro, and "" for the toolchain's */
    guint64 text_hash;
    guint64 file; /* SourceFile.key, or 0 */
    guint32 offset;
    guint32 epoch; /* at which `hash` was worked out */
    guint64 hash;
} Macro;

typedef struct Macros Macros;

Macros *macros_new(void);
void macros_free(Macros *macros);

/* Copies the name, and the text if the macro `is_projects`. */
void macros_define(Macros *macros, const char *name, const char *text, gsize size, bool is_projects,
                   guint64 file, guint32 offset);
Macro *macros_find(const Macros *macros, const char *name);

/* Of the macro's definition and, for a project's, those of the macros that it names. */
guint64 macros_hash(Macros *macros, Macro *macro);

/* What is read points into the reader's bytes. */
void macros_put(const Macros *macros, GByteArray *bytes);
void macros_read(Macros *macros, Reader *reader);

/* The macros of a unit, by name, as they stand at some point of its preprocessing. */
#pragma once

#include "db/base/arena.h"
#include "db/base/bytes.h"

typedef struct Word Word;

typedef struct {
    const char *text; /* the whole definition, from the name on; it need not end in a NUL */
    guint32 size;
    guint32 offset;
    guint64 file;       /* SourceFile.key, or 0 */
    bool is_projects;   /* or the command line's */
    bool is_flag;       /* from -D or -U */
    bool is_visibility; /* the toolchain's for that attribute alone, or a project's in its place */
    bool is_removed;    /* by an #undef */
    guint32 doubts;     /* how often a pop_macro, or an #undef that may be inactive, has named it since */

    /* Private, and worked out on first use. */
    guint64 hash;
    const Word *words;
    guint32 word_count, visit;
} Macro;

typedef struct Macros Macros;

Macros *macros_new(void);
void macros_free(Macros *macros);

/* The text must outlive the table. */
void macros_define(Macros *macros, const Macro *macro);

/* Call it when a macro's fields have changed. */
void macros_touch(Macros *macros, const Macro *macro);

/* By the name that `text` starts with. */
Macro *macros_find(const Macros *macros, const char *text);

/* Clang tells only of the outermost macro of an expansion. This is all that it could go on to meet. */
typedef struct {
    guint64 hash; /* of the definitions that it names, or whose names it could paste together */
    bool counts;  /* it has __COUNTER__ */
    bool locates; /* it has __INCLUDE_LEVEL__ or __BASE_FILE__ */
    int pushes;   /* 1 if it starts a _Pragma such as pack, and -1 if it ends one */
} Expansion;

/* `use` is the macro's name and its arguments. */
Expansion macros_expand(Macros *macros, const char *use, gsize size);

/* What is read points into the reader's bytes. */
void macros_put(const Macros *macros, GByteArray *bytes);
void macros_read(Macros *macros, Reader *reader);

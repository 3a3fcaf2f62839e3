/* What a file's text alone tells of its directives. Inactive branches count too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define NO_GUARD G_MAXUINT32

typedef enum {
    CONTEXT_BARE,    /* only comments and directives precede it */
    CONTEXT_TOP,     /* whole declarations do, and it is at file scope */
    CONTEXT_LINKAGE, /* it is in extern "C" */
    CONTEXT_NESTED,  /* it is in a declaration or a namespace, or under a #pragma such as pack */
} IncludeContext;

typedef struct {
    guint32 offset; /* of the # */
    IncludeContext context;
} OutlineInclude;

typedef enum { MENTION_TEST, MENTION_UNDEF, MENTION_POP } MentionKind;

/* A macro's name in a condition, an #undef or a pop_macro. */
typedef struct {
    guint32 offset;
    MentionKind kind;
    char *name;
} OutlineMention;

typedef struct {
    GArray *includes; /* OutlineInclude */
    GArray *mentions; /* OutlineMention */
    int pushes;       /* the #pragmas that it leaves in force, less those that it ends */
    guint32 guard;    /* where its include guard starts, even if something lies outside it; or NO_GUARD */
} Outline;

/* `text` ends in a NUL. */
Outline *outline_new(const char *text, gsize size);
void outline_free(void *outline);

/* How many of the #include lines start before `offset`. */
guint outline_includes_before(const Outline *outline, guint32 offset);

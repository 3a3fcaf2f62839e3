/* One call of libclang's parser, and the files that it read. */
#pragma once

#include "analyzer/extract/worker/pch/outline.h"
#include "analyzer/extract/worker/watch.h"
#include "analyzer/index/protocol.h"
#include "db/base/arena.h"

#include <clang-c/Index.h>

/* Starts the name of each file that is text of the worker's own. */
#define GENERATED_PREFIX "/exitlint-generated-"

/* What a worker keeps from job to job. */
typedef struct Session Session;

/* `tree` has the files to parse, and must outlive it. */
Session *session_new(FileTree *tree);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

FileTree *session_tree(const Session *session);

/* Text that libclang is handed in place of a file's. */
typedef struct {
    const char *path; /* real */
    const char *data;
    gsize size;
} MemoryFile;

typedef struct SourceFile {
    CXFile handle;
    const char *name; /* as clang opened it */
    const char *real;
    const char *stored;
    guint64 key;       /* of `stored` */
    bool is_toolchain; /* installed with a compiler or with the system, not a part of the project */
    bool is_generated; /* text of the worker's own */
    guint index;       /* in Parse.files */
    guint entry_count;

    /* Of its first inclusion. The includer is NULL for the main file and a forced header. */
    bool is_entered;
    struct SourceFile *includer;
    CXSourceLocation directive;

    const char *text; /* NULL until file_text */
    gsize size;
    guint64 hash;
    const Outline *outline; /* NULL until file_outline */
} SourceFile;

typedef struct {
    Session *session;
    const Request *request;
    CXTranslationUnit unit;
    Arena *arena;
    GPtrArray *files; /* SourceFile *: those entered, in that order, then any other that was asked about */
    GHashTable *files_by_handle, *files_by_path;
    GArray *accesses; /* Access: all that libclang asked of the file system */
    bool is_scan;
} Parse;

typedef enum {
    PARSE_ALONE,
    PARSE_WITH_HEADER, /* on top of the request's precompiled header */
    PARSE_SCAN,        /* as fast as preprocessing, and gives no declarations */
    PARSE_PRECOMPILE,
} ParseMode;

/* NULL if libclang gives no unit, even without the flags that it may not know. Every mode but PARSE_ALONE
 * records the work of the preprocessor. `in_memory` holds MemoryFile, or is NULL. */
Parse *parse_new(Session *session, const Request *request, ParseMode mode, const GArray *in_memory);
void parse_free(Parse *parse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parse, parse_free)

/* NULL for a null handle. */
SourceFile *parse_file(Parse *parse, CXFile handle);
SourceFile *parse_file_at(Parse *parse, CXSourceLocation location, unsigned *offset);

/* Sets `text`, `size` and `hash` to the content that was parsed, and returns `text`. */
const char *file_text(Parse *parse, SourceFile *file);

/* The session owns it. */
const Outline *file_outline(Parse *parse, SourceFile *file);

/* Cached for the session, which owns the result. */
const char *session_real_path(Session *session, const char *path);

/* Copies `string` into the parse's arena, and disposes of it. */
const char *parse_string(Parse *parse, CXString string);

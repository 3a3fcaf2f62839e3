/* From a build's compile command to the flags that libclang gets.
 *
 * A flag is kept only if it is known to change what the source means. So nothing that writes a file, loads a
 * plugin or names a program gets through, and nor does a flag that only another compiler has. */
#pragma once

#include "analyzer/project/compile_db.h"
#include "analyzer/project/language.h"
#include "db/base/file_tree.h"

typedef struct {
    const char *const *add; /* appended to every command; may be NULL */
    bool (*removes)(const char *flag, void *data);
    void *data;
} FlagEdits;

/* Paths are real, so the flags mean the same in any working folder. */
typedef struct {
    Language language;
    GPtrArray *arguments; /* char *: without the language and the source */
    GPtrArray *forced;    /* char *: the headers of -include */
    char *output;         /* the value of -o, or NULL */
    char *link;    /* the source is opened by this symbolic link, and includes what lies beside it; or NULL */
    char *trouble; /* why some flags may be missing, or NULL */
} Flags;

/* Remembers what it has looked up in `tree`. The arguments must outlive it. */
typedef struct FlagCleaner FlagCleaner;

FlagCleaner *flag_cleaner_new(const FlagEdits *edits, FileTree *tree);
void flag_cleaner_free(FlagCleaner *cleaner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlagCleaner, flag_cleaner_free)

Flags *flags_clean(FlagCleaner *cleaner, const CompileCommand *command);
/* The same for a source in another language than the command's, less the flags that do not fit it. */
Flags *flags_translate(FlagCleaner *cleaner, const CompileCommand *command, Language language);
void flags_free(Flags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flags, flags_free)

/* Differs when the flags do, but not when only the place of `root` does. `root` may be NULL.
 * Two digests keep their order when both get the same further flags, so Debug and Release have one order in
 * all targets. It has FLAGS_FOR_SHARED_OBJECT (db/facts/record.h) where the flags do. */
guint64 flags_digest(const Flags *flags, const char *root);

/* Whether they define TARGET_EXPORTS, as CMake does for a shared library or a module. */
bool flags_are_of_shared_target(const Flags *flags, const char *target);

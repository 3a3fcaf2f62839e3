/* Readers of compile_commands.json and compile_flags.txt. */
#pragma once

#include "analyzer/project/move.h"
#include "db/base/file_tree.h"

typedef struct {
    char *directory, *file; /* real paths */
    char *output;           /* as written, or NULL */
    char **words;           /* the compiler and its arguments */
    char *link;       /* the symbolic link by which the command names `file`, in a real folder; or NULL */
    const Move *move; /* applies to the paths in `words`; may be NULL */
    char *spelling;   /* `file` as the command names it, made absolute */
} CompileCommand;

/* Takes `words`, and copies the rest. `directory` is a real path. */
CompileCommand *compile_command_new(const char *directory, const char *file, const char *output,
                                    char **words);

/* Makes it a command for the copy of a checkout. `move` must outlive it. */
void compile_command_move(CompileCommand *command, const Move *move);

/* A copy whose `file` and `link` are those that it has in `tree`, where links may differ from the disk's.
 * NULL if they are the same. */
CompileCommand *compile_command_in_tree(const CompileCommand *command, FileTree *tree);

/* An empty array that frees the CompileCommand * in it. */
GPtrArray *compile_commands_new(void);

/* Parses either format, told apart by the extension of `path`. Never gives an empty array. */
GPtrArray *compile_commands_parse(const char *path, const char *text, GError **error);
GPtrArray *compile_commands_read(const char *path, GError **error);

/* Splits a command as a shell would, expanding nothing. NULL with `error` set for an unclosed quote. */
char **split_words(const char *text, GError **error);

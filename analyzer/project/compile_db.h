/* Readers of compile_commands.json and compile_flags.txt. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *directory, *file; /* real paths */
    char *output;           /* as written, or NULL */
    char **words;           /* the compiler and its arguments */
} CompileCommand;

/* Takes `words`, and copies the rest. `directory` is a real path. */
CompileCommand *compile_command_new(const char *directory, const char *file, const char *output,
                                    char **words);

/* An empty array that frees the CompileCommand * in it. */
GPtrArray *compile_commands_new(void);

/* Reads either format, told apart by the extension. Never gives an empty array. */
GPtrArray *compile_commands_read(const char *path, GError **error);

/* Splits a command as a shell would, expanding nothing. NULL with `error` set for an unclosed quote. */
char **split_words(const char *text, GError **error);

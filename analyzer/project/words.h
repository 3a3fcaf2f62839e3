/* The wrappers round a command's flags: launchers, response files, and flags that pass on other flags. */
#pragma once

#include "db/base/file_tree.h"

/* Whether one of `words` (char *) is, or starts with, this. */
bool words_have(const GPtrArray *words, const char *word);
bool words_have_prefix(const GPtrArray *words, const char *start);

/* Whether it is an @ and the name of a file of flags. */
bool is_response_file(const char *word);

/* The compiler in `words`, after any of ccache, distcc, env and their like; or the final NULL. What they set
 * and unset is done to `environment`, a list as g_environ_setenv takes it. */
char *const *words_skip_launchers(char *const *words, char ***environment);

typedef struct {
    FileTree *tree; /* has the response files */
    const char *directory;
    bool is_nvcc;
    char **trouble; /* is set, if still NULL, when a response file cannot be read */
} WordSource;

/* Appends copies of `words` to `flat`, with every wrapper replaced by what it holds. */
void words_flatten(const WordSource *source, const char *const *words, GPtrArray *flat);

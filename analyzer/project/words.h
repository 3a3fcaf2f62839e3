/* The wrappers round a command's flags: launchers, response files, and flags that pass on other flags. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The compiler in `words`, after any of ccache, distcc, env and their like; or the final NULL. */
char *const *words_skip_launchers(char *const *words);

typedef struct {
    const char *directory;
    bool is_nvcc;
    char **trouble; /* is set, if still NULL, when a response file cannot be read */
} WordSource;

/* Appends copies of `words` to `flat`, with every wrapper replaced by what it holds. */
void words_flatten(const WordSource *source, const char *const *words, GPtrArray *flat);

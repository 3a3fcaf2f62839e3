/* The pre-commit and pre-merge-commit scripts that `exitlint hook install` puts in the repository of the
 * working folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Makes both hooks run `exitlint hook run` with `words` (char *), or changes neither. It replaces only a
 * script that an earlier call wrote and nobody has edited. Another hook is left as it is, and unless it runs
 * exitlint already, that is an error that says how to run both. */
bool hook_script_install(const GPtrArray *words, GError **error);

/* Removes the scripts that an install wrote and nobody has edited. It is an error if that leaves a pre-commit
 * hook, or another that runs exitlint. */
bool hook_script_uninstall(GError **error);

/* The pre-commit script that `exitlint hook install` puts in the repository of the working folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Writes a script that runs `exitlint hook run` with `words` (char *). It replaces only a script that an
 * earlier call wrote and nobody has edited; any other hook is an error that says how to run both. */
bool hook_script_install(const GPtrArray *words, GError **error);

/* Removes the script, under the same condition. */
bool hook_script_uninstall(GError **error);

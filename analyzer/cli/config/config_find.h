/* Which .exitlint.yml is a project's. The working folder has no say, so that the hook, which runs at the top
 * of the repository, comes to the same choice as a check in a subfolder. `project` may be NULL. */
#pragma once

#include "analyzer/cli/config/config.h"

/* The absolute path, which the caller frees, or NULL. It is the root's; else the nearest in or above the
 * folder that holds all sources; else the nearest in or above the build's folder, if a source lies below it;
 * else the nearest above the root. `root` is the checkout's, with no symbolic link. */
char *config_find(const Checkout *checkout, const char *root, const Project *project);

/* Adds a warning to `config` for each other such file in or above the working folder or the folder of a
 * source, unless `exclude` names that file or source. */
void config_name_unused(Config *config, const Checkout *checkout, const Project *project);

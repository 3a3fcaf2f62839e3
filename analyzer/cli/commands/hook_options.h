/* Whether the options of `exitlint hook install` would let a run start. */
#pragma once

#include "analyzer/cli/console/options.h"

/* Reads what `options` name as a run of the hook would, from the top of the repository, and writes nothing.
 * False with `error` set for a mistake in them. What is wrong with the project itself, such as a build folder
 * that is not there yet, gets a warning: it can be mended without installing again. */
bool hook_options_check(const Options *options, GError **error);

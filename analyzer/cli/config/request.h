/* The options that decide what an analysis finds. They are stored with its results, so that a later command
 * can bring those up to date without losing the user's choices. */
#pragma once

#include "analyzer/cli/config/config.h"
#include "analyzer/cli/console/options.h"

/* The compile database, --config, --rule and --library, as a command line with stored paths. The caller frees
 * it. */
char *request_write(const Options *options, const Project *project, const char *root);

/* The options of such a line, with absolute paths. It leaves out the rules that this exitlint lacks, and with
 * a warning the configuration or libraries that are gone. NULL if `line` is NULL or damaged. */
Options *request_read(const char *line, const char *root);

/* For results that were stored with no such line: adds to `choices` the values of --rule that they show. */
void request_infer_rules(const Config *config, const Results *results, GPtrArray *choices);

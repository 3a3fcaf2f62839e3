/* An entry as a line of text. docs/baseline.md has the format. A line's end says which version it is of,
 * since a merge can put both in one file: "FINGERPRINT-HINT" is 1, and "FINGERPRINT/HINT,HINT" is 2. */
#pragma once

#include "analyzer/triage/baseline_entry.h"

/* `line` has no blanks round it. NULL with `error` set if it is no entry. */
Entry *line_parse(const char *line, GError **error);

/* With no line end. The caller frees it. */
char *line_format(const Entry *entry);

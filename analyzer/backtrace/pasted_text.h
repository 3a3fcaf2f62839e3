/* What terminals, pagers, mail and logs add to a debugger's output. */
#pragma once

#include <glib.h>

/* The bytes as UTF-8 in lines that end in "\n", without stray bytes, colour codes, pager prompts or
 * eu-stack's build ids. The caller frees the result. */
char *pasted_text(const char *data, gsize size);

/* The rest of `line` after what it has of `margin`, such as "> " or a log's time, whose numbers may differ.
 */
const char *after_margin(const char *line, const char *margin);

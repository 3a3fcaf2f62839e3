/* Keeps a precompiled header usable when its files' time stamps change, as they do in every fresh checkout.
 *
 * Clang remembers `#pragma once` under a file's size and time, and would include a touched file again. A file
 * that it is handed in memory has no time, so these files always are, for the header and for its users. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* Adds to `pinned` (Input) the project files of a scan that have the pragma. The paths are real, and live as
 * long as the scan's session. */
void pinned_add(GArray *pinned, Parse *scan);

/* As parse_new, with the pinned files in memory. */
Parse *pinned_parse(const GArray *pinned, Session *session, const Request *request, ParseMode mode);

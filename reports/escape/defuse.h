/* A CI service reads commands out of a job's log: GitHub's "::name" at the start of a line and "##[name]"
 * anywhere, Azure's "##vso[" and TeamCity's "##teamcity[". Any output may end up in such a log. GitLab's
 * section markers need control characters, which printable.h removes. */
#pragma once

#include <glib.h>

/* Breaks each command with a blank. The text must be valid UTF-8. */
void defuse_text(GString *text);

/* The same for a JSON document, by an escape that leaves its strings as they are. */
void defuse_json(GString *json);

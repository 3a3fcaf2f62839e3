/* Whether the programs and libraries that ran can be compared with the sources. */
#pragma once

#include "analyzer/confirm/trail/marks.h"

typedef struct Binaries Binaries;

/* From now on each load of a program or library stops its thread. The arguments must outlive it. */
Binaries *binaries_new(const char *root, const Plan *plan, Gdb *gdb, Marks *marks);
void binaries_free(Binaries *binaries);

/* At such a stop. False, with `error` set, if a binary is older than a source on the story. */
bool binaries_note_load(Binaries *binaries, guint thread, GError **error);

/* At the end. False, with `error` set, if the story's code had no debug information. */
bool binaries_check_information(const Binaries *binaries, GError **error);

/* Whether any binary had the code where the story starts. */
bool binaries_have_story(const Binaries *binaries);

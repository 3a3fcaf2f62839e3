/* Which parses are still current. Content decides; size, inode and times only save reading a file again. */
#pragma once

#include "db/base/file_tree.h"
#include "db/store/store_index.h"

typedef struct Changes Changes;

/* The arguments must outlive the result. */
Changes *changes_new(Store *store, FileTree *tree);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* Looks at each file of the store that it has not looked at yet, and updates its row. */
void changes_examine(Changes *changes);

/* The files must have been examined. */
bool changes_is_current(const Changes *changes, const Inputs *inputs);

/* Whether a file may have been written or removed since a time, in microseconds from 1970. */
bool changes_may_be_newer(FileTree *tree, const char *path, gint64 time);

/* The present answer to a question (db/base/probe.h). It uses the store's stamps, and writes nothing. */
guint64 changes_answer(const Store *store, FileTree *tree, const char *name);

/* Which parses are still current. Content decides; size, inode and times only save reading a file again. */
#pragma once

#include "db/base/overlay.h"
#include "db/store/store_index.h"

typedef struct Changes Changes;

/* `overlay` is as in IndexOptions. All arguments must outlive the result. */
Changes *changes_new(Store *store, const char *root, const Overlay *overlay);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* Looks at each file of the store that it has not looked at yet, and updates its row. */
void changes_examine(Changes *changes);

/* The files must have been examined. */
bool changes_is_current(const Changes *changes, const Inputs *inputs);

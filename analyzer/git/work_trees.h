/* The work trees of one repository. Each returned path is real, and the caller frees it. */
#pragma once

#include <stdbool.h>

/* The top of the work tree that holds the working folder, or NULL. */
char *work_tree_here(void);

/* The top of the main work tree of the repository at `top`, or NULL. */
char *work_tree_main(const char *top);

bool work_trees_share_repository(const char *top, const char *other_top);

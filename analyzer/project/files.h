/* Looking round on the disk. What is returned is the caller's to free. */
#pragma once

#include <stdbool.h>

/* The paths below `folder` that match a shell pattern, which may have braces. The list ends in NULL. */
char **files_matching(const char *folder, const char *pattern);

/* Cuts the last component off. False at the top. */
bool folder_go_up(char *folder);

/* Shortens *common, or starts it if it is NULL, so that it holds `folder`. */
void folder_widen(char **common, const char *folder);

/* The nearest folder at or above `start` that has a .git, or NULL. */
char *git_top_level(const char *start);

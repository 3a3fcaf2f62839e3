/* A progress bar on standard error. It draws nothing unless that is a terminal. */
#pragma once

#include <glib.h>

/* Draws the bar, with the file that was parsed last or what the rules are doing, if any. */
void progress_show(guint done, guint total, const char *path);
void progress_clear(void);

/* The bar as text of fewer than `columns` characters. The caller frees it. */
char *progress_line(guint done, guint total, const char *path, guint columns);

/* A progress bar on standard error. It draws nothing unless that is a terminal. */
#pragma once

#include <glib.h>

/* Draws the bar, with the file that was parsed last, if any. */
void progress_show(guint done, guint total, const char *path);

/* Draws a note in its place. */
void progress_note(const char *note);
void progress_clear(void);

/* The bar as text of fewer than `columns` characters. The caller frees it. */
char *progress_line(guint done, guint total, const char *path, guint columns);

/* The folders in which the dynamic linker looks for a needed object. Arrays hold char * and free them. */
#pragma once

#include <glib.h>

/* Appends the folders of a colon-separated list, which may be NULL. $ORIGIN is the folder of `file`. */
void search_path_add(GPtrArray *folders, const char *list, const char *file);

/* The folders that /etc/ld.so.conf lists, then the built-in ones. */
GPtrArray *search_path_of_system(void);

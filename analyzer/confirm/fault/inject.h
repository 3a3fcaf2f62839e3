/* Makes a fault happen in a stopped thread, which stays stopped. Each returns false if it could not. */
#pragma once

#include "analyzer/confirm/gdb/gdb.h"

/* Enters `ending`, which is exit or quick_exit and must have a breakpoint. */
bool inject_exit(Gdb *gdb, guint thread, const char *ending);

/* The function that the thread has just entered returns `result` without running. */
bool inject_result(Gdb *gdb, guint thread, gint64 result);

/* The function that the thread has just entered throws `type`, or std::runtime_error if that is NULL. Only
 * for x86-64. */
bool inject_throw(Gdb *gdb, guint thread, const char *type);

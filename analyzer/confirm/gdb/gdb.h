/* A conversation with gdb about one run of a command. gdb follows every thread and child process. An event
 * stops only the thread that it is about. */
#pragma once

#include "analyzer/confirm/gdb/mi.h"

typedef struct Gdb Gdb;

/* The command has not started yet. */
Gdb *gdb_open(const char *const *command, GError **error);

/* Ends every process of the command. */
void gdb_close(Gdb *gdb);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gdb, gdb_close)

/* Starts the command. */
bool gdb_start(Gdb *gdb, GError **error);

/* Gives gdb a command and waits for the answer, which the caller frees. NULL if gdb refuses or has gone. */
json_t *gdb_ask(Gdb *gdb, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same when only success matters. */
bool gdb_tell(Gdb *gdb, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs a line of gdb's own language in a stopped thread. */
bool gdb_console(Gdb *gdb, guint thread, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The value of a C expression in a stopped thread, or 0 if it has none. */
guint64 gdb_evaluate(Gdb *gdb, guint thread, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The kernel's id for a thread, or 0. */
guint gdb_kernel_thread(Gdb *gdb, guint thread);

/* The next event, which the caller frees. NULL at the monotonic time `until`, or if gdb has gone. */
json_t *gdb_next(Gdb *gdb, gint64 until);

/* False, with `error` set, once gdb has died or fallen silent, or a signal has asked this process to end. */
bool gdb_check(const Gdb *gdb, GError **error);

/* Finds the stacks in what gdb, eu-stack or pstack printed, amid whatever else a bug report has. */
#pragma once

#include "db/hang/backtrace.h"

/* docs/limits.md states these. */
enum { BACKTRACE_MAX_BYTES = 32 << 20, BACKTRACE_MAX_FRAMES = 200000, BACKTRACE_MAX_THREADS = 10000 };

/* A stack that the text has twice counts once. NULL with `error` set if there is no frame, or a limit is
 * passed. `name` is for that message. */
Backtrace *backtrace_parse(const char *data, gsize size, const char *name, GError **error);

/* The same for a file or a pipe, or for standard input if `path` is "-". */
Backtrace *backtrace_read(const char *path, GError **error);

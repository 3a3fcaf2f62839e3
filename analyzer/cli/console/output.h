/* Everything that the program writes: whole files, standard output, and messages on standard error. */
#pragma once

#include "analyzer/cli/console/options.h"

/* Whether `path` is NULL or "-". */
bool output_is_stdout(const char *path);

/* Whether it is a device, a pipe or a name for an open descriptor, none of which can be replaced. */
bool output_is_stream(const char *path);

/* Writes to `path`, or to standard output. A regular file is replaced in one step, so
 * it never holds part of the text. A reader that closes its pipe early is not an error. */
bool output_write(const char *path, const GString *text, GError **error);
bool output_append(const char *path, const GString *text, GError **error);

/* As output_write, for a text that comes in pieces and may never end. A stream gets each at once. A regular
 * file gets them all from outlet_finish, and they may not pass a limit. `path` is borrowed. */
typedef struct Outlet Outlet;
Outlet *outlet_open(const char *path, GError **error);
bool outlet_is_stream(const Outlet *outlet);
bool outlet_has_reader(const Outlet *outlet); /* false once a write has found the pipe closed */
bool outlet_write(Outlet *outlet, const GString *text, GError **error);
bool outlet_finish(Outlet *outlet, GError **error);
void outlet_free(Outlet *outlet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outlet, outlet_free)

/* Whether output_write to `path` could succeed, so that a long run fails at its start, not its end. */
bool output_probe(const char *path, GError **error);

/* Whether the output that `options` choose gets colour: by --color, else NO_COLOR and the terminal. */
bool output_has_color(const Options *options);

/* Prints to standard error, as valid UTF-8 with no control codes and no command for a CI service. */
void output_to_stderr(const char *raw);

/* The same for "exitlint: ", the message and a newline. */
void output_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Such a message for each char *. */
void output_warnings(const GPtrArray *warnings);

/* The commands. Each is one file that defines a Command, and one line in the table in commands.c. */
#pragma once

#include "analyzer/cli/console/options.h"
#include "analyzer/cli/console/status.h"

typedef struct {
    const char *name;
    const char *arguments; /* for the usage line: "[FILE...] [-- FLAGS...]" */
    const char *summary;   /* one line, without a full stop */
    const char *details;   /* a paragraph for --help, wrapped and ending in a newline, or NULL */
    const char *examples;  /* one a line, indented by two spaces */
    guint option_groups;   /* a set of OptionGroup */
    /* With OPTIONS_FORMAT, its own formats as options_choose_format takes them; `run` then always gets one.
     * NULL for the formats of findings. */
    const char *const *formats;
    /* Sets `error` when, and only when, it returns STATUS_ERROR. The caller prints it. */
    Status (*run)(const Options *options, GError **error);
} Command;

extern const Command check_command;
extern const Command report_command;
extern const Command baseline_command;
extern const Command why_command;
extern const Command handlers_command;
extern const Command query_command;
extern const Command path_command;
extern const Command confirm_command;
extern const Command explain_command;
extern const Command hook_command;
extern const Command index_command;
extern const Command merge_command;
extern const Command dump_command;

/* `why` with --backtrace. */
Status why_backtrace(const Options *options, GError **error);

/* Runs the NULL-terminated command line that follows the program's name, and prints any error. */
Status commands_run(const char *const *words);

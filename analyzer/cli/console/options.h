/* The command line. One table describes every option; a command names the groups that it takes. */
#pragma once

#include "db/results/results.h"

typedef enum {
    OPTIONS_DATABASE = 1 << 0, /* --db --config */
    OPTIONS_PROJECT = 1 << 1,  /* -p -j --no-pch --strict --timings, and compiler flags after -- */
    OPTIONS_MODELS = 1 << 2,   /* --library */
    OPTIONS_RULES = 1 << 3,    /* --rule */
    OPTIONS_OUTPUT = 1 << 4,   /* --output */
    OPTIONS_COLOR = 1 << 5,    /* --color */
    OPTIONS_FORMAT = 1 << 6,   /* --format */
    OPTIONS_FILTER = 1 << 7,  /* --min-level --unproven --blind-spots --fail-level --baseline --no-baseline */
    OPTIONS_STAGED = 1 << 8,  /* --staged */
    OPTIONS_SHARD = 1 << 9,   /* --shard */
    OPTIONS_SINCE = 1 << 10,  /* --changed-since */
    OPTIONS_BUDGET = 1 << 11, /* --time-budget */
    OPTIONS_STORED = 1 << 12, /* -p --strict, for a command that parses nothing */
    OPTIONS_BASELINE = 1 << 13,  /* --prune --reason --ignore-gaps */
    OPTIONS_PROGRAM = 1 << 14,   /* the words after -- are a program to run, and not compiler flags */
    OPTIONS_OPERANDS = 1 << 15,  /* before any argument, -- only ends the options */
    OPTIONS_LIMIT = 1 << 16,     /* --limit */
    OPTIONS_HANDLERS = 1 << 17,  /* --program --locks --waits */
    OPTIONS_BACKTRACE = 1 << 20, /* --backtrace */
    OPTIONS_CONFIRM = 1 << 22,   /* --finding --timeout --min-level --unproven --baseline --no-baseline */
} OptionGroup;

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorMode;

/* Owns its strings. Paths are as the user typed them, and a string is NULL when its option was not given. */
typedef struct {
    GPtrArray *arguments;    /* char *: the words that are not options */
    GPtrArray *option_words; /* char *: the words that are, with their values */
    char **flags;            /* the words after --, or NULL if there is no -- */
    char **program;          /* the same with OPTIONS_PROGRAM, and then `flags` is NULL */
    bool help;

    char *database;
    char *config;

    char *build_dir;
    guint jobs; /* 0 if not given */
    bool no_pch, strict, timings;
    guint shard, shard_count; /* 1 <= shard <= shard_count, or both 0 */

    GPtrArray *libraries; /* char * */
    GPtrArray *rules;     /* char *: "ID", "-ID" or "all", one an element, in the order given */

    char *target; /* --program */
    bool locks, waits;

    bool prune, ignore_gaps;
    char *reason; /* one line, with no blanks round it */

    char *backtrace;

    GPtrArray *findings; /* char *: the starts of fingerprints */
    double timeout;      /* seconds */

    char *output;
    char *format;
    ColorMode color;
    guint limit;

    Level min_level, fail_level; /* fail_level is LEVEL_OFF when no finding fails the run */
    bool unproven, blind_spots;
    char *baseline;
    bool no_baseline;
    char *changed_since;
    const char *changed_until; /* a commit in place of the work tree; only the hook sets it, and owns it */
    bool staged, is_hook;
    double time_budget; /* seconds; 0 for no limit, negative if not given */
} Options;

/* Parses the NULL-terminated words that follow the command's name. `groups` is a set of OptionGroup. */
Options *options_parse(const char *const *words, guint groups, GError **error);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* The arguments after the first `count`. The caller frees the array, which borrows them. */
GPtrArray *options_files(const Options *options, guint count);

/* `formats` are a command's own values of --format: a list that ends in NULL, with the default first. Further
 * spellings of one follow it after bars, as in "dot|graphviz". This sets `format` to the first spelling of
 * the one that was chosen, or fails with an error that lists them. */
bool options_choose_format(Options *options, const char *const *formats, GError **error);

/* Appends the help for the options of `groups`, one a line. `formats` is NULL for those of findings. */
void options_describe(guint groups, const char *const *formats, GString *out);

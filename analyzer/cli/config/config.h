/* A project's .exitlint.yml. docs/configuration.md has the format. */
#pragma once

#include "analyzer/cli/config/override.h"
#include "analyzer/git/checkout.h"
#include "analyzer/project/project.h"
#include "rules/models/models.h"

#define CONFIG_FILE_NAME ".exitlint.yml"

/* In one list; docs/limits.md states this. */
#define CONFIG_MAX_PATTERNS 2000

/* Read-only, and owns all that it points to. A path in the file is relative to the file's folder; here it is
 * absolute. No array is NULL. */
typedef struct {
    char *path;            /* the file, or NULL if these are the defaults */
    char *name;            /* its stored path, or NULL */
    Level *levels;         /* one for each rule of the table, where no override applies */
    Level *levels_when_on; /* as `levels`, but never LEVEL_OFF: what `--rule ID` turns a rule on at */
    Override *top;         /* the `rules` and `flags` for every file */
    GPtrArray *overrides;  /* Override *, in the order written */
    GPtrArray *excludes;   /* Pattern * */
    Models *models;        /* the built-in rows and the user's */
    GPtrArray *libraries;  /* char *: shared objects, as for --library */
    char *baseline;        /* or NULL */
    double hook_seconds;   /* the hook's time budget; 0 is no limit */
    guint64 digest;        /* differs whenever models (built-in too), levels, flags or excludes do */
    GPtrArray *warnings;   /* char *: of other such files that are not used, for the caller to print */
    char *root, *folder;   /* the checkout's and the file's, with symbolic links resolved */
    Arena *arena;
} Config;

/* Reads `file`, or if that is NULL the one that config_find chooses; with none, gives the defaults. `project`
 * may be NULL. It prints nothing. NULL with `error` set, as "FILE:LINE:COLUMN: ...", if the file is
 * unreadable or wrong. */
Config *config_load(const char *file, const Checkout *checkout, const Project *project, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* Below, `file` is a stored path or an absolute one. */

/* The text that path patterns are searched in. The caller frees it. */
char *config_subject(const Config *config, const char *file);

/* Whether `exclude` names it: such a unit is not parsed, and no finding is shown there. */
bool config_excludes(const Config *config, const char *file);

/* The words to append to a source's compile command. Free them with g_strfreev. */
char **config_added_flags(const Config *config, const char *file);

/* Whether a `flags.remove` names this word of a source's compile command. */
bool config_removes_flag(const Config *config, const char *file, const char *flag);

/* Sets `error` and returns false if a pattern has passed its matching limit in any use. */
bool config_check(const Config *config, GError **error);

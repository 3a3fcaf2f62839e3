/* A project's .exitlint.yml. docs/configuration.md has the format. */
#pragma once

#include "analyzer/git/checkout.h"
#include "rules/models/models.h"

#define CONFIG_FILE_NAME ".exitlint.yml"

/* In one list; docs/limits.md states this. */
#define CONFIG_MAX_PATTERNS 2000

/* Read-only, and owns all that it points to. A path in the file is relative to the file's folder; here it is
 * absolute. No array is NULL. */
typedef struct {
    char *path;              /* the file, or NULL if these are the defaults */
    Level *levels;           /* one for each rule of the table: its default, or LEVEL_OFF, unless changed */
    Level *levels_when_on;   /* as `levels`, but never LEVEL_OFF: what `--rule ID` turns a rule on at */
    Models *models;          /* the built-in rows and the user's */
    GPtrArray *add_flags;    /* char *: appended to every unit's flags */
    GPtrArray *libraries;    /* char *: shared objects, as for --library */
    char *baseline;          /* or NULL */
    double hook_seconds;     /* the hook's time budget; 0 is no limit */
    guint64 digest;          /* differs whenever models (built-in too), levels, flags or excludes do */
    GPtrArray *excludes;     /* Pattern *, for config_excludes */
    GPtrArray *remove_flags; /* Pattern *, for config_removes_flag */
    char *folder;            /* of the file, with symbolic links resolved */
    Arena *arena;
} Config;

/* Reads `file`, or if that is NULL the nearest .exitlint.yml in the checkout's root or above it; with none,
 * gives the defaults. NULL with `error` set, as "FILE:LINE:COLUMN: ...", if the file is unreadable or wrong.
 */
Config *config_load(const char *file, const Checkout *checkout, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* Whether `exclude` names this absolute path: such a unit is not parsed, and no finding is shown there. */
bool config_excludes(const Config *config, const char *path);

/* Whether `flags.remove` names this word of a compile command. */
bool config_removes_flag(const Config *config, const char *flag);

/* Drops the findings that lie in excluded files; call it after suppress_apply. `root` is what stored paths
 * are relative to. */
void config_drop_excluded(const Config *config, const char *root, Results *results);

/* Sets `error` and returns false if a pattern has passed its matching limit in any call above. */
bool config_check(const Config *config, GError **error);

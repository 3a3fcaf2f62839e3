/* What `rules` and `flags` say, at the top of the configuration or in an item of `overrides`. */
#pragma once

#include "db/results/results.h"
#include "rules/models/pattern.h"

typedef struct {
    bool is_set, is_on;
    Level level; /* LEVEL_OFF for `on` and `off` */
} RuleChange;

/* Owns its arrays. */
typedef struct {
    GPtrArray *paths;        /* Pattern *; empty at the top */
    RuleChange all;          /* comes before `rules`; a level here is a ceiling */
    RuleChange *rules;       /* one for each rule of the table */
    GPtrArray *add_flags;    /* char * */
    GPtrArray *remove_flags; /* Pattern * */
} Override;

Override *override_new(void);
void override_free(Override *override);

/* A rule keeps a level while it is off, for `--rule` to turn it on at. */
typedef struct {
    bool is_on;
    Level level;
} RuleState;

bool override_changes_rule(const Override *override, guint rule);

/* What it makes of a rule. `usual` is the level that `on` stands for. */
RuleState override_rule(const Override *override, guint rule, RuleState state, Level usual);

/* Edits the words (char *, which the array frees) that the settings before it have added. */
void override_edit_added(const Override *override, GPtrArray *flags);

/* The level of each rule in each file: the configuration's, then that of each override that names the file,
 * and then `--rule`. */
#pragma once

#include "analyzer/cli/config/config.h"
#include "rules/support/loudness.h"

typedef struct Levels Levels;

/* `choices` are as for rule_table_choices. `config` must outlive the result. */
Levels *levels_new(const Config *config, const GPtrArray *choices, GError **error);
void levels_free(Levels *levels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_free)

/* What to run each rule of the table at: LEVEL_OFF only if it is off in every file, and its own level if that
 * depends on the file. `levels` owns them. */
const Level *levels_to_run(const Levels *levels);

/* Of what the choices add to the configuration's digest. */
guint64 levels_digest(const Levels *levels);

/* `file` is a stored path, or NULL for no place. LEVEL_OFF in an excluded file, and for an unknown rule. */
Level levels_at(Levels *levels, const char *rule, const char *file);

/* The same, as the rules ask it. `levels` must outlive the result. */
Loudness levels_loudness(Levels *levels);

/* Gives each finding of such a run the highest level among its places, and takes away the places where its
 * rule is off. One that has none left goes, and counts as turned off unless it was excluded. Call it after
 * suppress_apply, so that a comment there is still used. */
void levels_apply(Levels *levels, Results *results);

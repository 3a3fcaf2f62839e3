/* The table of rules, as the command line speaks of it. */
#pragma once

#include "analyzer/cli/session/config.h"

/* The index of a rule. False, with an error that lists the rules, if there is none with this id. */
bool rule_table_find(const char *id, guint *index, GError **error);

/* The level of each rule once `choices` (char *: "ID", "-ID", "all" or "-all") are applied, in order, to the
 * configuration's. The caller frees it. */
Level *rule_table_levels(const Config *config, const GPtrArray *choices, GError **error);

/* A new array of every const RuleInfo *. */
GPtrArray *rule_table_list(void);

/* A new NULL-terminated array of the ids. Free it with g_free. */
const char **rule_table_ids(void);

/* The table of rules, as the command line speaks of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The index of a rule. False, with an error that lists the rules, if there is none with this id. */
bool rule_table_find(const char *id, guint *index, GError **error);

typedef enum { RULE_UNCHOSEN, RULE_ON, RULE_OFF } RuleChoice;

/* What `choices` (char *: "ID", "-ID", "all" or "-all"), in order, come to for each rule. The caller frees
 * it. */
RuleChoice *rule_table_choices(const GPtrArray *choices, GError **error);

/* A new array of every const RuleInfo *. */
GPtrArray *rule_table_list(void);

/* A new NULL-terminated array of the ids. Free it with g_free. */
const char **rule_table_ids(void);

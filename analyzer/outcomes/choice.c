#include "analyzer/outcomes/choice.h"

#include "analyzer/confirm/confirm.h"
#include "db/base/error.h"

#include <string.h>

enum { LISTED_MATCHES = 5 };

char *choice_describe(const Finding *finding)
{
    if (!finding->at.file)
        return g_strdup_printf("%s (%s)", finding->fingerprint, finding->rule);
    return g_strdup_printf("%s (%s at %s:%u)", finding->fingerprint, finding->rule, finding->at.file,
                           finding->at.line);
}

static GPtrArray *matches_of(const GPtrArray *findings, const char *prefix)
{
    GPtrArray *matches = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++)
        if (!g_ascii_strncasecmp(((const Finding *)findings->pdata[i])->fingerprint, prefix, strlen(prefix)))
            g_ptr_array_add(matches, findings->pdata[i]);
    return matches;
}

static bool check_matches(const GPtrArray *matches, const char *prefix, GError **error)
{
    if (!matches->len)
        return FAIL(error, "no finding has the fingerprint '%s'; `exitlint check` shows the fingerprints",
                    prefix);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(matches->len, LISTED_MATCHES); i++) {
        g_autofree char *name = choice_describe(matches->pdata[i]);
        g_string_append_printf(list, "%s%s", i ? ", " : "", name);
    }
    if (matches->len > 1)
        return FAIL(error, "--finding %s is ambiguous, since %u fingerprints start so: %s%s", prefix,
                    matches->len, list->str, matches->len > LISTED_MATCHES ? ", ..." : "");
    return confirm_can_try(matches->pdata[0]) ||
           FAIL(error, "%s cannot be confirmed: there is no experiment for such a finding", list->str);
}

bool choice_keep_named(GPtrArray *findings, const GPtrArray *prefixes, guint *removed, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < prefixes->len; i++) {
        g_autoptr(GPtrArray) matches = matches_of(findings, prefixes->pdata[i]);
        if (!check_matches(matches, prefixes->pdata[i], error))
            return false;
        g_hash_table_add(named, matches->pdata[0]);
    }
    *removed = findings->len - g_hash_table_size(named);
    for (guint i = findings->len; i-- > 0;)
        if (!g_hash_table_contains(named, findings->pdata[i]))
            g_ptr_array_remove_index(findings, i);
    return true;
}

guint choice_keep_possible(GPtrArray *findings, GPtrArray *rules)
{
    guint count = findings->len;
    for (guint i = count; i-- > 0;) {
        const Finding *finding = findings->pdata[i];
        if (confirm_can_try(finding))
            continue;
        names_add(rules, finding->rule);
        g_ptr_array_remove_index(findings, i);
    }
    return count - findings->len;
}

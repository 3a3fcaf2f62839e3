#include "analyzer/triage/fingerprint.h"

#include <string.h>
#include <xxhash.h>

static bool starts_absolute_path(const char *name, const char *c)
{
    return *c == '/' && (c == name || strchr(" ('", c[-1]));
}

char *fingerprint_stable_name(const char *name)
{
    GString *stable = g_string_new(NULL);
    for (const char *c = name; c && *c;) {
        if (starts_absolute_path(name, c))
            c = strrchr(c, '/') + 1;
        else if (*c == ':' && g_ascii_isdigit(c[1]))
            c += 1 + strspn(c + 1, "0123456789");
        else
            g_string_append_c(stable, *c++);
    }
    return g_string_free(stable, FALSE);
}

char *fingerprint_identity(const char *rule, const char *file, const char *function, const char *subject)
{
    const char *parts[] = {rule, file, function, subject};
    guint64 hash = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = fingerprint_stable_name(parts[i]);
        hash = XXH3_64bits_withSeed(part, strlen(part) + 1, hash);
    }
    return g_strdup_printf("%0*" G_GINT64_MODIFIER "x", FINGERPRINT_IDENTITY_DIGITS, hash);
}

char *fingerprint_with_rank(const char *identity, guint rank)
{
    return g_strdup_printf("%.*s%04x", FINGERPRINT_IDENTITY_DIGITS, identity, rank);
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    const Finding *a = *(Finding *const *)left;
    const Finding *b = *(Finding *const *)right;
    if (a->at.line != b->at.line)
        return a->at.line < b->at.line ? -1 : 1;
    if (a->at.column != b->at.column)
        return a->at.column < b->at.column ? -1 : 1;
    return g_strcmp0(a->message, b->message);
}

void fingerprints_assign(GPtrArray *findings)
{
    g_autoptr(GPtrArray) by_place = g_ptr_array_sized_new(findings->len);
    g_ptr_array_extend(by_place, findings, NULL, NULL);
    g_ptr_array_sort(by_place, compare_places);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < by_place->len; i++) {
        Finding *finding = by_place->pdata[i];
        char *identity =
            fingerprint_identity(finding->rule, finding->at.file, finding->function, finding->subject);
        guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(seen, identity));
        g_free(finding->fingerprint);
        finding->fingerprint = fingerprint_with_rank(identity, rank);
        g_hash_table_replace(seen, identity, GUINT_TO_POINTER(rank + 1));
    }
}

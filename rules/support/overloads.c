#include "rules/support/overloads.h"

#include "rules/support/story.h"

#include <string.h>

char *overload_signature(const Function *function)
{
    return function->sym && *function->sym->symbol.overload ? g_strdup(function->sym->symbol.overload) : NULL;
}

static char *name_in_file(const char *name, const char *file)
{
    const char *own = g_str_has_prefix(name, STORY_LAMBDA_IN) ? name + strlen(STORY_LAMBDA_IN) : name;
    return g_strconcat(own, "\n", file, NULL);
}

/* From name_in_file to the signatures, which are borrowed. */
static GHashTable *signatures_in(const Codebase *codebase, GHashTable *files)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        if (function_has(function, SYMBOL_SYSTEM | SYMBOL_IMPLICIT) || !*function->sym->symbol.overload)
            continue;
        const char *file = function_file(function, function->body.place.file);
        if (!g_hash_table_contains(files, file))
            continue;
        g_autofree char *key = name_in_file(function->sym->symbol.name, file);
        if (!g_hash_table_contains(by_name, key))
            g_hash_table_insert(by_name, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_name, key), (char *)function->sym->symbol.overload);
    }
    return by_name;
}

static void add_others(Finding *finding, GHashTable *by_name)
{
    g_autofree char *key = name_in_file(finding->function, finding->at.file);
    const GPtrArray *signatures = g_hash_table_lookup(by_name, key);
    for (guint i = 0; signatures && i < signatures->len; i++)
        if (strcmp(signatures->pdata[i], finding->signature) != 0)
            names_add(finding->overloads, signatures->pdata[i]);
}

void overloads_list(const Codebase *codebase, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (!finding->signature || !finding->at.file)
            continue;
        g_ptr_array_add(wanted, finding);
        g_hash_table_add(files, finding->at.file);
    }
    g_autoptr(GHashTable) by_name = wanted->len ? signatures_in(codebase, files) : NULL;
    for (guint i = 0; i < wanted->len; i++)
        add_others(wanted->pdata[i], by_name);
}

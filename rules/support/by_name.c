#include "rules/support/by_name.h"

#include "db/base/error.h"

#include <string.h>

enum { MAX_NEAR_NAMES = 5 };

static bool is_called(const Function *function, const char *name)
{
    const char *full = function->sym->symbol.name;
    gsize length = strlen(full);
    return g_str_has_suffix(full, name) && (length == strlen(name) || full[length - strlen(name) - 1] == ':');
}

static void fail_with_near_names(const Codebase *codebase, const char *name, GError **error)
{
    g_autoptr(GPtrArray) near = g_ptr_array_new();
    const char *separator = g_strrstr(name, "::");
    const char *wanted = separator ? separator + 2 : name;
    for (guint i = 0; i < codebase->body_count && near->len < MAX_NEAR_NAMES; i++) {
        const Function *function = codebase->functions->pdata[i];
        const char *full = function->sym->symbol.name;
        const char *last = sym_short_name(function->sym);
        bool is_near = strcasestr(last, wanted) ||
                       g_ascii_strncasecmp(last, wanted, MAX(4, strlen(wanted) * 2 / 3)) == 0;
        if (is_near && function_is_project(function) &&
            !g_ptr_array_find_with_equal_func(near, full, g_str_equal, NULL))
            g_ptr_array_add(near, (char *)full);
    }
    g_ptr_array_add(near, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)near->pdata);
    (void)FAIL(error, "the analysed code defines no function called '%s'%s%s", name,
               *names ? "; near names: " : "", names);
}

GPtrArray *functions_by_name(const Codebase *codebase, const char *name, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint i = 0; i < codebase->body_count; i++)
        if (is_called(codebase->functions->pdata[i], name))
            g_ptr_array_add(found, codebase->functions->pdata[i]);
    if (found->len)
        return g_steal_pointer(&found);
    fail_with_near_names(codebase, name, error);
    return NULL;
}

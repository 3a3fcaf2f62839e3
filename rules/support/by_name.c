#include "rules/support/by_name.h"

#include "db/base/error.h"
#include "rules/models/linker_name.h"
#include "rules/support/plain_name.h"

#include <string.h>

enum { MAX_NEAR_NAMES = 5 };

static bool ends_in(const char *full, const char *name)
{
    gsize length = strlen(full);
    return g_str_has_suffix(full, name) && (length == strlen(name) || full[length - strlen(name) - 1] == ':');
}

static bool is_called(const Function *function, const char *name)
{
    return ends_in(function->sym->symbol.name, name);
}

/* `name` is plain. A lambda stands for its call operator. */
static bool is_plainly_called(const Function *function, const char *name)
{
    const char *full = function->sym->symbol.name;
    if (!strstr(full, "operator"))
        return ends_in(full, name);
    g_autofree char *plain = plain_name(full);
    g_autofree char *call =
        g_str_has_suffix(name, "(lambda)") ? g_strconcat(name, "::operator()", NULL) : NULL;
    return ends_in(plain, call ? call : name);
}

/* A debugger shows inline namespaces, which symbols lack. So the function's own scopes must all be in `name`,
 * in order, among others. */
static bool is_called_in_more_scopes(const Function *function, const char *name)
{
    const char *full = function->sym->symbol.name;
    g_autofree char *plain = strstr(full, "operator") ? plain_name(full) : g_strdup(full);
    g_auto(GStrv) own = g_strsplit(plain, "::", -1);
    g_auto(GStrv) given = g_strsplit(name, "::", -1);
    if (!own[0] || !own[1] || !given[0] || !g_str_equal(own[0], given[0]) ||
        !ends_in(name, own[g_strv_length(own) - 1]))
        return false;
    const Sym *class = function->sym->owner;
    if (class && class->symbol.kind == SYMBOL_TYPE && g_strv_length(given) > 1 &&
        !g_str_equal(own[g_strv_length(own) - 2], given[g_strv_length(given) - 2]))
        return false;
    char **next = own;
    for (char **scope = given; *scope && *next; scope++)
        next += g_str_equal(*scope, *next);
    return !*next;
}

/* Returns whether there are any. */
static bool add_functions(GPtrArray *found, const Codebase *codebase, const char *name,
                          bool (*test)(const Function *function, const char *name))
{
    for (guint i = 0; *name && i < codebase->body_count; i++)
        if (test(codebase->functions->pdata[i], name))
            g_ptr_array_add(found, codebase->functions->pdata[i]);
    return found->len;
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
    g_autofree char *plain = plain_name(name);
    g_autofree char *unmangled = linker_name_qualified(plain);
    if (add_functions(found, codebase, name, is_called) ||
        add_functions(found, codebase, unmangled, is_plainly_called) ||
        add_functions(found, codebase, unmangled, is_called_in_more_scopes))
        return g_steal_pointer(&found);
    fail_with_near_names(codebase, *unmangled ? unmangled : name, error);
    return NULL;
}

#include "rules/support/by_name.h"

#include "db/base/error.h"
#include "db/base/spelling.h"
#include "db/base/text.h"
#include "rules/support/plain_name.h"

#include <string.h>

enum { MAX_NEAR_NAMES = 5, MAX_PREFIXES = 24 /* letters */ };

static bool ends_in(const char *full, const char *name)
{
    gsize length = strlen(full);
    return g_str_has_suffix(full, name) && (length == strlen(name) || full[length - strlen(name) - 1] == ':');
}

static Named named_by(const Sym *sym)
{
    return (Named){sym->symbol.name, sym->owner && sym->owner->symbol.kind == SYMBOL_TYPE};
}

static bool is_called(Named function, const char *name)
{
    return ends_in(function.name, name);
}

/* `name` is plain. A lambda stands for its call operator. */
static bool is_plainly_called(Named function, const char *name)
{
    const char *full = function.name;
    if (!strstr(full, "operator"))
        return ends_in(full, name);
    g_autofree char *plain = plain_name(full);
    g_autofree char *call =
        g_str_has_suffix(name, "(lambda)") ? g_strconcat(name, "::operator()", NULL) : NULL;
    return ends_in(plain, call ? call : name);
}

/* A debugger shows inline namespaces, which symbols lack. So the function's own scopes must all be in `name`,
 * in order, among others. */
static bool is_called_in_more_scopes(Named function, const char *name)
{
    const char *full = function.name;
    g_autofree char *plain = strstr(full, "operator") ? plain_name(full) : g_strdup(full);
    g_auto(GStrv) own = g_strsplit(plain, "::", -1);
    g_auto(GStrv) given = g_strsplit(name, "::", -1);
    if (!own[0] || !own[1] || !given[0] || !g_str_equal(own[0], given[0]) ||
        !ends_in(name, own[g_strv_length(own) - 1]))
        return false;
    if (function.is_member && g_strv_length(given) > 1 &&
        !g_str_equal(own[g_strv_length(own) - 2], given[g_strv_length(given) - 2]))
        return false;
    char **next = own;
    for (char **scope = given; *scope && *next; scope++)
        next += g_str_equal(*scope, *next);
    return !*next;
}

typedef bool NameTest(Named function, const char *name);

static bool is_wholly_called(Named function, const char *name)
{
    return g_str_equal(function.name, name);
}

GPtrArray *pasted_names(const Pasted *pasted)
{
    /* Of the aliases in the C library, and of what sanitisers and linkers put in a function's place. */
    static const char *const prefixes[] = {"__GI_", "__interceptor_", "__wrap_",  "__real_", "__libc_",
                                           "libc_", "__new_",         "_IO_new_", "_IO_",    "_"};
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *plain = plain_name(pasted->name ? pasted->name : "");
    for (const char *rest = plain, *last = NULL; *rest && rest != last;) {
        g_ptr_array_add(names, g_strdup(last = rest));
        for (gsize i = 0; i < G_N_ELEMENTS(prefixes) && rest == last && rest < plain + MAX_PREFIXES; i++)
            rest += g_str_has_prefix(rest, prefixes[i]) ? strlen(prefixes[i]) : 0;
    }
    return names;
}

guint name_attempts(const GPtrArray *names)
{
    return names->len ? names->len + 2 : 1;
}

bool name_fits(Named function, const Pasted *pasted, const GPtrArray *names, guint attempt)
{
    if (attempt == 0)
        return *pasted->name && is_called(function, pasted->name);
    if (attempt == 1)
        return is_plainly_called(function, names->pdata[0]);
    return attempt == 2 ? is_called_in_more_scopes(function, names->pdata[0])
                        : is_wholly_called(function, names->pdata[attempt - 2]);
}

static void add_named(GPtrArray *found, const Codebase *codebase, const Pasted *pasted)
{
    g_autoptr(GPtrArray) names = pasted_names(pasted);
    for (guint attempt = 0; attempt < name_attempts(names) && !found->len; attempt++)
        for (guint i = 0; i < codebase->body_count; i++)
            if (name_fits(named_by(((const Function *)codebase->functions->pdata[i])->sym), pasted, names,
                          attempt))
                g_ptr_array_add(found, codebase->functions->pdata[i]);
}

static int compare_syms(gconstpointer left, gconstpointer right)
{
    const Symbol *a = &(*(const Sym *const *)left)->symbol;
    const Symbol *b = &(*(const Sym *const *)right)->symbol;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

GPtrArray *outside_functions_pasted(Codebase *codebase, const Pasted *pasted, bool is_whole)
{
    g_autoptr(GPtrArray) names = pasted_names(pasted);
    GPtrArray *found = g_ptr_array_new();
    for (guint k = 0; k < names->len && !found->len; k++) {
        NameTest *test = is_whole || k ? is_wholly_called : is_plainly_called;
        for (guint i = 0; i < codebase->sym_list->len; i++) {
            Sym *sym = codebase->sym_list->pdata[i];
            if (sym->symbol.kind == SYMBOL_FUNCTION && (!sym->definitions || sym->stand_in) &&
                test(named_by(sym), names->pdata[k]))
                g_ptr_array_add(found, sym);
        }
    }
    g_ptr_array_sort(found, compare_syms);
    for (guint i = 0; i < found->len; i++)
        found->pdata[i] = codebase_outside(codebase, found->pdata[i]);
    return found;
}

GPtrArray *files_pasted(const Codebase *codebase, const Pasted *pasted)
{
    GPtrArray *files = g_ptr_array_new();
    guint best = 1;
    for (guint i = 0; pasted->file && i < codebase->sym_list->len; i++) {
        Sym *sym = codebase->sym_list->pdata[i];
        guint fit = sym->symbol.kind == SYMBOL_FILE ? pasted_fit(pasted, sym->symbol.name) : 0;
        if (fit > best)
            g_ptr_array_set_size(files, 0);
        best = MAX(best, fit);
        if (fit == best)
            g_ptr_array_add(files, sym);
    }
    return files;
}

/* Line 0 stands for any. */
static bool has_line(const Function *function, GPtrArray *files, guint line)
{
    const Body *body = &function->body;
    return (!line || (body->first_line <= line && line <= body->last_line)) &&
           g_ptr_array_find(files, function->syms[body->place.file], NULL);
}

static GPtrArray *those_at(const GPtrArray *functions, guint count, GPtrArray *files, guint line)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        if (has_line(functions->pdata[i], files, line))
            g_ptr_array_add(found, functions->pdata[i]);
    return found;
}

/* The first and the last line of a lambda are its surroundings' too. */
static bool is_inside(const Function *inner, const Function *outer, guint line)
{
    const Body *a = &inner->body;
    const Body *b = &outer->body;
    return inner->syms[a->place.file] == outer->syms[b->place.file] && a->first_line < line &&
           line < a->last_line && a->last_line - a->first_line < b->last_line - b->first_line;
}

/* What the compiler writes for a class lies on lines that mean something else. */
static GPtrArray *innermost(const GPtrArray *functions, guint line)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];
        bool has_better = false;
        for (guint k = 0; k < functions->len && !has_better; k++)
            has_better =
                !function_has(functions->pdata[k], SYMBOL_IMPLICIT) &&
                (function_has(function, SYMBOL_IMPLICIT) || is_inside(functions->pdata[k], function, line));
        if (!has_better)
            g_ptr_array_add(found, function);
    }
    return found;
}

/* A frame may be from another version of the source, so its place counts only where it fits. A function that
 * has no name in the source is known by its place alone. */
GPtrArray *functions_pasted(const Codebase *codebase, const Pasted *pasted)
{
    g_autoptr(GPtrArray) files = files_pasted(codebase, pasted);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    if (pasted->name)
        add_named(named, codebase, pasted);
    if (!named->len && pasted->line) {
        g_autoptr(GPtrArray) round = those_at(codebase->functions, codebase->body_count, files, pasted->line);
        return innermost(round, pasted->line);
    }
    g_autoptr(GPtrArray) at_line = those_at(named, named->len, files, pasted->line);
    if (at_line->len || (pasted->file && !pasted->line))
        return g_steal_pointer(&at_line);
    g_autoptr(GPtrArray) in_file = those_at(named, named->len, files, 0);
    return in_file->len ? g_steal_pointer(&in_file) : g_steal_pointer(&named);
}

/* The last word of a function's or a lock's name. */
static const char *last_word(const char *name)
{
    const char *word = name;
    for (const char *at = name; *at; at++)
        word = strchr(":.>", *at) && (g_ascii_isalpha(at[1]) || at[1] == '_' || at[1] == '~') ? at + 1 : word;
    return word;
}

/* 0 if it is not near, and else the less the nearer. */
static guint distance_of(const char *name, const char *wanted)
{
    enum { PART_OF_IT = 4, SAME_START };
    const char *last = last_word(name);
    Suggestion slip = {0};
    suggestion_offer(&slip, wanted, last, last);
    g_autofree char *text = slip.text;
    if (text)
        return slip.distance + 1;
    if (strcasestr(last, wanted))
        return PART_OF_IT;
    return g_ascii_strncasecmp(last, wanted, MAX(4, strlen(wanted) * 2 / 3)) == 0 ? SAME_START : 0;
}

static void offer(GPtrArray *near, const char *name, const char *wanted)
{
    guint distance = *wanted ? distance_of(name, wanted) : 0;
    if (distance)
        g_ptr_array_add(near, g_strdup_printf("%u%s", distance, name));
}

char *near_names_among(const GPtrArray *names, const char *name)
{
    g_autoptr(GPtrArray) near = g_ptr_array_new_with_free_func(g_free); /* each after its distance's digit */
    const char *wanted = last_word(name);
    for (guint i = 0; i < names->len; i++)
        offer(near, names->pdata[i], wanted);
    strings_sort(near);
    GString *text = g_string_new(NULL);
    for (guint i = 0, count = 0; i < near->len && count < MAX_NEAR_NAMES; i++)
        if (!i || !g_str_equal(near->pdata[i], near->pdata[i - 1]))
            g_string_append_printf(text, "%s%s",
                                   count++ ? ", " : "; near names: ", (char *)near->pdata[i] + 1);
    return g_string_free(text, FALSE);
}

static char *near_names(const Codebase *codebase, const char *name, const GPtrArray *others)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < codebase->body_count; i++)
        if (function_is_project(codebase->functions->pdata[i]))
            g_ptr_array_add(names,
                            (void *)((const Function *)codebase->functions->pdata[i])->sym->symbol.name);
    if (others)
        g_ptr_array_extend(names, (GPtrArray *)others, NULL, NULL);
    return near_names_among(names, name);
}

static bool fail_for_place(const Codebase *codebase, const Pasted *pasted, GError **error)
{
    g_autoptr(GPtrArray) files = files_pasted(codebase, pasted);
    if (files->len)
        return FAIL(error, "no function that was analysed has line %u of %s", pasted->line, pasted->file);
    g_autofree char *wanted = g_path_get_basename(pasted->file);
    Suggestion nearest = {0};
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        const Symbol *symbol = &((const Sym *)codebase->sym_list->pdata[i])->symbol;
        g_autofree char *base = symbol->kind == SYMBOL_FILE ? g_path_get_basename(symbol->name) : NULL;
        if (base)
            suggestion_offer(&nearest, wanted, base, symbol->name);
    }
    g_autofree char *words = suggestion_words(&nearest);
    g_free(nearest.text);
    return FAIL(error, "the analysed code has no file '%s'%s", pasted->file, words);
}

bool pasted_fail(const Codebase *codebase, const Pasted *pasted, const GPtrArray *others, GError **error)
{
    if (!pasted->name)
        return fail_for_place(codebase, pasted, error);
    g_autofree char *plain = plain_name(pasted->name);
    bool is_path = others && !strpbrk(pasted->name, " (@") && strpbrk(pasted->name, ".-");
    const char *name = *plain && !g_ascii_isdigit(*plain) && !is_path ? plain : pasted->name;
    g_autofree char *near = near_names(codebase, name, others);
    bool has_file = pasted->file && !pasted->line;
    return FAIL(error, "the analysed code defines no function called '%s'%s%s%s%s", name,
                has_file ? " in " : "", has_file ? pasted->file : "",
                others ? ", and takes no such lock" : "", near);
}

GPtrArray *functions_by_name(const Codebase *codebase, const char *name, GError **error)
{
    g_auto(Pasted) pasted = pasted_read(name);
    g_autoptr(GPtrArray) found = functions_pasted(codebase, &pasted);
    return found->len || pasted_fail(codebase, &pasted, NULL, error) ? g_steal_pointer(&found) : NULL;
}

#include "analyzer/gate/unlisted.h"

#include "analyzer/git/git.h"
#include "analyzer/project/language.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>
#include <sys/stat.h>

#define INCLUDE_OF_SOURCE                                                                                    \
    "^[[:blank:]]*#[[:blank:]]*include[[:blank:]]*[\"<][^\">]*\\.(c|C|cc|cp|cpp|cxx|c\\+\\+|cu|hip)[\">]"

#define DEFINITION_OF_MAIN "^(\\w+[ \\t]+)*main[ \\t]*\\("

typedef struct {
    const Change *change;
    const Project *project;
    GPtrArray *programs;  /* char *: those that are left out for having a `main` */
    GHashTable *compiled; /* stored paths */
    GHashTable *found;    /* Borrower *, by path */
} Search;

/* The tree's own copy of the path, if either side has the file. */
static const char *tracked_path(const Change *change, const char *path)
{
    void *own = NULL;
    void *file = NULL;
    bool is_tracked = g_hash_table_lookup_extended(change->next->files, path, &own, &file) ||
                      g_hash_table_lookup_extended(change->base->files, path, &own, &file);
    return is_tracked && !((const TreeFile *)file)->is_link ? own : NULL;
}

static bool is_unlisted(const Search *search, const char *path)
{
    return language_is_analysed(language_of_file(path)) && !g_hash_table_contains(search->compiled, path);
}

static void consider(const Search *search, const char *path, const char *like)
{
    const char *own = is_unlisted(search, path) ? tracked_path(search->change, path) : NULL;
    if (own && (like || !g_hash_table_contains(search->found, own)))
        g_hash_table_insert(search->found, (char *)own, g_memdup2(&(Borrower){own, like}, sizeof(Borrower)));
}

/* An old source with a `main`, which the build leaves out, would take the place of the program that it
 * builds. */
static void consider_edited(const Search *search, const char *path)
{
    if (!is_unlisted(search, path) || g_hash_table_contains(search->found, path) ||
        !project_database(search->project))
        return;
    g_autofree char *absolute = path_absolute(project_root(search->project), path);
    g_autofree char *text = text_read(absolute, NULL);
    if (text && g_regex_match_simple(DEFINITION_OF_MAIN, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        g_ptr_array_add(search->programs, (char *)path);
    else
        consider(search, path, NULL);
}

static void consider_changed(const Search *search)
{
    const Change *change = search->change;
    for (guint i = 0; i < change->paths->len; i++) {
        const char *path = change->paths->pdata[i];
        const char *old = diff_old_name(change->diff, path);
        if (old != path)
            consider(search, old, path);
        if (g_hash_table_contains(change->base->files, path))
            consider_edited(search, path);
        else
            consider(search, path, old != path ? old : NULL);
    }
}

static bool consider_recent(const Search *search, GError **error)
{
    const Project *project = search->project;
    struct stat status;
    if (!project_database(project) || stat(project_database(project), &status) != 0)
        return true;
    g_autoptr(GHashTable) added =
        change_added_since(search->change, project_root(project), status.st_mtime, error);
    g_autoptr(GList) paths = added ? g_hash_table_get_keys(added) : NULL;
    for (const GList *path = paths; path; path = path->next)
        consider(search, path->data, NULL);
    return added != NULL;
}

/* The names, as spelled after their last "../", of the sources that the tracked files on disk include. */
static GPtrArray *included_sources(const char *root, GError **error)
{
    g_autoptr(GString) lines =
        git_call((GitCall){root, .is_search = true}, error, "grep", "--no-color", "--no-line-number",
                 "--no-column", "-I", "-h", "-o", "-E", INCLUDE_OF_SOURCE, NULL);
    if (!lines)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) split = g_strsplit(lines->str, "\n", -1);
    for (char **line = split; *line; line++) {
        const char *start = strpbrk(*line, "\"<");
        const char *dot = start ? g_strrstr(start, "./") : NULL;
        const char *name = dot ? dot + strlen("./") : start ? start + 1 : NULL;
        if (name)
            g_ptr_array_add(names, g_strndup(name, strcspn(name, "\">")));
    }
    return names;
}

static gboolean is_included(void *path, G_GNUC_UNUSED void *borrower, void *data)
{
    const GPtrArray *names = data;
    for (guint i = 0; i < names->len; i++) {
        gsize before = strlen(path) - MIN(strlen(path), strlen(names->pdata[i]));
        if (g_str_has_suffix(path, names->pdata[i]) && (!before || ((const char *)path)[before - 1] == '/'))
            return true;
    }
    return false;
}

static bool drop_included(const Search *search, const char *root, GError **error)
{
    if (!g_hash_table_size(search->found))
        return true;
    g_autoptr(GPtrArray) names = included_sources(root, error);
    if (names)
        g_hash_table_foreach_remove(search->found, is_included, names);
    return names != NULL;
}

static int compare_borrowers(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Borrower *const *)a)->path, (*(const Borrower *const *)b)->path);
}

GPtrArray *unlisted_sources(const Change *change, const Project *project, GPtrArray *programs, GError **error)
{
    g_autoptr(GHashTable) compiled = project_sources(project);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const Search search = {change, project, programs, compiled, found};
    if (!consider_recent(&search, error))
        return NULL;
    consider_changed(&search);
    if (!drop_included(&search, project_root(project), error))
        return NULL;
    GPtrArray *unlisted = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter borrowers;
    g_hash_table_iter_init(&borrowers, found);
    for (void *borrower = NULL; g_hash_table_iter_next(&borrowers, NULL, &borrower);)
        g_ptr_array_add(unlisted, borrower);
    g_hash_table_steal_all(found);
    g_ptr_array_sort(unlisted, compare_borrowers);
    return unlisted;
}

GPtrArray *unlisted_in(const GPtrArray *unlisted, const Tree *side)
{
    GPtrArray *present = g_ptr_array_new();
    for (guint i = 0; i < unlisted->len; i++)
        if (g_hash_table_contains(side->files, ((const Borrower *)unlisted->pdata[i])->path))
            g_ptr_array_add(present, unlisted->pdata[i]);
    return present;
}

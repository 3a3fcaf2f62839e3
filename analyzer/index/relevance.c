#include "analyzer/index/relevance.h"

#include "db/base/paths.h"
#include "db/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { IS_CHANGED, IS_COMPANION, IS_INCLUDER, IS_NEARBY, IS_UNRELATED } Relevance;

typedef struct {
    GHashTable *paths, *stems, *names, *folders; /* sets of strings */
    GHashTable *ids;                             /* of the changed files that the store knows */
} Change;

typedef struct {
    Unit *unit;
    Relevance relevance;
    gint64 size;
    guint position;
} Ranked;

static char *stem_of(const char *path)
{
    char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static bool had_input(const Unit *unit, const Change *change)
{
    const GArray *inputs = unit->row->inputs.files;
    for (guint i = 0; i < inputs->len; i++)
        if (g_hash_table_contains(change->ids, GUINT_TO_POINTER(g_array_index(inputs, guint32, i))))
            return true;
    return false;
}

/* All that can be known cheaply of a unit that was never parsed. */
static bool names_header(const Unit *unit, const Change *change)
{
    g_autofree char *text = unit_has_facts(unit->row) ? NULL : text_read(unit->source, NULL);
    for (char *at = text; at && (at = strstr(at, "#include"));) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        g_auto(GStrv) parts = g_strsplit_set(line, "/<>\"", -1);
        for (char **part = parts; *part; part++)
            if (g_hash_table_contains(change->names, *part))
                return true;
        at += strlen(line);
    }
    return false;
}

static Relevance relevance_of(const Unit *unit, const Change *change)
{
    if (g_hash_table_size(change->paths) == 0)
        return IS_UNRELATED;
    g_autofree char *stem = stem_of(unit->path);
    g_autofree char *folder = g_path_get_dirname(unit->path);
    if (g_hash_table_contains(change->paths, unit->path))
        return IS_CHANGED;
    if (had_input(unit, change) || names_header(unit, change))
        return g_hash_table_contains(change->stems, stem) ? IS_COMPANION : IS_INCLUDER;
    return g_hash_table_contains(change->folders, folder) ? IS_NEARBY : IS_UNRELATED;
}

static int compare_ranked(const void *a, const void *b)
{
    const Ranked *left = a;
    const Ranked *right = b;
    if (left->relevance != right->relevance)
        return left->relevance < right->relevance ? -1 : 1;
    if (left->size != right->size)
        return left->size < right->size ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

static GHashTable *string_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void sort_by_relevance(GPtrArray *units, const Store *store, const char *const *changed, bool has_time)
{
    g_autoptr(GHashTable) paths = string_set();
    g_autoptr(GHashTable) stems = string_set();
    g_autoptr(GHashTable) names = string_set();
    g_autoptr(GHashTable) folders = string_set();
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (; changed && *changed; changed++) {
        g_hash_table_add(paths, g_strdup(*changed));
        g_hash_table_add(stems, stem_of(*changed));
        g_hash_table_add(names, g_path_get_basename(*changed));
        g_hash_table_add(folders, g_path_get_dirname(*changed));
        const StoredFile *file = store_find_file(store, *changed);
        if (file)
            g_hash_table_add(ids, GUINT_TO_POINTER(file->id));
    }
    Change change = {paths, stems, names, folders, ids};
    g_autofree Ranked *ranked = g_new(Ranked, units->len + 1);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        struct stat status;
        gint64 size = stat(unit->source, &status) == 0 ? status.st_size : 0;
        ranked[i] = (Ranked){unit, relevance_of(unit, &change), has_time ? -size : size, i};
    }
    qsort(ranked, units->len, sizeof *ranked, compare_ranked);
    for (guint i = 0; i < units->len; i++)
        units->pdata[i] = ranked[i].unit;
}

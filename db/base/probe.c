#include "db/base/probe.h"

#include "db/base/paths.h"

#include <string.h>
#include <xxhash.h>

/* No stored path starts with two slashes. */
static const char *const prefixes[] = {[PROBE_CONTENT] = "", [PROBE_TARGET] = "//?", [PROBE_LISTING] = "//*"};

char *probe_name(ProbeKind kind, const char *path)
{
    return g_strconcat(prefixes[kind], path, NULL);
}

ProbeKind probe_kind(const char *name, const char **path)
{
    ProbeKind kind = PROBE_LISTING;
    while (kind != PROBE_CONTENT && !g_str_has_prefix(name, prefixes[kind]))
        kind--;
    *path = name + strlen(prefixes[kind]);
    return kind;
}

guint64 target_hash(const char *root, const char *real, bool is_folder)
{
    const char *below = path_below(root, real);
    const char *stored = below ? below : real;
    return XXH3_64bits_withSeed(stored, strlen(stored), is_folder) | 1;
}

guint64 listing_hash(FileTree *tree, const char *folder)
{
    g_autoptr(GPtrArray) names = file_tree_list(tree, folder);
    if (!names)
        return 0;
    guint64 hash = 0;
    for (guint i = 0; i < names->len; i++)
        hash += content_hash(names->pdata[i], strlen(names->pdata[i]));
    return hash | 1;
}

#include "analyzer/extract/worker/inputs.h"

#include "db/base/paths.h"
#include "db/base/probe.h"

#include <sys/stat.h>

typedef struct {
    Parse *parse;
    GArray *inputs;
    GHashTable *listed; /* the names in `inputs` */
} Collector;

static char *name_of(const Collector *collector, ProbeKind kind, const char *path)
{
    const char *below = path_below(collector->parse->request->root, path);
    /* What follows a doubled slash would pass for an absolute path. */
    return probe_name(kind, below && *below != '/' ? below : path);
}

static void add(Collector *collector, ProbeKind kind, const char *path, guint64 hash)
{
    g_autofree char *name = name_of(collector, kind, path);
    if (g_hash_table_contains(collector->listed, name))
        return;
    Input input = {arena_string(collector->parse->arena, name), hash};
    g_hash_table_add(collector->listed, (char *)input.path);
    g_array_append_val(collector->inputs, input);
}

/* A file that was opened but not included: by #embed or __has_include, or by the driver. */
static void add_opened(Collector *collector, const char *real)
{
    g_autofree char *name = name_of(collector, PROBE_CONTENT, real);
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_hash_table_contains(collector->listed, name))
        add(collector, PROBE_CONTENT, real,
            g_file_get_contents(real, &text, &size, NULL) ? content_hash(text, size) : 0);
}

/* Whether the path is one of the precompiled header's files, or a folder above them. */
static bool is_in_cache(const Request *request, const char *path)
{
    const char *own = request->kind == JOB_PRECOMPILE ? request->output : request->header;
    return *own && (g_str_has_prefix(path, own) || path_below(path, own));
}

/* A unit stays current when its precompiled header is deleted, and when the root is moved. */
static bool is_incidental(const Request *request, const char *path)
{
    return is_in_cache(request, path) || path_below(path, request->root) || path_below("/proc", path) ||
           g_str_has_prefix(path, GENERATED_PREFIX);
}

static void add_access(Collector *collector, const Access *access)
{
    const Request *request = collector->parse->request;
    g_autofree char *path = path_absolute("/", access->path);
    if (access->kind == ACCESS_LIST) {
        FileTree *tree = session_tree(collector->parse->session);
        add(collector, PROBE_LISTING, path, access->mode ? listing_hash(tree, path) : 0);
        return;
    }
    if (is_incidental(request, path))
        return;
    const char *real = access->mode ? session_real_path(collector->parse->session, path) : NULL;
    bool is_read = access->kind == ACCESS_READ && S_ISREG(access->mode);
    if (is_read)
        add_opened(collector, real);
    /* A file's content says that its real path leads to it. */
    if (!is_read || g_strcmp0(real, path) != 0)
        add(collector, PROBE_TARGET, path,
            real ? target_hash(request->root, real, S_ISDIR(access->mode)) : 0);
}

GArray *inputs_collect(Parse *parse, const GArray *inherited)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    Collector collector = {parse, g_array_new(false, false, sizeof(Input)), listed};
    for (guint i = 0; inherited && i < inherited->len; i++) {
        g_array_append_vals(collector.inputs, &g_array_index(inherited, Input, i), 1);
        g_hash_table_add(listed, (char *)g_array_index(inherited, Input, i).path);
    }
    for (guint i = 0; i < parse->files->len; i++) {
        SourceFile *file = parse->files->pdata[i];
        if (!file->is_entered || file->is_generated)
            continue;
        file_text(parse, file);
        add(&collector, PROBE_CONTENT, file->real, file->hash);
    }
    for (guint i = 0; i < parse->accesses->len; i++)
        add_access(&collector, &g_array_index(parse->accesses, Access, i));
    return collector.inputs;
}

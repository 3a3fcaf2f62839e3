#include "analyzer/cli/session/sight.h"

#include "analyzer/cli/config/levels.h"
#include "db/store/store_index.h"

#include <string.h>

typedef struct {
    const Workspace *workspace;
    Levels *levels;
    GHashTable *read; /* the stored paths of the files that the run read; NULL until it is needed */
} Onlooker;

static void add_libraries(GHashTable *read, const Checkout *checkout, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        g_hash_table_add(read, checkout_name(checkout, paths->pdata[i]));
}

static GHashTable *files_read(const Workspace *workspace)
{
    GHashTable *read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_libraries(read, workspace->checkout, workspace->options->libraries);
    add_libraries(read, workspace->checkout, workspace->config->libraries);
    g_autoptr(Store) own = !workspace->store && workspace->store_path
                               ? store_open(workspace->store_path, STORE_READ, NULL)
                               : NULL;
    Store *store = own ? own : workspace->store;
    const GPtrArray *files = store && store_read_rows(store, NULL) ? store_files(store) : NULL;
    for (guint i = 0; files && i < files->len; i++)
        if (files->pdata[i])
            g_hash_table_add(read, g_strdup(((const StoredFile *)files->pdata[i])->path));
    return read;
}

static Sight sight_of(const char *rule, const char *file, void *data)
{
    Onlooker *onlooker = data;
    if (onlooker->levels && levels_at(onlooker->levels, rule, file) == LEVEL_OFF)
        return SIGHT_OFF;
    if (!checkout_has(onlooker->workspace->checkout, file))
        return SIGHT_ANALYSED;
    if (!onlooker->read)
        onlooker->read = files_read(onlooker->workspace);
    return g_hash_table_contains(onlooker->read, file) ? SIGHT_ANALYSED : SIGHT_UNREAD;
}

BaselineScope sight_open(const Workspace *workspace)
{
    Onlooker onlooker = {workspace, levels_new(workspace->config, workspace->options->rules, NULL), NULL};
    return (BaselineScope){sight_of, g_memdup2(&onlooker, sizeof onlooker), workspace->options->ignore_gaps};
}

void sight_close(BaselineScope *scope)
{
    Onlooker *onlooker = g_steal_pointer(&scope->data);
    if (!onlooker)
        return;
    levels_free(onlooker->levels);
    g_clear_pointer(&onlooker->read, g_hash_table_unref);
    g_free(onlooker);
}

#include "analyzer/project/move.h"

#include "analyzer/project/compile_db.h"
#include "analyzer/project/files.h"
#include "db/base/paths.h"

enum { SAMPLE_COUNT = 8 };

static const CompileCommand *command_at(const GPtrArray *commands, guint index)
{
    return commands->pdata[index];
}

static bool build_ran_in(const GPtrArray *commands, const char *folder)
{
    for (guint i = 0; i < commands->len; i++)
        if (path_below(folder, command_at(commands, i)->directory))
            return true;
    return false;
}

static bool holds_a_source(const GPtrArray *commands, const char *folder)
{
    for (guint i = 0; i < commands->len; i++)
        if (path_below(folder, command_at(commands, i)->file))
            return true;
    return false;
}

static bool has_copy(const char *from, const char *to, const char *file)
{
    const char *below = path_below(from, file);
    g_autofree char *copy = below ? path_real(to, below) : NULL;
    return copy && !g_str_equal(copy, file) && g_file_test(copy, G_FILE_TEST_IS_REGULAR);
}

static bool has_most_copies(const GPtrArray *commands, const char *from, const char *to)
{
    guint count = 0;
    for (guint i = 0; i < commands->len; i++)
        count += has_copy(from, to, command_at(commands, i)->file);
    return 2 * count > commands->len;
}

/* Whether the database, which is in `folder`, lies in `to` as it would have in `from`. */
static bool lies_alike(const GPtrArray *commands, const char *from, const char *to, const char *folder)
{
    g_autofree char *original = path_real(from, path_below(to, folder));
    return g_str_equal(to, folder) || build_ran_in(commands, original);
}

/* The folder that `to` is a copy of, or NULL. It is above most sources, so a few of them lead to it. */
static char *find_original(const GPtrArray *commands, const char *to, const char *folder)
{
    for (guint i = 0; i < commands->len; i += commands->len / SAMPLE_COUNT + 1) {
        const char *file = command_at(commands, i)->file;
        for (g_autofree char *from = g_strdup(file); folder_go_up(from);)
            if (has_copy(from, to, file) && lies_alike(commands, from, to, folder) &&
                has_most_copies(commands, from, to))
                return g_steal_pointer(&from);
    }
    return NULL;
}

Move *move_new(const char *from, const char *to)
{
    return g_memdup2(&(Move){g_strdup(from), g_strdup(to)}, sizeof(Move));
}

Move *move_find(const GPtrArray *commands, const char *folder)
{
    if (build_ran_in(commands, folder))
        return NULL;
    g_autofree char *top = git_top_level(folder);
    g_autofree char *to = g_strdup(folder);
    while (!holds_a_source(commands, to)) {
        g_autofree char *from = find_original(commands, to, folder);
        if (from)
            return move_new(from, to);
        if (g_strcmp0(to, top) == 0 || !folder_go_up(to))
            break;
    }
    return NULL;
}

void move_free(Move *move)
{
    if (!move)
        return;
    g_free(move->from);
    g_free(move->to);
    g_free(move);
}

char *move_path(const Move *move, const char *path)
{
    const char *below = move && !path_below(move->to, path) ? path_below(move->from, path) : NULL;
    if (!below)
        return g_strdup(path);
    g_autofree char *copy = path_real(move->to, below);
    /* A file that is missing from a copied folder has been deleted there. */
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(copy) : g_path_get_dirname(copy);
    bool stays = !g_file_test(folder, G_FILE_TEST_EXISTS) && g_file_test(path, G_FILE_TEST_EXISTS);
    return stays ? g_strdup(path) : g_steal_pointer(&copy);
}

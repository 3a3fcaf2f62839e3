#include "analyzer/confirm/trail/binaries.h"

#include "db/base/error.h"
#include "db/base/paths.h"

#include <string.h>
#include <sys/stat.h>

/* A function of the story, as its file and as its symbol. Neither mark stops anything. */
typedef struct {
    const Step *step;
    Mark *lines, *symbol;
} Probe;

struct Binaries {
    const char *root;
    const Step *start;
    Gdb *gdb;
    GArray *probes;
    Mark *main;
};

static Mark *switched_off(Marks *marks, Mark *mark)
{
    mark_switch(marks, mark, false);
    return mark;
}

static void add_probe(Binaries *binaries, Marks *marks, const Step *step, bool by_symbol)
{
    if (!step || step->in_system_header || !step->at.file)
        return;
    for (guint i = 0; !by_symbol && i < binaries->probes->len; i++)
        if (g_str_equal(g_array_index(binaries->probes, Probe, i).step->at.file, step->at.file))
            return;
    Probe probe = {step, switched_off(marks, mark_lines(marks, step->at.file, 1, G_MAXUINT)),
                   by_symbol ? switched_off(marks, mark_function(marks, step->function)) : NULL};
    g_array_append_val(binaries->probes, probe);
}

Binaries *binaries_new(const char *root, const Plan *plan, Gdb *gdb, Marks *marks)
{
    Binaries *binaries = g_new(Binaries, 1);
    *binaries = (Binaries){root, plan->hold ? plan->hold : plan_step(plan, 0), gdb,
                           g_array_new(FALSE, FALSE, sizeof(Probe)),
                           switched_off(marks, mark_function(marks, "main"))};
    add_probe(binaries, marks, binaries->start, true);
    add_probe(binaries, marks, plan->wait, true);
    for (guint i = 0; i < plan->finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)plan->finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++)
            add_probe(binaries, marks, steps->pdata[k], false);
    }
    gdb_tell(gdb, "-catch-load .");
    gdb_tell(gdb, "-interpreter-exec console \"catch exec\"");
    return binaries;
}

void binaries_free(Binaries *binaries)
{
    g_array_unref(binaries->probes);
    g_free(binaries);
}

/* `mapping` is a line of /proc/PID/maps. */
static bool mapping_has(const char *mapping, const Mark *mark)
{
    char *dash;
    guint64 start = g_ascii_strtoull(mapping, &dash, 16);
    guint64 end = *dash == '-' ? g_ascii_strtoull(dash + 1, NULL, 16) : 0;
    GHashTableIter addresses;
    gpointer address;
    g_hash_table_iter_init(&addresses, mark->addresses);
    while (g_hash_table_iter_next(&addresses, &address, NULL))
        if (start <= GPOINTER_TO_SIZE(address) && GPOINTER_TO_SIZE(address) < end)
            return true;
    return false;
}

static bool is_older(const char *binary, const char *source)
{
    struct stat built;
    struct stat edited;
    if (stat(binary, &built) != 0 || stat(source, &edited) != 0)
        return false;
    return built.st_mtim.tv_sec != edited.st_mtim.tv_sec ? built.st_mtim.tv_sec < edited.st_mtim.tv_sec
                                                         : built.st_mtim.tv_nsec < edited.st_mtim.tv_nsec;
}

static bool check_probe(const Binaries *binaries, const Probe *probe, char **mappings, GError **error)
{
    g_autofree char *source = path_absolute(binaries->root, probe->step->at.file);
    for (char **mapping = mappings; *mapping; mapping++) {
        const char *binary = strchr(*mapping, '/');
        if (binary && mapping_has(*mapping, probe->lines) && is_older(binary, source))
            return FAIL(error, "%s is older than its source %s; rebuild it", binary, probe->step->at.file);
    }
    return true;
}

/* A library's path can be relative to the folder of the process, which need not be gdb's. */
bool binaries_note_load(Binaries *binaries, guint thread, GError **error)
{
    guint process = gdb_kernel_thread(binaries->gdb, thread);
    gdb_tell(binaries->gdb, "-gdb-set solib-search-path /proc/%u/cwd", process);
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", process);
    g_autofree char *maps = NULL;
    g_file_get_contents(path, &maps, NULL, NULL);
    g_auto(GStrv) mappings = g_strsplit(maps ? maps : "", "\n", -1);
    for (guint i = 0; i < binaries->probes->len; i++)
        if (!check_probe(binaries, &g_array_index(binaries->probes, Probe, i), mappings, error))
            return false;
    return true;
}

bool binaries_have_story(const Binaries *binaries)
{
    return g_array_index(binaries->probes, Probe, 0).lines->knows_file;
}

bool binaries_check_information(const Binaries *binaries, GError **error)
{
    for (guint i = 0; i < binaries->probes->len; i++) {
        const Probe *probe = &g_array_index(binaries->probes, Probe, i);
        if (probe->symbol && probe->symbol->has_code && !probe->symbol->knows_file &&
            !probe->lines->knows_file)
            return FAIL(error, "%s has no debug information; build %s with -g, and do not strip it",
                        probe->step->function, probe->step->at.file);
    }
    return binaries_have_story(binaries) || binaries->main->knows_file ||
           FAIL(error,
                "nothing that the command ran has debug information for %s; build it with -g, and do "
                "not strip it",
                binaries->start->at.file);
}

#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/quoting/provenance.h"
#include "analyzer/cli/session/indexing.h"
#include "analyzer/project/project.h"
#include "db/base/error.h"
#include "db/store/store_index.h"

/* By default, the database that `exitlint check` would use from here. */
static char *output_path(const Options *options)
{
    if (options->database)
        return g_strdup(options->database);
    g_autoptr(Project) project = project_open(NULL, NULL);
    return project ? project_default_store(project) : g_strdup(DEFAULT_STORE);
}

static bool merge(Store *store, const GPtrArray *shards, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_extend(paths, (GPtrArray *)shards, NULL, NULL);
    g_ptr_array_add(paths, NULL);
    provenance_preserve(store);
    if (store_merge(store, (const char *const *)paths->pdata, error))
        return true;
    if (!store_recover(store))
        return false;
    g_clear_error(error);
    return store_merge(store, (const char *const *)paths->pdata, error);
}

static Status run_merge(const Options *options, GError **error)
{
    if (options->arguments->len == 0) {
        (void)FAIL(error, "name the shards' databases; see `exitlint merge --help`");
        return STATUS_ERROR;
    }
    g_autofree char *path = output_path(options);
    g_autoptr(Store) store = store_open(path, STORE_UPDATE, error);
    g_autoptr(Results) units = results_new();
    if (!store || !merge(store, options->arguments, error) || !store_describe_units(store, units, error))
        return STATUS_ERROR;
    workspace_warn_of_gaps(units);
    output_message("merged %u units into %s; `exitlint check` applies the rules", units->unit_count, path);
    return STATUS_OK;
}

const Command merge_command = {
    .name = "merge",
    .arguments = "DATABASE...",
    .summary = "join the databases that `index --shard` made",
    .details = "Every shard must be given, once. The result replaces the units of the database that --db "
               "names, and\n"
               "`exitlint check` then has nothing left to parse.\n",
    .examples = "  exitlint merge shard-*.db && exitlint check\n",
    .option_groups = OPTIONS_DATABASE,
    .run = run_merge,
};

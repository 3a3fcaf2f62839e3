#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"
#include "db/base/text.h"
#include "db/store/asking/inquiry.h"
#include "reports/answers/rows.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_SQL_MIB = 1 }; /* docs/limits.md states it */

static char *read_standard_input(GError **error)
{
    gsize most = (gsize)MAX_SQL_MIB << 20;
    g_autofree char *bytes = g_malloc(most + 1);
    gsize size = fread(bytes, 1, most + 1, stdin);
    char *sql = ferror(stdin) || size > most ? NULL : text_decode(bytes, size, LEGACY_KEPT);
    if (ferror(stdin))
        (void)FAIL(error, "cannot read standard input: %s", g_strerror(errno));
    else if (size > most)
        (void)FAIL(error, "the query on standard input is longer than %d MiB", MAX_SQL_MIB);
    else if (!sql)
        (void)FAIL(error, "standard input is not text");
    return sql;
}

static char *read_sql(const Options *options, GError **error)
{
    const GPtrArray *arguments = options->arguments;
    if (!arguments->len || (arguments->len > 1 && !options->flags)) {
        (void)FAIL(error,
                   "give one query, in quotes, as in `exitlint query 'SELECT * FROM exit_handlers'`, or - "
                   "to read it from standard input");
        return NULL;
    }
    const char *sql = arguments->pdata[0];
    return g_str_equal(sql, "-") ? read_standard_input(error) : g_strdup(sql);
}

static bool write_piece(Outlet *outlet, Rows *rows, bool is_last, GError **error)
{
    g_autoptr(GString) piece = rows_take(rows, is_last);
    return outlet_write(outlet, piece, error);
}

static bool write_rows(Inquiry *inquiry, const Options *options, GError **error)
{
    g_autoptr(Outlet) outlet = outlet_open(options->output, error);
    if (!outlet)
        return false;
    g_autoptr(Rows) rows = rows_new(options->format, inquiry_columns(inquiry), outlet_is_stream(outlet));
    g_autoptr(GError) failure = NULL;
    for (const Datum *row = NULL; outlet_has_reader(outlet) && (row = inquiry_next(inquiry, &failure));)
        if (rows_add(rows, row) && !write_piece(outlet, rows, false, error))
            return false;
    if (failure)
        return FAIL(error, "%s", failure->message);
    return write_piece(outlet, rows, true, error) && outlet_finish(outlet, error);
}

static Status run_query(const Options *options, GError **error)
{
    g_autofree char *sql = read_sql(options, error);
    if (!sql || !output_probe(options->output, error))
        return STATUS_ERROR;
    g_autoptr(GPtrArray) files = options_files(options, 1);
    g_autoptr(Current) current = current_open_graph(options, files, error);
    g_autoptr(Inquiry) inquiry = current ? inquiry_new(current->workspace->store, sql, error) : NULL;
    if (!inquiry)
        return STATUS_ERROR;
    current_close_store(current);
    return write_rows(inquiry, options, error) ? publish_gaps(current->workspace, current->results, error)
                                               : STATUS_ERROR;
}

const Command query_command = {
    .name = "query",
    .arguments = "SQL [FILE... -- FLAGS...]",
    .summary = "ask the call graph a question in SQL",
    .details =
        "SQL is one SQLite statement that only reads, or - for standard input. The views are `edges`,\n"
        "`nodes`, `lock_sites`, `held_calls`, `exit_handlers`, `effects`, `graph_state`, `functions`,\n"
        "`calls`, `findings`, `confirmations` and `units`. The project is analysed first if the stored\n"
        "analysis is missing or out of date.\n",
    .examples = "  exitlint query \"SELECT caller, file, line FROM edges WHERE callee = 'exit'\"\n"
                "  exitlint query 'PRAGMA table_info(lock_sites)'\n"
                "  exitlint query --format csv --output locks.csv - < locks.sql\n",
    .option_groups = OPTIONS_CURRENT | OPTIONS_OUTPUT | OPTIONS_FORMAT | OPTIONS_OPERANDS,
    .formats = (const char *const[]){"table|text", "csv", "json", NULL},
    .run = run_query,
};

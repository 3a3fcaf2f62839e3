#include "db/store/asking/inquiry_hint.h"

#include "db/base/spelling.h"

#include <stdbool.h>
#include <string.h>

/* The others can change with any release. */
static const char public_tables[] =
    "SELECT name FROM sqlite_master WHERE (type = 'view' AND name <> 'graph_state') OR name IN ('findings', "
    "'units') ORDER BY name";
static const char all_tables[] =
    "SELECT name FROM sqlite_master WHERE type IN ('view', 'table') ORDER BY name";
static const char columns[] = "SELECT name FROM pragma_table_info(?)";

/* `argument` may be NULL. */
static char **names_from(sqlite3 *db, const char *sql, const char *argument)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    sqlite3_stmt *query = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK && argument)
        sqlite3_bind_text(query, 1, argument, -1, SQLITE_STATIC);
    while (query && sqlite3_step(query) == SQLITE_ROW)
        g_strv_builder_add(names, (const char *)sqlite3_column_text(query, 0));
    sqlite3_finalize(query);
    return g_strv_builder_end(names);
}

static void add_list(GString *hint, const char *owner, char **names, const char *wanted, Suggestion *nearest)
{
    g_autofree char *list = g_strjoinv(", ", names);
    g_string_append_printf(hint, "\n  %s has %s", owner, list);
    for (char **name = names; *name; name++)
        suggestion_offer(nearest, wanted, *name, *name);
}

static bool mentions(const char *sql, const char *table)
{
    g_autofree char *literal = g_regex_escape_string(table, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", literal);
    return g_regex_match_simple(pattern, sql, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_columns(GString *hint, sqlite3 *db, const char *sql, const char *wanted, Suggestion *nearest)
{
    g_auto(GStrv) tables = names_from(db, all_tables, NULL);
    for (char **table = tables; *table; table++) {
        g_auto(GStrv) names = mentions(sql, *table) ? names_from(db, columns, *table) : NULL;
        if (names)
            add_list(hint, *table, names, wanted, nearest);
    }
}

char *inquiry_hint(sqlite3 *db, const char *sql, const char *message)
{
    bool lacks_column = g_str_has_prefix(message, "no such column: ");
    /* The sqlite3 program's own commands, such as .tables, mostly ask what there is. */
    if (!lacks_column && !g_str_has_prefix(message, "no such table: ") && *sql != '.')
        return g_strdup("");
    const char *wanted = message;
    for (const char *at = message; *at; at++)
        wanted = strchr(" .", *at) ? at + 1 : wanted;
    g_autoptr(GString) lists = g_string_new(NULL);
    Suggestion nearest = {0};
    if (lacks_column)
        add_columns(lists, db, sql, wanted, &nearest);
    g_auto(GStrv) tables = lists->len ? NULL : names_from(db, public_tables, NULL);
    if (tables)
        add_list(lists, "the database", tables, lacks_column ? "" : wanted, &nearest);
    g_autofree char *words = suggestion_words(&nearest);
    g_free(nearest.text);
    return g_strconcat(words, lists->str, NULL);
}

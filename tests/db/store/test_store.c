#include "db/facts/facts.h"
#include "db/store/store_private.h"
#include "tests/support/scratch.h"

#include <string.h>

/* One record for each letter of `names`, and one input. */
static void give_facts(Store *store, StoredUnit *unit, StoredHeader **header, const char *names)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(Record));
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(Input));
    for (; *names; names++) {
        Record record = symbol_encode(&(Symbol){.key = (Key)*names, .name = "name"}, arena);
        g_array_append_val(records, record);
    }
    g_array_append_val(inputs, ((Input){unit ? unit->path : "header.h", 1}));
    if (unit)
        store_set_facts(store, unit, header ? *header : NULL, &(Parsed){inputs, records}, NULL);
    else if (header)
        *header = store_add_header(store, "name", NULL, &(Parsed){inputs, records});
}

static Store *begin(guint64 extractor)
{
    Store *store = store_open("facts.db", STORE_UPDATE, NULL);
    assert_true(store_read_rows(store, NULL));
    store_begin_index(store, &(Origin){.root = "/root", .extractor = extractor});
    return store;
}

static guint64 end(Store *store)
{
    store_end_index(store);
    assert_true(store_commit(store, NULL));
    guint64 digest = store_digest(store);
    store_close(store);
    return digest;
}

static guint64 write_one_unit(const char *names)
{
    Store *store = begin(1);
    const GPtrArray *units = store_units(store);
    give_facts(store, units->len ? units->pdata[0] : store_add_unit(store, "a.c", NULL, 0), NULL, names);
    return end(store);
}

static void append_keys(GString *text, const Facts *facts, RecordList list)
{
    for (guint i = 0; i < list.count; i++)
        g_string_append_c(text, (char)facts->records[list.items[i]].key);
}

/* Each unit as path=shared+own, then the number of records in the file. */
static void assert_facts(const char *expected)
{
    g_autoptr(Store) store = store_open("facts.db", STORE_READ, NULL);
    const Facts *facts = store_load_facts(store, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < facts->unit_count; i++) {
        g_string_append_printf(text, "%s=", facts->units[i].path);
        append_keys(text, facts, facts->units[i].shared);
        g_string_append_c(text, '+');
        append_keys(text, facts, facts->units[i].own);
        g_string_append_c(text, ' ');
    }
    guint count = 0;
    for (guint32 id = 0; id < records_end(store->records); id++)
        count += records_at(store->records, id) != NULL;
    g_string_append_printf(text, "%u", count);
    assert_string_equal(text->str, expected);
}

static void run_sql(const char *text)
{
    sqlite3 *db = NULL;
    sqlite3_open("facts.db", &db);
    assert_int_equal(sqlite3_exec(db, text, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(a_record_is_stored_once_for_units_and_headers)
{
    Store *store = begin(1);
    StoredHeader *header = NULL;
    give_facts(store, NULL, &header, "pqr");
    give_facts(store, store_add_unit(store, "b.c", NULL, 0), &header, "xy");
    give_facts(store, store_add_unit(store, "a.c", NULL, 0), NULL, "px");
    store_set_problem(store, store_add_unit(store, "c.c", NULL, 0), STATE_FAILED, "crashed");
    end(store);
    assert_facts("a.c=+px b.c=pqr+xy 5");
}

TEST(records_that_no_unit_has_are_collected)
{
    write_one_unit("abc");
    write_one_unit("ade");
    assert_facts("a.c=+ade 3");
    write_one_unit("a");
    write_one_unit("ab");
    assert_facts("a.c=+ab 2");
}

TEST(the_digest_follows_the_facts)
{
    guint64 first = write_one_unit("ab");
    assert_true(write_one_unit("ac") != first);
    assert_true(write_one_unit("ba") == first);
}

TEST(another_extractors_facts_are_dropped)
{
    write_one_unit("ab");
    end(begin(2));
    assert_facts("0");
}

TEST(what_is_not_committed_is_not_there)
{
    write_one_unit("ab");
    Store *store = begin(1);
    give_facts(store, store_units(store)->pdata[0], NULL, "cd");
    store_close(store);
    assert_facts("a.c=+ab 2");
}

TEST(results_come_back_and_fill_the_findings_table)
{
    g_autoptr(Results) results = results_new();
    g_ptr_array_add(results->findings, finding_new("lock-leak", LEVEL_NOTE));
    g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
    GError *error = NULL;
    assert_null(store_load_results(store, &error));
    assert_fails_with(&error, "no results yet");
    assert_true(store_save_results(store, results, 7, NULL));
    store_close(store);

    store = store_open("facts.db", STORE_READ, NULL);
    assert_true(store_has_results(store, 7) && !store_has_results(store, 8));
    g_autoptr(Results) loaded = store_load_results(store, NULL);
    assert_string_equal(((Finding *)loaded->findings->pdata[0])->rule, "lock-leak");
    sqlite3_stmt *query = sql_query(store, "SELECT count(*) FROM findings WHERE level = 'note'", "");
    while (sql_row(store, query))
        assert_int_equal(sql_number(query, 0), 1);
}

static void assert_answer(Store *store, const char *question, const char *expected)
{
    g_autofree char *answer = NULL;
    sqlite3_stmt *query = sql_query(store, question, "");
    while (sql_row(store, query))
        answer = answer ? answer : sql_string(query, 0);
    assert_string_equal(answer ? answer : "NULL", expected);
}

static void save_plausible_finding(Store *store)
{
    g_autoptr(Results) results = results_new();
    Finding *finding = finding_new("lock-leak", LEVEL_WARNING);
    finding->verdict = VERDICT_PLAUSIBLE;
    finding->trigger = (Trigger){.kind = TRIGGER_INVARIANT, .text = g_strdup("only if 'refs' is 0")};
    g_ptr_array_add(results->findings, finding);
    assert_true(store_save_results(store, results, 7, NULL));
    assert_answer(store, "SELECT printf('%s, %s, %s', verdict, trigger_kind, trigger) FROM findings",
                  "plausible, invariant, only if 'refs' is 0");
}

static void drop_format_4(void)
{
    run_sql("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE tbl_name NOT IN ('meta', 'files', "
            "'packs', 'headers', 'units', 'results', 'snapshots', 'summaries', 'names', 'definitions', "
            "'call_sites', 'functions', 'calls', 'findings'); PRAGMA writable_schema = RESET; VACUUM;"
            "PRAGMA user_version = 3");
}

TEST(version_1_is_read_as_it_is_and_migrated_by_a_writer)
{
    const char *columns = "SELECT group_concat(name) FROM pragma_table_info('findings')";
    write_one_unit("ab");
    Store *store = store_open("facts.db", STORE_UPDATE, NULL);
    save_plausible_finding(store);
    const char *expected =
        "id,rule,level,file,line,function,subject,message,fingerprint,verdict,trigger,trigger_kind";
    assert_answer(store, columns, expected);
    store_close(store);
    drop_format_4();
    run_sql("ALTER TABLE findings DROP verdict; ALTER TABLE findings DROP trigger;"
            "ALTER TABLE findings DROP trigger_kind; DROP TABLE snapshots; PRAGMA user_version = 1");

    store = store_open("facts.db", STORE_READ, NULL);
    assert_answer(store, "PRAGMA user_version", "1");
    store_close(store);
    store = store_open("facts.db", STORE_UPDATE, NULL);
    assert_answer(store, columns, expected);
    assert_answer(store, "SELECT level FROM findings WHERE verdict IS NULL", "warning");
    save_plausible_finding(store);
    store_close(store);
    assert_facts("a.c=+ab 2");
}

TEST(damage_that_sqlite_cannot_see_is_found_and_set_aside)
{
    static const char *const damages[] = {"UPDATE packs SET data = data || x'00'",
                                          "DELETE FROM packs",
                                          "UPDATE units SET records = x'0102030405060708ff'",
                                          "DELETE FROM files",
                                          "DROP TABLE units",
                                          "UPDATE units SET header = 9",
                                          "UPDATE units SET state = 'odd'"};
    for (guint i = 0; i < G_N_ELEMENTS(damages); i++) {
        write_one_unit("ab");
        run_sql(damages[i]);
        g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
        GError *error = NULL;
        assert_null(store_load_facts(store, &error));
        assert_fails_with(&error, "is damaged");
        assert_true(store_recover(store));
        assert_int_equal(store_load_facts(store, NULL)->unit_count, 0);
    }
    assert_true(g_file_test("facts.db.corrupt", G_FILE_TEST_EXISTS));
}

TEST(a_reader_creates_nothing)
{
    GError *error = NULL;
    assert_null(store_open("new/facts.db", STORE_READ, &error));
    assert_fails_with(&error, "there is no database");
    assert_false(g_file_test("new", G_FILE_TEST_EXISTS));
}

TEST(only_a_new_folder_ignores_itself)
{
    store_close(store_open("new/facts.db", STORE_UPDATE, NULL));
    store_close(store_open("facts.db", STORE_UPDATE, NULL));
    assert_true(g_file_test("new/.gitignore", G_FILE_TEST_EXISTS));
    assert_false(g_file_test(".gitignore", G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_record_is_stored_once_for_units_and_headers),
        IN_SCRATCH(records_that_no_unit_has_are_collected),
        IN_SCRATCH(the_digest_follows_the_facts),
        IN_SCRATCH(another_extractors_facts_are_dropped),
        IN_SCRATCH(what_is_not_committed_is_not_there),
        IN_SCRATCH(results_come_back_and_fill_the_findings_table),
        IN_SCRATCH(version_1_is_read_as_it_is_and_migrated_by_a_writer),
        IN_SCRATCH(damage_that_sqlite_cannot_see_is_found_and_set_aside),
        IN_SCRATCH(a_reader_creates_nothing),
        IN_SCRATCH(only_a_new_folder_ignores_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

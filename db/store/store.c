/* Opening the database: whose file it is, one run at a time, and starting over after damage. */
#include "db/base/error.h"
#include "db/store/store_private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCHEMA_VERSION 4
#define APPLICATION_ID 1163413836 /* "EXQL" */
#define READER_WAIT_MS 60000      /* for someone's sqlite3 shell to finish a query */

static const char schema[] = {
#include "db/store/schema.sql.inc"
};

static const char schema_4[] = {
#include "db/store/schema_4.sql.inc"
};

/* What takes a database from each version to the next. A reader runs none of these, so they may only change
 * what it does not read. */
static const char *const migrations[SCHEMA_VERSION] = {
    [1] = "ALTER TABLE findings ADD COLUMN verdict TEXT;"
          "ALTER TABLE findings ADD COLUMN trigger TEXT;"
          "ALTER TABLE findings ADD COLUMN trigger_kind TEXT",
    [2] = "CREATE TABLE snapshots (id INTEGER PRIMARY KEY, settings, commands, borrowers, build, results, "
          "taken, "
          "manifest, checksum, findings)",
    [3] = schema_4,
};

/* The start of an SQLite file. Its numbers are big-endian. */
typedef struct {
    char magic[16];
    guint8 unused[44];
    guint32 user_version, vacuum, application_id;
} FileHeader;

static bool fail_errno(const Store *store, const char *action, GError **error)
{
    return FAIL(error, "cannot %s the database %s: %s; --db names another", action, store->path,
                g_strerror(errno));
}

static bool make_folder(const Store *store, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(store->path);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(store, "create", error);
    g_autofree char *ignore = g_build_filename(folder, ".gitignore", NULL);
    return g_file_set_contents_full(ignore, "*\n", -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Locks the first byte, which SQLite's own locks leave alone. */
static bool wait_for_lock(const Store *store)
{
    struct flock range = {.l_type = store->mode == STORE_UPDATE ? F_WRLCK : F_RDLCK, .l_len = 1};
    if (fcntl(store->lock, F_OFD_SETLK, &range) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES)
        return false;
    g_printerr("exitlint: waiting for another run that is using %s\n", store->path);
    while (fcntl(store->lock, F_OFD_SETLKW, &range) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static bool lock_file(Store *store, GError **error)
{
    int flags = O_CLOEXEC | O_NONBLOCK | (store->mode == STORE_UPDATE ? O_RDWR | O_CREAT : O_RDONLY);
    for (;;) {
        store->lock = open(store->path, flags, 0666);
        if (store->lock < 0 && errno == ENOENT && store->mode == STORE_READ)
            return FAIL(error, "there is no database at %s; run `exitlint check` first", store->path);
        struct stat locked;
        struct stat named;
        if (store->lock < 0 || fstat(store->lock, &locked) != 0)
            return fail_errno(store, "open", error);
        if (!S_ISREG(locked.st_mode))
            return FAIL(error, "%s is not a file; --db names the database's file", store->path);
        if (!wait_for_lock(store))
            return fail_errno(store, "lock", error);
        /* The run that we waited for may have set the file aside. */
        if (stat(store->path, &named) == 0 && named.st_ino == locked.st_ino)
            return true;
        close(store->lock);
    }
}

/* Reads the header directly, because SQLite may write to a file when it opens it. */
static bool check_owner(const Store *store, GError **error)
{
    FileHeader header = {0};
    ssize_t size = pread(store->lock, &header, sizeof header, 0);
    if (size < 0)
        return fail_errno(store, "read", error);
    if (size == 0)
        return true;
    if (memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0 ||
        GUINT32_FROM_BE(header.application_id) != APPLICATION_ID)
        return FAIL(error, "%s is not an exitlint database, and is left as it is; --db names another",
                    store->path);
    if (GUINT32_FROM_BE(header.user_version) > SCHEMA_VERSION)
        return FAIL(error,
                    "%s is from a newer exitlint, and is left as it is; upgrade, or --db names another",
                    store->path);
    return true;
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static void create_schema(Store *store)
{
    sql_script(store, "PRAGMA page_size = 8192; BEGIN IMMEDIATE;"
                      "PRAGMA application_id = " G_STRINGIFY(
                          APPLICATION_ID) ";"
                                          "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION));
    sql_script(store, schema);
    sql_script(store, schema_4);
    sql_script(store, "COMMIT");
}

static void migrate(Store *store, guint64 version)
{
    sql_script(store, "BEGIN IMMEDIATE");
    for (; version < SCHEMA_VERSION; version++)
        sql_script(store, migrations[version]);
    sql_script(store, "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION) "; COMMIT");
}

static void read_meta(Store *store)
{
    sqlite3_stmt *query = sql_query(store, "SELECT value FROM meta WHERE name = 'root'", "");
    char *root = NULL;
    while (sql_row(store, query))
        root = root ? root : sql_string(query, 0);
    store->origin = (Origin){root, (guint)meta_get(store, "shard"), (guint)meta_get(store, "shard_count"),
                             meta_get(store, "project_digest"), meta_get(store, "extractor")};
    store->digest = meta_get(store, "digest");
    store->results_digest = meta_get(store, "results_digest");
}

static guint64 format_of(Store *store)
{
    guint64 version = 0;
    sqlite3_stmt *query = sql_query(store, "PRAGMA user_version", "");
    while (sql_row(store, query))
        version = sql_number(query, 0);
    return version;
}

bool store_has_older_format(Store *store)
{
    return format_of(store) < SCHEMA_VERSION;
}

static void start_sqlite(Store *store)
{
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    /* A reader too must be able to roll back what a killed run left half done. */
    if (sqlite3_open_v2(store->path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        store_fail_sql(store);
    sqlite3_busy_timeout(store->db, READER_WAIT_MS);
    /* The journal covers a killed process. What a power cut damages, the checksums find. */
    sql_script(store, "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY");

    guint64 version = format_of(store);
    if (version == 0 && store->mode == STORE_UPDATE)
        create_schema(store);
    else if (version == 0 || version > SCHEMA_VERSION)
        store_fail_damaged(store, version ? "it has an unknown format" : "it is empty");
    else if (version < SCHEMA_VERSION && store->mode == STORE_UPDATE)
        migrate(store, version);
    read_meta(store);
}

static bool attach(Store *store, GError **error)
{
    if (!lock_file(store, error) || !check_owner(store, error))
        return false;
    start_sqlite(store);
    return store_succeeded(store, error);
}

static void stop_sqlite(Store *store)
{
    store_free_rows(store);
    g_clear_pointer(&store->records, records_free);
    g_clear_pointer(&store->facts_memory, arena_free);
    g_clear_pointer(&store->statements, g_hash_table_unref);
    g_clear_pointer(&store->db, sqlite3_close);
    g_clear_error(&store->failure);
    g_free((char *)store->origin.root);
    store->origin = (Origin){0};
    store->is_damaged = store->is_indexing = false;
}

bool store_recover(Store *store)
{
    if (!store->is_damaged || store->mode != STORE_UPDATE)
        return false;
    g_autofree char *message = g_strdup(store->failure->message);
    g_autofree char *aside = g_strconcat(store->path, ".corrupt", NULL);
    stop_sqlite(store);
    g_autoptr(GError) error = NULL;
    if (rename(store->path, aside) == 0) {
        g_printerr("exitlint: warning: %s; it is now %s, and a new one is being built\n", message, aside);
        close(store->lock);
        if (attach(store, &error))
            return true;
    }
    if (!store->failure)
        store->failure = g_error_new(EXITLINT_ERROR, 0, "%s", error ? error->message : message);
    return false;
}

Store *store_open(const char *path, StoreMode mode, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    g_autofree char *here = g_get_current_dir();
    /* An absolute name cannot be one that SQLite treats specially, such as ":memory:". */
    store->path = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
    store->cache_folder = g_strconcat(store->path, "-pch", NULL);
    store->mode = mode;
    store->lock = -1;
    if (mode == STORE_UPDATE && !make_folder(store, error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    if (attach(store, &failure) || store_recover(store))
        return g_steal_pointer(&store);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    stop_sqlite(store);
    if (store->lock >= 0)
        close(store->lock);
    g_free(store->path);
    g_free(store->cache_folder);
    g_free(store);
}

const char *store_root(const Store *store)
{
    return store->origin.root;
}

guint64 store_flags_digest(Store *store)
{
    return meta_get(store, "flags_digest");
}

guint64 store_digest(const Store *store)
{
    return store->digest;
}

const char *store_cache_folder(const Store *store)
{
    return store->cache_folder;
}

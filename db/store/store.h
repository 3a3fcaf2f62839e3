/* The database: the facts of every unit, and the results of the last analysis. docs/database.md has the
 * schema. analyzer/index fills it through db/store/store_index.h; this is what the commands read. */
#pragma once

#include "db/facts/record.h"
#include "db/results/results.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   /* it must exist, and is not changed */
    STORE_UPDATE, /* it is created or migrated if need be; a new folder for it ignores itself for git */
} StoreMode;

/* Opens the database, and keeps other runs waiting until store_close. With STORE_UPDATE a corrupt one is set
 * aside and an empty one takes its place. That, and having to wait, is said on standard error. NULL with
 * `error` set for a file that is not ours or is from a newer version, which is left untouched. */
Store *store_open(const char *path, StoreMode mode, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Damage can also come to light later. After a call has failed, this says whether damage was the cause; if
 * so, it has set the file aside with a warning and left `store` empty, and the caller starts over. */
bool store_recover(Store *store);

/* Whether it awaits a migration, as only one that is open for reading can. */
bool store_has_older_format(Store *store);

/* The project root when the database was last indexed, or NULL. The store owns it. */
const char *store_root(const Store *store);

/* Loads every unit that has facts and is not unchecked. The store owns them, until it is closed or this is
 * called again. */
const Facts *store_load_facts(Store *store, GError **error);

/* Changes whenever the facts do, or a unit's problem, or a file that holds the word "exitlint". It is cheap.
 * Source text can change without changing it, as when a comment is reworded. */
guint64 store_digest(const Store *store);
/* Of which facts go with which flags, since flags say which units are built together. */
guint64 store_flags_digest(Store *store);

/* Replaces `unit_count` and `problems` in `results` with those of the last indexing. */
bool store_describe_units(Store *store, Results *results, GError **error);

/* The same, for results that the rules did not finish: each unit with facts is unchecked, for `cause`. */
bool store_describe_unjudged(Store *store, Results *results, const char *cause, GError **error);

/* The stored paths (char *, sorted) of the sources and headers that hold the word "exitlint", and so may have
 * suppression comments. The caller frees the array. */
GPtrArray *store_marked_files(Store *store, GError **error);

/* Likewise of every file that a unit read. A failure shows in the next call that takes an error. */
GPtrArray *store_read_files(Store *store);

/* The summaries that were added under this digest, end to end; the caller frees them. They are empty if the
 * digest is another, or if so many were added since the first that it pays to start again. NULL with `error`
 * set on failure. `digest` is the caller's, of all that they depend on besides the facts. */
GBytes *store_load_summaries(Store *store, guint64 digest, GError **error);

/* Puts `added` after `earlier`, which store_load_summaries gave. store_save_results or
 * store_save_summaries commits them. Until an analysis ends (`is_whole`), all count as the first. */
void store_add_summaries(Store *store, guint64 digest, GBytes *earlier, GBytes *added, bool is_whole);
bool store_save_summaries(Store *store, GError **error);

/* Keeps `results` in place of the last ones. `digest` is the caller's, of all that they depend on. */
bool store_save_results(Store *store, const Results *results, guint64 digest, GError **error);

/* The stored path of the configuration that was found for the results, or NULL. store_save_results commits
 * it. The caller frees what it gets. */
void store_note_configuration(Store *store, const char *path);
char *store_configuration(Store *store);

/* Notes that the saved results are of today's facts, and of this command line, which is the caller's to
 * interpret. store_request gives a copy of it, or NULL. */
bool store_save_request(Store *store, const char *request, GError **error);
char *store_request(Store *store);

/* Whether the facts have changed since then. */
bool store_is_reindexed(Store *store);

/* Whether there are saved results, and the facts are still theirs. A release that noted no request cannot
 * tell, and is trusted. */
bool store_has_facts_of_results(Store *store);

/* Whether the saved results have this digest. */
bool store_has_results(const Store *store, guint64 digest);

/* The saved results, which the caller frees. NULL with `error` set when there are none. */
Results *store_load_results(Store *store, GError **error);

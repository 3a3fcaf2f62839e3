/* The side of the database that indexing uses: files, units and precompiled headers.
 *
 * The store keeps these rows in memory and owns them. A failure is remembered, makes later calls do nothing,
 * and comes out of store_commit. */
#pragma once

#include "db/store/store.h"

/* Reads the rows. Call it before anything else here. */
bool store_read_rows(Store *store, GError **error);

/* Makes all changes since the last commit permanent, or none of them. */
bool store_commit(Store *store, GError **error);

/* The folder beside the database that holds its precompiled headers. It may not exist. */
const char *store_cache_folder(const Store *store);

typedef struct {
    guint32 id;
    char *path;
    guint64 stamp;  /* of size, inode and times when `hash` was taken, or 0 */
    guint64 hash;   /* of the content, or 0 if the file is absent */
    bool is_marked; /* holds the word "exitlint" */
} StoredFile;

/* StoredFile *, indexed by id, with NULL in the gaps. */
const GPtrArray *store_files(const Store *store);
StoredFile *store_find_file(const Store *store, const char *path);
void store_save_file(Store *store, const StoredFile *file);

/* What a parse read. It is current while `digest` is the sum of input_digest over the files. */
typedef struct {
    GArray *files; /* guint32, ascending */
    guint64 digest;
} Inputs;

/* What a parse produced. */
typedef struct {
    const GArray *inputs;  /* Input */
    const GArray *records; /* Record */
} Parsed;

typedef struct {
    gint64 id;
    char *name;   /* of its files in the cache folder */
    GBytes *plan; /* for analyzer/index to choose by; NULL once it is retired */
    Inputs inputs;
    guint64 facts_digest;
} StoredHeader;

const GPtrArray *store_headers(const Store *store);
StoredHeader *store_add_header(Store *store, const char *name, GBytes *plan, const Parsed *parsed);

/* No further unit will use it. Its facts stay for as long as some unit has them. */
void store_retire_header(Store *store, StoredHeader *header);

typedef enum { STATE_NEW, STATE_COMPLETE, STATE_INCOMPLETE, STATE_FAILED, STATE_SKIPPED } UnitState;

typedef struct {
    gint64 id;
    char *path, *target; /* with flags_digest, its identity */
    guint64 flags_digest;
    UnitState state;
    char *cause;       /* of an incomplete, failed or skipped state */
    bool is_unchecked; /* is out of date, and was not parsed again */
    StoredHeader *header;
    Inputs inputs;
    guint64 facts_digest;
} StoredUnit;

static inline bool unit_has_facts(const StoredUnit *unit)
{
    return unit->state == STATE_COMPLETE || unit->state == STATE_INCOMPLETE;
}

/* The facts of an unchecked unit are of another text. They are kept only in case that text comes back. */
static inline bool unit_is_usable(const StoredUnit *unit)
{
    return unit_has_facts(unit) && !unit->is_unchecked;
}

/* StoredUnit *, in no order. */
const GPtrArray *store_units(const Store *store);
StoredUnit *store_add_unit(Store *store, const char *path, const char *target, guint64 flags_digest);

/* Removes, and frees, every unit that is not in the set `kept`. */
void store_keep_units(Store *store, GHashTable *kept);

/* Gives a unit its facts. With a `cause` it is incomplete. */
void store_set_facts(Store *store, StoredUnit *unit, StoredHeader *header, const Parsed *parsed,
                     const char *cause);

/* Takes a unit's facts away. `state` is STATE_FAILED or STATE_SKIPPED. */
void store_set_problem(Store *store, StoredUnit *unit, UnitState state, const char *cause);
void store_set_unchecked(Store *store, StoredUnit *unit, bool is_unchecked);

/* What a database was indexed from. Shards belong together when all but `root` and `shard` agree. */
typedef struct {
    const char *root;
    guint shard, shard_count; /* both 0 for a whole project */
    guint64 project_digest;   /* of every unit's identity, in whichever shard */
    guint64 extractor;        /* identifies the code that made the records */
} Origin;

/* Starts an indexing. The facts of another extractor are dropped. */
void store_begin_index(Store *store, const Origin *origin);

/* Ends it: collects what no unit refers to, and brings store_digest and the tables for people up to date. */
void store_end_index(Store *store);

/* Replaces the units of `store` with those of the databases at `paths`, which ends in NULL. They must be all
 * the shards of one project, each once; otherwise `store` is left as it was. */
bool store_merge(Store *store, const char *const *paths, GError **error);

/* The journal's bytes: a row of entries, each of which refers only to earlier ones.
 *
 * One function describes each structure for both directions. `pass_x(codec, x)` writes x and returns it, or
 * ignores it and returns what it reads. Either way it mixes the value into the codec's digest, so that a
 * digest cannot leave out a part of what is stored. */
#pragma once

#include "db/base/bytes.h"
#include "rules/engine/solver/question.h"

typedef enum {
    ENTRY_SYM,
    ENTRY_FUNCTION,
    ENTRY_PROGRAMS,
    ENTRY_NAMES,
    ENTRY_RANGE,
    ENTRY_TERM,
    ENTRY_TRACE,
    ENTRY_LEAK,
    ENTRY_READ,
    ENTRY_RUN, /* of a function, or of a search */
    ENTRY_KIND_COUNT,
} EntryKind;

typedef struct {
    const void *item; /* NULL until it is read */
    guint64 digest;
    guint32 start; /* of its head, in the earlier bytes */
    EntryKind kind;
} Entry;

struct Journal {
    Solver *solver;
    Reader earlier;
    GString *added;
    GString *drafts;     /* the entries that are being written, innermost last */
    GArray *entries;     /* Entry, by number; 0 stands for NULL */
    GHashTable *runs;    /* a run's key to the number of its latest entry */
    GHashTable *numbers; /* an item that has no `entry` field to its number */
    GHashTable *leaks;   /* a digest to its Leak * */
    guint computed, reused;
};

/* One entry that is being read or written. */
typedef struct {
    Journal *journal;
    Solver *solver;
    bool is_reading;
    Reader reader;
    guint32 number; /* reading: the entry's */
    gsize start;    /* writing: in `drafts` */
    guint64 digest;
} Codec;

/* Lists the earlier entries, and the runs among them by the key that each starts with. */
void entries_index(Journal *journal);

/* Starts to read the latest earlier run with this key, after the key. False if there is none. */
bool codec_open_run(Journal *journal, guint64 key, Codec *codec);
Codec codec_writing(Journal *journal);

/* Adds what was written as an entry, and returns its number. */
guint32 codec_finish(Codec *codec, EntryKind kind, const void *item);

/* Makes the reading fail unless `is_sound`. Returns whether all is well so far. */
bool codec_require(Codec *codec, bool is_sound);

void codec_mix(Codec *codec, guint64 value); /* into the digest alone */

guint64 pass_number(Codec *codec, guint64 number);
guint32 pass_index(Codec *codec, guint32 index, guint64 limit); /* below `limit` */
guint32 pass_count(Codec *codec, guint32 count);                /* of the items that follow */
gint64 pass_signed(Codec *codec, gint64 number);
guint64 pass_key(Codec *codec, guint64 key);
const char *pass_text(Codec *codec, const char *text); /* what is read lies in the earlier bytes */

/* The array to go through: `items` when writing, and a new one of `size` bytes when reading. */
void *pass_array(Codec *codec, const void *items, gsize size);
#define PASS_ARRAY(codec, Type, items, count)                                                                \
    ((Type *)pass_array(codec, items, sizeof(Type) * (gsize)(count)))

/* Passes the content of an item. `item` is NULL when reading. */
typedef const void *Pass(Codec *codec, const void *item);

/* A reference to an item, or NULL, that has an entry of its own and so is stored once. `slot` finds where an
 * item keeps its entry's number; without it, the journal keeps that. */
typedef struct {
    EntryKind kind;
    Pass *pass;
    guint32 *(*slot)(const void *item);
} Shared;
const void *pass_shared(Codec *codec, const Shared *shared, const void *item);

/* names.c: what the codebase has. The digest is that of digest.h. */
Sym *pass_sym(Codec *codec, Sym *sym);
Function *pass_function(Codec *codec, Function *function);
ProgramSet pass_programs(Codec *codec, ProgramSet programs);
const Op *pass_op(Codec *codec, const Function *function, const Op *op);
const char *const *pass_names(Codec *codec, const char *const *names);

/* values.c */
const Range *pass_range(Codec *codec, const Range *range);
const Term *pass_term(Codec *codec, const Term *term);
const Term *const *pass_terms(Codec *codec, const Term *const *terms, guint count);
const Trace *pass_trace(Codec *codec, const Trace *trace);

/* summary.c */
Leak *pass_leak(Codec *codec, Leak *leak);
void pass_exception(Codec *codec, Exception *exception);

/* Returns the digest of what callers can read off the summary. */
guint64 pass_summary(Codec *codec, Summary *summary);

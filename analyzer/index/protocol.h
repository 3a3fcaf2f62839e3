/* What the indexer and a worker say to each other, over a socket that is the worker's standard input.
 *
 * The worker first sends worker_identity(), then answers each request with one reply. Its only argument,
 * if it has one, is the number of a descriptor from overlay_share. */
#pragma once

#include "db/base/bytes.h"
#include "db/facts/record.h"

/* Differs between builds whose workers could extract different facts. */
guint64 worker_identity(void);

/* The endings of a precompiled header's files: its source, clang's file, and what a worker knows of it. */
#define PCH_SOURCE ".h"
#define PCH_BINARY ".pch"
#define PCH_SUMMARY ".summary"

typedef enum {
    JOB_PARSE,      /* extract a unit's facts */
    JOB_SCAN,       /* only preprocess it, to learn which headers it has and what it means */
    JOB_PRECOMPILE, /* build a precompiled header and extract its facts */
} JobKind;

/* Units may share a precompiled header though they differ in such a flag: a -D or -U of a name that is not
 * reserved, or an -I of a folder that is not the system's. A worker proves that the header does not see it.
 */
bool is_own_macro_flag(const char *flag);
bool is_own_folder_flag(const char *flag);

/* Where the parser starts to read a text, or goes on after an #include. */
typedef struct {
    guint64 text; /* stands for a file, or for one inclusion of a file that has no guard */
    guint64 offset;
} Segment;

typedef struct {
    JobKind kind;
    const char *root;
    const char *source; /* a unit's real path; for a precompiled header, that of a unit to try it on */
    const char *link;   /* the symbolic link to open the source by, or "" */
    const char *language;
    GPtrArray *arguments, *forced; /* as in Flags */
    const char *header;            /* the precompiled header to use, less the ending; or "" */
    const char *output, *includes; /* of a new precompiled header: its path, and its directives */
    guint64 meaning;      /* from the unit's scan; with `header`, the parse must arrive at the same */
    GArray *order;        /* Segment: from the same scan */
    GArray *known_errors; /* guint64: errors that have been seen without a precompiled header */
} Request;

/* A header of a unit. Two units that agree on `identity` have preprocessed it alike, with all that it
 * includes.
 */
typedef struct {
    guint64 identity;
    guint32 weight;        /* an estimate of the work that its own text takes */
    const char *directive; /* the line that includes it in a precompiled header; "" if none can */
} ScannedHeader;

typedef struct {
    const char *failure; /* why there is nothing else here, or "" */
    const char *cause;   /* the first parse error, or "" */
    bool used_header;
    bool blames_header; /* it went unused for a reason that other units may well share */
    GArray *inputs;     /* Input */
    GArray *records;    /* Record */
    GArray *errors;     /* guint64, from a parse without a precompiled header */
    guint64 meaning;
    GArray *headers; /* ScannedHeader, in the order in which they start */
    GArray *order;   /* Segment */
    guint64 parse_microseconds, extract_microseconds;
} Reply;

/* Both return false or NULL when the other side is gone. */
bool message_send(int socket, const GByteArray *message);
GByteArray *message_receive(int socket);

GByteArray *request_encode(const Request *request);
GByteArray *reply_encode(const Reply *reply);

/* What is decoded points into the message. Clear it whatever the result. */
bool request_decode(const GByteArray *message, Request *request);
bool reply_decode(const GByteArray *message, Reply *reply);
void request_clear(Request *request);
void reply_clear(Reply *reply);

/* What is read points into the reader's bytes. */
void put_block(GByteArray *bytes, const void *data, gsize size);
const void *read_block(Reader *reader, gsize *size);
void put_words(GByteArray *bytes, const GPtrArray *words);
GPtrArray *read_words(Reader *reader);

/* Arrays of guint64 and of Input. NULL is written as an empty one. */
void put_hashes(GByteArray *bytes, const GArray *hashes);
void put_inputs(GByteArray *bytes, const GArray *inputs);
GArray *read_hashes(Reader *reader);
GArray *read_inputs(Reader *reader);
bool hashes_contain(const GArray *hashes, guint64 hash);
void hashes_sort(GArray *hashes);
bool sorted_hashes_contain(const GArray *hashes, guint64 hash);

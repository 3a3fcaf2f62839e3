/* The currency between extraction, the database and the engine.
 *
 * A unit's facts are a set of records. A record is immutable and named by the hash of its content, so one
 * that many units produce is stored once. db/facts/facts.h says what the bytes mean. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The identity of a function, variable, field, type or file across units. Never 0. */
typedef guint64 Key;

typedef enum { RECORD_SYMBOL, RECORD_BODY } RecordKind;

typedef struct {
    RecordKind kind;
    guint32 size;
    Key key;      /* several records may share a key: two programs can each define `init` */
    guint64 hash; /* of kind, key and data */
    const guint8 *data;
} Record;

/* A file as one parse saw it. */
typedef struct {
    const char *path;
    guint64 hash;
} Input;

guint64 input_digest(const char *path, guint64 hash);

/* Indices into Facts.records. */
typedef struct {
    const guint32 *items;
    guint count;
} RecordList;

/* The bits of a digest of flags that have a meaning. */
enum {
    FLAGS_FOR_SHARED_OBJECT = 1 << 0, /* they make code fit for one, as -fPIC does */
    FLAGS_OF_SHARED_TARGET = 1 << 1,  /* they have the macro that CMake defines in a target that is one */
};

typedef struct {
    const char *path;   /* stored path of the source file */
    const char *target; /* the CMake, Meson or Automake target that its object path names, or NULL */
    guint64 flags;      /* a digest of its flags */
    RecordList own;
    RecordList shared; /* from its precompiled header; units that share one have the same `items` pointer */
} FactUnit;

/* Everything known about a project. A read-only view: whoever loads it owns the memory. Every record belongs
 * to a unit and appears once; units are sorted by path, then target. */
typedef struct {
    const Record *records;
    guint record_count;
    const FactUnit *units;
    guint unit_count;
} Facts;

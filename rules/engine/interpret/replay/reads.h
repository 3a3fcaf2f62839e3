/* All that replays learn about the codebase, each thing once.
 *
 * A search is a function of where it starts and of what it reads. So code in a replay either gets a thing
 * through `reads_get`, or says there that it is about to look at it. */
#pragma once

#include "rules/engine/solver/question.h"

typedef enum {
    READ_BODY,    /* all that digest.h covers for a run of `function`, and what its models call */
    READ_WRITES,  /* of `function` */
    READ_STORED,  /* in `sym` */
    READ_INITIAL, /* the content of the address `term` at the start */
    READ_LOCK,    /* what lock_identity.h knows of the symbols in `term` */
    READ_ANSWER, /* to `function`'s question of kind `number`: about `other`, `sym`, `type`, `term` and `site`
                  */
    READ_VIRTUAL, /* the targets of method `sym` below `type` */
    READ_REACHES, /* whether `function` can call `other` */
    READ_USERS,   /* whether `function` has many */
    READ_LIST,    /* whether the pointer `sym`, which `function` tests, is the head of a list */
    /* These can leave a trace in the engine, such as a new summary. */
    READ_SUMMARY,  /* of `function` */
    READ_SHAPE,    /* of `function` */
    READ_WITHIN,   /* ran_within, for the event (`other`, `number`) and the point (`function`, `site`) */
    READ_ALREADY,  /* already_ran, likewise */
    READ_UNLOCKED, /* zero_means_unlocked, of `function` */
    READ_DONE,     /* thread_says_done, of `function`, the lock `term`, the flag `sym` and `range` */
    READ_KIND_COUNT,
} ReadKind;

typedef struct Shape Shape;

/* What is read. */
typedef struct {
    ReadKind kind;
    guint32 number, site;
    Function *function, *other;
    Sym *sym, *type;
    const Term *term;
    const Range *range;
} Topic;

typedef struct {
    Topic topic;
    union {
        Answer answer; /* READ_ANSWER, READ_VIRTUAL and READ_SUMMARY */
        const Stored *stored;
        const Term *term;
        Shape *shape;
        guint number; /* a truth or an Order */
    };
    guint64 digest; /* of all that can be read off it */
    guint32 list;   /* the last that it was put on */
    guint32 entry;  /* in the journal, or 0 */
} Read;

/* Fills in what the read's topic comes to, and its digest. */
typedef void Oracle(Read *read, void *data);

typedef struct {
    Terms *terms;
    Oracle *oracle;
    void *data;
    Arena *arena;
    KeyMap by_topic;
    GPtrArray *list; /* Read *: those since reads_start_list, each once, in order */
    guint32 list_count;
} Reads;

Reads reads_new(Terms *terms, Oracle *oracle, void *data);
void reads_clear(Reads *reads);
void reads_start_list(Reads *reads);

/* Asks the oracle the first time, and keeps to that answer. The result lasts until reads_clear. */
Read *reads_get(Reads *reads, Topic topic);

/* The kinds of evidence. rules/support/verdict.c weighs them. */
#pragma once

/* What a path rests on, other than the code itself. Each kind is a reason why it may not be real. A value
 * is a set of kinds, in 64 bits. */
typedef enum {
    EVIDENCE_MODEL = 1 << 0,        /* a model says only that the function can do this */
    EVIDENCE_VIRTUAL = 1 << 1,      /* one of several overriders */
    EVIDENCE_POINTER = 1 << 2,      /* one of several functions that a pointer can hold */
    EVIDENCE_OWNER = 1 << 3,        /* a shared object's last owner goes away here */
    EVIDENCE_SYSTEM = 1 << 4,       /* thrown in a system header */
    EVIDENCE_WIDE = 1 << 5,         /* one of very many targets */
    EVIDENCE_IMPORT = 1 << 6,       /* known only from what a shared object imports */
    EVIDENCE_UNSEEN_THROW = 1 << 7, /* thrown from a catch clause that no known exception enters */
    EVIDENCE_ALLOWED_FOR = 1 << 8,  /* the code seems to guard against it, as count() does before at() */
    /* A witness has only those above. The second look and the rules add these; verdict.c says what each
       means. */
    EVIDENCE_BY_TYPE = 1 << 9,
    EVIDENCE_MANY_OWNERS = 1 << 10,
    EVIDENCE_OTHER_OBJECT = 1 << 11,
    EVIDENCE_GUESSED_TAKE = 1 << 12,
    EVIDENCE_KEPT_HOLD = 1 << 13,
    EVIDENCE_GUARDED = 1 << 14,
    EVIDENCE_MANY_GUARDS = 1 << 15,
    EVIDENCE_INVARIANT = 1 << 16,
    EVIDENCE_CHANGED = 1 << 17,
    EVIDENCE_NEVER_STORED = 1 << 18,
    EVIDENCE_BAD_VALUE = 1 << 19,
    EVIDENCE_FIRST_USE = 1 << 20,
    EVIDENCE_RAN_BEFORE = 1 << 21,
    EVIDENCE_AT_ONCE = 1 << 22,
    EVIDENCE_THREAD_DONE = 1 << 23,
    EVIDENCE_NO_CALLER = 1 << 24,
    EVIDENCE_NOT_REPLAYED = 1 << 25,
    EVIDENCE_STUB = 1 << 26,
    EVIDENCE_GUESSED_USE = 1 << 27,
    EVIDENCE_LIBRARY_OWN = 1 << 28,
    EVIDENCE_UNSEEN_RELEASE = 1 << 29,
    EVIDENCE_UNSEEN_LOCK = 1 << 30,
    EVIDENCE_HANDLER_ORDER = 1U << 31,
    /* A replay's tests have only those above. */
    EVIDENCE_LOAD_ORDER = 1ULL << 32,
    EVIDENCE_LINKAGE = 1ULL << 33,
    EVIDENCE_UNSEEN_USE = 1ULL << 34,
    EVIDENCE_RELOCK_REFUSED = 1ULL << 35,
    EVIDENCE_STILL_BLOCKED = 1ULL << 38,
    EVIDENCE_OTHER_WAKER = 1ULL << 39,
    EVIDENCE_NOT_STOPPED = 1ULL << 40,
    EVIDENCE_BRIEF_WAIT = 1ULL << 41,
    EVIDENCE_CALL_ORDER = 1ULL << 44,
    EVIDENCE_SEPARATE_TESTS = 1ULL << 45,
    EVIDENCE_UNCAUGHT = 1ULL << 46,
    EVIDENCE_OTHER_THREAD = 1ULL << 50,
    EVIDENCE_OTHER_OWNER = 1ULL << 51,
    EVIDENCE_JOIN_RELIED_ON = 1ULL << 52,
    EVIDENCE_JOIN_REFUSED = 1ULL << 53,
    EVIDENCE_UNLOADED = 1ULL << 54,
    EVIDENCE_LINKED_IN = 1ULL << 55,
    EVIDENCE_STAYS_LOADED = 1ULL << 56,
    EVIDENCE_NO_SHUTDOWN = 1ULL << 57,
    EVIDENCE_TWO_THREADS = 1ULL << 59,
    EVIDENCE_OUTER_LOCK = 1ULL << 60,
    EVIDENCE_SAME_OBJECTS = 1ULL << 61,
} Evidence;

/* A take behind one of these is a guess, and no ground for a deadlock among locks. */
enum { EVIDENCE_GUESSED_TARGET = EVIDENCE_WIDE | EVIDENCE_POINTER | EVIDENCE_OWNER };

/* An exception with one of these is not known to be thrown at all. */
enum { EVIDENCE_GUESSED_THROW = EVIDENCE_UNSEEN_THROW | EVIDENCE_ALLOWED_FOR };

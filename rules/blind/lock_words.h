/* Whether a name reads like taking or releasing a lock. This is only ever a reason to ask the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { READS_LIKE_NOTHING, READS_LIKE_TAKE, READS_LIKE_RELEASE } LockSense;

typedef struct {
    LockSense sense;
    const char
        *family;   /* interned: the name without its verb and mode, the same for a take and its release */
    guint pairs;   /* a take goes with a release of its family that shares one of these bits */
    bool has_noun; /* it has a word such as "lock" or "mutex" */
    bool is_plain; /* it ends in the verb "lock", and so needs no release to be believed */
    bool is_shared, is_try;
} LockWords;

/* `name` is qualified. A lock on a file, on pages or on pixels reads like nothing. */
LockWords lock_words(const char *name);

/* Whether it has a word such as "mutex". */
bool names_a_lock(const char *name);

/* Whether it has a verb such as "init" or "destroy". */
bool names_upkeep(const char *name);

/* Whether it is such as ScopedLock or MutexLocker. */
bool names_a_guard(const char *class_name);

/* Whether it is such as flock, whose lock ends with the process. */
bool names_a_file_lock(const char *name);

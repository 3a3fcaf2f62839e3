/* Whether a thread that is at a lock will stay there. The kernel says what each thread waits for. */
#pragma once

#include "analyzer/confirm/gdb/gdb.h"

/* What the looks at one thread have shown. It starts as zeros. */
typedef struct {
    guint thread;   /* the kernel's id */
    guint64 futex;  /* what it waits on with no time limit, or 0 */
    bool is_trying; /* it spins, or sleeps and wakes */
    bool is_alone;  /* no other thread of its process runs, or will wake by itself */
    guint64 wakings;
    guint streak; /* of looks that found it stuck at the lock */
    guint alone_streak;
    bool is_held_elsewhere; /* the mutex is another thread's */
} Blocking;

/* The first half of a look, while the thread runs. */
void blocking_sense(Blocking *blocking, guint kernel_thread);

/* The second half, when it has stopped. `is_spin_lock` if it is inside the library's. Returns whether it is
 * certain that the thread never gets the lock. */
bool blocking_judge(Blocking *blocking, Gdb *gdb, guint thread, bool is_at_lock, bool is_spin_lock);

/* When time is up: whether it has been stuck there for the last looks, on a lock that no other thread is
 * known to hold. */
bool blocking_has_lasted(const Blocking *blocking);

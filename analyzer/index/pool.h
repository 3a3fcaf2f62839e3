/* Worker processes, each with one job at a time. They start when first needed, and die with this process. */
#pragma once

#include "analyzer/index/protocol.h"
#include "db/base/overlay.h"

typedef struct {
    const char *program; /* NULL: the exitlint-worker beside this executable, or installed with it */
    guint count;
    guint seconds, megabytes; /* for one job */
    const char *root;
    const Overlay *overlay; /* what the workers see in place of the disk; may be NULL */
} PoolOptions;

typedef struct Pool Pool;

Pool *pool_new(const PoolOptions *options);
void pool_free(Pool *pool); /* abandons any running job */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

bool pool_has_room(const Pool *pool);
bool pool_is_idle(const Pool *pool);

/* There must be room. `tag` comes back with the result. */
bool pool_submit(Pool *pool, const Request *request, void *tag, GError **error);

typedef struct {
    void *tag; /* NULL if the deadline came first */
    JobKind kind;
    Reply reply;     /* its `failure` also tells of a worker that crashed or passed a limit */
    bool is_lost;    /* the worker did not answer */
    GByteArray *raw; /* what `reply` points into */
} JobResult;

/* Waits for a job to end, or for `deadline` on the monotonic clock. False when a worker cannot start. */
bool pool_wait(Pool *pool, gint64 deadline, JobResult *result, GError **error);
void outcome_clear(JobResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobResult, outcome_clear)

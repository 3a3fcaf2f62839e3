/* Sees what libclang asks of the file system, and can answer in its place.
 *
 * libclang tells which files it included, but not where else it looked. So the worker defines the C library's
 * functions that take a path, and the dynamic linker binds libclang's calls to these. */
#pragma once

#include "analyzer/extract/worker/mount.h"
#include "db/base/arena.h"

#include <stdbool.h>

typedef enum { ACCESS_TEST, ACCESS_READ, ACCESS_LIST } AccessKind;

typedef struct {
    const char *path; /* as it was spelled */
    AccessKind kind;
    unsigned mode; /* of what the path leads to, as in `struct stat`; 0 if the call failed */
} Access;

typedef struct {
    Arena *arena;     /* for the paths */
    GArray *accesses; /* Access */
} Watch;

/* Between the two, this thread's calls are added to `watch`. */
void watch_start(const Watch *watch);
void watch_stop(void);

/* From now on `mount` answers all the reads of this process, or the disk if it is NULL. That is not only
 * while a watch lasts, as libclang reads a precompiled header's sources when it first needs them. */
void watch_mount(Mount *mount);

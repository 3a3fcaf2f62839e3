/* One shared object, as its own file describes it. */
#pragma once

#include "db/facts/library.h"

typedef struct {
    Library *library; /* with its exports and imports; owned until the caller takes it */
    char *file;       /* absolute */
    guint32 target;   /* machine, word size and byte order: equal in objects that can share a process */
    char *soname, *rpath, *runpath; /* each may be NULL */
    GPtrArray *needed;              /* char *: DT_NEEDED, in order */
} SharedObject;

/* NULL with `error` set, naming the file and what it is instead, unless it is a whole ELF shared object. */
SharedObject *shared_object_read(const char *path, GError **error);
void shared_object_free(SharedObject *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedObject, shared_object_free)

void library_free(Library *library);

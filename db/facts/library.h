/* Facts about a shared object, read from its dynamic section. analyzer/binary builds them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;    /* as the linker spells it */
    char *version; /* NULL if unversioned */
    bool is_function;
    bool is_strong;        /* neither weak nor unique */
    bool is_self_imported; /* the object reaches its own copy through the dynamic linker */
} LibraryExport;

typedef struct {
    char *path;         /* stored path */
    bool is_named;      /* given by the user, not only needed by another */
    bool is_system;     /* not named, and found in one of the system's library folders */
    bool stays_loaded;  /* dlclose leaves it: linked with -z nodelete, or it binds a unique symbol */
    GPtrArray *needed;  /* Library *, not owned: the ones found for DT_NEEDED */
    GPtrArray *exports; /* LibraryExport *, sorted by name */
    GPtrArray *imports; /* char *, sorted */
} Library;

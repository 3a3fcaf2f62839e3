/* An object may exit if it imports a fatal function, or a function of a needed object that may exit. Objects
 * that merely come with the system do not count: most large libraries need one that imports exit() somewhere,
 * and that says little about the call at hand. Their known fatal functions have rows. */
#include "rules/models/imports.h"

#include "db/facts/facts.h"
#include "rules/models/linker_name.h"

struct Imports {
    Arena *arena;
    GHashTable *by_library;  /* Library * to ImportedExit * */
    GHashTable *by_function; /* Key * to ImportedExit * */
};

/* exit() says the most, then whatever always calls it. Zero says nothing. */
static guint strength_of(const Action *action, const char *name)
{
    if (!action || action->ending == ENDING_ABRUPT)
        return 0;
    return 1 + action->always + 2 * (action->ending == ENDING_EXIT) + (strcmp(name, "exit") == 0);
}

static void add_exit(Imports *imports, const Library *library, ImportedExit imported)
{
    imported.library = library->path;
    g_hash_table_insert(imports->by_library, (void *)library,
                        arena_copy(imports->arena, &imported, sizeof imported));
}

static void judge_own_imports(Imports *imports, const Library *library, Models *models)
{
    guint best = 0;
    for (guint i = 0; i < library->imports->len; i++) {
        g_autofree char *name = linker_name_qualified(library->imports->pdata[i]);
        const Action *action = model_action(models_find(models, name, NULL), ACTION_EXIT);
        if (!action || strength_of(action, name) <= best)
            continue;
        best = strength_of(action, name);
        add_exit(imports, library,
                 (ImportedExit){.importer = library->path,
                                .fatal = arena_string(imports->arena, name),
                                .ending = action->ending});
    }
}

static int compare_to_export(const void *name, const void *element)
{
    return strcmp(name, (*(LibraryExport *const *)element)->name);
}

static bool exports_function(const Library *library, const char *name)
{
    const GPtrArray *exports = library->exports;
    LibraryExport *const *found =
        exports->len ? bsearch(name, exports->pdata, exports->len, sizeof(void *), compare_to_export) : NULL;
    return found && (*found)->is_function;
}

static bool calls_into(const Library *library, const Library *needed)
{
    for (guint i = 0; i < library->imports->len; i++)
        if (exports_function(needed, library->imports->pdata[i]))
            return true;
    return false;
}

/* Returns whether the library gained an exit. */
static bool inherit_exit(Imports *imports, const Library *library)
{
    if (library->is_system || g_hash_table_contains(imports->by_library, library))
        return false;
    for (guint i = 0; i < library->needed->len; i++) {
        const ImportedExit *imported = g_hash_table_lookup(imports->by_library, library->needed->pdata[i]);
        if (imported && calls_into(library, library->needed->pdata[i])) {
            add_exit(imports, library, *imported);
            return true;
        }
    }
    return false;
}

/* A driver's own copy of malloc or operator new is not what the project's calls mean. */
static bool is_system_function(const GPtrArray *libraries, const char *name)
{
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        if (library->is_system && exports_function(library, name))
            return true;
    }
    return false;
}

static void index_functions(Imports *imports, const GPtrArray *libraries, const Library *library)
{
    ImportedExit *imported = g_hash_table_lookup(imports->by_library, library);
    for (guint i = 0; imported && i < library->exports->len; i++) {
        const LibraryExport *export = library->exports->pdata[i];
        Key key = key_of(0, export->name);
        if (export->is_function && !g_hash_table_contains(imports->by_function, &key) &&
            !is_system_function(libraries, export->name))
            g_hash_table_insert(imports->by_function, arena_copy(imports->arena, &key, sizeof key), imported);
    }
}

Imports *imports_new(const GPtrArray *libraries, Models *models)
{
    Imports *imports = g_new0(Imports, 1);
    imports->arena = arena_new();
    imports->by_library = g_hash_table_new(NULL, NULL);
    imports->by_function = g_hash_table_new(g_int64_hash, g_int64_equal);
    guint count = libraries ? libraries->len : 0;
    for (guint i = 0; i < count; i++)
        if (!((const Library *)libraries->pdata[i])->is_system)
            judge_own_imports(imports, libraries->pdata[i], models);
    for (bool changed = true; changed;) {
        changed = false;
        for (guint i = count; i-- > 0;)
            changed |= inherit_exit(imports, libraries->pdata[i]);
    }
    for (guint i = 0; i < count; i++)
        index_functions(imports, libraries, libraries->pdata[i]);
    return imports;
}

void imports_free(Imports *imports)
{
    if (!imports)
        return;
    g_hash_table_unref(imports->by_library);
    g_hash_table_unref(imports->by_function);
    arena_free(imports->arena);
    g_free(imports);
}

const ImportedExit *imports_find(const Imports *imports, Key function)
{
    return g_hash_table_lookup(imports->by_function, &function);
}

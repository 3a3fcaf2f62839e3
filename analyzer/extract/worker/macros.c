#include "analyzer/extract/worker/macros.h"

#include <string.h>
#include <xxhash.h>

#define MAX_NAME 256

struct Macros {
    Arena *arena;
    GHashTable *by_name;
    guint32 epoch; /* rises with each definition */
};

Macros *macros_new(void)
{
    Macros *macros = g_new(Macros, 1);
    *macros = (Macros){arena_new(), g_hash_table_new(g_str_hash, g_str_equal), 1};
    return macros;
}

void macros_free(Macros *macros)
{
    arena_free(macros->arena);
    g_hash_table_unref(macros->by_name);
    g_free(macros);
}

static void insert(Macros *macros, const Macro *macro)
{
    g_hash_table_insert(macros->by_name, (char *)macro->name,
                        arena_copy(macros->arena, macro, sizeof *macro));
    macros->epoch++;
}

/* Two system headers often define one macro with different spacing. */
static guint64 hash_without_spaces(const char *text, gsize size)
{
    guint64 hash = 0;
    for (gsize i = 0; i < size; i++)
        if (!g_ascii_isspace(text[i]))
            hash = hash * 1099511628211U + (guchar)text[i];
    return hash;
}

void macros_define(Macros *macros, const char *name, const char *text, gsize size, bool is_projects,
                   guint64 file, guint32 offset)
{
    Macro macro = {arena_string(macros->arena, name), "", .file = file, .offset = offset};
    macro.text_hash = is_projects ? XXH3_64bits(text, size) : hash_without_spaces(text, size);
    if (is_projects)
        macro.text = memcpy(arena_alloc(macros->arena, size + 1), text, size);
    insert(macros, &macro);
}

Macro *macros_find(const Macros *macros, const char *name)
{
    return g_hash_table_lookup(macros->by_name, name);
}

guint64 macros_hash(Macros *macros, Macro *macro)
{
    if (macro->epoch == macros->epoch)
        return macro->hash;
    macro->epoch = macros->epoch; /* which also ends a cycle */
    guint64 hash = macro->hash = macro->text_hash;
    for (const char *at = macro->text; *at;) {
        gsize length = 0;
        while (g_ascii_isalnum(at[length]) || at[length] == '_')
            length++;
        char name[MAX_NAME];
        *(char *)mempcpy(name, at, MIN(length, sizeof name - 1)) = '\0';
        Macro *inner = length ? macros_find(macros, name) : NULL;
        if (inner)
            hash = XXH3_64bits_withSeed(&hash, sizeof hash, macros_hash(macros, inner));
        at += MAX(length, 1);
    }
    return macro->hash = hash;
}

void macros_put(const Macros *macros, GByteArray *bytes)
{
    bytes_put_number(bytes, g_hash_table_size(macros->by_name));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, macros->by_name);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Macro *macro = value;
        bytes_put_string(bytes, macro->name);
        bytes_put_string(bytes, macro->text);
        bytes_put_key(bytes, macro->text_hash);
        bytes_put_key(bytes, macro->file);
        bytes_put_number(bytes, macro->offset);
    }
}

void macros_read(Macros *macros, Reader *reader)
{
    for (guint count = reader_count(reader); count > 0; count--) {
        Macro macro = {.name = reader_string(reader)};
        macro.text = reader_string(reader);
        macro.text_hash = reader_key(reader);
        macro.file = reader_key(reader);
        macro.offset = (guint32)reader_number(reader);
        insert(macros, &macro);
    }
}

#include "analyzer/outcomes/defines.h"

#include <string.h>

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define BLANKS " \t"

typedef struct {
    const char *file;
    guint first, last;
} Definition;

struct Defines {
    Checkout *checkout;
    GPtrArray *files;
    GHashTable *by_name; /* to a GArray of Definition */
};

/* The name that the line defines, or NULL. The caller frees it. */
static char *defined_name(const char *line)
{
    line += strspn(line, BLANKS);
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, BLANKS);
    if (!g_str_has_prefix(line, "define"))
        return NULL;
    line += strlen("define");
    line += strspn(line, BLANKS);
    return g_strndup(line, strspn(line, WORD));
}

static void read_definitions(Defines *defines, const char *file)
{
    const GPtrArray *lines = checkout_lines(defines->checkout, file);
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *name = defined_name(lines->pdata[i]);
        if (!name)
            continue;
        Definition definition = {file, i + 1, i + 1};
        while (definition.last < lines->len && g_str_has_suffix(lines->pdata[definition.last - 1], "\\"))
            definition.last++;
        GArray *namesakes = g_hash_table_lookup(defines->by_name, name);
        if (!namesakes) {
            namesakes = g_array_new(false, false, sizeof(Definition));
            g_hash_table_insert(defines->by_name, g_steal_pointer(&name), namesakes);
        }
        g_array_append_val(namesakes, definition);
    }
}

Defines *defines_read(Checkout *checkout, const GPtrArray *files)
{
    Defines *defines = g_new(Defines, 1);
    *defines =
        (Defines){checkout, g_ptr_array_new_with_free_func(g_free),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    for (guint i = 0; i < files->len; i++) {
        if (g_path_is_absolute(files->pdata[i]))
            continue;
        char *file = g_strdup(files->pdata[i]);
        g_ptr_array_add(defines->files, file);
        read_definitions(defines, file);
    }
    return defines;
}

void defines_free(Defines *defines)
{
    if (!defines)
        return;
    g_ptr_array_unref(defines->files);
    g_hash_table_unref(defines->by_name);
    g_free(defines);
}

static void add_named_in(const Defines *defines, const char *line, GHashTable *added, GArray *passages)
{
    for (line += strcspn(line, WORD); *line; line += strcspn(line, WORD)) {
        g_autofree char *name = g_strndup(line, strspn(line, WORD));
        line += strlen(name);
        GArray *namesakes = g_hash_table_lookup(defines->by_name, name);
        if (!namesakes || !g_hash_table_add(added, namesakes))
            continue;
        for (guint i = 0; i < namesakes->len; i++) {
            const Definition *definition = &g_array_index(namesakes, Definition, i);
            passages_add(passages, defines->checkout, definition->file, definition->first, definition->last);
        }
    }
}

void defines_add_named(const Defines *defines, GArray *passages)
{
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < passages->len; i++) {
        const Passage passage = g_array_index(passages, Passage, i);
        for (guint line = passage.first; line < passage.first + passage.count; line++)
            add_named_in(defines, checkout_line(defines->checkout, passage.file, line), added, passages);
    }
}

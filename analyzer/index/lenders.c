#include "analyzer/index/lenders.h"

#include <string.h>

struct Lenders {
    const GPtrArray *commands;
    FlagCleaner *cleaner;
    Language *languages; /* of each command's file */
    GHashTable *files;   /* those that have a command */
};

Lenders *lenders_new(const GPtrArray *commands, FlagCleaner *cleaner)
{
    Lenders *lenders = g_new(Lenders, 1);
    *lenders = (Lenders){commands, cleaner, g_new(Language, commands->len),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < commands->len; i++) {
        const CompileCommand *command = commands->pdata[i];
        lenders->languages[i] = language_of_file(command->file);
        g_hash_table_add(lenders->files, command->file);
    }
    return lenders;
}

void lenders_free(Lenders *lenders)
{
    g_free(lenders->languages);
    g_hash_table_unref(lenders->files);
    g_free(lenders);
}

/* Higher is nearer: more folders in common, then fewer that are not, then more of the name. */
static gint64 nearness(const char *path, const char *other)
{
    gint64 score = 0;
    for (; *path && *path == *other; path++, other++)
        score = *path == '/' ? (score | 0xffffffff) + 1 : score + 1;
    for (; *other; other++)
        score -= *other == '/' ? 0x10000 : 0;
    return score;
}

/* A command may only precompile a header, whatever its file is called. */
static bool compiles_code(const Lenders *lenders, const CompileCommand *command)
{
    g_autoptr(Flags) flags = flags_clean(lenders->cleaner, command);
    return language_is_analysed(flags->language);
}

/* Adds the nearest command, if any, for a file whose language lies from `first` to `last`. */
static void add_neighbour(const Lenders *lenders, const char *source, Language first, Language last,
                          GPtrArray *found)
{
    const CompileCommand *best = NULL;
    for (guint i = 0; i < lenders->commands->len; i++) {
        const CompileCommand *command = lenders->commands->pdata[i];
        if (lenders->languages[i] < first || lenders->languages[i] > last)
            continue;
        gint64 lead = best ? nearness(source, command->file) - nearness(source, best->file) : 1;
        if ((lead > 0 || (lead == 0 && strcmp(command->file, best->file) < 0)) &&
            compiles_code(lenders, command))
            best = command;
    }
    if (best)
        g_ptr_array_add(found, (void *)best);
}

GPtrArray *lenders_find(const Lenders *lenders, const char *source, const char *like)
{
    GPtrArray *found = g_ptr_array_new();
    if (g_hash_table_contains(lenders->files, source))
        return found;
    for (guint i = 0; like && i < lenders->commands->len; i++) {
        const CompileCommand *command = lenders->commands->pdata[i];
        if (g_str_equal(command->file, like) && compiles_code(lenders, command))
            g_ptr_array_add(found, (void *)command);
    }
    Language language = language_of_file(source);
    const Language ranges[][2] = {
        {language, language}, {LANGUAGE_C, LANGUAGE_CXX}, {LANGUAGE_C, LANGUAGE_OTHER}};
    for (guint i = 0; i < G_N_ELEMENTS(ranges) && found->len == 0; i++)
        add_neighbour(lenders, source, ranges[i][0], ranges[i][1], found);
    return found;
}

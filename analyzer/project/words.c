#include "analyzer/project/words.h"

#include "analyzer/project/compile_db.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>

#define MAX_RESPONSE_FILES 256 /* for one command; it also ends a file that names itself */
#define MAX_NESTING 16

static const char *const launchers[] = {"ccache",     "sccache", "distcc",    "icecc", "icerun",
                                        "buildcache", "gomacc",  "rewrapper", "pump",  "env",
                                        "time",       "nice",    NULL};

typedef struct {
    const WordSource *source;
    GPtrArray *flat;
    guint file_count, depth;
} Flattening;

static bool is_launcher(const char *word)
{
    const char *slash = strrchr(word, '/');
    bool is_assignment =
        word[0] != '-' && strchr(word, '=') && (!slash || strchr(word, '=') < strchr(word, '/'));
    return is_assignment || g_strv_contains(launchers, slash ? slash + 1 : word);
}

char *const *words_skip_launchers(char *const *words)
{
    /* distcc may be followed by flags at once, and then stands for cc. */
    while (words[0] && is_launcher(words[0]) && !(words[1] && words[1][0] == '-'))
        words++;
    return words;
}

static void flatten(Flattening *flattening, const char *const *words);

static void complain(const Flattening *flattening, const char *name, const char *why)
{
    if (!*flattening->source->trouble)
        *flattening->source->trouble = g_strdup_printf("the response file '%s' %s", name, why);
}

static void flatten_file(Flattening *flattening, const char *name)
{
    /* CMake writes these while it builds. They only map C++ modules to files. */
    if (g_str_has_suffix(name, ".modmap"))
        return;
    if (++flattening->file_count > MAX_RESPONSE_FILES || flattening->depth >= MAX_NESTING) {
        complain(flattening, name, "is nested too deeply");
        return;
    }
    g_autofree char *path = path_absolute(flattening->source->directory, name);
    g_autofree char *text = text_read(path, NULL);
    g_auto(GStrv) words = text ? split_words(text, NULL) : NULL;
    if (words)
        flatten(flattening, (const char *const *)words);
    else
        complain(flattening, name, text ? "has an unclosed quote" : "cannot be read");
}

static void flatten_list(Flattening *flattening, const char *list, const char *separators)
{
    g_auto(GStrv) words = g_strsplit_set(list, separators, -1);
    if (flattening->depth < MAX_NESTING)
        flatten(flattening, (const char *const *)words);
}

/* The value, if (*words)[0] is the flag `name`. Steps over it when it is the next word. */
static const char *value_of(const char *const **words, const char *name)
{
    const char *word = **words;
    if (!g_str_has_prefix(word, name))
        return NULL;
    if (word[strlen(name)] == '=')
        return word + strlen(name) + 1;
    return !word[strlen(name)] && (*words)[1] ? *++*words : NULL;
}

static bool flatten_nvcc(Flattening *flattening, const char *const **words)
{
    const char *list = value_of(words, "-Xcompiler");
    list = list ? list : value_of(words, "--compiler-options");
    if (list) {
        flatten_list(flattening, list, ", ");
        return true;
    }
    const char *file = value_of(words, "--options-file");
    file = file ? file : value_of(words, "-optf");
    if (file)
        flatten_file(flattening, file);
    return file != NULL;
}

static void flatten(Flattening *flattening, const char *const *words)
{
    static const char *const prefixes[] = {"-Xclang", "-Xpreprocessor", "-Xarch_host", "", NULL};
    flattening->depth++;
    for (; *words; words++) {
        if (flattening->source->is_nvcc && flatten_nvcc(flattening, &words))
            continue;
        if (words[0][0] == '@')
            flatten_file(flattening, words[0] + 1);
        else if (g_str_has_prefix(words[0], "-Wp,"))
            flatten_list(flattening, words[0] + strlen("-Wp,"), ",");
        else if (!g_strv_contains(prefixes, words[0]))
            g_ptr_array_add(flattening->flat, g_strdup(words[0]));
    }
    flattening->depth--;
}

void words_flatten(const WordSource *source, const char *const *words, GPtrArray *flat)
{
    flatten(&(Flattening){.source = source, .flat = flat}, words);
}

#include "analyzer/project/words.h"

#include "analyzer/project/compile_db.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>

#define MAX_RESPONSE_FILES 256 /* for one command; it also ends a file that names itself */
#define MAX_NESTING 16

static const char *const launchers[] = {"ccache", "sccache",   "distcc", "icecc", "icerun", "buildcache",
                                        "gomacc", "rewrapper", "pump",   "time",  "nice",   NULL};

typedef struct {
    const WordSource *source;
    GPtrArray *flat;
    guint file_count, depth;
} Flattening;

bool words_have(const GPtrArray *words, const char *word)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)words, word, g_str_equal, NULL);
}

bool words_have_prefix(const GPtrArray *words, const char *start)
{
    for (guint i = 0; i < words->len; i++)
        if (g_str_has_prefix(words->pdata[i], start))
            return true;
    return false;
}

static const char *program_name(const char *word)
{
    const char *slash = strrchr(word, '/');
    return slash ? slash + 1 : word;
}

static void unset(char ***environment, const char *name)
{
    if (!strchr(name, '='))
        *environment = g_environ_unsetenv(*environment, name);
}

/* `words` are those after env. Returns the first that is not one of its options. */
static char *const *skip_env_options(char *const *words, char ***environment)
{
    static const char *const clearing[] = {"-", "-i", "--ignore-environment", NULL};
    for (; words[0] && words[0][0] == '-'; words++) {
        if (g_strv_contains(clearing, words[0]))
            g_clear_pointer(environment, g_strfreev);
        else if (words[1] && (g_str_equal(words[0], "-u") || g_str_equal(words[0], "--unset")))
            unset(environment, *++words);
        else if (g_str_has_prefix(words[0], "--unset="))
            unset(environment, words[0] + strlen("--unset="));
        else if (g_str_has_prefix(words[0], "-u"))
            unset(environment, words[0] + strlen("-u"));
    }
    return words;
}

/* Returns `words` itself if it starts with the compiler. */
static char *const *skip_launcher(char *const *words, char ***environment)
{
    const char *name = program_name(words[0]);
    gsize length = strcspn(words[0], "=/");
    if (words[0][0] != '-' && words[0][length] == '=') {
        g_autofree char *variable = g_strndup(words[0], length);
        *environment = g_environ_setenv(*environment, variable, words[0] + length + 1, true);
        return words + 1;
    }
    if (g_str_equal(name, "env"))
        return skip_env_options(words + 1, environment);
    if (g_str_equal(name, "cmake") && g_strcmp0(words[1], "-E") == 0 && g_strcmp0(words[2], "env") == 0)
        return words + 2;
    /* distcc may be followed by flags at once, and then stands for cc. */
    return words + (g_strv_contains(launchers, name) && !(words[1] && words[1][0] == '-'));
}

char *const *words_skip_launchers(char *const *words, char ***environment)
{
    for (char *const *next; words[0] && (next = skip_launcher(words, environment)) != words;)
        words = next;
    return words;
}

static void flatten(Flattening *flattening, const char *const *words);

static void complain(const Flattening *flattening, const char *name, const char *why)
{
    if (!*flattening->source->trouble)
        *flattening->source->trouble = g_strdup_printf("the response file '%s' %s", name, why);
}

/* CMake writes a .modmap while it builds. It only maps C++ modules to files. */
bool is_response_file(const char *word)
{
    return word[0] == '@' && !g_str_has_suffix(word, ".modmap");
}

static void flatten_file(Flattening *flattening, const char *name)
{
    if (++flattening->file_count > MAX_RESPONSE_FILES || flattening->depth >= MAX_NESTING) {
        complain(flattening, name, "is nested too deeply");
        return;
    }
    g_autofree char *path = path_absolute(flattening->source->directory, name);
    g_autoptr(GBytes) bytes = file_tree_read(flattening->source->tree, path);
    g_autofree char *text =
        bytes ? text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), LEGACY_KEPT) : NULL;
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
        if (is_response_file(words[0]))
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

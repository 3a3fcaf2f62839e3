/* A header that appears earlier on the include path, or where there was none, changes a unit too. So each
 * place where a project file's #include finds nothing is an input, with the hash of an absent file. */
#include "analyzer/extract/worker/inputs.h"

#include "db/base/paths.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_NAME 1024

typedef struct {
    Parse *parse;
    GArray *inputs;
    GHashTable *listed;   /* the stored paths in `inputs` */
    GHashTable *searched; /* the names that have been looked up along the include path */
    GPtrArray *folders;   /* the include path, as far as the flags give it */
    guint quote_count;    /* how many of the folders are only for "name" */
} Collector;

static void add(Collector *collector, const char *path, guint64 hash)
{
    const char *below = path_below(collector->parse->request->root, path);
    path = below ? below : path;
    if (g_hash_table_contains(collector->listed, path))
        return;
    Input input = {arena_string(collector->parse->arena, path), hash};
    g_hash_table_add(collector->listed, (char *)input.path);
    g_array_append_val(collector->inputs, input);
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static void add_unread(Collector *collector, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (g_file_get_contents(path, &text, &size, NULL))
        add(collector, path, content_hash(text, size));
}

/* Returns whether the file is there. If so it is an input when it was read, or `is_tested` for. */
static bool probe(Collector *collector, const char *folder, const char *name, bool is_tested)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    if (g_hash_table_contains(collector->parse->files_by_path, path))
        return true;
    bool is_there = is_file(path);
    if (!is_there)
        add(collector, path, 0);
    else if (is_tested)
        add_unread(collector, path);
    return is_there;
}

static void look_up(Collector *collector, const char *own_folder, const char *spelled, bool is_tested)
{
    static const char *const system_folders[] = {"/usr/local/include", "/usr/include"};
    bool is_quoted = spelled[0] == '"';
    const char *name = spelled + 1;
    if (is_quoted && probe(collector, own_folder, name, is_tested))
        return;
    if (!g_hash_table_add(collector->searched, g_strdup(spelled)) && !is_tested)
        return;
    for (guint i = is_quoted ? 0 : collector->quote_count; i < collector->folders->len; i++)
        if (probe(collector, collector->folders->pdata[i], name, is_tested))
            return;
    for (guint i = 0; is_tested && i < G_N_ELEMENTS(system_folders); i++)
        if (probe(collector, system_folders[i], name, is_tested))
            return;
}

/* The header name after "include", with its opening delimiter but not its closing one; or NULL. */
static char *name_at(const char *at, const char *end)
{
    while (at < end && *at && strchr(" \t(", *at))
        at++;
    if (at == end || (*at != '"' && *at != '<'))
        return NULL;
    char closer = *at == '"' ? '"' : '>';
    for (const char *next = at + 1; next < end && next < at + MAX_NAME && *next != '\n'; next++)
        if (*next == closer)
            return next > at + 1 ? g_strndup(at, (gsize)(next - at)) : NULL;
    return NULL;
}

/* Comments and inactive branches are searched too, which at worst adds inputs that do not matter. */
static void add_lookups(Collector *collector, const SourceFile *file)
{
    static const char word[] = "include";
    static const char test[] = "__has_";
    g_autofree char *folder = g_path_get_dirname(file->name);
    const char *real_folder = session_real_path(collector->parse->session, folder);
    const char *end = file->text + file->size;
    for (const char *at = file->text; (at = memmem(at, (gsize)(end - at), word, strlen(word)));) {
        bool is_tested =
            (gsize)(at - file->text) >= strlen(test) && !memcmp(at - strlen(test), test, strlen(test));
        at += strlen(word);
        g_autofree char *name = name_at(at, end);
        if (name)
            look_up(collector, real_folder, name, is_tested);
    }
}

static void add_read(Collector *collector, SourceFile *file)
{
    file_text(collector->parse, file);
    add(collector, file->real, file->hash);
    if (file->is_toolchain)
        return;
    /* Through its link as well, which may be pointed elsewhere. */
    g_autofree char *name = g_canonicalize_filename(file->name, "/");
    if (!g_str_equal(name, file->real) &&
        g_str_equal(session_real_path(collector->parse->session, name), file->real))
        add(collector, name, file->hash);
    add_lookups(collector, file);
}

/* Its name may come from a macro or a flag, where add_lookups does not see it. */
static void add_missing(Collector *collector, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(collector->parse->request->source);
    g_autofree char *spelled = g_strconcat("\"", name, NULL);
    look_up(collector, folder, spelled, true);
}

static void add_folders(Collector *collector, const char *flag)
{
    const GPtrArray *arguments = collector->parse->request->arguments;
    for (guint i = 0; i < arguments->len; i++) {
        char *argument = arguments->pdata[i];
        if (g_str_has_prefix(argument, flag) && argument[strlen(flag)] == '/')
            g_ptr_array_add(collector->folders, argument + strlen(flag));
    }
}

GArray *inputs_collect(Parse *parse, const GArray *inherited, const GPtrArray *missing)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) searched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    Collector collector = {parse, g_array_new(false, false, sizeof(Input)), listed, searched, folders, 0};
    add_folders(&collector, "-iquote");
    collector.quote_count = folders->len;
    add_folders(&collector, "-I");
    add_folders(&collector, "-isystem");
    add_folders(&collector, "-idirafter");

    for (guint i = 0; inherited && i < inherited->len; i++) {
        g_array_append_vals(collector.inputs, &g_array_index(inherited, Input, i), 1);
        g_hash_table_add(listed, (char *)g_array_index(inherited, Input, i).path);
    }
    for (guint i = 0; i < parse->files->len; i++) {
        SourceFile *file = parse->files->pdata[i];
        if (file->is_entered && !file->is_generated)
            add_read(&collector, file);
    }
    for (guint i = 0; i < missing->len; i++)
        add_missing(&collector, missing->pdata[i]);
    return collector.inputs;
}

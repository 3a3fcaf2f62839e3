#include "analyzer/project/project.h"

#include "analyzer/project/compile_db.h"
#include "analyzer/project/files.h"
#include "analyzer/project/language.h"
#include "db/base/error.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

struct Project {
    char *root;
    GPtrArray *commands;
    Move *move;
    char *database; /* real, or NULL */
};

static const char how_to_get_one[] =
    "To make one:\n"
    "  CMake  cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON\n"
    "  Meson  meson setup build\n"
    "  Bazel  bazel run @hedron_compile_commands//:refresh_all\n"
    "  Make   bear -- make\n"
    "Name its folder with -p, or give the files and flags: FILE... -- FLAGS...";

/* Where build tools and editors put their output, in the order in which they are tried. */
static const char *const usual_places[] = {
    "compile_commands.json",
    "build/compile_commands.json",
    "{build*,_build*,.build,Build*,cmake-build-*,out,obj*,debug,release,Debug,Release}/compile_commands.json",
    "{build,_build,out,out/build}/*/compile_commands.json",
    "compile_flags.txt",
};

static char *newest_match(const char *folder, const char *pattern)
{
    g_auto(GStrv) matches = files_matching(folder, pattern);
    const char *newest = NULL;
    time_t newest_time = 0;
    for (char **match = matches; *match; match++) {
        struct stat status;
        if (stat(*match, &status) == 0 && (!newest || status.st_mtime > newest_time)) {
            newest = *match;
            newest_time = status.st_mtime;
        }
    }
    return g_strdup(newest);
}

static char *database_in(const char *folder)
{
    char *path = NULL;
    for (guint i = 0; !path && i < G_N_ELEMENTS(usual_places); i++)
        path = newest_match(folder, usual_places[i]);
    return path;
}

static char *search_database(GError **error)
{
    g_autofree char *folder = path_real(NULL, ".");
    g_autofree char *top = git_top_level(folder);
    do {
        char *path = database_in(folder);
        if (path)
            return path;
    } while (top && !g_str_equal(folder, top) && folder_go_up(folder));
    g_set_error(error, EXITLINT_ERROR, 0,
                "found no compile database (compile_commands.json) in %s or its build folders. %s", folder,
                how_to_get_one);
    return NULL;
}

static char *named_database(const char *where, GError **error)
{
    g_autofree char *real = path_real(NULL, where);
    if (g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&real);
    char *path = database_in(real);
    if (!path)
        g_set_error(error, EXITLINT_ERROR, 0, "found no compile database (compile_commands.json) in %s%s. %s",
                    where, g_file_test(real, G_FILE_TEST_EXISTS) ? "" : ", which does not exist",
                    how_to_get_one);
    return path;
}

bool project_exists(const char *where)
{
    g_autofree char *path = where ? named_database(where, NULL) : search_database(NULL);
    return path != NULL;
}

static char *cmake_source_folder(const char *build, const Move *move)
{
    static const char key[] = "\nCMAKE_HOME_DIRECTORY:INTERNAL=";
    g_autofree char *path = g_build_filename(build, "CMakeCache.txt", NULL);
    g_autofree char *text = text_read(path, NULL);
    char *value = text ? strstr(text, key) : NULL;
    if (!value)
        return NULL;
    value += strlen(key);
    value[strcspn(value, "\r\n")] = '\0';
    g_autofree char *declared = path_real(build, value);
    g_autofree char *folder = move_path(move, declared);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

/* The git top level above most of the sources, for a build that also compiles files from elsewhere. */
static char *main_repository(const GPtrArray *commands)
{
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < commands->len; i++) {
        char *top = git_top_level(((const CompileCommand *)commands->pdata[i])->file);
        if (!top)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, top)) + 1;
        if (2 * count > commands->len)
            return top;
        g_hash_table_insert(votes, top, GUINT_TO_POINTER(count));
    }
    return NULL;
}

/* The folder of the sources, leaving out generated ones; NULL if all lie in `build`. */
static char *source_folder(const GPtrArray *commands, const char *build)
{
    char *common = NULL;
    for (guint i = 0; i < commands->len; i++) {
        const CompileCommand *command = commands->pdata[i];
        g_autofree char *folder = g_path_get_dirname(command->file);
        if (!path_below(build, folder))
            folder_widen(&common, folder);
    }
    return common;
}

/* For project/build and project/src, this is project. NULL if the two do not lie so. */
static char *parent_of_both(const char *build, const char *sources)
{
    g_autofree char *parent = g_path_get_dirname(build);
    bool holds_both = !path_below(sources, build) && !g_str_equal(parent, "/") && path_below(parent, sources);
    return holds_both ? g_steal_pointer(&parent) : NULL;
}

static char *find_root(const GPtrArray *commands, const char *database_folder, const Move *move)
{
    g_autofree char *build = NULL;
    for (guint i = 0; i < commands->len; i++)
        folder_widen(&build, ((const CompileCommand *)commands->pdata[i])->directory);
    g_autofree char *declared = cmake_source_folder(database_folder, move);
    declared = declared ? declared : cmake_source_folder(build, move);
    g_autofree char *sources = declared ? g_strdup(declared) : source_folder(commands, build);
    sources = sources ? sources : g_strdup(build);

    char *top = git_top_level(sources);
    top = top ? top : main_repository(commands);
    if (top)
        return top;
    if (declared)
        return g_steal_pointer(&declared);
    if (path_below(database_folder, sources) && !g_str_equal(database_folder, "/"))
        return g_strdup(database_folder);
    top = parent_of_both(database_folder, sources);
    top = top ? top : parent_of_both(build, sources);
    return top ? top : g_steal_pointer(&sources);
}

/* Takes `commands` and `move`, and leaves the root to the caller. */
static Project *project_new(GPtrArray *commands, const char *database, Move *move)
{
    for (guint i = 0; move && i < commands->len; i++)
        compile_command_move(commands->pdata[i], move);
    Project *project = g_rc_box_new(Project);
    *project = (Project){NULL, commands, move, g_strdup(database)};
    return project;
}

Project *project_open(const char *where, GError **error)
{
    g_autofree char *found = where ? named_database(where, error) : search_database(error);
    g_autofree char *path = found ? path_real(NULL, found) : NULL;
    GPtrArray *commands = path ? compile_commands_read(path, error) : NULL;
    if (!commands)
        return NULL;
    /* A copy's database may be a link to the original's. */
    g_autofree char *found_in = g_path_get_dirname(found);
    Move *move = move_find(commands, found_in);
    g_autofree char *folder = g_path_get_dirname(move ? found : path);
    Project *project = project_new(commands, path, move);
    project->root = find_root(commands, folder, move);
    return project;
}

Project *project_for_work_tree(const Project *project, const char *top, GError **error)
{
    GPtrArray *commands = compile_commands_read(project->database, error);
    if (!commands)
        return NULL;
    Project *copy = project_new(commands, project->database,
                                move_new(project->move ? project->move->from : project->root, top));
    copy->root = g_strdup(top);
    return copy;
}

Project *project_as_in(Project *project, const Overlay *overlay, GError **error)
{
    const char *stored = project->database ? path_below(project->root, project->database) : NULL;
    GBytes *content = stored ? overlay_content(overlay, stored) : NULL;
    if (!content)
        return project_share(project);
    g_autofree char *text =
        text_decode(g_bytes_get_data(content, NULL), g_bytes_get_size(content), LEGACY_KEPT);
    if (!text) {
        (void)FAIL(error, "%s is not text", project->database);
        return NULL;
    }
    GPtrArray *commands = compile_commands_parse(project->database, text, error);
    if (!commands)
        return NULL;
    const Move *move = project->move;
    Project *version = project_new(commands, project->database, move ? move_new(move->from, move->to) : NULL);
    version->root = g_strdup(project->root);
    return version;
}

/* A header that is named outright is a unit. It is C++ if its extension or the standard says so. */
static char **words_for(const char *file, const char *const *flags)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "cc");
    bool is_cxx = !g_str_equal(path_extension(file), "h");
    for (const char *const *flag = flags; *flag; flag++)
        is_cxx |= g_str_has_prefix(*flag, "-std=") && strstr(*flag, "++");
    if (language_of_file(file) == LANGUAGE_HEADER)
        g_strv_builder_add(words, is_cxx ? "-xc++" : "-xc");
    for (; *flags; flags++)
        g_strv_builder_add(words, *flags);
    return g_strv_builder_end(words);
}

static bool check_files(const char *const *files, GError **error)
{
    if (!*files)
        return FAIL(error, "name the source files before --, as in `exitlint check main.c -- -Iinclude`");
    for (; *files; files++)
        if (!g_file_test(*files, G_FILE_TEST_IS_REGULAR))
            return FAIL(error, "%s %s", *files,
                        g_file_test(*files, G_FILE_TEST_EXISTS) ? "is not a file" : "does not exist");
    return true;
}

Project *project_from_files(const char *const *files, const char *const *flags, GError **error)
{
    if (!check_files(files, error))
        return NULL;
    g_autofree char *here = path_real(NULL, ".");
    GPtrArray *commands = compile_commands_new();
    for (; *files; files++)
        g_ptr_array_add(commands, compile_command_new(here, *files, NULL, words_for(*files, flags)));
    Project *project = project_new(commands, NULL, NULL);
    project->root = find_root(commands, here, NULL);
    return project;
}

Project *project_share(Project *project)
{
    return g_rc_box_acquire(project);
}

static void project_clear(void *data)
{
    Project *project = data;
    g_free(project->root);
    g_ptr_array_unref(project->commands);
    move_free(project->move);
    g_free(project->database);
}

void project_free(Project *project)
{
    if (project)
        g_rc_box_release_full(project, project_clear);
}

const char *project_root(const Project *project)
{
    return project->root;
}

const GPtrArray *project_commands(const Project *project)
{
    return project->commands;
}

const Move *project_move(const Project *project)
{
    return project->move;
}

char *project_default_store(const Project *project)
{
    return g_build_filename(project->root, DEFAULT_STORE, NULL);
}

const char *project_database(const Project *project)
{
    return project->database;
}

char *project_build_folder(const Project *project)
{
    g_autofree char *folder = project->database ? g_path_get_dirname(project->database) : NULL;
    const char *below = folder ? path_below(project->root, folder) : NULL;
    return below && *below ? g_strdup(below) : NULL;
}

GHashTable *project_sources(const Project *project)
{
    GHashTable *sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < project->commands->len; i++)
        g_hash_table_add(
            sources, path_stored(project->root, ((const CompileCommand *)project->commands->pdata[i])->file));
    return sources;
}

static guint64 mix_text(guint64 hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

guint64 project_digest(const Project *project)
{
    guint64 digest = 0;
    for (guint i = 0; i < project->commands->len; i++) {
        const CompileCommand *command = project->commands->pdata[i];
        guint64 hash = mix_text(mix_text(mix_text(0, command->directory), command->file),
                                command->output ? command->output : "");
        for (char **word = command->words; *word; word++)
            hash = mix_text(hash, *word);
        digest += hash;
    }
    return digest;
}

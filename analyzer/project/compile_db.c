#include "analyzer/project/compile_db.h"

#include "analyzer/project/language.h"
#include "db/base/error.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <jansson.h>
#include <string.h>

static char *link_of(const char *directory, const char *file)
{
    g_autofree char *path = path_absolute(directory, file);
    if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real_folder = path_real(NULL, folder);
    return g_build_filename(real_folder, strrchr(path, '/'), NULL);
}

CompileCommand *compile_command_new(const char *directory, const char *file, const char *output, char **words)
{
    CompileCommand *command = g_new(CompileCommand, 1);
    *command = (CompileCommand){g_strdup(directory),
                                path_real(directory, file),
                                g_strdup(output),
                                words,
                                link_of(directory, file),
                                NULL,
                                path_absolute(directory, file)};
    return command;
}

void compile_command_move(CompileCommand *command, const Move *move)
{
    g_autofree char *directory = command->directory;
    g_autofree char *file = command->file;
    g_autofree char *link = command->link;
    command->directory = move_path(move, directory);
    command->file = move_path(move, file);
    command->link = NULL;
    command->move = move;
    if (link) {
        g_autofree char *folder = g_path_get_dirname(link);
        g_autofree char *moved = move_path(move, folder);
        command->link = link_of(moved, strrchr(link, '/') + 1);
    }
    g_free(command->spelling);
    command->spelling = g_strdup(command->link ? command->link : command->file);
}

CompileCommand *compile_command_in_tree(const CompileCommand *command, FileTree *tree)
{
    g_autofree char *file = file_tree_real(tree, command->spelling);
    g_autofree char *folder = g_path_get_dirname(command->spelling);
    g_autofree char *real_folder = file_tree_real(tree, folder);
    g_autofree char *name = g_canonicalize_filename(strrchr(command->spelling, '/') + 1, real_folder);
    const char *link = g_str_equal(name, file) ? NULL : name;
    if (g_str_equal(file, command->file) && g_strcmp0(link, command->link) == 0)
        return NULL;
    CompileCommand *copy = g_new(CompileCommand, 1);
    *copy = (CompileCommand){g_strdup(command->directory), g_strdup(file), g_strdup(command->output),
                             g_strdupv(command->words),    g_strdup(link), command->move,
                             g_strdup(command->spelling)};
    return copy;
}

static void compile_command_free(void *data)
{
    CompileCommand *command = data;
    g_free(command->directory);
    g_free(command->file);
    g_free(command->output);
    g_free(command->link);
    g_free(command->spelling);
    g_strfreev(command->words);
    g_free(command);
}

GPtrArray *compile_commands_new(void)
{
    return g_ptr_array_new_with_free_func(compile_command_free);
}

char **split_words(const char *text, GError **error)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r", ' ');
    g_autoptr(GError) failure = NULL;
    char **words = NULL;
    if (g_shell_parse_argv(line, NULL, &words, &failure))
        return words;
    if (failure->code == G_SHELL_ERROR_EMPTY_STRING)
        return g_new0(char *, 1);
    g_set_error(error, EXITLINT_ERROR, 0, "a quote is not closed");
    return NULL;
}

/* NULL if `value` is not a string. */
static char *string_of(const json_t *value)
{
    return json_is_string(value) ? text_restore_stray_bytes(json_string_value(value)) : NULL;
}

static char **read_words(const json_t *entry, GError **error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    if (json_array_size(arguments) == 0) {
        g_autofree char *command = string_of(json_object_get(entry, "command"));
        if (!command)
            g_set_error(error, EXITLINT_ERROR, 0, "it needs a \"command\" string or an \"arguments\" array");
        return command ? split_words(command, error) : NULL;
    }
    g_auto(GStrv) words = g_new0(char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        words[i] = string_of(json_array_get(arguments, i));
        if (!words[i]) {
            g_set_error(error, EXITLINT_ERROR, 0, "argument %zu is not a string", i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&words);
}

static bool read_entry(const json_t *entry, const char *folder, GPtrArray *commands, GError **error)
{
    g_autofree char *directory = string_of(json_object_get(entry, "directory"));
    g_autofree char *file = string_of(json_object_get(entry, "file"));
    g_autofree char *output = string_of(json_object_get(entry, "output"));
    if (!file || !*file || !directory)
        return FAIL(error, "it needs a \"%s\" string", directory ? "file" : "directory");
    char **words = read_words(entry, error);
    if (!words)
        return false;
    g_autofree char *real_directory = path_real(folder, directory);
    g_ptr_array_add(commands, compile_command_new(real_directory, file, output, words));
    return true;
}

static bool read_entries(const json_t *entries, const char *path, GPtrArray *commands, GError **error)
{
    if (!json_is_array(entries))
        return FAIL(error, "%s is not a compile database: it must hold an array of commands", path);
    g_autofree char *folder = g_path_get_dirname(path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!read_entry(json_array_get(entries, i), folder, commands, error)) {
            g_prefix_error(error, "%s: entry %zu: ", path, i + 1);
            return false;
        }
    }
    return commands->len > 0 ||
           FAIL(error, "%s has no commands; if Bear made it, clean the build and run Bear again", path);
}

/* Build tools copy file names and macro values into the JSON byte for byte, in whatever encoding. */
static bool read_json(const char *path, const char *text, GPtrArray *commands, GError **error)
{
    g_autofree char *valid = text_hide_stray_bytes(text);
    json_error_t failure;
    json_t *entries = json_loads(valid, JSON_DECODE_ANY, &failure);
    if (!entries)
        return FAIL(error, "%s:%d:%d: not valid JSON: %s", path, failure.line, failure.column, failure.text);
    bool is_read = read_entries(entries, path, commands, error);
    json_decref(entries);
    return is_read;
}

static void add_sources_below(const char *top, const char *folder, char **words, GPtrArray *commands)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.' || g_str_equal(name, "CMakeFiles"))
            continue;
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (language_is_analysed(language_of_file(name)))
                g_ptr_array_add(commands, compile_command_new(top, path, NULL, g_strdupv(words)));
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            add_sources_below(top, path, words, commands);
        }
    }
}

/* A line is one word, spaces and quotes included, unless a second flag starts in it. */
static void add_line(GStrvBuilder *builder, const char *line)
{
    g_auto(GStrv) words = split_words(line, NULL);
    bool has_more = false;
    for (guint i = 1; words && words[0] && words[i]; i++)
        has_more |= g_regex_match_simple("^(--?[A-Za-z]|@.)", words[i], G_REGEX_RAW, 0);
    if (has_more)
        g_strv_builder_addv(builder, (const char **)words);
    else if (*line)
        g_strv_builder_add(builder, line);
}

static bool read_flags(const char *path, const char *text, GPtrArray *commands, GError **error)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "cc");
    for (char **line = lines; *line; line++)
        add_line(builder, g_strstrip(*line));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *folder = g_path_get_dirname(path);
    add_sources_below(folder, folder, words, commands);
    return commands->len > 0 || FAIL(error, "there is no C or C++ source in the folder of %s", path);
}

GPtrArray *compile_commands_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(GPtrArray) commands = compile_commands_new();
    bool is_flags = g_str_equal(path_extension(path), "txt");
    return (is_flags ? read_flags : read_json)(path, text, commands, error) ? g_steal_pointer(&commands)
                                                                            : NULL;
}

GPtrArray *compile_commands_read(const char *path, GError **error)
{
    g_autofree char *text = text_read(path, error);
    return text ? compile_commands_parse(path, text, error) : NULL;
}

/* The bytes are a checksum, then for each question the length that its name shares with the one before, the
 * rest of the name, and the answer. */
#include "analyzer/index/manifest.h"

#include "analyzer/index/changes.h"
#include "analyzer/project/compile_db.h"
#include "analyzer/project/words.h"
#include "db/base/bytes.h"
#include "db/base/paths.h"
#include "db/base/probe.h"

#include <string.h>

#define DAMAGED "."

/* Answers that no file gives: for the source of a unit that read a file while it was being edited, and for
 * each file that this can have been. */
#define RACED_UNIT G_MAXUINT64
#define RACED_FILE (G_MAXUINT64 - 1)

typedef struct {
    Store *store;
    FileTree *tree;
    GArray *answers;  /* Input */
    GPtrArray *names; /* those that the store does not own */
    guint8 *is_added; /* by file id */
} Gathering;

static void add_row(const Gathering *gathering, const StoredFile *file)
{
    if (!gathering->is_added[file->id])
        g_array_append_val(gathering->answers, ((Input){file->path, file->hash}));
    gathering->is_added[file->id] = true;
}

/* Takes `name`. */
static void add_question(const Gathering *gathering, char *name)
{
    g_ptr_array_add(gathering->names, name);
    const StoredFile *file = store_find_file(gathering->store, name);
    if (!file || !gathering->is_added[file->id])
        g_array_append_val(gathering->answers,
                           ((Input){name, changes_answer(gathering->store, gathering->tree, name)}));
}

static void add_path(const Gathering *gathering, const char *path)
{
    g_autofree char *real = file_tree_real(gathering->tree, path);
    g_autofree char *stored = path_stored(file_tree_root(gathering->tree), real);
    add_question(gathering, probe_name(PROBE_CONTENT, stored));
    add_question(gathering, probe_name(PROBE_TARGET, path));
}

static void add_inputs(const Gathering *gathering, const StoredUnit *unit)
{
    const GPtrArray *files = store_files(gathering->store);
    for (guint i = 0; i < unit->inputs.files->len; i++)
        add_row(gathering, files->pdata[g_array_index(unit->inputs.files, guint32, i)]);
}

static void add_raced_files(const Gathering *gathering, const guint8 *is_suspect, gint64 started)
{
    const GPtrArray *files = store_files(gathering->store);
    for (guint id = 0; id < files->len; id++) {
        const StoredFile *file = files->pdata[id];
        const char *path = NULL;
        if (is_suspect[id] && probe_kind(file->path, &path) == PROBE_CONTENT &&
            changes_may_be_newer(gathering->tree, path, started))
            g_array_append_val(gathering->answers, ((Input){file->path, RACED_FILE}));
    }
}

/* The rows have other answers than a unit got if a file was edited while it was indexed. No tree is then
 * known to give its facts. */
static void add_races(const Gathering *gathering, gint64 started)
{
    const GPtrArray *files = store_files(gathering->store);
    g_autofree guint8 *is_suspect = g_new0(guint8, files->len + 1);
    g_autofree guint64 *digests = g_new0(guint64, files->len + 1);
    for (guint id = 0; id < files->len; id++) {
        const StoredFile *file = files->pdata[id];
        digests[id] = file ? input_digest(file->path, file->hash) : 0;
    }
    const GPtrArray *units = store_units(gathering->store);
    for (guint i = 0; i < units->len; i++) {
        const StoredUnit *unit = units->pdata[i];
        guint64 digest = 0;
        for (guint k = 0; k < unit->inputs.files->len; k++)
            digest += digests[g_array_index(unit->inputs.files, guint32, k)];
        if (digest == unit->inputs.digest || unit->is_unchecked)
            continue;
        g_array_append_val(gathering->answers, ((Input){unit->path, RACED_UNIT}));
        for (guint k = 0; k < unit->inputs.files->len; k++)
            is_suspect[g_array_index(unit->inputs.files, guint32, k)] = true;
    }
    add_raced_files(gathering, is_suspect, started);
}

/* Contents come first, and within each kind the project's own files. */
static int rank_of(const char *name)
{
    const char *path = NULL;
    ProbeKind kind = probe_kind(name, &path);
    return 2 * (int)kind + g_path_is_absolute(path);
}

static int compare_answers(const void *a, const void *b)
{
    const Input *left = a;
    const Input *right = b;
    int order = rank_of(left->path) - rank_of(right->path);
    return order ? order : strcmp(left->path, right->path);
}

static GBytes *encode(GArray *answers)
{
    g_array_sort(answers, compare_answers);
    g_autoptr(GByteArray) body = g_byte_array_new();
    const char *previous = "";
    for (guint i = 0; i < answers->len; i++) {
        const Input *answer = &g_array_index(answers, Input, i);
        gsize shared = 0;
        while (previous[shared] && previous[shared] == answer->path[shared])
            shared++;
        bytes_put_number(body, shared);
        bytes_put_string(body, answer->path + shared);
        bytes_put_number(body, answer->hash);
        previous = answer->path;
    }
    GByteArray *bytes = g_byte_array_new();
    bytes_put_key(bytes, content_hash(body->data, body->len));
    return g_byte_array_free_to_bytes(g_byte_array_append(bytes, body->data, body->len));
}

GBytes *manifest_new(Store *store, const char *root, const Overlay *overlay, const char *const *more,
                     gint64 started)
{
    if (!store_read_rows(store, NULL))
        return g_bytes_new(NULL, 0);
    g_autoptr(FileTree) tree = file_tree_new(root, overlay);
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(Input));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree guint8 *is_added = g_new0(guint8, store_files(store)->len + 1);
    Gathering gathering = {store, tree, answers, names, is_added};
    const GPtrArray *units = store_units(store);
    for (guint i = 0; i < units->len; i++)
        add_inputs(&gathering, units->pdata[i]);
    for (guint i = 0; i < units->len; i++) {
        const StoredUnit *unit = units->pdata[i];
        if (!unit_has_facts(unit))
            add_path(&gathering, unit->path);
    }
    for (; more && *more; more++)
        add_path(&gathering, *more);
    add_races(&gathering, started);
    return encode(answers);
}

void manifest_name_command_files(GStrvBuilder *more, const Project *project, const Overlay *overlay)
{
    const char *root = project_root(project);
    g_autoptr(FileTree) tree = file_tree_new(root, overlay);
    g_autoptr(GHashTable) response_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *commands = project_commands(project);
    for (guint i = 0; i < commands->len; i++) {
        const CompileCommand *command = commands->pdata[i];
        g_autofree char *source = path_stored(root, command->link ? command->link : command->file);
        if (file_tree_removes(tree, source))
            g_strv_builder_add(more, source);
        for (char **word = command->words; *word; word++) {
            if (!is_response_file(*word))
                continue;
            g_autofree char *path = g_canonicalize_filename(*word + 1, command->directory);
            g_autofree char *stored = path_stored(root, path);
            if (g_hash_table_add(response_files, g_steal_pointer(&path)))
                g_strv_builder_add(more, stored);
        }
    }
}

static char *tidy_path(const char *root, const char *spelling)
{
    g_autofree char *whole = g_canonicalize_filename(spelling, root);
    return g_str_equal(whole, root) ? g_strdup(".") : path_stored(root, whole);
}

/* A reader of the questions, which has failed if the bytes are damaged. */
static Reader open_manifest(GBytes *manifest)
{
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(manifest, &size);
    if (size == 0)
        return (Reader){.failed = true};
    Reader reader = {bytes, bytes + size, false};
    guint64 checksum = reader_key(&reader);
    reader.failed = reader.failed || checksum != content_hash(reader.at, (gsize)(reader.end - reader.at));
    return reader;
}

/* `name` holds the question before. False at the end, and if the reader fails. */
static bool read_question(Reader *reader, GString *name, guint64 *answer)
{
    if (reader->failed || reader->at >= reader->end)
        return false;
    g_string_truncate(name, reader_index(reader, name->len + 1));
    g_string_append(name, reader_string(reader));
    *answer = reader_number(reader);
    return !reader->failed;
}

GHashTable *manifest_contents(GBytes *manifest)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = open_manifest(manifest);
    g_autoptr(GString) name = g_string_new(NULL);
    guint64 answer = 0;
    const char *path = NULL;
    while (read_question(&reader, name, &answer) && probe_kind(name->str, &path) == PROBE_CONTENT)
        if (answer == RACED_FILE || (answer != RACED_UNIT && !g_hash_table_contains(hashes, path)))
            g_hash_table_insert(hashes, g_strdup(path), g_memdup2(&answer, sizeof answer));
    return reader.failed ? NULL : g_steal_pointer(&hashes);
}

char *manifest_first_change(GBytes *manifest, Store *store, const char *root, const Overlay *overlay,
                            bool (*counts)(const char *path, void *data), void *data)
{
    Reader reader = open_manifest(manifest);
    if (reader.failed || !store_read_rows(store, NULL))
        return g_strdup(DAMAGED);
    g_autoptr(FileTree) tree = file_tree_new(root, overlay);
    g_autoptr(GString) name = g_string_new(NULL);
    guint64 answer = 0;
    while (read_question(&reader, name, &answer)) {
        const char *path = NULL;
        if (probe_kind(name->str, &path) != PROBE_CONTENT && counts)
            break;
        if ((!counts || counts(path, data)) && changes_answer(store, tree, name->str) != answer)
            return tidy_path(root, path);
    }
    return reader.failed ? g_strdup(DAMAGED) : NULL;
}
